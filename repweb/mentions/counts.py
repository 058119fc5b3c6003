"""Keeps `DailyCount` small."""

from django.db import connection, transaction

from repweb.jobs.locks import Lock

COUNTED_FIELDS = (
    "entity_id",
    "day",
    "batch_id",
    "language",
    "is_retweet",
    "is_own",
    "muted",
    "relevance",
    "dimension",
    "polarity",
)


@transaction.atomic
def fold_counts() -> None:
    """Merges the rows that the triggers appended. No sum changes."""
    columns = ", ".join(COUNTED_FIELDS)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, 0)", [int(Lock.COUNTS)])
        if not cursor.fetchone()[0]:
            return
        cursor.execute(
            f"""WITH appended AS (DELETE FROM mentions_dailycount WHERE cell IS NULL RETURNING *),
                merged AS (
                    INSERT INTO mentions_dailycount AS count ({columns}, posts, cell)
                    SELECT {columns}, sum(posts), md5(row({columns})::text)::uuid
                    FROM appended GROUP BY {columns} HAVING sum(posts) <> 0
                    ON CONFLICT (cell) DO UPDATE SET posts = count.posts + excluded.posts
                    RETURNING id, posts)
                SELECT id FROM merged WHERE posts = 0"""
        )
        emptied = [row_id for (row_id,) in cursor.fetchall()]
        cursor.execute("DELETE FROM mentions_dailycount WHERE id = ANY(%s::bigint[])", [emptied])
