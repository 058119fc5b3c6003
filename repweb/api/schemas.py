"""What the API takes and gives."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import ConfigDict, create_model

from classifier.tasks import CLASSES, DIMENSION_METHODS, FILTER_METHODS, Task
from repweb.mentions.filters import FilterForm

MAX_LABELLED_AT_ONCE = 2000
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Id = Annotated[int, Field(ge=1, lt=2**63)]
Relevance: Any = Literal[CLASSES[Task.RELEVANCE]]
Dimension: Any = Literal[CLASSES[Task.DIMENSION]]
Polarity: Any = Literal[CLASSES[Task.POLARITY]]
FilterMethod: Any = Literal[FILTER_METHODS]
DimensionMethod: Any = Literal[DIMENSION_METHODS]


class Input(Schema):
    # A misspelt field would otherwise be ignored in silence.
    model_config = ConfigDict(extra="forbid")


def _filter_fields() -> dict[str, Any]:
    """Documents the pages' filter. Its own form does the checking."""
    fields = {}
    for name, field in FilterForm.base_fields.items():
        choices = ", ".join(value for value, _ in getattr(field, "choices", ()) if value)
        kind = type(field).__name__.removesuffix("Field").lower().replace("char", "text")
        fields[name] = (str | None, Field(None, description=choices or kind))
    return fields


Filter: Any = create_model("Filter", __base__=Schema, **_filter_fields())


class EntityIn(Input):
    name: Text | None = None
    full_name: Text | None = None
    aliases: list[Text] | None = None
    handles: list[Text] | None = None
    domain: Text | None = None
    description: Text | None = None
    wikipedia: Text | None = None
    time_zone: Text | None = None


class EntityOut(Schema):
    id: int
    name: str
    full_name: str
    aliases: list[str]
    handles: list[str]
    domain: str
    description: str
    wikipedia: str
    time_zone: str
    is_sample: bool


class JobOut(Schema):
    id: int
    title: str
    state: str = Field(description="queued, running, waiting, done, failed or cancelled")
    is_open: bool
    percent: int | None
    message: str
    error: str
    result: Any
    created_at: datetime
    finished_at: datetime | None


class UploadOptions(Schema):
    entity: Text = Field("", description="The name of the entity that every row is about.")
    columns: list[Text] = Field([], description="Such as `text=Body`.")
    encoding: Text = ""
    date_order: Literal["", "dmy", "mdy", "ymd"] = ""
    timezone: Text = Field("", description="Of dates that state none.")
    is_partial: bool = Field(False, description="The file holds only a sample of its dates.")


class BatchOut(Schema):
    id: int
    name: str
    layout: str
    read: int
    added: int
    present: int
    skipped: int
    rejected: int
    notes: list[str]
    job: JobOut | None


class Answer(Schema):
    value: str
    confidence: float | None


class Verdict(Answer):
    source: str = Field(description="analyst, rule or model")


class MentionOut(Schema):
    id: int
    entity_id: int
    entity: str
    tweet_id: str
    created_at: datetime | None
    author: str
    text: str
    language: str
    link: str
    relevance: Verdict | None
    dimension: Verdict | None
    polarity: Verdict | None


class MentionPage(Schema):
    items: list[MentionOut]
    next: str | None = Field(description="Pass it as `after` for the next page.")


class LabelsIn(Input):
    mention_ids: list[Id] = Field(min_length=1, max_length=MAX_LABELLED_AT_ONCE)
    relevance: Relevance | None = None
    dimension: Dimension | None = None
    polarity: Polarity | None = None


class LabelOut(Schema):
    task: str
    value: str | None
    origin: str
    user: str | None
    created_at: datetime


class RetrainIn(Input):
    entity_id: Id | None = None
    filter_method: FilterMethod | None = None
    dimension_method: DimensionMethod | None = None


class ClassifyIn(Input):
    entity_id: Id
    text: Text = Field(min_length=1, max_length=100_000)
    author: Text = Field("", max_length=200)
    language: Text = Field("", max_length=20)


class Classified(Schema):
    relevance: Answer
    dimension: Answer
    polarity: Answer


class ScoreOut(Schema):
    posts: int
    positive: int
    neutral: int
    negative: int
    net: float | None
    low: float
    high: float
    is_uncertain: bool


class ChangeOut(Schema):
    net: float | None
    volume: float | None
    share: float | None
    is_clear: bool


class FiguresOut(Schema):
    name: str
    share: float | None
    score: ScoreOut
    change: ChangeOut | None


class PointOut(Schema):
    start: datetime
    covered: float
    score: ScoreOut


class BreakdownOut(Schema):
    start: date | None
    end: date | None
    time_zone: str
    headline: FiguresOut
    dimensions: list[FiguresOut]
    change_withheld: str
    unit: str
    series: list[PointOut]
