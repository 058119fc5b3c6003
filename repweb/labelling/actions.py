"""Labels one mention, several, or all that match a filter; and undoes any of these."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from classifier.tasks import CLASSES, Task
from repweb.accounts.models import User
from repweb.errors import UserError
from repweb.jobs import queue
from repweb.jobs.models import Job
from repweb.mentions.codes import class_code
from repweb.mentions.filters import MentionFilter
from repweb.mentions.labels import save_labels
from repweb.mentions.models import Label, Mention
from repweb.training.label_history import standing_labels
from repweb.training.models import AuditDraw
from repweb.training.requests import retrain_if_due

# A class's name for each task; None withdraws the label.
type Labels = Mapping[Task, str | None]
# More mentions than this are left to a background job.
AT_ONCE = 2000
SERIAL = "labelling"


class Action(NamedTuple):
    id: UUID  # what `undo` takes
    changed: int  # how many mentions; 0 if a job does the work
    job: Job | None = None


def class_codes(labels: Labels) -> dict[Task, int | None]:
    if not labels:
        raise UserError("Choose a label.")
    for task, name in labels.items():
        if name is not None and name not in CLASSES[task]:
            raise UserError(f"{name!r} is no {task}. Choose from {', '.join(CLASSES[task])}.")
    return {task: None if name is None else class_code(task, name) for task, name in labels.items()}


@transaction.atomic
def label_mentions(
    user: User | None,
    mention_ids: Sequence[int],
    labels: Labels,
    *,
    origin: Label.Origin = Label.Origin.CORRECTION,
    action: UUID | None = None,
) -> Action:
    action = action or uuid4()
    counts = [
        save_labels(task, mention_ids, code, origin=origin, user=user, action=action)
        for task, code in class_codes(labels).items()
    ]
    return Action(action, max(counts))


def targets(selection: MentionFilter, copies_of: Sequence[int] | None) -> QuerySet[Mention]:
    if copies_of is None:
        return selection.mentions()
    texts = Mention.objects.filter(pk__in=copies_of).values_list("entity_id", "copy_key")
    same = [Q(entity=entity_id, copy_key=key) for entity_id, key in texts]
    return selection.mentions().filter(Q(pk=None) | Q(*same, _connector=Q.OR))


def label_selection(
    user: User | None,
    selection: MentionFilter,
    labels: Labels,
    *,
    copies_of: Sequence[int] | None = None,
    action: UUID | None = None,
) -> Action:
    """Labels all that the filter matches, or among them these mentions and their copies."""
    class_codes(labels)
    action = action or uuid4()
    ids = list(targets(selection, copies_of).values_list("pk", flat=True)[: AT_ONCE + 1])
    if len(ids) <= AT_ONCE:
        done = label_mentions(user, ids, labels, origin=Label.Origin.BULK, action=action)
        retrain_if_due()
        return done
    arguments = {
        "action": str(action),
        "parameters": selection.parameters,
        "copies_of": copies_of,
        "newest": Mention.objects.aggregate(newest=Max("pk"))["newest"],
        "labels": dict(labels),
    }
    job = queue.enqueue(
        "labelling.label", arguments, title="Label tweets", user=user, serial=SERIAL
    )
    return Action(action, 0, job)


def label_copies(
    user: User | None, mention: Mention, labels: Labels, *, action: UUID | None = None
) -> Action:
    """Labels the copies and retweets of a tweet that mention the same entity."""
    everything = MentionFilter(user, {})
    return label_selection(user, everything, labels, copies_of=[mention.pk], action=action)


def copies_without(mention: Mention, task: Task) -> QuerySet[Mention]:
    """The copies and retweets that do not have this mention's label."""
    copies = Mention.objects.filter(entity=mention.entity_id, copy_key=mention.copy_key)
    return copies.exclude(**{f"{task}_label": getattr(mention, f"{task}_label")})


def labelled_by(action: UUID) -> QuerySet[Mention]:
    return Mention.objects.filter(pk__in=Label.objects.filter(action=action).values("mention"))


def undo(user: User | None, action: UUID) -> Action:
    """Restores the earlier labels. A mention that has been labelled again since is left alone."""
    running = Job.objects.filter(
        kind="labelling.label", state__in=Job.OPEN, arguments__action=str(action)
    )
    for job in running:
        queue.cancel(job)
    ids = list(labelled_by(action).values_list("pk", flat=True)[: AT_ONCE + 1])
    if len(ids) > AT_ONCE:
        arguments = {"action": str(action)}
        job = queue.enqueue("labelling.undo", arguments, title="Undo", user=user, serial=SERIAL)
        return Action(action, 0, job)
    with transaction.atomic():
        AuditDraw.objects.filter(action=action).update(action=None, answers={})
        changed = undo_for(user, action, ids)
    retrain_if_due()
    return Action(action, changed)


@transaction.atomic
def undo_for(user: User | None, action: UUID, mention_ids: Sequence[int]) -> int:
    restored: dict[tuple[Task, int | None], list[int]] = defaultdict(list)
    for (pk, task), stack in standing_labels(mention_ids).items():
        if stack and stack[-1].action == action:
            restored[task, stack[-2].value if len(stack) > 1 else None].append(pk)
    for (task, code), ids in restored.items():
        save_labels(task, ids, code, origin=Label.Origin.UNDO, user=user)
    return len(set().union(*restored.values()))
