"""What an entity's audit says of the model's accuracy, and of the dimensions' true shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from classifier.audit import Estimate, accuracy_estimate, share_estimates
from classifier.tasks import CLASSES, UNRELATED, Task
from repweb.mentions.codes import class_name
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention
from repweb.training.label_history import standing_labels
from repweb.training.models import AuditDraw

MIN_AUDITED = 20
# These select by what is being measured, so they would make the sample a chosen one.
_BY_VERDICT = dict.fromkeys((*Task, "source", "confidence_below", "reviewer"))


@dataclass(frozen=True)
class AuditReport:
    audited: int
    skipped: int
    covered: int  # the mentions that the sample was drawn from
    total: int  # those, and the ones uploaded since
    accuracy: dict[Task, Estimate]  # for dimension and polarity, on the related tweets
    shares: dict[str, Estimate]  # of the related tweets
    counted_shares: dict[str, float]  # the same, uncorrected

    @property
    def uncovered(self) -> int:
        return self.total - self.covered


def audited_accuracy(selection: MentionFilter) -> AuditReport | None:
    """For a filter on one entity; None until `MIN_AUDITED` of its mentions have been audited.

    Its conditions on classes, sources, confidence and reviewer are ignored.
    """
    selection = selection.where(**_BY_VERDICT)
    population = selection.mentions().filter(relevance_predicted__isnull=False)
    finished = AuditDraw.objects.filter(action__isnull=False)
    reached = finished.filter(mention__entity=selection.values["entity"])
    draws = list(finished.filter(mention__in=population).select_related("mention"))
    ceiling, drawn = _uniform_sample(draws, list(reached.values_list("ceiling", "rank")))
    sample = [draw for draw in drawn if draw.answers]
    if not sample:
        return None

    counts = _cell_counts(selection.counts("relevance", "dimension"))
    total = counts.total()
    later = population.filter(pk__gt=ceiling).values("relevance", "dimension")
    counts.subtract(_cell_counts(later.annotate(posts=Count("*"))))
    covered, related = counts.total(), counts.total() - counts[UNRELATED]
    counted = {name: counts[name] / max(related, 1) for name in CLASSES[Task.DIMENSION]}

    # The sample must measure the errors that the unaudited mentions still have.
    unaudited = _cells_without_audit([draw.mention for draw in sample])
    counts.subtract(_cell(draw.mention.relevance, draw.mention.dimension) for draw in sample)
    counts.update(unaudited)
    truths = [draw.answers.get(Task.DIMENSION, UNRELATED) for draw in sample]
    shares = share_estimates(counts, list(zip(truths, unaudited, strict=True)), outside=UNRELATED)
    skipped = len(drawn) - len(sample)
    return AuditReport(len(sample), skipped, covered, total, _accuracy(sample), shares, counted)


def _uniform_sample(
    draws: Sequence[AuditDraw], reached: Sequence[tuple[int, int]]
) -> tuple[int, list[AuditDraw]]:
    """The newest ceiling under which enough was drawn at equal odds, and those draws.

    Mentions are drawn in order of rank. After an upload, the new ones have been drawn only up
    to the rank reached since; older draws beyond that would give old tweets too much say.
    """
    reach = None
    for ceiling, rank in sorted(reached, reverse=True):
        if reach is None or rank > reach:
            reach = rank
            sample = [draw for draw in draws if draw.pk <= ceiling and draw.rank <= reach]
            if sum(bool(draw.answers) for draw in sample) >= MIN_AUDITED:
                return ceiling, sample
    return 0, []


def _accuracy(sample: Sequence[AuditDraw]) -> dict[Task, Estimate]:
    estimates = {}
    for task in Task:
        right = [
            draw.answers[task] == class_name(task, getattr(draw.mention, f"{task}_predicted"))
            for draw in sample
            if task in draw.answers
        ]
        if right:
            estimates[task] = accuracy_estimate(sum(right), len(right))
    return estimates


def _cell(relevance: int | None, dimension: int | None) -> str:
    """A related mention's dimension, or else `UNRELATED`."""
    unrelated = class_name(Task.RELEVANCE, relevance) == UNRELATED
    return UNRELATED if unrelated else class_name(Task.DIMENSION, dimension)


def _cell_counts(rows: Sequence[Mapping[str, Any]] | QuerySet[Any, Any]) -> Counter[str]:
    counts = Counter(dict.fromkeys((*CLASSES[Task.DIMENSION], UNRELATED), 0))
    for row in rows:
        if row["relevance"] is not None and row["dimension"] is not None:
            counts[_cell(row["relevance"], row["dimension"])] += row["posts"]
    return counts


def _cells_without_audit(mentions: Sequence[Mention]) -> list[str]:
    """What each mention would count as, had it never been audited."""
    history = standing_labels([mention.pk for mention in mentions])

    def verdict(mention: Mention, task: Task) -> int:
        others = [
            label for label in history[mention.pk, task] if label.origin != Label.Origin.AUDIT
        ]
        ranked = (
            others[-1].value if others else None,
            getattr(mention, f"{task}_rule"),
            getattr(mention, f"{task}_predicted"),
        )
        return next(code for code in ranked if code is not None)

    return [_cell(verdict(m, Task.RELEVANCE), verdict(m, Task.DIMENSION)) for m in mentions]
