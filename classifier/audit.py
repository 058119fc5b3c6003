"""What a random sample of labels says about all of an entity's posts."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

Z_95 = 1.959964
# A new model is held back when chance would explain so poor a result less often than this.
CLEARLY = 0.05


class Estimate(NamedTuple):
    """A share from 0 to 1, and its 95% interval."""

    value: float
    low: float
    high: float


def accuracy_estimate(correct: int, audited: int) -> Estimate:
    """With Clopper and Pearson's interval, which holds for the smallest samples."""
    if not 0 <= correct <= audited or not audited:
        raise ValueError(f"{correct} correct of {audited} audited posts is no sample.")
    wrong = audited - correct
    low = betaincinv(correct, wrong + 1, 0.025) if correct else 0
    high = betaincinv(correct + 1, wrong, 0.975) if wrong else 1
    return Estimate(correct / audited, float(low), float(high))


def share_estimates(
    predicted_counts: Mapping[str, int],
    audited: Sequence[tuple[str, str]],
    outside: str | None = None,
) -> dict[str, Estimate]:
    """Each class's true share, by prediction-powered inference.

    `predicted_counts` are the model's answers over all posts, zeros included. `audited` pairs
    the true class with the model's answer for a random sample of them, which the model was not
    fitted to. The sample measures by how much the model over- or undercounts each class.

    Shares are among the posts not of class `outside`. There may be none.
    """
    total, size = sum(predicted_counts.values()), len(audited)
    if not total or not size:
        raise ValueError("Shares need predictions, and at least one audited post.")

    def errors(name: str | None) -> np.ndarray:
        return np.array([int(truth == name) - int(answer == name) for truth, answer in audited])

    inside = 1 - predicted_counts.get(outside or "", 0) / total - errors(outside).mean()
    names = dict.fromkeys([*predicted_counts, *(truth for truth, _ in audited)])
    if inside < 1e-9:
        return {}
    estimates = {}
    for name in (name for name in names if name != outside):
        share = (predicted_counts.get(name, 0) / total + errors(name).mean()) / inside
        value = float(np.clip(share, 0, 1))
        influences = errors(name) + value * errors(outside)
        # Bonett and Price's interval adds one error of each kind. The usual one has no
        # width when the sample shows no error, as it often does for a rare class.
        padded = np.append(influences, [1, -1])
        centre = share + (padded.mean() - influences.mean()) / inside
        margin = Z_95 * padded.std() / sqrt(size + 2) / inside
        low, high = np.clip([centre - margin, centre + margin], 0, 1).tolist()
        estimates[name] = Estimate(value, min(low, value), max(high, value))
    return estimates


def clearly_worse(new_correct: Sequence[bool], live_correct: Sequence[bool]) -> bool:
    """McNemar's exact one-sided test, on the same audited posts. False when they are too few."""
    pairs = list(zip(new_correct, live_correct, strict=True))
    won = sum(bool(new and not live) for new, live in pairs)
    lost = sum(bool(live and not new) for new, live in pairs)
    return bool(lost and betaincinv(lost, won + 1, CLEARLY) > 0.5)
