"""How classes are written in the database and in URLs."""

from django.db import models
from django.utils.text import slugify

from classifier.tasks import CLASSES, Task


class Source(models.IntegerChoices):
    MODEL = 0, "model"
    RULE = 1, "rule"
    ANALYST = 2, "analyst"


def class_code(task: Task, name: str) -> int:
    return CLASSES[task].index(name)


def class_name(task: Task, code: int | None) -> str:
    return "" if code is None else CLASSES[task][code]


def class_slug(name: str) -> str:
    """The form used in URLs and style sheets, such as `products-services`."""
    return slugify(name)
