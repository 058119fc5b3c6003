"""Why a mention was classified as it was, and, apart from that, what Wikipedia sees in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from classifier.papers.relatedness import PhraseScore, phrase_scores
from classifier.reasons import Reason
from classifier.tasks import CLASSES, DIMENSIONS, UNRELATED, Task
from classifier.wikipedia import Wiki, Wikipedia
from repweb.mentions.codes import Source, class_name
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.research.choices import category_choices
from repweb.research.highlighting import Piece, marking
from repweb.research.samples import WORTH_READING, category_sample
from repweb.training.embeddings import embeddings_for
from repweb.training.live import live_model
from repweb.wikipedia.index import current_wikipedia

REASONS_SHOWN, TAXONOMIES_A_PHRASE, ROWS_SHOWN = 6, 2, 12
# A reason this much weaker than the strongest would be an invisible bar.
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Bar:
    kind: str
    name: str
    is_for: bool
    percent: int  # of the strongest


@dataclass(frozen=True)
class Prediction:
    task: Task
    method: str
    label: str
    confidence: float
    bars: list[Bar]
    stored: str  # the stored prediction, if an earlier model made a different one
    overruled_by: str


@dataclass(frozen=True)
class Match:
    score: PhraseScore
    article: str
    weight: float | None  # in the predicted dimension; None if the model did not use it
    is_slight: bool  # too weak to be among the reasons shown


@dataclass(frozen=True)
class Explanation:
    predictions: list[Prediction]
    has_wikipedia: bool
    text: list[Piece]
    matches: list[Match]
    model_has_categories: bool


def explain(mention: Mention) -> Explanation:
    wikipedia, post = current_wikipedia(), mention.post()
    model, embeddings = live_model(mention.entity), embeddings_for([mention.pk])
    chances = model.predict([post], embeddings, wikipedia)
    reasons = model.explain(post, embeddings[0], wikipedia)
    predictions = []
    for task in [Task.RELEVANCE] if mention.verdict(Task.RELEVANCE) == UNRELATED else Task:
        label = CLASSES[task][chances[task][0].argmax()]
        stored = class_name(task, getattr(mention, f"{task}_predicted"))
        source = getattr(mention, f"{task}_source")
        is_overruled = source in (Source.ANALYST, Source.RULE) and mention.verdict(task) != label
        predictions.append(
            Prediction(
                task=task,
                method=model.methods_for(post.entity).of(task),
                label=label,
                confidence=float(chances[task][0].max()),
                bars=_bars(reasons[task]),
                stored="" if stored == label else stored,
                overruled_by=Source(source).label if is_overruled else "",
            )
        )
    wiki = wikipedia.for_language(post.language)
    if wiki is None:
        return Explanation(predictions, False, [], [], False)

    used = {each.name: each.weight for each in reasons[Task.DIMENSION] if each.kind == "category"}
    dominant = model.categories or _leading_categories(mention, wikipedia)
    shown = {bar.name for bar in _bars(reasons[Task.DIMENSION]) if bar.kind == "category"}
    matches = [
        Match(score, wiki.title(score.page), used.get(score.category), score.category not in shown)
        for score in _best_scores(post.text, {*dominant, *used}, shown, wiki)
    ]
    text = marking(post.text, {match.score.phrase for match in matches}, wiki)
    return Explanation(predictions, True, text, matches, bool(model.categories))


def _bars(reasons: Sequence[Reason]) -> list[Bar]:
    """The thirteen link measures move together and mean little apart, so they share a bar."""
    weights: dict[tuple[str, str], float] = {}
    for kind, name, weight in reasons:
        key = (kind, "Wikipedia links shared with the entity" if kind == "graph" else name)
        weights[key] = weights.get(key, 0) + weight
    strongest = sorted(weights.items(), key=lambda item: -abs(item[1]))[:REASONS_SHOWN]
    scale = max((abs(weight) for _, weight in strongest), default=0)
    return [
        Bar(kind, name, weight > 0, round(100 * abs(weight) / scale))
        for (kind, name), weight in strongest
        if abs(weight) > _NEGLIGIBLE * scale
    ]


def _leading_categories(mention: Mention, wikipedia: Wikipedia) -> list[str]:
    """What the entity's Categories page shows, for a model that has none of its own."""
    entity = mention.entity
    ranking = category_sample(MentionFilter(None, WORTH_READING), [entity], wikipedia).ranking
    choices = category_choices(entity.is_sample)
    return [
        category.title
        for dimension in DIMENSIONS
        for category in ranking.ranked(dimension, choices)
        if not category.set_aside
    ]


def _best_scores(
    text: str, categories: Collection[str], reasons: Collection[str], wiki: Wiki
) -> list[PhraseScore]:
    """Each phrase's best taxonomies: those among the reasons shown, then the closest."""
    scores = phrase_scores(text, sorted(categories), wiki)
    scores.sort(key=lambda score: score.category not in reasons)
    by_phrase: dict[str, list[PhraseScore]] = {}
    for score in scores:
        by_phrase.setdefault(score.phrase, []).append(score)
    return [score for own in by_phrase.values() for score in own[:TAXONOMIES_A_PHRASE]][:ROWS_SHOWN]
