"""How much of a selection is in languages for which no accuracy has been measured."""

from typing import NamedTuple

from django.conf.locale import LANG_INFO

from classifier.tasks import MEASURED_LANGUAGES
from repweb.mentions.filters import MentionFilter

# Below this share, they are mostly short tweets whose language was guessed wrong.
WORTH_A_NOTICE = 0.02


class Language(NamedTuple):
    code: str
    name: str
    posts: int


class Unmeasured(NamedTuple):
    posts: int
    share: float
    languages: list[Language]  # the commonest first


def language_name(code: str) -> str:
    return str(LANG_INFO[code].get("name", code)) if code in LANG_INFO else code


def unmeasured_languages(selection: MentionFilter) -> Unmeasured | None:
    """Tweets of unknown language count in the whole, and not as unmeasured."""
    counts = {row["language"]: row["posts"] for row in selection.counts("language")}
    languages = [
        Language(code, language_name(code), posts)
        for code, posts in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        if code and code not in MEASURED_LANGUAGES
    ]
    posts = sum(language.posts for language in languages)
    return Unmeasured(posts, posts / sum(counts.values()), languages) if posts else None
