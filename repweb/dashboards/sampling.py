"""A fixed random sample of a scope, which bounds the work of the lists of top things."""

from dataclasses import dataclass
from math import ceil
from random import Random

from django.db.models import Func, IntegerField, Max, Min, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import LessThan

from repweb.dashboards.scope import Scope
from repweb.mentions.models import Mention
from repweb.mentions.store import id_array

DRAWS = 2**20
_LOOK_UP_COST = 8  # of finding a row by its id, in rows scanned


@dataclass(frozen=True)
class Sample:
    ids: list[int]  # in random order
    posts: int  # in the whole scope

    @property
    def is_whole(self) -> bool:
        return len(self.ids) >= self.posts

    def mentions(self, first: int | None = None) -> QuerySet[Mention]:
        return _with_ids(Mention.objects.all(), self.ids[:first])


def draw(field: str) -> Func:
    """A pseudo-random whole number below `DRAWS`, always the same for the same value."""
    template = f"(hashint8(%(expressions)s) & {DRAWS - 1})"
    return Func(field, template=template, output_field=IntegerField())


def sample(scope: Scope, size: int) -> Sample:
    """All of the scope's mentions if they are at most `size`, and otherwise about that many."""
    posts = scope.filter.total()
    drawn = scope.filter.mentions()
    if posts > size:
        ends = Mention.objects.aggregate(first=Min("id", default=0), last=Max("id", default=0))
        ids = range(ends["first"], ends["last"] + 1)
        tries = ceil(len(ids) * size / posts)
        if tries * _LOOK_UP_COST < posts:  # so many match that guessing ids beats scanning them
            drawn = _with_ids(drawn, sorted(Random(0).sample(ids, tries)))
        else:
            drawn = drawn.filter(LessThan(draw("id"), ceil(DRAWS * size / posts)))
    return Sample(list(drawn.order_by(draw("id"), "id").values_list("id", flat=True)), posts)


def _with_ids(mentions: QuerySet[Mention], ids: list[int]) -> QuerySet[Mention]:
    return mentions.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [id_array(ids)]))
