"""What goes into the reader and what comes out of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from classifier.tasks import Task


@dataclass(frozen=True, slots=True)
class Options:
    """The analyst's choices. An empty one is worked out from the file."""

    columns: Mapping[str, str] = field(default_factory=dict)  # field: column, or "" for none
    encoding: str = ""
    date_order: str = ""  # dmy, mdy or ymd
    timezone: str = ""


@dataclass(slots=True)
class Post:
    line: int
    key: str  # 32 hex digits, equal for two rows only if they are the same post
    tweet_id: str
    created_at: datetime | None
    author: str
    text: str
    language: str
    link: str
    urls: str  # links in the text, expanded, separated by spaces
    followers: int | None
    likes: int | None
    reposts: int | None
    original_author: str
    is_retweet: bool
    entity: str
    labels: dict[Task, str]
    unread_labels: list[str]  # why each label that could not be taken was left out
    has_real_id: bool
    is_exported: bool  # the row comes from one of our own exports


class Outcome(StrEnum):
    SKIPPED = "skipped"  # never was a post: a notice, an advert, a repeated header
    REJECTED = "rejected"  # may be a post, but cannot be read


@dataclass(slots=True)
class SetAside:
    line: int
    outcome: Outcome
    reason: str
    content: str


type Row = tuple[int, list[str]] | SetAside


@dataclass(slots=True)
class Table:
    """A delimited file, a sheet or a run of JSON records, as rows of text."""

    name: str
    header: Sequence[str]
    rows: Callable[[], Iterator[Row]]  # starts again at each call; as wide as the header
    listed: int | None = None  # JSON: the columns after this many were not seen in the sample
    length: int | None = None  # the number of lines, where it is known beforehand
    titles: str = ""  # whatever stands above the header

    @property
    def is_json(self) -> bool:
        return self.listed is not None

    def is_listed(self, column: int) -> bool:
        return self.listed is None or column < self.listed
