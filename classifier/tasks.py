"""The three tasks and their classes."""

from enum import StrEnum


class Task(StrEnum):
    RELEVANCE = "relevance"
    DIMENSION = "dimension"
    POLARITY = "polarity"


RELATED, UNRELATED = "related", "unrelated"
POSITIVE, NEUTRAL, NEGATIVE = "positive", "neutral", "negative"
NO_DIMENSION = "No dimension"
DIMENSIONS = (
    "Products & Services",
    "Innovation",
    "Workplace",
    "Citizenship",
    "Governance",
    "Leadership",
    "Performance",
)

# A class's position is its column in every probability matrix and its code in
# the database, so the order must never change.
CLASSES: dict[Task, tuple[str, ...]] = {
    Task.RELEVANCE: (RELATED, UNRELATED),
    Task.DIMENSION: (*DIMENSIONS, NO_DIMENSION),
    Task.POLARITY: (POSITIVE, NEUTRAL, NEGATIVE),
}

HYBRID = "hybrid"
DIMENSION_METHODS = (HYBRID, "associativity", "relative-associativity")
FILTER_METHODS = (HYBRID, *(f"cirg-{run}" for run in range(1, 7)))

# The languages in which accuracy was measured on real posts.
MEASURED_LANGUAGES = ("en", "es")
