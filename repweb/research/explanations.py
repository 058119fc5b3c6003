"""Why a mention was classified as it was, and, apart from that, what Wikipedia sees in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.papers.chunking import longest_phrases
from classifier.papers.incidental import is_name
from classifier.papers.relatedness import PhraseScore, phrase_scores
from classifier.papers.stand_ins import meant_phrases, stand_ins
from classifier.posts import Post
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
    written: str  # the post's phrase, for which the score's may be a stand-in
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
    dominant = {*model.categories, *used, *_leading_categories(mention, wikipedia)}
    shown = {bar.name for bar in _bars(reasons[Task.DIMENSION]) if bar.kind == "category"}
    matches = _matches(post, dominant, used, shown, wiki)
    text = marking(post.text, {match.written for match in matches}, wiki)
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
    """What the entity's Categories page shows, whether or not the model reads them."""
    entity = mention.entity
    ranking = category_sample(MentionFilter(None, WORTH_READING), [entity], wikipedia).ranking
    choices = category_choices(entity.is_sample)
    return [
        category.title
        for dimension in DIMENSIONS
        for category in ranking.ranked(dimension, choices)
        if not category.set_aside
    ]


def _matches(
    post: Post, categories: set[str], used: dict[str, float], reasons: set[str], wiki: Wiki
) -> list[Match]:
    """Each phrase's best taxonomies: those among the reasons shown, then the closest.

    The entity's own name, and stand-ins that are not words of the post, are listed
    only where they were a reason.
    """
    phrases = longest_phrases(post.text, wiki)
    written = {each: phrase for phrase in phrases for each in stand_ins(wiki, phrase)}
    scores = phrase_scores(post.text, sorted(categories), wiki)
    pages = np.array([score.page for score in scores])
    names = is_name([score.phrase for score in scores], pages, [post.entity], wiki)
    meant = set(meant_phrases(post.text, wiki))
    scores = [
        score
        for score, is_own in zip(scores, names, strict=True)
        if score.category in reasons or (score.phrase in meant and not is_own)
    ]
    by_phrase: dict[str, list[PhraseScore]] = {}
    for score in sorted(scores, key=lambda score: score.category not in reasons):
        by_phrase.setdefault(score.phrase, []).append(score)
    return [
        Match(
            score=score,
            article=wiki.title(score.page),
            written=phrase if phrase in phrases else written[phrase],
            weight=used.get(score.category),
            is_slight=score.category not in reasons,
        )
        for phrase, own in by_phrase.items()
        for score in own[:TAXONOMIES_A_PHRASE]
    ][:ROWS_SHOWN]
