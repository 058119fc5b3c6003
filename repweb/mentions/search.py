"""Full-text search. Words are matched whole, in any language, without stemming."""

import re
import unicodedata
from collections.abc import Sequence

from django.contrib.postgres.search import SearchQuery
from django.db import connection
from django.db.models import Q

from repweb.mentions.store import id_array

_ACCENT = re.compile("[\u0300-\u036f]")
# No two are alike, so they would only swell the index.
_SHORT_LINK = re.compile(r"https?://t\.co/\S*|pic\.twitter\.com/\S*")
# PostgreSQL would keep "fees/charges" or "down.again" as one word, and drop "<this>" as a tag.
_JOINER = re.compile(r"[/.<>@]")


def _plain(text: str) -> str:
    """The form in which tweets and queries meet: no case, no accents, words set apart."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()
    return _JOINER.sub(",", _SHORT_LINK.sub(" ", bare))


def index_words(mention_ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT id, text FROM mentions_tweet WHERE id = ANY(ARRAY(
                   SELECT tweet_id FROM mentions_mention WHERE id = ANY(%s::bigint[])))
               ORDER BY id""",
            [id_array(mention_ids)],
        )
        tweets = dict(cursor.fetchall())
        cursor.execute(
            """INSERT INTO mentions_searchentry AS entry (tweet_id, words)
               SELECT id, to_tsvector('simple', text)
               FROM unnest(%s::bigint[], %s::text[]) AS tweet (id, text)
               ON CONFLICT (tweet_id) DO UPDATE SET words = excluded.words
               WHERE entry.words <> excluded.words""",
            [id_array(list(tweets)), list(map(_plain, tweets.values()))],
        )


def matching(query: str) -> Q:
    """Mentions with all of the words; `"a phrase"`, `or` and `-word` work as on the web."""
    words = re.sub("[“”„«»]", '"', _plain(query))
    return Q(search__words=SearchQuery(words, config="simple", search_type="websearch"))


def tagged(hashtag: str) -> Q:
    """Mentions with this hashtag. The index drops the `#`, so it only narrows the search."""
    word = hashtag.lstrip("#")
    return matching(f'"{word}"') & Q(tweet__text__iregex=rf"#{re.escape(word)}(?!\w)")
