"""Stores a chunk's tweets: each once, with the best that any file has said of it."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection

from repweb.imports.languages import detect_language
from repweb.imports.reading import Post, ids
from repweb.imports.reading.text import is_fuller
from repweb.mentions.copies import copy_key
from repweb.mentions.models import Tweet
from repweb.mentions.store import id_array

_FILLED_IN = ("created_at", "author", "original_author", "is_retweet", "language", "link", "urls")
_COUNTS = ("followers", "likes", "reposts")
_FIELDS = ("tweet_id", "text", *_FILLED_IN, *_COUNTS)
_COPIED = (
    "id, key, tweet_id, created_at, author, original_author, is_retweet, text, copy_key, "
    "language, link, urls, followers, likes, reposts"
)


@dataclass(slots=True)
class Stored:
    """What is needed of a tweet in the database, at a fraction of a model's cost."""

    id: int
    key: str
    tweet_id: str
    text: str
    created_at: datetime | None
    author: str
    original_author: str
    is_retweet: bool
    language: str
    link: str
    urls: str
    followers: int | None
    likes: int | None
    reposts: int | None


@dataclass(slots=True)
class StoredTweets:
    ids: list[int]  # one for each post
    old: set[int]  # were there before
    changed: set[int]
    reworded: set[int]


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def copy_line(post: Post) -> str:
    """The post as COPY takes it, without the row's id."""
    null = "\\N"
    return (
        f"\t{post.key}\t{_escape(post.tweet_id)}"
        f"\t{post.created_at.isoformat() if post.created_at else null}"
        f"\t{_escape(post.author)}\t{post.original_author and _escape(post.original_author)}"
        f"\t{post.is_retweet}\t{_escape(post.text)}\t{copy_key(post.text)}"
        f"\t{post.language or detect_language(post.text)}"
        f"\t{post.link and _escape(post.link)}\t{post.urls and _escape(post.urls)}"
        f"\t{null if post.followers is None else post.followers}"
        f"\t{null if post.likes is None else post.likes}"
        f"\t{null if post.reposts is None else post.reposts}\n"
    )


def _select(condition: str, *parameters: Any) -> list[Stored]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT id, replace(key::text, '-', ''), {", ".join(_FIELDS)}
                FROM mentions_tweet WHERE {condition}""",
            parameters,
        )
        return [Stored(*row) for row in cursor.fetchall()]


def _merge(kept: Post | Stored, post: Post) -> bool:
    """Takes from `post` what `kept` lacks; returns whether anything changed."""
    changes: dict[str, object] = {
        field: value
        for field in _FILLED_IN
        if not getattr(kept, field) and (value := getattr(post, field))
    }
    for field in _COUNTS:
        old, new = getattr(kept, field), getattr(post, field)
        if new is not None and (old is None or new > old):
            changes[field] = new
    if is_fuller(post.text, kept.text):
        changes["text"] = post.text
    if post.has_real_id and post.key != kept.key:
        changes |= {"key": post.key, "tweet_id": post.tweet_id}
    for field, value in changes.items():
        setattr(kept, field, value)
    return bool(changes)


def _is_same(post: Post, tweet: Stored) -> bool:
    """Whether they differ only as a trip through a spreadsheet would make them."""
    if post.created_at and tweet.created_at:
        lost_seconds = tweet.created_at.replace(second=0)
        if post.created_at not in (tweet.created_at, lost_seconds):
            return False
    if post.has_real_id:
        return ids.is_damaged(tweet.tweet_id) and ids.could_be(tweet.tweet_id, post.tweet_id)
    return ids.could_be(post.tweet_id, tweet.tweet_id)


def _words(text: str) -> str:
    return " ".join(text.lstrip("'").split())


def _as_windows_saves(text: str) -> bytes:
    """A plain CSV from Excel turns every character that Windows-1252 lacks into "?"."""
    return b"".join(text.lstrip("'").encode("cp1252", "ignore").replace(b"?", b"").split())


def _fitting(post: Post, tweets: Sequence[Stored]) -> list[Stored]:
    """`tweets` have the post's author, and its text as far as Windows-1252 can tell."""
    tweets = [tweet for tweet in tweets if _is_same(post, tweet)]
    exact = [tweet for tweet in tweets if _words(tweet.text) == _words(post.text)]
    may_be_lossy = (
        "?" in post.text and post.text.encode("cp1252", "ignore").decode("cp1252") == post.text
    )
    if exact or not (post.is_exported and may_be_lossy):
        return exact
    return tweets


