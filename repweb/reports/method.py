"""The note on what was counted, by which model, and how accurate that is."""

from dataclasses import dataclass

from classifier.encoder import encoder_version
from classifier.tasks import Task
from repweb.dashboards.left_out import unclassified
from repweb.dashboards.scope import Scope
from repweb.reports.content import Content
from repweb.reports.sentences import counted
from repweb.training.accuracy import audited_accuracy
from repweb.training.languages import unmeasured_languages
from repweb.training.live import live_version, methods_of

# With no labels, on companies left out of training. A test holds these to the weights that ship.
STARTER_ACCURACY = {Task.RELEVANCE: 0.86, Task.DIMENSION: 0.66, Task.POLARITY: 0.69}
GAPS_LISTED = 4
_FILTER_NAMES = {"q": "search", "batch": "upload number", "story": "story number"}


@dataclass(frozen=True)
class Method:
    model_version: str
    model: str
    accuracy: list[tuple[str, float, str]]  # task, share right, and its likely range if known
    accuracy_basis: str
    notes: list[str]


def describe_method(content: Content) -> Method:
    scope = content.scope
    version = live_version(scope.entity)
    name = str(version or "Starter")
    trained = (
        f"trained on {version.created_at.day} {version.created_at:%b %Y} with "
        f"{counted(version.label_count, 'label')} by analysts"
        if version
        else "as shipped, with no training by analysts"
    )
    filtering, dimensions = methods_of(version, scope.entity.pk)
    model = (
        f"{name}, {trained}. Encoder {encoder_version()}; filter method {filtering}; "
        f"dimension method {dimensions}."
    )
    return Method(name, model, *_accuracy(scope), _notes(content))


def _accuracy(scope: Scope) -> tuple[list[tuple[str, float, str]], str]:
    everything = scope.filter.where(start=None, end=None)
    for selection, where in ((scope.filter, "of this period"), (everything, "of all dates")):
        if audit := audited_accuracy(selection):
            rows = [
                (task.capitalize(), estimate.value, f"{estimate.low:.0%} to {estimate.high:.0%}")
                for task, estimate in audit.accuracy.items()
            ]
            return rows, (
                f"Measured on a random sample of {audit.audited:,} posts {where} about "
                f"{scope.entity.name}, which an analyst checked. The range is a 95% interval."
            )
    return [(task.capitalize(), STARTER_ACCURACY[task], "") for task in Task], (
        f"No random sample of these posts has been checked, so accuracy on {scope.entity.name} is "
        "not known. These are the starter model's figures on test posts, nearly all in English, "
        "about companies that were left out of its training. The test's relevance and polarity "
        "were labelled by people, and its dimensions by a model."
    )


def _notes(content: Content) -> list[str]:
    scope, left_out = content.scope, content.left_out
    notes = []
    parts = (
        (left_out.unrelated, "not about it"),
        (left_out.own, "by itself, or retweets of those"),
        (left_out.muted, "muted as noise"),
    )
    if left := [f"{counted(part.score.posts)} {why}" for part, why in parts if part.score.posts]:
        notes.append(f"Left out: {'; '.join(left)}.")
    if not scope.all_dates and left_out.undated.score.posts:
        notes.append(f"Also left out: {counted(left_out.undated.score.posts)} with no date.")
    if waiting := unclassified(scope):
        notes.append(f"Not yet classified, and so not counted: {counted(waiting)}.")
    if gaps := content.series.gaps:
        more = f" and {len(gaps) - GAPS_LISTED} more" * (len(gaps) > GAPS_LISTED)
        notes.append(f"No data covers {', '.join(map(str, gaps[:GAPS_LISTED]))}{more}.")
    if scope.period and scope.coverage.is_sampled(scope.period):
        notes.append("Some days hold only a sample of what was posted, so volumes are too low.")
    if unmeasured := unmeasured_languages(scope.filter):
        names = ", ".join(language.name for language in unmeasured.languages[:3])
        notes.append(
            f"In languages with no measured accuracy, such as {names}: {counted(unmeasured.posts)}."
        )
    return notes


def filters(scope: Scope) -> list[str]:
    """How the scope differs from a plain dashboard, apart from its dates."""
    chosen = scope.page_parameters(start=None, end=None, dates=None)
    return [f"{_FILTER_NAMES.get(name, name)}: {value}" for name, value in chosen.items()]
