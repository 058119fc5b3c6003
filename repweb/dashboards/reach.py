"""Weights posts by their audience, counting each account's followers once."""

from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import Max, QuerySet

from repweb.mentions.models import AUDIENCE_RANK, POSTER, Mention

EXACT_UP_TO = 30_000  # posts
_SAMPLED_ACCOUNTS = 4000


@dataclass(frozen=True)
class Audience:
    reach: float = 0
    square: float = 0  # for the effective sample size


def by_audience(mentions: QuerySet[Mention]) -> Any:
    """Those with followers. The first so many are a sample that holds every large account."""
    return mentions.filter(followers__gt=0).annotate(rank=AUDIENCE_RANK).order_by("-rank")


def audiences(
    mentions: QuerySet[Mention], posts: int, *fields: str
) -> dict[tuple[Any, ...], Audience]:
    """Spreads each account's followers evenly over its posts, and sums them by `fields`.

    Past `EXACT_UP_TO` posts it estimates, by priority sampling: only accounts ranked above a
    threshold are read, and one with fewer followers than that stands for that many.
    """
    known, threshold = by_audience(mentions), 0.0
    if posts > EXACT_UP_TO:
        ranks = known.values_list("rank", flat=True).distinct()
        threshold = next(iter(ranks[_SAMPLED_ACCOUNTS : _SAMPLED_ACCOUNTS + 1]), 0.0)
    if threshold:
        known = known.filter(rank__gt=threshold)
    rows = known.order_by().values("followers", *fields, poster=POSTER)
    selection, arguments = rows.query.sql_with_params()
    columns = ", ".join(map(connection.ops.quote_name, fields))
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT sum(greatest(audience, %s) / posts), sum(audience * audience / posts),
                       {columns}
                FROM (SELECT {columns}, count(*) OVER account AS posts,
                             (max(followers) OVER account)::float8 AS audience
                      FROM ({selection}) AS selected
                      WINDOW account AS (PARTITION BY poster)) AS spread
                GROUP BY {columns}""",
            [threshold, *arguments],
        )
        return {tuple(key): Audience(reach, square) for reach, square, *key in cursor.fetchall()}


def reach_by_voice(mentions: QuerySet[Mention]) -> dict[str, int]:
    """The followers of each author and of their retweeters, who may be half of all accounts."""
    accounts = mentions.filter(followers__gt=0).values("voice", poster=POSTER)
    selection, arguments = accounts.annotate(audience=Max("followers")).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT voice, sum(audience) FROM ({selection}) AS accounts GROUP BY voice", arguments
        )
        return dict(cursor.fetchall())
