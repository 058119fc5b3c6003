"""What the classifier is told about a mention."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from classifier.tasks import Task


@dataclass(frozen=True, slots=True)
class EntityProfile:
    name: str
    full_name: str = ""
    aliases: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()  # lower case, without the @
    domain: str = ""
    description: str = ""
    wikipedia: str = ""  # the title of its article
    parent_categories: tuple[str, ...] | None = None  # None: use the suggested ones
    context: bytes = field(default=b"", repr=False)  # from `classifier.context.entity_context`


@dataclass(frozen=True, slots=True)
class Post:
    entity: EntityProfile
    text: str
    author: str = ""
    language: str = ""
    urls: str = ""  # links in the text, expanded, separated by spaces


@dataclass(frozen=True, slots=True)
class Example:
    """A post with a verdict on one task or more."""

    post: Post
    labels: Mapping[Task, str]
