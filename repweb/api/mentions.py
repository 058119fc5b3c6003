from typing import Any, Literal
from uuid import UUID

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema

from classifier.tasks import Task
from repweb.accounts.access import Request, get_entity
from repweb.api import schemas
from repweb.api.access import ANALYST, VIEWER
from repweb.errors import UserError
from repweb.exports.views import export_response
from repweb.labelling import actions
from repweb.labelling.listing import list_mentions
from repweb.mentions.codes import Source, class_name
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.training.requests import retrain_if_due

router = Router(tags=["Tweets"])
MAX_PAGE = 500


class Labelled(Schema):
    action: UUID
    changed: int


@router.get("/tweets", response=schemas.MentionPage, auth=VIEWER)
def list_tweets(
    request: Request,
    filters: Query[schemas.Filter],
    after: str = "",
    limit: int = Query(100, ge=1, le=MAX_PAGE),
) -> dict[str, Any]:
    """One item for each mention of an entity, newest first. Unrelated ones are included."""
    selection = MentionFilter(request.user, filters.dict())
    page = list_mentions(selection, after, collapse=False, size=limit)
    return {"items": [_described(row.mention) for row in page.rows], "next": page.next or None}


@router.get("/tweets/{int:mention_id}", response=schemas.MentionOut, auth=VIEWER)
def read_tweet(request: Request, mention_id: int) -> dict[str, Any]:
    return _described(_visible(request, mention_id))


@router.get("/tweets/{int:mention_id}/labels", response=list[schemas.LabelOut], auth=ANALYST)
def label_history(request: Request, mention_id: int) -> list[dict[str, Any]]:
    """Oldest first. A null value withdrew the label."""
    return [
        {
            **vars(label),
            "value": class_name(Task(label.task), label.value) or None,
            "user": label.user and label.user.username,
        }
        for label in _visible(request, mention_id).labels.select_related("user").order_by("pk")
    ]


@router.get("/export", auth=VIEWER)
def export(
    request: Request,
    filters: Query[schemas.Filter],
    format: Literal["csv", "xlsx", "jsonl"] = "csv",
) -> HttpResponseBase:
    return export_response(MentionFilter(request.user, filters.dict()), format)


@router.post("/labels", response=Labelled, auth=ANALYST)
def save_labels(request: Request, body: schemas.LabelsIn) -> dict[str, Any]:
    """A task that is left out stays as it is; null withdraws its label."""
    known = Mention.objects.filter(pk__in=body.mention_ids).values_list("pk", flat=True)
    if missing := set(body.mention_ids) - set(known):
        raise UserError(f"No tweet has the id {min(missing)}. Nothing was labelled.")
    labels = {task: getattr(body, task) for task in Task if task in body.model_fields_set}
    action = actions.label_mentions(request.user, body.mention_ids, labels)
    retrain_if_due()
    return {"action": action.id, "changed": action.changed}


@router.post("/labels/{uuid:action}/undo", response=Labelled, auth=ANALYST)
def undo_labels(request: Request, action: UUID) -> dict[str, Any]:
    return {"action": action, "changed": actions.undo(request.user, action).changed}


@router.post("/classify", response=schemas.Classified, auth=VIEWER)
def classify(request: Request, body: schemas.ClassifyIn) -> dict[str, Any]:
    """The live model's answer for one text. Nothing is stored."""
    from repweb.training.scoring import classify_text  # loads the encoder's libraries

    entity = get_entity(request, body.entity_id)
    answers = classify_text(entity, body.text, body.author, body.language)
    return {
        task.value: {"value": value, "confidence": round(confidence, 3)}
        for task, (value, confidence) in answers.items()
    }


def _visible(request: Request, mention_id: int) -> Mention:
    return get_object_or_404(MentionFilter(request.user, {}).mentions(), pk=mention_id)


def _described(mention: Mention) -> dict[str, Any]:
    return {
        **vars(mention.tweet),
        "id": mention.pk,
        "entity_id": mention.entity_id,
        "entity": mention.entity.name,
        **{task.value: _verdict(mention, task) for task in Task},
    }


def _verdict(mention: Mention, task: Task) -> dict[str, Any] | None:
    if not (value := mention.verdict(task)):
        return None
    source = Source(getattr(mention, f"{task}_source"))
    confidence = getattr(mention.prediction, f"{task}_confidence") if source == Source.MODEL else 1
    return {"value": value, "source": source.label, "confidence": round(confidence, 3)}
