"""Rules, for stored tweets and for those still to come."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Case, Count, Q, SmallIntegerField, Value, When

from classifier.tasks import Task
from repweb.accounts.models import User
from repweb.jobs.locks import Lock, transaction_lock
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.labelling.actions import AT_ONCE
from repweb.labelling.models import Rule
from repweb.mentions.models import Mention
from repweb.mentions.store import id_list


class Preview(NamedTuple):
    matched: int
    changed: int
    labelled: int  # those that keep another class, since a person gave it


def preview(rule: Rule) -> Preview:
    """What saving `rule` would do."""
    by_person = Q(**{f"{rule.task}_label__isnull": False})
    differs = ~Q(**{rule.task: rule.value})
    changes = differs & ~by_person
    if rule.entity_id is None:  # it yields to each entity's own rules
        for own in Rule.objects.filter(task=rule.task, entity__isnull=False):
            changes &= ~own.condition()
    counts = Mention.objects.filter(rule.condition()).aggregate(
        matched=Count("pk"),
        changed=Count("pk", filter=changes),
        labelled=Count("pk", filter=differs & by_person),
    )
    return Preview(**counts)


@transaction.atomic
def add_rule(rule: Rule, user: User | None) -> Job | None:
    """Returns the job that applies it, if it matches too many mentions to wait for."""
    transaction_lock(Lock.SCORING)  # a step in flight would store its tweets without the rule
    rule.created_by = user
    rule.save()
    return _reapply(rule, user)


@transaction.atomic
def delete_rule(rule: Rule, user: User | None) -> Job | None:
    """Its mentions go back to the next rule that matches, or to the model."""
    transaction_lock(Lock.SCORING)
    rule.delete()
    return _reapply(rule, user)


def _reapply(rule: Rule, user: User | None) -> Job | None:
    ids = list(Mention.objects.filter(rule.condition()).values_list("pk", flat=True)[: AT_ONCE + 1])
    if len(ids) <= AT_ONCE:
        apply_rules(ids, even_if_none=True)
        return None
    arguments = {"parameters": rule.parameters()}
    return enqueue("labelling.rules", arguments, title="Apply rules", user=user, serial="rules")


def apply_rules(mention_ids: Sequence[int], *, even_if_none: bool = False) -> None:
    """Gives each mention the winning rule's classes. The caller holds the scoring lock."""
    rules = list(Rule.objects.all())
    if not rules and not even_if_none:
        return
    winners = [
        Case(
            *(When(rule.condition(), then=rule.value) for rule in rules if rule.task == task),
            default=Value(None),
            output_field=SmallIntegerField(),
        )
        for task in Task
    ]
    columns = [f"{task}_rule" for task in Task]
    mentions = Mention.objects.filter(pk__in=id_list(mention_ids))
    moved: dict[tuple[int | None, ...], list[int]] = defaultdict(list)
    for pk, *codes in mentions.values_list("pk", *columns, *winners):
        stored, won = codes[: len(Task)], codes[len(Task) :]
        if stored != won:
            moved[tuple(won)].append(pk)
    for values, ids in moved.items():
        Mention.objects.filter(pk__in=id_list(ids)).update(
            **dict(zip(columns, values, strict=True))
        )
