"""The small fields: counts, languages, links and yes-or-no."""

import re
from functools import lru_cache

from repweb.imports.reading.layouts import fold

# What pandas, R, databases and spreadsheets write in an empty cell.
MISSING = frozenset(
    ("", "-", "--", "—", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "null",
     "NULL", "\\N", "[]", "#VALUE!", "#REF!", "#NAME?", "#ERROR!", "#¿NOMBRE?", "#N/D")
)  # fmt: skip
_LARGEST_COUNT = 2**31 - 1
_GROUPED = re.compile(r"\d{1,3}(?:[,.'’]\d{3})+(?:[.,]\d\d?)?")
_SCALED = re.compile(r"(\d{1,12}(?:[.,]\d{1,12})?)(k|m|mil|e\+?0\d)?")
_SCALES = {None: 1, "k": 1e3, "mil": 1e3, "m": 1e6}
_URL = re.compile(r"(?:https?://|pic\.twitter\.com/)[^\s\"'<>\]]+")
_PROFILE = re.compile(r"https?://(?:www\.)?(?:twitter|x)\.com/(\w+)/?")
_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:[-_ ]|$)")
_RETIRED_CODES = {"in": "id", "iw": "he", "un": ""}
_LANGUAGE_NAMES = {
    fold(name): names.split()[0]
    for names in (
        "en eng english inglés anglais", "es spa spanish español castellano",
        "fr fra french français francés", "de deu german deutsch alemán", "it ita italian italiano",
        "pt por portuguese português", "ar ara arabic árabe", "nl nld dutch", "ca catalan català",
        "ru rus russian", "ja jpn japanese", "zh chinese chinese(simplified) chinese(traditional)",
        "ko korean", "tr turkish", "pl polish", "id indonesian", "hi hindi", "sv swedish",
        "da danish", "no norwegian", "fi finnish", "el greek", "he hebrew", "th thai", "cs czech",
        "uk ukrainian", "ro romanian", "hu hungarian", "vi vietnamese", "fa persian", "ur urdu",
        "tl tagalog filipino", "ms malay", "eu basque", "gl galician",
    )
    for name in names.split()
}  # fmt: skip


def read_count(text: str) -> int | None:
    """A count is whole, so 1.234 and 1,234 are both a thousand and more."""
    if not text:
        return None
    if text.isdecimal() and len(text) < 10:
        return int(text)
    text = "".join(text.lower().split())
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[.,]\d\d?$|\D", "", text)
    scaled = _SCALED.fullmatch(text)
    if scaled is None:
        return None
    scale = _SCALES.get(scaled[2]) or 10 ** int(scaled[2][-1])
    return min(round(float(scaled[1].replace(",", ".")) * scale), _LARGEST_COUNT)


@lru_cache(maxsize=1024)
def read_language(text: str) -> str:
    """A two-letter code, or nothing for "und", "unknown" and the like."""
    if tag := _LANGUAGE_TAG.match(text.lower()):
        return _RETIRED_CODES.get(tag[1], tag[1])
    return _LANGUAGE_NAMES.get(fold(text), "")


def read_urls(text: str) -> str:
    """The links in a cell, whether it is a plain list or a JSON or Python one."""
    if " " not in text and text.startswith("http"):
        return text
    return " ".join(dict.fromkeys(url.rstrip(",;") for url in _URL.findall(text)))


def read_link(text: str) -> str:
    """Only web addresses are kept, since pages link to them."""
    if text[:8].lower().startswith(("https://", "http://")):
        return text if len(text) <= 2000 else ""
    if text.startswith("at://") and "/app.bsky.feed.post/" in text:
        return "https://bsky.app/profile/" + text[5:2000].replace("/app.bsky.feed.post/", "/post/")
    if text.startswith(("twitter.com/", "x.com/", "www.")):
        return f"https://{text[:2000]}"
    return ""


def read_author(text: str) -> str:
    profile = text.startswith("http") and _PROFILE.fullmatch(text)
    return profile[1] if profile else text.removeprefix("@")


def is_yes(text: str) -> bool:
    return text.lower() not in ("", "false", "no", "0", "falso", "f", "n")
