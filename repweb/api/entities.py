from typing import Any, Literal

from django.forms.models import model_to_dict
from ninja import Query, Router, Status
from ninja.errors import HttpError

from repweb.accounts.access import Request, get_entity
from repweb.api.access import ANALYST, VIEWER
from repweb.api.schemas import BreakdownOut, EntityIn, EntityOut, Filter
from repweb.dashboards.breakdown import breakdown
from repweb.dashboards.scope import entity_scope
from repweb.dashboards.series import daily_cells, time_series
from repweb.entities.changes import save_entity
from repweb.entities.forms import EntityForm
from repweb.entities.models import Entity
from repweb.errors import field_problems

router = Router(tags=["Entities"])


@router.get("/entities", response=list[EntityOut], auth=VIEWER)
def list_entities(request: Request) -> Any:
    return request.user.entities()


@router.post("/entities", response={201: EntityOut}, auth=ANALYST)
def create_entity(request: Request, body: EntityIn) -> Any:
    return Status(201, _save(Entity(), body))


@router.get("/entities/{int:entity_id}", response=EntityOut, auth=VIEWER)
def read_entity(request: Request, entity_id: int) -> Entity:
    return get_entity(request, entity_id)


@router.patch("/entities/{int:entity_id}", response=EntityOut, auth=ANALYST)
def change_entity(request: Request, entity_id: int, body: EntityIn) -> Entity:
    return _save(get_entity(request, entity_id), body)


@router.get("/entities/{int:entity_id}/breakdown", response=BreakdownOut, auth=VIEWER)
def entity_breakdown(
    request: Request,
    entity_id: int,
    filters: Query[Filter],
    days: int | None = None,
    dates: Literal["all"] | None = None,
    weight: Literal["posts", "reach"] | None = None,
) -> dict[str, Any]:
    """The dashboard's figures, with its defaults: related posts by others, muted ones left out.

    Pass `any` for `relevance`, `voice` or `muted` to lift one.
    """
    view = {"days": days, "dates": dates, "weight": weight}
    scope = entity_scope(request.user, get_entity(request, entity_id), filters.dict() | view)
    cells = daily_cells(scope)
    figures, series = breakdown(scope, cells), time_series(scope, cells)
    zone = scope.entity.zone
    return {
        "start": scope.period and scope.period.start,
        "end": scope.period and scope.period.end,
        "time_zone": scope.entity.time_zone,
        "headline": figures.headline,
        "dimensions": figures.dimensions,
        "change_withheld": figures.withheld,
        "unit": series.unit,
        "series": [
            {**vars(point), "start": point.start.replace(tzinfo=zone)} for point in series.points
        ],
    }


def _save(entity: Entity, body: EntityIn) -> Entity:
    fields = model_to_dict(entity, EntityForm.Meta.fields) | body.dict(exclude_none=True)
    form = EntityForm(fields, instance=entity)
    if not form.is_valid():
        raise HttpError(400, field_problems(form.errors))
    save_entity(entity)
    return entity
