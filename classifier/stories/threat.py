"""How much a story threatens a reputation, from 0 to 100."""

from math import log1p

# Misconduct, the people in charge and the treatment of staff do more harm than a bad product.
GRAVE_DIMENSIONS = ("Workplace", "Citizenship", "Governance", "Leadership")
GRAVE_WEIGHT = 3
ASSUMED_POSTS = 3  # not negative, so that a few posts make no certainty
HALF_THREAT = 4


def threat(posts: int, negative: int, grave: int) -> float:
    """`grave` counts the negative posts that are in one of `GRAVE_DIMENSIONS`."""
    harm = log1p(negative + (GRAVE_WEIGHT - 1) * grave) * negative / (posts + ASSUMED_POSTS)
    return 100 * (1 - 0.5 ** (2 * harm / HALF_THREAT))
