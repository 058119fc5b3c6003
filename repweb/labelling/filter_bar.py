"""The tweet list's filter form, and the removable chips that show what is active."""

from typing import Any, NamedTuple

from django.utils.formats import date_format

from classifier.tasks import CLASSES, Task
from repweb.accounts.models import Role, User
from repweb.entities.models import Entity
from repweb.mentions.codes import class_slug
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Batch, DailyCount
from repweb.stories.models import Story
from repweb.training.languages import language_name

type Options = dict[str, str]
_TITLES = {
    "q": "Words",
    "start": "From",
    "end": "To",
    "since": "From",
    "until": "Before",
    "undated": "Dates",
    "confidence_below": "Confidence",
    "source": "Labelled by",
}
_FIXED: dict[str, Options] = {
    **{task.value: {class_slug(name): name for name in CLASSES[task]} for task in Task},
    "retweets": {"exclude": "left out", "only": "only retweets"},
    "voice": {"others": "what others say", "own": "its own posts"},
    "muted": {"exclude": "left out", "only": "only muted"},
    "undated": {"exclude": "only dated", "only": "only undated"},
    "source": {"analyst": "a person", "rule": "a rule", "model": "the model"},
    "confidence_below": {f"0.{tenths}": f"below {tenths}0%" for tenths in (5, 6, 7, 8, 9)},
}
_MAIN = ("entity", "dimension", "polarity", "relevance")
_TYPED = {"start": "date", "end": "date", "author": "text"}
_MORE = (
    *("start", "end", "language", "batch", "retweets", "voice", "muted", "undated"),
    *("source", "confidence_below", "reviewer", "author"),
)


class Control(NamedTuple):
    name: str
    title: str
    value: str
    options: Options
    input_type: str  # empty for a menu


class Chip(NamedTuple):
    title: str
    text: str
    without: str  # the query string once it is removed


def filter_bar(user: User, selection: MentionFilter, entity: Entity | None) -> dict[str, Any]:
    """On an entity's own page the entity is no part of the bar."""
    if entity:
        selection = selection.where(entity=None)
    options, given = _FIXED | _stored_options(user, entity), selection.parameters

    def text(name: str) -> str:
        return options.get(name, {}).get(given[name]) or _describe(user, selection, name, entity)

    def controls(names: tuple[str, ...]) -> list[Control]:
        return [
            Control(
                name,
                _title(name),
                given.get(name, ""),
                options.get(name, {}) | ({given[name]: text(name)} if name in given else {}),
                _TYPED.get(name, ""),
            )
            for name in names
            if name in options or name in _TYPED
        ]

    main, more = controls(_MAIN), controls(_MORE)
    shown = {"q", *(control.name for control in main + more)}
    return {
        "words": given.get("q", ""),
        "main": main,
        "more": more,
        "hidden": {name: value for name, value in given.items() if name not in shown},
        "chips": [
            Chip(_title(name), text(name), selection.query_string(**{name: None})) for name in given
        ],
    }


def _title(name: str) -> str:
    return _TITLES.get(name, name.capitalize())


def _stored_options(user: User, entity: Entity | None) -> dict[str, Options]:
    entities = dict(user.entities().values_list("pk", "name")) if entity is None else {}
    cells = DailyCount.objects.filter(entity_id__in=[entity.pk] if entity else list(entities))
    present = list(cells.values_list("language", "batch_id").distinct())
    languages = {code: language_name(code) for code, _ in present if code}
    options = {"language": dict(sorted(languages.items(), key=lambda item: item[1]))}
    if entity is None:
        options["entity"] = {str(pk): name for pk, name in entities.items()}
    if user.is_analyst:
        batches = Batch.objects.filter(pk__in={pk for _, pk in present}).order_by("-pk")
        options["batch"] = {str(batch.pk): batch.name for batch in batches}
        names = User.objects.filter(role__gte=Role.ANALYST).order_by("username")
        options["reviewer"] = {person.username: person.username for person in names}
    return options


def _describe(user: User, selection: MentionFilter, name: str, entity: Entity | None) -> str:
    value = selection.values[name]
    if name in ("start", "end"):
        return date_format(value)
    if name in ("since", "until") and 1 < value.year < 9999:
        return date_format(value.astimezone(entity.zone) if entity else value, "j M Y, H:i T")
    if name == "story":
        story = Story.objects.filter(entity__in=user.entities(), pk=value).first()
        return story.title if story else "unknown"
    if name == "copies":
        return "of one tweet"
    return selection.parameters[name]
