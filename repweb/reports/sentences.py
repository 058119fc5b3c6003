"""The report's prose. Every sentence is built from a figure that the report also shows."""

from collections.abc import Iterator

from django.contrib.humanize.templatetags.humanize import ordinal

from classifier.tasks import NO_DIMENSION
from repweb.alerts.detection import Share
from repweb.dashboards.breakdown import Breakdown, Figures
from repweb.dashboards.comparison import Comparison
from repweb.dashboards.scores import Score, signed
from repweb.reports.content import Content

EVEN_VOLUME = 0.05
_MOODS = (
    (0.5, "strongly positive"),
    (0.15, "positive"),
    (-0.15, "mixed"),
    (-0.5, "negative"),
    (-2, "strongly negative"),
)


def counted(number: int, noun: str = "post") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(content: Content) -> str:
    """The one line that heads the report."""
    headline, name = content.breakdown.headline, content.scope.entity.name
    if headline.score.net is None:
        return f"No posts about {name} were found in this period."
    if headline.score.is_uncertain:
        return f"Too few posts about {name} were found to judge its reputation."
    mood = next(word for least, word in _MOODS if headline.score.net >= least)
    change = headline.change
    if not (change and change.net is not None):
        return f"Sentiment towards {name} was {mood}."
    if not change.is_clear:
        return f"Sentiment towards {name} was {mood}, much as in the period before."
    return f"Sentiment towards {name} {'rose' if change.net > 0 else 'fell'}, and was {mood}."


def summary(content: Content) -> list[str]:
    score = content.breakdown.headline.score
    if score.net is None:
        return []
    found = [
        _headline(score),
        *_movement(content.breakdown),
        *_dimensions(content.breakdown),
        *_threat(content),
        *_place(content.comparison),
    ]
    if muted := content.left_out.muted.score.posts:
        found.append(
            f"Muted as noise and left out: {counted(muted)}. With them, net sentiment would be "
            f"{signed(content.left_out.with_muted.score.net)}."
        )
    return found


def _headline(score: Score) -> str:
    doubt = f" With so few, it may lie from {signed(score.low)} to {signed(score.high)}."
    return (
        f"Of {counted(score.posts)}, {score.positive:,} positive and {score.negative:,} negative, "
        f"net sentiment was {signed(score.net)}.{doubt * score.is_uncertain}"
    )


def _movement(result: Breakdown) -> Iterator[str]:
    driver, before = result.driver, result.headline.previous
    if driver and driver.previous and before:
        source = "posts with no dimension" if driver.name == NO_DIMENSION else driver.name
        yield (
            f"It was {signed(before.net)} in the period before. Most of the change came from "
            f"{source}, with {counted(driver.score.negative, 'negative post')} against "
            f"{driver.previous.negative:,} then."
        )


def _dimensions(result: Breakdown) -> Iterator[str]:
    named = [each for each in result.dimensions if each.name != NO_DIMENSION and each.score.weight]
    if not named:
        return
    largest = max(named, key=lambda figures: figures.share or 0)
    text = f"{largest.name} was the most discussed dimension, with a share of {largest.share:.0%}."
    weakest, strongest = result.weakest, max(named, key=lambda figures: figures.score.standing)
    if weakest and weakest is not strongest:
        text += f" The strongest was {_scored(strongest)}, and the weakest {_scored(weakest)}."
    yield text


def _scored(figures: Figures) -> str:
    doubt = f", from only {counted(figures.score.posts)}" * figures.score.is_uncertain
    return f"{figures.name} ({signed(figures.score.net)}{doubt})"


def _threat(content: Content) -> Iterator[str]:
    if content.stories:
        story = content.stories[0]
        score = story.summary.score
        is_threat = story.summary.threat_level != "Low"
        opening = (
            "The greatest threat was"
            if is_threat
            else "No story posed much threat. The largest was"
        )
        yield f"{opening} “{story.title}”: {counted(score.posts)}, {score.negative:,} negative."


def _place(comparison: Comparison | None) -> Iterator[str]:
    if comparison and comparison.rank:
        place, among = comparison.rank
        share = comparison.rows[0].voice_share
        voice = "" if share is None else f", and its share of voice was {share:.0%}"
        name = comparison.scope.entity.name
        yield f"By net sentiment, {name} ranked {ordinal(place)} of the {among} compared{voice}."


def changes(result: Breakdown) -> list[str]:
    change, previous = result.headline.change, result.scope.previous
    if not change:
        return [f"No comparison with an earlier period is given. {result.withheld}"]
    found = [_volume(result, change.volume)]
    named = [each for each in result.dimensions if each.name != NO_DIMENSION]
    for figures in sorted(named, key=lambda each: -each.score.posts):
        if moves := list(_moves(figures, result.headline)):
            found.append(f"In {figures.name}, {', and '.join(moves)}.")
    if len(found) == 1:
        found.append(f"None of the dimensions differs clearly from {previous}.")
    return found


def _moves(figures: Figures, whole: Figures) -> Iterator[str]:
    change, before = figures.change, figures.previous
    if not (change and before and whole.previous):
        return
    shares = (
        Share(figures.score.posts, whole.score.posts),
        Share(before.posts, whole.previous.posts),
    )
    lower, higher = sorted(shares, key=lambda share: share.value)
    if change.share and figures.share is not None and higher.clearly_exceeds(lower):
        earlier = figures.share - change.share
        yield f"the share of the talk went from {earlier:.0%} to {figures.share:.0%}"
    if change.is_clear:
        yield f"net sentiment went from {signed(before.net)} to {signed(figures.score.net)}"


def _volume(result: Breakdown, growth: float | None) -> str:
    previous = result.scope.previous
    if growth is None:
        return f"Volume is not compared with {previous}. {result.volume_withheld}".strip()
    if abs(growth) < EVEN_VOLUME:
        return f"There were about as many posts a day as in {previous}."
    more = "more" if growth > 0 else "fewer"
    return f"There were {abs(growth):,.0%} {more} posts a day than in {previous}."
