"""Fits the starter's relevance weights: how far each cue can be trusted for an unseen entity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from classifier.context import (
    DESCRIBED,
    DOMAIN_ONLY,
    KNOWLEDGE,
    NAME_ONLY,
    NO_CONTEXT,
    context_among,
    context_of,
)
from classifier.cues import CUES, FEW, POST_CUES
from classifier.encoder import Encoder
from classifier.heads import Weights
from classifier.posts import EntityProfile
from classifier.tasks import Task
from starter_build.corpus import Corpus
from starter_build.trials import Trial, trials

# Added to the log-odds of "related", since hiding a related post is the worse error.
CAUTION = {DESCRIBED: 0.3, DOMAIN_ONLY: 0.4, NAME_ONLY: 0.8, NO_CONTEXT: 1.0}
FEW_POSTS_CAUTION = 2.0  # more of the same, where a sample shows little
# There are thousands of posts but few entities, so cues about a whole sample are held firmer.
PENALTIES = np.where(np.arange(len(CUES)) < len(POST_CUES), 0.2, 0.5)
# Which way each of CUES may count. Left free, some would learn accidents of these few entities.
DIRECTIONS = "+++?-?-?-?" + "+++--" + "+" + "+++-++++-+"
BOUNDS = {"+": (0, None), "-": (None, 0), "?": (None, None)}


def trial_cues(trial: Trial, number: int, knowledge: str, encoder: Encoder) -> np.ndarray:
    entity, pile = trial.entity, trial.pile
    if knowledge == DOMAIN_ONLY:
        entity = replace(entity, description="")
    elif knowledge != DESCRIBED:
        entity = EntityProfile(entity.name, entity.full_name * (number % 3 == 0))
    if knowledge != NO_CONTEXT:
        rivals = trial.rivals if number % 4 == 0 else []  # few entities have an article
        context = context_among(rivals, entity, pile.posts, pile.embeddings, encoder)
        entity = replace(entity, context=context)
    return context_of(entity).cues(pile.posts, pile.embeddings)


def fit_cues(
    cues: np.ndarray, related: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """The log-odds of "related" for each cue, and the intercept."""
    centre, scale = cues.mean(axis=0), cues.std(axis=0) + 0.02
    design = np.column_stack([(cues - centre) / scale, np.ones(len(cues))])
    penalties = np.append(PENALTIES, 0)

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        scores = design @ slopes
        value = weights @ (np.logaddexp(0, scores) - related * scores) + penalties @ slopes**2 / 2
        return value, design.T @ (weights * (expit(scores) - related)) + penalties * slopes

    bounds = [BOUNDS[direction] for direction in DIRECTIONS + "?"]
    *fitted, intercept = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes = np.array(fitted) / scale
    return slopes, float(intercept - centre @ slopes)


def _fitted(seen: Sequence[Trial], knowledge: str, encoder: Encoder) -> tuple[np.ndarray, float]:
    if knowledge in (NAME_ONLY, NO_CONTEXT):
        # A bare name is taken to be its best-known owner's, and to be searched for sensibly.
        seen = [trial for trial in seen if trial.related.mean() > 0.25]
    cues = [trial_cues(trial, number, knowledge, encoder) for number, trial in enumerate(seen)]
    return fit_cues(
        np.concatenate(cues, dtype=float),
        np.concatenate([trial.related for trial in seen]),
        np.concatenate([np.full(len(t.pile), t.weight / len(t.pile)) for t in seen]),
    )


def relevance_weights(corpus: Corpus, encoder: Encoder) -> list[Weights]:
    seen = [trial for trial in trials(corpus, encoder) if len(trial.pile)]
    weights = []
    for knowledge in KNOWLEDGE:
        slopes, intercept = _fitted(seen, knowledge, encoder)
        slopes[CUES.index(FEW)] += FEW_POSTS_CAUTION
        for block, values in (("cues", slopes), ("bias", [intercept + CAUTION[knowledge]])):
            halves = np.outer(values, [0.5, -0.5]).astype(np.float32)
            weights.append(Weights(Task.RELEVANCE, f"knowledge:{knowledge}", block, halves))
    return weights
