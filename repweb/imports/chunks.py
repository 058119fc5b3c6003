"""Stores one chunk of rows, with its counts, in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection

from repweb.imports.assigning import NAMES_NO_ENTITY, Assigner
from repweb.imports.file_labels import apply_labels
from repweb.imports.models import Problem, Upload
from repweb.imports.reading import Outcome, Post, SetAside, ids
from repweb.imports.tweets import copy_line, store_tweets
from repweb.jobs.locks import Lock, transaction_lock
from repweb.mentions.models import Mention
from repweb.mentions.store import add_mentions, id_array, refresh_mentions

LISTED_SKIPS = 1000  # a file for other companies would otherwise be kept whole as problems
ROUND_BY_CHANCE = 0.04  # about one real id in a hundred ends in zeros, as if rounded
type Pair = tuple[int, int]  # a tweet and an entity


@dataclass(slots=True)
class Chunk:
    """Rows with all the work done that needs no database."""

    posts: list[Post] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    entity_ids: list[list[int]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    rows: int = 0
    characters: int = 0
    share_read: float = 0

    def add(self, item: Post | SetAside, table: str, assigner: Assigner) -> None:
        self.rows += 1
        if isinstance(item, SetAside):
            self._report(item.outcome, table, item.line, item.reason, item.content)
        elif entity_ids := assigner.entity_ids(item):
            self.posts.append(item)
            self.lines.append(copy_line(item))
            self.entity_ids.append(entity_ids)
            self.characters += len(item.text)
            for reason in item.unread_labels:
                self._report(Problem.Kind.LABEL, table, item.line, reason, item.text)
        else:
            self._report(Outcome.SKIPPED, table, item.line, NAMES_NO_ENTITY, item.text)

    def _report(self, kind: str, table: str, line: int, reason: str, content: str) -> None:
        self.characters += len(content)
        self.problems.append(
            Problem(
                kind=str(kind),
                table=storable(table),
                line=line,
                reason=storable(reason),
                content=storable(content[:200_000]),
            )
        )


def storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def lock_tweets() -> None:
    """Chunks and erasures take turns, so two uploads of one file cannot both add a tweet."""
    transaction_lock(Lock.IMPORT)
    with connection.cursor() as cursor:
        # The tables outgrow their statistics, and the planner would scan them for each chunk.
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_mergejoin = off")


def store_chunk(upload: Upload, chunk: Chunk) -> list[int]:
    """Adds to the upload's counts, and returns the mentions that need classifying."""
    _store_problems(upload, chunk.problems)
    if not chunk.posts:
        return []
    assert upload.batch_id
    any_damaged = Upload.objects.filter(damaged_ids__gt=0).exists()
    tweets = store_tweets(chunk.posts, chunk.lines, any_damaged)
    old, unclassified = _mentions_of(tweets.old)
    refresh_mentions([pk for (tweet, _), pk in old.items() if tweet in tweets.changed])

    new: dict[Pair, None] = {}
    held, damaged = set(), 0
    for post, tweet, entity_ids in zip(chunk.posts, tweets.ids, chunk.entity_ids, strict=True):
        before = len(new)
        for entity in entity_ids:
            if pk := old.get((tweet, entity)):
                held.add(pk)
            else:
                new[tweet, entity] = None
        if len(new) > before:
            upload.added += 1
            upload.undated += post.created_at is None
            damaged += not post.has_real_id and ids.is_damaged(post.tweet_id)
        else:
            upload.present += 1
    if damaged > ROUND_BY_CHANCE * len(chunk.posts):
        upload.damaged_ids += damaged
    added = add_mentions(upload.batch_id, [pair[0] for pair in new], [pair[1] for pair in new])
    foreign = _hold(upload.batch_id, held)
    _extend_coverage(upload.batch_id, chunk)
    upload.completed_texts += len(tweets.reworded)

    if any(post.labels for post in chunk.posts):
        mention_ids = _mentions_of(set(tweets.ids))[0]
        wanted = {
            (mention_ids[tweet, entity], task): label
            for post, tweet, entities in zip(chunk.posts, tweets.ids, chunk.entity_ids, strict=True)
            for entity in entities
            for task, label in post.labels.items()
        }
        apply_labels(upload, wanted, held)
    reworded = {pk for (tweet, _), pk in old.items() if tweet in tweets.reworded}
    # Another batch may have been stopped before it classified a mention.
    return added + sorted(reworded | (foreign & unclassified))


def _store_problems(upload: Upload, problems: Sequence[Problem]) -> None:
    kept = []
    for problem in problems:
        problem.upload = upload
        upload.rejected += problem.kind == Problem.Kind.REJECTED
        upload.skipped += problem.kind == Problem.Kind.SKIPPED
        upload.labels_unread += problem.kind == Problem.Kind.LABEL
        if problem.kind != Problem.Kind.SKIPPED or upload.skipped <= LISTED_SKIPS:
            kept.append(problem)
    Problem.objects.bulk_create(kept)


def _mentions_of(tweet_ids: set[int]) -> tuple[dict[Pair, int], set[int]]:
    """Each mention's id, and those that have no prediction yet."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT tweet_id, entity_id, id, relevance_predicted IS NULL
                FROM {Mention._meta.db_table} WHERE tweet_id = ANY(%s::bigint[])""",
            [id_array(sorted(tweet_ids))],
        )
        rows = cursor.fetchall()
    return {(row[0], row[1]): row[2] for row in rows}, {row[2] for row in rows if row[3]}


def _hold(batch_id: int, mention_ids: set[int]) -> set[int]:
    """Returns those that another batch brought and that this one had not yet met."""
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO imports_holding (mention_id, batch_id)
               SELECT id, %(batch)s FROM mentions_mention
               WHERE id = ANY(%(ids)s::bigint[]) AND batch_id <> %(batch)s
               ON CONFLICT DO NOTHING RETURNING mention_id""",
            {"batch": batch_id, "ids": id_array(sorted(mention_ids))},
        )
        return {pk for (pk,) in cursor.fetchall()}


def _extend_coverage(batch_id: int, chunk: Chunk) -> None:
    times: defaultdict[int, list[datetime | None]] = defaultdict(list)
    for post, entity_ids in zip(chunk.posts, chunk.entity_ids, strict=True):
        for entity in entity_ids:
            times[entity].append(post.created_at)
    dated = [list(filter(None, moments)) for moments in times.values()]
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO imports_coverage AS span (batch_id, entity_id, first_at, last_at, posts)
               SELECT %s, * FROM unnest(%s::int[], %s::timestamptz[], %s::timestamptz[], %s::int[])
               ON CONFLICT (batch_id, entity_id) DO UPDATE SET
                   first_at = least(span.first_at, excluded.first_at),
                   last_at = greatest(span.last_at, excluded.last_at),
                   posts = span.posts + excluded.posts""",
            [
                batch_id,
                list(times),
                [min(moments, default=None) for moments in dated],
                [max(moments, default=None) for moments in dated],
                [len(moments) for moments in times.values()],
            ],
        )
