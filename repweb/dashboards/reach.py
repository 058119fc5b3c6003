"""Weights posts by their audience, counting each account's followers once."""

from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce

from repweb.dashboards.sampling import DRAWS, draw
from repweb.mentions.models import Mention

EXACT_UP_TO = 30_000  # posts
_SAMPLED_POSTS = 12_000
# A post with no author is an account of its own.
POSTER = Coalesce("account", "id", output_field=BigIntegerField())


@dataclass(frozen=True)
class Audience:
    reach: float = 0
    square: float = 0  # for the effective sample size


def audiences(
    mentions: QuerySet[Mention], posts: int, *fields: str
) -> dict[tuple[Any, ...], Audience]:
    """Spreads each account's followers evenly over its posts, and sums them by `fields`.

    Past `EXACT_UP_TO` posts it estimates. Accounts above a threshold all count. A smaller one is
    drawn with a chance in proportion to its followers, and then stands for the threshold.
    """
    known = mentions.filter(followers__gt=0).annotate(poster=POSTER)
    threshold = _threshold(known, posts) if posts > EXACT_UP_TO else 0
    if threshold:
        known = known.filter(followers__gt=draw("poster") * threshold / DRAWS)
    selection, arguments = known.values("poster", "followers", *fields).query.sql_with_params()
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


def _threshold(known: QuerySet[Mention], posts: int) -> int:
    """Any threshold gives a fair estimate. This one keeps about `_SAMPLED_POSTS`."""
    followers = list(known.values_list("followers", flat=True)[:500])
    threshold = 1
    wanted = _SAMPLED_POSTS * len(followers) / posts
    while sum(min(1, (count or 0) / threshold) for count in followers) > wanted:
        threshold *= 2
    return threshold
