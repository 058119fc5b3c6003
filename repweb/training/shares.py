"""Each dimension's true share of the related tweets, whose number is itself only estimated."""

from collections import Counter
from collections.abc import Mapping, Sequence

from classifier.audit import Estimate, share_estimates
from classifier.tasks import CLASSES, UNRELATED, Task

_OTHER = "another dimension"


def related_shares(
    counts: Mapping[str, int], audited: Sequence[tuple[str, str]]
) -> dict[str, Estimate]:
    """As `share_estimates`, where a class is a dimension or `UNRELATED`; empty if none is related.

    Each interval joins the dimension's with the opposite ends of that for the other dimensions.
    That is exact when errors only move tweets between them, and otherwise a little wide.
    """
    shares = {}
    for dimension in CLASSES[Task.DIMENSION]:
        kept = {dimension: dimension, UNRELATED: UNRELATED}
        merged = Counter({dimension: 0, _OTHER: 0})
        for name, count in counts.items():
            merged[kept.get(name, _OTHER)] += count
        pairs = [(kept.get(truth, _OTHER), kept.get(answer, _OTHER)) for truth, answer in audited]
        estimates = share_estimates(merged, pairs)
        own, rest = estimates[dimension], estimates[_OTHER]
        if not own.value + rest.value:
            return {}
        shares[dimension] = Estimate(
            own.value / (own.value + rest.value),
            own.low and own.low / (own.low + rest.high),
            own.high and own.high / (own.high + rest.low),
        )
    return shares
