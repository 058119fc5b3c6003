"""One fixed colour for each class, in charts, pages and reports."""

from classifier.tasks import CLASSES, Task

# Okabe and Ito's palette, which colour-blind readers can tell apart, with a darker yellow.
_DIMENSIONS = (
    "#0072b2",
    "#56b4e9",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#b8a800",
    "#9aa3b2",
)

COLOURS = {
    **dict(zip(CLASSES[Task.DIMENSION], _DIMENSIONS, strict=True)),
    "positive": "#1b8a8f",
    "neutral": "#c3c9d4",
    "negative": "#c8372d",
    "related": "#3d4db7",
    "unrelated": "#9aa3b2",
}
