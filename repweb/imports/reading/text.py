"""Cleans a post's text, and guards it against being run by a spreadsheet."""

import ast
import html
import re
import unicodedata

import ftfy

from repweb.imports.reading.limits import BadRow

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\ufffe\uffff]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# UTF-8 that was opened as Windows-1252 and saved again.
_MOJIBAKE = re.compile("[ÂÃÐÑØÙ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ‘“]|â[€‚„œ]|ðŸ")
_ENTITY = re.compile(r"&(?:amp;(?=amp;))*(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
# Only the tags that tools format text with: "<3" and "<sarcasm>" are what the author wrote.
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|em|strong|span|div|mark|font|ul|ol|li|blockquote|code|pre|h[1-6])"
    r"(?:\s+[\w-]+=[^<>]{0,2000})?\s*/?>",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br\s*/?>|</(?:li|div|h[1-6])>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</p>\s*(?=<p)", re.IGNORECASE)
_R_ESCAPE = re.compile(r"<U\+((?:000[\dA-F])?[\dA-F]{4})>")
_PYTHON_BYTES = re.compile(r"""b(['"])(?:\\x[\da-f]{2}|\\[nrt\\']|(?!\1|\\)[ -~])*\1""")
_NOT_WORDS = re.compile(r"https?://\S*|[\W_]+")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_RETWEET = re.compile(r"RT @(\w{1,30})\b:? ?")


def tidy(text: str) -> str:
    """The changes that are safe to make twice."""
    if not text.isprintable():
        if _UNDECODED.search(text):
            raise BadRow(
                "The row has bytes that do not fit the file's encoding. Name the encoding."
            )
        text = _CONTROL.sub("", _SURROGATE.sub("\ufffd", text))
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def _unquote_code(text: str) -> str:
    """Undoes how R writes a character that it cannot print, and how Python writes bytes."""
    if "<U+" in text:
        text = _R_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    if text[:1] == "b" and _PYTHON_BYTES.fullmatch(text):
        return ast.literal_eval(text).decode(errors="replace")
    return text


def repair(text: str) -> str:
    return ftfy.fix_encoding(text) if not text.isascii() and _MOJIBAKE.search(text) else text


def clean(text: str) -> str:
    """The text as its author wrote it, without what tools have done to it since."""
    text = repair(_unquote_code(text))
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub("\n", _PARAGRAPH.sub("\n\n", text)))
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0].replace("amp;amp;", "amp;")), text)
    return tidy(text)


def retweeted_author(text: str) -> str:
    match = _RETWEET.match(text)
    return match[1] if match else ""


def uncut(text: str) -> str:
    """The words of a text that may be a retweet cut short."""
    match = _RETWEET.match(text)
    return text[match.end() if match else 0 :].removesuffix("…").removesuffix("...").rstrip()


def is_fuller(text: str, other: str) -> bool:
    """Words count first, so that neither a longer link nor "??" for an emoji wins."""

    def fullness(version: str) -> tuple[int, int]:
        whole = uncut(version)
        return len(_NOT_WORDS.sub("", whole)), len(whole) - whole.count("?")

    return text != other and fullness(text) > fullness(other)


def guard(text: str) -> str:
    """A text that already starts with the guard gets another, so that `unguard` is exact."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text
