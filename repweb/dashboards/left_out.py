"""What a dashboard does not count, so that every stored post is accounted for."""

from dataclasses import dataclass, replace

from django.db.models import Q, Sum

from classifier.tasks import RELATED, UNRELATED, Task
from repweb.dashboards.cells import scope_cells
from repweb.dashboards.scope import DEFAULT_SCOPE, Scope
from repweb.dashboards.scores import Score, score
from repweb.mentions.codes import class_code
from repweb.mentions.models import DailyCount


@dataclass(frozen=True)
class Part:
    score: Score
    link: str


@dataclass(frozen=True)
class LeftOut:
    """Each part is empty unless the scope leaves it out. The first three do not overlap."""

    unrelated: Part
    own: Part
    muted: Part
    with_muted: Part  # the headline, were nothing muted
    undated: Part
    other_dates: int


def left_out(scope: Scope) -> LeftOut:
    lifted = dict.fromkeys(DEFAULT_SCOPE)
    cells = scope.filter.where(**lifted).counts("relevance", "is_own", "muted", "polarity")
    asked = scope.filter.values
    fields = {"relevance": "relevance", "voice": "is_own", "muted": "muted"}
    wanted = {field: asked[name] for name, field in fields.items() if name in asked}

    def part(link: str, **values: object) -> Part:
        kept = {key: value for key, value in (wanted | values).items() if value is not None}
        return Part(score(cell for cell in cells if kept.items() <= cell.items()), link)

    nothing = Part(Score(), "")
    unrelated = part(
        scope.link(**lifted | {"relevance": UNRELATED}),
        relevance=class_code(Task.RELEVANCE, UNRELATED),
        is_own=None,
        muted=None,
    )
    own = part(scope.link(voice="own", muted=None), is_own=True, muted=None)
    muted = part(scope.link(muted="only"), muted=True)
    with_muted = part(scope.link(muted=None), muted=None)
    if scope.by_reach and muted.score.posts:
        unmuted = replace(scope, base=scope.base.where(muted=None))
        with_muted = Part(score(scope_cells(unmuted, "polarity")), with_muted.link)
    undated, other_dates = _of_other_dates(scope)
    return LeftOut(
        unrelated=unrelated if scope.parameters.get("relevance") == RELATED else nothing,
        own=own if asked.get("voice") is False else nothing,
        muted=muted if asked.get("muted") is False else nothing,
        with_muted=with_muted,
        undated=undated,
        other_dates=other_dates,
    )


def _of_other_dates(scope: Scope) -> tuple[Part, int]:
    changes = {"start": None, "end": None, "undated": "only"}
    cells = scope.filter.where(**changes).counts("polarity") if scope.coverage.undated else []
    undated = Part(score(cells), scope.link(**changes))
    if scope.all_dates or not scope.filter.is_counted():  # a search of all dates is slow
        return undated, 0
    dated = scope.filter.where(start=None, end=None, undated="exclude").total()
    return undated, dated - scope.filter.total()


def unclassified(scope: Scope) -> int:
    """The entity's posts, of any date, that are still waiting for the model."""
    waiting = Q(relevance=None) | Q(dimension=None) | Q(polarity=None)
    cells = DailyCount.objects.filter(waiting, entity_id=scope.entity.pk)
    return cells.aggregate(total=Sum("posts", default=0))["total"]
