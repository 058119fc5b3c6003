"""A fixed random sample of a scope, which bounds the work of the lists of top things."""

from dataclasses import dataclass
from math import ceil

from django.db.models import BigIntegerField, Func, QuerySet
from django.db.models.expressions import RawSQL

from repweb.dashboards.scope import Scope
from repweb.mentions.models import Mention
from repweb.mentions.store import id_array

DRAWS = 2**20


@dataclass(frozen=True)
class Sample:
    ids: list[int]  # in random order
    posts: int  # in the whole scope

    @property
    def is_whole(self) -> bool:
        return len(self.ids) >= self.posts

    def mentions(self, first: int | None = None) -> QuerySet[Mention]:
        ids = RawSQL("SELECT unnest(%s::bigint[])", [id_array(self.ids[:first])])
        return Mention.objects.filter(pk__in=ids)


def draw(field: str) -> Func:
    """A pseudo-random whole number below `DRAWS`, always the same for the same value."""
    template = f"(hashint8(%(expressions)s) & {DRAWS - 1})"
    return Func(field, template=template, output_field=BigIntegerField())


def sample(scope: Scope, size: int) -> Sample:
    """All of the scope's mentions if they are at most `size`, and otherwise about that many."""
    posts = scope.filter.total()
    drawn = scope.filter.mentions().alias(lot=draw("id"))
    if posts > size:
        drawn = drawn.filter(lot__lt=ceil(DRAWS * size / posts))
    return Sample(list(drawn.order_by("lot", "id").values_list("id", flat=True)), posts)
