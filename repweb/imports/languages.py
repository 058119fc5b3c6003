"""The language of a post whose file gives none."""

import re

import pycld2

from repweb.imports.reading.values import read_language

# Links, tags and handles are in no language; the detector refuses the other characters.
_NOT_WORDS = re.compile(r"https?://\S+|pic\.twitter\.com/\S+|[@#]\w+|[\x00-\x1f\x7f-\x9f]")


def detect_language(text: str) -> str:
    """Empty where the text is too short to tell."""
    try:
        _, _, guesses = pycld2.detect(_NOT_WORDS.sub(" ", text[:1000]), isPlainText=True)
    except pycld2.error:
        return ""
    return read_language(guesses[0][1])
