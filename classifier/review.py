"""Which posts to put before an analyst: those whose labels would teach the most."""

import numpy as np

from classifier.encoder import unit_vectors

CANDIDATES = 2000
# Posts less alike than this do not stand in for each other at all.
UNLIKE = 0.5


def uncertainty(chances: np.ndarray) -> np.ndarray:
    """From 0 when one class is certain to 1 when the two likeliest are tied."""
    ranked = np.sort(chances, axis=1)
    return 1 - (ranked[:, -1] - ranked[:, -2])


def review_order(
    doubt: np.ndarray,
    embeddings: np.ndarray,
    copies: np.ndarray | None = None,
    labelled: np.ndarray | None = None,
    limit: int = 50,
) -> list[int]:
    """Rows that are uncertain, often repeated, and unlike each other, best first.

    `doubt` is `uncertainty`, or any measure from 0 to 1 such as one minus the confidence.
    `copies` counts each text's mentions. `labelled` holds the embeddings of posts that were
    labelled since the last training, whose lessons `doubt` does not yet reflect.
    """
    worth = np.asarray(doubt, np.float32) + 1e-6
    if copies is not None:
        worth = worth * (1 + np.log(np.maximum(copies, 1)) / 2)
    candidates = np.argsort(-worth, kind="stable")[: max(CANDIDATES, limit)]
    worth, vectors = worth[candidates], unit_vectors(embeddings[candidates])
    nearest = np.full(len(candidates), UNLIKE, np.float32)
    if labelled is not None:
        nearest = (vectors @ unit_vectors(labelled).T).max(axis=1, initial=UNLIKE)
    chosen: list[int] = []
    for _ in range(min(limit, len(candidates))):
        gain = worth * np.maximum(1 - nearest, 1e-3)
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        nearest = np.maximum(nearest, vectors @ vectors[chosen[-1]])
    return candidates[chosen].tolist()