def _find_by_content(posts: Sequence[Post]) -> dict[str, Stored]:
    """The stored tweet for each post's key, where one side has lost the id and only one fits."""
    lossy = [post for post in posts if post.is_exported and "?" in post.text]
    candidates = defaultdict(list)
    for tweet in _select(
        """id IN (SELECT tweet_id FROM mentions_mention WHERE copy_key = ANY(%s::bigint[])
                  UNION
                  SELECT tweet_id FROM mentions_mention WHERE created_at = ANY(%s::timestamptz[])
                      AND entity_id = ANY(ARRAY(SELECT id FROM entities_entity)))
           AND author = ANY(%s)""",
        id_array([copy_key(post.text) for post in posts]),
        list({post.created_at for post in lossy if post.created_at}),
        list({post.author for post in posts}),
    ):
        candidates[tweet.author, _as_windows_saves(tweet.text)].append(tweet)
    found, claimed = {}, set()
    for post in posts if candidates else ():
        fitting = _fitting(post, candidates[post.author, _as_windows_saves(post.text)])
        if len(fitting) == 1 and not (post.has_real_id and fitting[0].id in claimed):
            found[post.key] = fitting[0]
            claimed.add(fitting[0].id)
    return found


def _find(posts: Sequence[Post], any_stored_id_is_damaged: bool) -> dict[str, Stored]:
    keys = "{" + ",".join(post.key for post in posts) + "}"
    found = {tweet.key: tweet for tweet in _select("key = ANY(%s::uuid[])", keys)}
    doubtful = [
        post
        for post in posts
        if post.key not in found
        and (
            (any_stored_id_is_damaged if post.has_real_id else post.is_exported)
            or ids.is_damaged(post.tweet_id)
        )
    ]
    return found | _find_by_content(doubtful) if doubtful else found


def _insert(lines: Sequence[str]) -> list[int]:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(
            """SELECT nextval((SELECT pg_get_serial_sequence('mentions_tweet', 'id')::regclass))
               FROM generate_series(1, %s)""",
            [len(lines)],
        )
        row_ids = [row_id for (row_id,) in cursor.fetchall()]
        data = "".join(f"{row_id}{line}" for row_id, line in zip(row_ids, lines, strict=True))
        cursor.copy_expert(
            f"COPY mentions_tweet ({_COPIED}) FROM STDIN", io.BytesIO(data.encode()), 1 << 24
        )
    return row_ids


def _update(tweets: Iterable[Stored]) -> None:
    fields = ["key", "copy_key", *_FIELDS]
    Tweet.objects.bulk_create(
        [
            Tweet(
                id=tweet.id,
                key=UUID(tweet.key),
                copy_key=copy_key(tweet.text),
                **{field: getattr(tweet, field) for field in _FIELDS},
            )
            for tweet in tweets
        ],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=fields,
    )


def store_tweets(
    posts: Sequence[Post], lines: Sequence[str], any_stored_id_is_damaged: bool
) -> StoredTweets:
    """`lines` holds each post's `copy_line`. The caller holds the import lock."""
    old = _find(posts, any_stored_id_is_damaged)
    new: dict[str, Post] = {}
    new_lines: dict[str, str] = {}
    changed: dict[int, Stored] = {}
    reworded = set()
    for post, line in zip(posts, lines, strict=True):
        if tweet := old.get(post.key):
            text = tweet.text
            if _merge(tweet, post):
                changed[tweet.id] = tweet
                if tweet.text != text:
                    reworded.add(tweet.id)
        elif (first := new.setdefault(post.key, post)) is post:
            new_lines[post.key] = line
        elif _merge(first, post):
            new_lines[post.key] = copy_line(first)
    _update(changed.values())
    row_ids = {key: tweet.id for key, tweet in old.items()}
    old_ids = set(row_ids.values())
    if new_lines:
        row_ids.update(zip(new_lines, _insert(list(new_lines.values())), strict=True))
    return StoredTweets([row_ids[post.key] for post in posts], old_ids, set(changed), reworded)
