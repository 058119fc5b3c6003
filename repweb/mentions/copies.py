"""Recognises copies and retweets of one text."""

import re
from hashlib import blake2b

# Links are shortened anew for each copy. Other handles stay: they may name the entity.
_PACKAGING = re.compile(r"^(?:rt @\w+:? *)+|https?://\S+|pic\.twitter\.com/\S+")


def copy_key(text: str) -> int:
    core = " ".join(_PACKAGING.sub("", text.lower()).split()) or text
    return int.from_bytes(blake2b(core.encode(), digest_size=8).digest(), signed=True)
