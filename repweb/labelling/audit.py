"""Draws an entity's mentions at random, and records what the analyst makes of them."""

from collections.abc import Sequence
from uuid import uuid4

from django.db import transaction
from django.db.models import BigIntegerField, Func, Max, Value

from classifier.tasks import RELATED, UNRELATED, Task
from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.labelling.actions import Action, Labels, label_mentions
from repweb.mentions.models import Label, Mention
from repweb.training.models import AuditDraw

# A fixed random order, so that reloading the page cannot be used to pick tweets.
_RANK = Func("pk", Value(0), function="hashint8extended", output_field=BigIntegerField())


def draw_for_audit(entity: Entity, *, seen: Sequence[int] = (), limit: int = 20) -> list[int]:
    """The next mentions in the random order, whatever their classes and labels."""
    ceiling = Mention.objects.aggregate(newest=Max("pk", default=0))["newest"]
    finished = AuditDraw.objects.filter(mention__entity=entity, action__isnull=False)
    passed = {*finished.values_list("pk", flat=True), *seen}
    ranked = entity.mentions.filter(pk__lte=ceiling).annotate(rank=_RANK).order_by("rank")
    draws = [
        AuditDraw(mention_id=pk, rank=rank, ceiling=ceiling)
        for pk, rank in ranked.values_list("pk", "rank")[: len(passed) + limit]
        if pk not in passed
    ][:limit]
    AuditDraw.objects.bulk_create(
        draws, update_conflicts=True, unique_fields=["mention"], update_fields=["ceiling"]
    )
    return [draw.pk for draw in draws]


@transaction.atomic
def answer_audit(user: User | None, mention_id: int, labels: Labels) -> Action:
    """With no labels the mention is skipped. Only one that was drawn can be answered."""
    if labels.get(Task.RELEVANCE) == UNRELATED:
        labels = {Task.RELEVANCE: UNRELATED}
    elif labels and not (labels.get(Task.RELEVANCE) == RELATED and all(map(labels.get, Task))):
        raise UserError("An audit needs the relevance and, if related, a dimension and a polarity.")
    action = Action(uuid4(), 0)
    if labels:
        action = label_mentions(user, [mention_id], labels, origin=Label.Origin.AUDIT)
    draw = AuditDraw.objects.filter(pk=mention_id)
    if not draw.update(action=action.id, answers=dict(labels), user=user):
        raise UserError("This tweet was not drawn for the audit.")
    return action
