"""Tweet ids: recovering damaged ones, and deciding when two rows are one post."""

import hashlib
import re
import time
from datetime import datetime
from decimal import Decimal

_EPOCH_MS = 1288834974657  # 4 November 2010, when ids began to hold the time
_SHORTEST_TIMED = 15  # digits; reached within a day of the epoch
_STATUS_LINK = re.compile(
    r"(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/(?:#!/)?(?:i/web|(\w+))/status(?:es)?/(\d{1,19})\b",
    re.IGNORECASE,
)
# What tools and people put around a long id to keep a spreadsheet from rounding it.
_WRAPPED = re.compile(
    r"""(?:['"=]+|id[:_ ]*|x|twitter_\d+_|tag:search\.twitter\.com,2005:)?"""
    r"""(\d{15,19})(?:['"]+|\.0+)?""",
    re.IGNORECASE,
)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,20})?E\+?\d\d", re.IGNORECASE)


def _is_long(tweet_id: str) -> bool:
    return _SHORTEST_TIMED <= len(tweet_id) <= 19 and tweet_id.isascii() and tweet_id.isdigit()


def is_damaged(tweet_id: str) -> bool:
    """True also for the rare real id that ends in zeros: only a link can vouch for that one."""
    if _is_long(tweet_id):
        return len(tweet_id) > 15 and not tweet_id[15:].strip("0")
    return _SCIENTIFIC.fullmatch(tweet_id) is not None


def could_be(supplied: str, tweet_id: str) -> bool:
    """Whether a spreadsheet or a JavaScript number could have turned the id into `supplied`."""
    if supplied == tweet_id or not tweet_id.isdecimal():
        return supplied == tweet_id
    if supplied.isdecimal():
        slack = 10 ** (len(supplied) - len(supplied.rstrip("0"))) if _is_long(supplied) else 0
        return abs(int(supplied) - int(tweet_id)) <= max(slack, int(tweet_id) >> 52)
    if not _SCIENTIFIC.fullmatch(supplied):
        return False
    value = Decimal(supplied.replace(",", "."))
    slack = max(10 ** int(value.as_tuple().exponent), int(tweet_id) >> 52)
    return bool(abs(value - int(tweet_id)) <= slack)


def linked_author(link: str) -> str:
    status = _STATUS_LINK.match(link)
    return status[1] if status and status[1] not in (None, "i", "twitter") else ""


def is_status_link(link: str) -> bool:
    return _STATUS_LINK.match(link) is not None


def recover(supplied: str, link: str) -> tuple[str, bool]:
    """The best id for a row, and whether it is a real tweet id."""
    if supplied and not supplied.isdigit() and (wrapped := _WRAPPED.fullmatch(supplied)):
        supplied = wrapped[1]
    is_long, damaged = _is_long(supplied), is_damaged(supplied)
    status = _STATUS_LINK.match(link or supplied) if link or not is_long else None
    # A tweet id that disagrees with the link is kept: the link may lead to a quoted tweet.
    if status and (not (is_long or damaged) or could_be(supplied, status[2])):
        return status[2], True
    return supplied, is_long and not damaged


def posted_at(tweet_id: str) -> int | None:
    """The Unix time in an id, which survives a spreadsheet's rounding to 15 digits."""
    if not _is_long(tweet_id) or tweet_id.endswith("000000000"):
        return None
    seconds = ((int(tweet_id) >> 22) + _EPOCH_MS) // 1000
    return seconds if seconds < time.time() + 86400 else None


def real_key(tweet_id: str) -> str:
    """Keeps the ids' order, so that an index on the keys grows at one end."""
    return tweet_id.zfill(32)


def content_key(tweet_id: str, created_at: datetime | None, author: str, text: str) -> str:
    """Stands in for a real id. It uses only what an export gives back."""
    moment = int(created_at.timestamp()) if created_at else ""
    name = "" if is_damaged(tweet_id) else tweet_id
    words = " ".join(text.lstrip("'").split())
    content = f"{name}\0{moment}\0{author.lower()}\0{words}"
    return "cc" + hashlib.blake2b(content.encode(), digest_size=15).hexdigest()
