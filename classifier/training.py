"""Trains a model from labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from classifier import heads
from classifier.adaptation import SPREADS, Lessons, adapt, class_weights, share_of
from classifier.encoder import WIDTH
from classifier.features import EVERYONE, Features
from classifier.model import Methods, Model
from classifier.papers.dominance import NO_CHOICES, CategoryChoices, dominant_categories
from classifier.posts import Example, Post
from classifier.solver import softmax
from classifier.tasks import CLASSES, DIMENSION_METHODS, FILTER_METHODS, HYBRID, Task
from classifier.wikipedia import Wikipedia

# Labels that agree with the starter less often than one time in three were picked for being
# its mistakes. Each then stands for this many right answers that nobody bothered to confirm.
UNCONFIRMED = 3
CONFIRMATION_WORTH = 6
# With no unlabelled posts to hold the model in place, one such label counts for this much, and
# each of many for less.
LONE_CORRECTION = 0.15
SAME_CASE = 0.7
# With nothing to start from, the weights must be free to go further.
WITHOUT_STARTER = 2.0
# Later posts are on other topics than the labelled ones, so a model that has learnt much from
# those is too sure. Its scores shrink by up to this share, which changes no decision.
DRIFT = {Task.RELEVANCE: 0.1, Task.DIMENSION: 0.25, Task.POLARITY: 0.38}


@dataclass(frozen=True)
class Settings:
    dimension_method: str = HYBRID
    filter_method: str = HYBRID
    entity_methods: Mapping[str, Methods] = field(default_factory=dict)  # exceptions, by name
    choices: CategoryChoices = NO_CHOICES
    use_starter: bool = True
    use_wikipedia: bool = True  # in the hybrid; the papers' methods always use it

    def __post_init__(self) -> None:
        for methods in self.all_methods:
            for method, known in zip(methods, (FILTER_METHODS, DIMENSION_METHODS), strict=True):
                if method not in known:
                    raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(known)}.")

    @property
    def all_methods(self) -> list[Methods]:
        return [Methods(self.filter_method, self.dimension_method), *self.entity_methods.values()]


class Background(NamedTuple):
    """A random sample of unlabelled posts: a few hundred of each entity that has labels."""

    posts: Sequence[Post]
    embeddings: np.ndarray


DEFAULTS = Settings()
NO_BACKGROUND = Background((), np.empty((0, WIDTH), np.int8))


def train(
    examples: Sequence[Example],
    embeddings: np.ndarray,
    wikipedia: Wikipedia | None = None,
    settings: Settings = DEFAULTS,
    background: Background = NO_BACKGROUND,
) -> Model:
    """Give every label each time: a model is the starter plus these labels, and nothing else."""
    labels = {task: label_numbers(examples, task) for task in Task}
    source = wikipedia if settings.use_wikipedia else None
    categories = []
    if source and (labels[Task.DIMENSION] >= 0).any():
        categories = dominant_categories(examples, source, settings.choices)
    starter = heads.starter()
    posts = [*(example.post for example in examples), *background.posts]
    stacked = np.concatenate([np.reshape(embeddings, (-1, WIDTH)), background.embeddings])
    features = Features(posts, stacked, starter.rarity, source, categories)
    offsets = heads.scores(starter.weights if settings.use_starter else (), features)
    learnt, leniency = [], 0.0
    for task in Task:
        lessons = _lessons(task, labels[task], offsets[task], features, settings.use_starter)
        if task == Task.POLARITY and settings.use_starter and lessons.weights.any():
            shift = heads.scores(starter.lenient(1), features)[task]
            leniency = share_of(shift, lessons)
            lessons = replace(lessons, offsets=lessons.offsets + leniency * shift)
        learnt += adapt(task, features, lessons, _spreads(task, settings.use_starter))

    papers = {}
    for method in sorted({name for pair in settings.all_methods for name in pair} - {HYBRID}):
        from classifier.papers.methods import fit_method  # slow to import

        if paper := fit_method(method, examples, wikipedia, settings.choices):
            papers[method] = paper
    methods = settings.all_methods[0]
    sharpness = {task: _sharpness(task, int((labels[task] >= 0).sum())) for task in Task}
    return Model(
        learnt,
        settings.use_starter,
        categories,
        methods,
        settings.entity_methods,
        papers,
        sharpness,
        leniency,
    )


def label_numbers(examples: Sequence[Example], task: Task) -> np.ndarray:
    """Each example's class as its place in `CLASSES[task]`, or -1 where it has none."""
    numbers = {None: -1} | {name: number for number, name in enumerate(CLASSES[task])}
    try:
        return np.array([numbers[example.labels.get(task)] for example in examples], np.int64)
    except KeyError as error:
        raise ValueError(f"{error} is not a class of {task}.") from None


def _sharpness(task: Task, labels: int) -> float:
    return 1 - DRIFT[task] * labels / (labels + 3000)


def _spreads(task: Task, use_starter: bool) -> dict[str, dict[str, float]]:
    if use_starter:
        return SPREADS[task]
    shared = SPREADS[task].get(EVERYONE, {"bias": 0.3})
    wider = {block: spread * WITHOUT_STARTER for block, spread in shared.items()}
    return SPREADS[task] | {EVERYONE: wider}


def _lessons(
    task: Task, labels: np.ndarray, offsets: np.ndarray, features: Features, use_starter: bool
) -> Lessons:
    """The labels, and for entities whose labels are mostly corrections, unlabelled anchors.

    Corrections alone would teach that the starter is always wrong. Anchors keep the starter's
    own answers, so what is learnt is what sets the corrected posts apart from the rest.
    """
    count = len(labels)
    labels = np.pad(labels, (0, len(offsets) - count), constant_values=-1)
    labelled = labels >= 0
    targets, weights = softmax(offsets), labelled.astype(np.float32)
    wrong = labelled & (offsets.argmax(axis=1) != labels)
    targets[labelled] = np.eye(len(CLASSES[task]))[labels[labelled]]
    representative = []
    for own in map(np.array, features.entity_rows.values()):
        given, spare = own[labelled[own]], own[own >= count]
        mistakes = wrong[given].sum()
        missing = UNCONFIRMED * mistakes - CONFIRMATION_WORTH * (len(given) - mistakes)
        if missing <= 0 or not use_starter:
            representative.append(given)
            continue
        # Posts much like a corrected one are likely wrong too, and must be free to follow it.
        likeness = features.meaning[spare] @ features.meaning[given[wrong[given]]].T
        anchors = spare[likeness.max(axis=1) < SAME_CASE]
        if len(anchors):
            weights[anchors] = min(missing / len(anchors), 1)
        elif not len(spare):
            picked = missing / (UNCONFIRMED * mistakes)
            weights[given] = 1 - picked + picked * LONE_CORRECTION / np.sqrt(mistakes)
    if task != Task.RELEVANCE and representative:
        representative = [np.concatenate(representative)]
    for rows in representative:
        if len(rows):
            weights[rows] = class_weights(task, labels[rows])
    return Lessons(offsets, targets, weights)
