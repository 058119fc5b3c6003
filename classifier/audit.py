"""What a random sample of labels says about all of an entity's posts."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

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
    predicted_counts: Mapping[str, int], audited: Sequence[tuple[str, str]]
) -> dict[str, Estimate]:
    """Each class's true share, by prediction-powered inference.

    `predicted_counts` are the model's answers over all posts, zeros included. `audited` pairs
    the true class with the model's answer for a random sample of them, which the model was not
    fitted to. The sample measures by how much the model over- or undercounts each class.
    """
    total, size = sum(predicted_counts.values()), len(audited)
    if not total or not size:
        raise ValueError("Shares need predictions, and at least one audited post.")
    estimates = {}
    for name in dict.fromkeys([*predicted_counts, *(truth for truth, _ in audited)]):
        share = predicted_counts.get(name, 0) / total
        missed = sum(truth == name != answer for truth, answer in audited)
        extra = sum(truth != name == answer for truth, answer in audited)
        # Bonett and Price's interval adds one error of each kind. The usual one has no
        # width when the sample shows no error, as it often does for a rare class.
        up, down = (missed + 1) / (size + 2), (extra + 1) / (size + 2)
        margin = Z_95 * sqrt((up + down - (up - down) ** 2) / (size + 2))
        centre = share + up - down
        values = (share + (missed - extra) / size, centre - margin, centre + margin)
        value, low, high = (min(max(number, 0.0), 1.0) for number in values)
        estimates[name] = Estimate(value, min(low, value), max(high, value))
    return estimates


def clearly_worse(new_correct: Sequence[bool], live_correct: Sequence[bool]) -> bool:
    """McNemar's exact one-sided test, on the same audited posts. False when they are too few."""
    pairs = list(zip(new_correct, live_correct, strict=True))
    won = sum(bool(new and not live) for new, live in pairs)
    lost = sum(bool(live and not new) for new, live in pairs)
    return bool(lost and betaincinv(lost, won + 1, CLEARLY) > 0.5)
