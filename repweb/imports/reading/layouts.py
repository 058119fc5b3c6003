"""Where each tool keeps each field. To support another tool, add its names here.

A name is a column's heading or a JSON path. Case, accents and punctuation do not count.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from classifier.tasks import Task

# JSON keys that only wrap what matters: `data.legacy.full_text` is read as `full_text`.
ENVELOPES = frozenset(
    ("tweet", "data", "post", "legacy", "result", "core", "node", "doc", "status")
)
# JSON keys under which a response lists its posts.
LISTS = ("data", "statuses", "tweets", "posts", "feed", "results", "items", "mentions", "records")
# Where an exported XLSX puts the rest of a text that is too long for one cell.
CONTINUED_TEXT = tuple(f"text_continued_{number}" for number in range(1, 7))


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def column_key(heading: str) -> str:
    *parents, last = (fold(part) for part in re.split(r"[./]", heading))
    return "".join(part for part in parents if part not in ENVELOPES and not part.isdigit()) + last


@dataclass(frozen=True, slots=True)
class Field:
    title: str  # as the preview shows it; empty for one that the analyst does not choose
    names: tuple[str, ...]  # best first; in each row, the first with a value is used
    vague: tuple[str, ...]  # the first of these is used when the file has none of the above


def _field(title: str, names: str, vague: str = "") -> Field:
    def keys(listed: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column_key(name) for name in listed.split()))

    return Field(title, keys(names), keys(vague))


def _of_original(paths: str) -> str:
    originals = "retweeted_status retweeted_status_result retweetedTweet retweet reblog"
    return " ".join(f"{parent}.{path}" for parent in originals.split() for path in paths.split())


_TEXT = """note_tweet.text note_tweet.note_tweet_results.text extended_tweet.full_text full_text
    rawContent text tweet_text content"""
_HANDLE = """user.screen_name user_results.screen_name author.username user.username
    author.screen_name author.handle account.acct author_user.username"""
_URLS = "extended_tweet.entities.urls.expanded_url entities.urls.expanded_url"

FIELDS: dict[str, Field] = {
    "text": _field(
        "Text",
        f"""{_TEXT} record.text post_text tweet_content post_content tweet body message texto
        texto_completo texto_del_tweet texto_del_tuit contenido mensaje tuit texte testo conteudo
        message_text mention_content opening_text hit_sentence sound_bite_text content_snippet
        snippet""",
        """renderedContent contents tweets post posts mention mencion publicacion comment comments
        comentario commentaire review review_text caption sentence status_text status contenu
        inhalt nachricht extract excerpt summary description descripcion""",
    ),
    "more_text": _field("", " ".join(CONTINUED_TEXT)),
    "headline": _field("", "headline title titulo titular titre title_snippet"),
    "tweet_id": _field(
        "Post id",
        "tweet_id id_str rest_id status_id id_tweet id_del_tweet id",
        "post_id uri UniversalMessageId message_id mention_id document_id resource_id guid",
    ),
    "link": _field(
        "Link",
        """permalink tweet_url tweet_link twitterUrl status_url post_url post_link url link enlace
        mention_url lien""",
        "source original_url fuente uri",
    ),
    "created_at": _field(
        "Date",
        """unix_timestamp timestamp_utc created_at record.createdAt""",
        """created_at_utc date_utc datetime_utc time_utc utc_date published published_at
        published_date publish_date publication_date date_published CreatedTime tweet_created_at
        tweet_created tweet_date post_date posted_at created_date date_created creation_date
        datetime date fecha_y_hora fecha fecha_de_publicacion datum data timestamp timestamp_ms
        created_utc created posted local_time alternate_date_format time day indexed""",
    ),
    "time": _field("Time, if separate", "", "time hrs hora hour heure uhrzeit time_utc"),
    "timezone": _field("", "timezone"),
    "author": _field(
        "Author",
        f"""{_HANDLE} screen_name SenderScreenName author_handle twitter_screen_name username handle
        from_user author autor usuario auteur extra_author_attributes.short_name
        extra_author_attributes.name influencer author_name""",
        "user account cuenta user.name posted_by from sender name",
    ),
    "language": _field("Language", "lang LanguageCode language record.langs idioma langue"),
    "urls": _field("", f"{_of_original(_URLS)} {_URLS} entities.urls urls expanded_urls outlinks "
                   "links links.url record.facets.features.uri"),
    "followers": _field(
        "Followers",
        """followers followers_count follower_count user.followers_count user_followers
        user_results.followers_count author.public_metrics.followers_count author.followers
        author.followers_count author_user.public_metrics.followers_count
        account.followers_count sender_followers_count x_followers twitter_followers
        source_extended_attributes.twitter_followers seguidores""",
    ),
    "likes": _field(
        "Likes",
        """likes like_count likes_count favorite_count favourites_count favorites x_likes
        twitter_likes public_metrics.like_count article_extended_attributes.twitter_likes
        me_gusta""",
    ),
    "reposts": _field(
        "Reposts",
        """reposts repost_count retweets retweet_count retweets_count reblogs_count x_reposts
        twitter_retweets public_metrics.retweet_count article_extended_attributes.twitter_retweets
        retuits shares""",
    ),
    "original_text": _field("", f"{_of_original(_TEXT)} retweet_text"),
    "original_author": _field(
        "",
        f"""{_of_original(_HANDLE)} retweeted_username retweeted_user retweet_screen_name
        original_author""",
    ),
    "is_retweet": _field("", "is_retweet referenced_tweets.retweeted.id twitter_retweet_of"),
    "advert": _field("", "promoted is_promoted"),
    "kind": _field("", "type"),
    "entity": _field("Entity", "entity entidad"),
    Task.RELEVANCE: _field("Relevance label", "", "relevance relevancia"),
    Task.DIMENSION: _field("Dimension label", "", "dimension reputation_dimension"),
    Task.POLARITY: _field("Polarity label", "", "polarity polaridad"),
    **{f"{task}_source": _field("", f"{task}_source") for task in Task},
    **{f"{task}_confidence": _field("", f"{task}_confidence") for task in Task},
}  # fmt: skip
CHOOSABLE = {str(name): field.title for name, field in FIELDS.items() if field.title}
KNOWN = tuple(dict.fromkeys(key for field in FIELDS.values() for key in field.names + field.vague))


@dataclass(frozen=True, slots=True)
class Layout:
    name: str
    signature: str  # names that only this tool has, all together
    escapes_line_breaks: bool = False
    timezone: str = ""


OWN_EXPORT = Layout("RepWeb export", "filter_method dimension_method")
LAYOUTS = (
    OWN_EXPORT,
    Layout("twarc CSV", "referenced_tweets.retweeted.id", escapes_line_breaks=True),
    Layout("Zeeschuimer", "source_platform timestamp_collected"),
    Layout("X API v2", "public_metrics.retweet_count"),
    Layout("X API v1.1", "id_str user.screen_name"),
    Layout("X archive", "id_str full_text"),
    Layout("snscrape", "rawContent"),
    Layout("twint", "conversation_id tweet user_rt_id"),
    Layout("4CAT", "thread_id body timestamp", timezone="UTC"),
    Layout("Apify", "viewCount createdAt type"),
    Layout("Brandwatch", "query_name domain"),
    Layout("Meltwater", "hit_sentence"),
    Layout("Talkwalker", "search_indexed"),
    Layout("Sprinklr", "UniversalMessageId"),
    Layout("Brand24", "hrs source domain"),
    Layout("Bluesky", "record.text"),
    Layout("Mastodon", "account.acct"),
)
PLAIN = Layout("Table", "")


def layout_for(keys: set[str]) -> Layout:
    for layout in LAYOUTS:
        if keys.issuperset(map(column_key, layout.signature.split())):
            return layout
    return PLAIN
