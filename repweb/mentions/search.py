"""Full-text search. Words are matched whole, in any language, without stemming."""

import re
from collections.abc import Sequence

from django.contrib.postgres.search import SearchQuery
from django.db import connection
from django.db.models import Q

from repweb.mentions.store import id_array


def index_words(mention_ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO mentions_searchentry AS entry (tweet_id, words)
               SELECT id, to_tsvector('simple', text) FROM mentions_tweet
               WHERE id IN (SELECT tweet_id FROM mentions_mention WHERE id = ANY(%s::bigint[]))
               ORDER BY id
               ON CONFLICT (tweet_id) DO UPDATE SET words = excluded.words
               WHERE entry.words <> excluded.words""",
            [id_array(mention_ids)],
        )


def matching(query: str) -> Q:
    """Mentions with all of the words; `"a phrase"`, `or` and `-word` work as on the web."""
    return Q(tweet__search__words=SearchQuery(query, config="simple", search_type="websearch"))


def tagged(hashtag: str) -> Q:
    """Mentions with this hashtag. The index drops the `#`, so it only narrows the search."""
    word = hashtag.lstrip("#")
    return matching(f'"{word}"') & Q(tweet__text__iregex=rf"#{re.escape(word)}(?!\w)")
