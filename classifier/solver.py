"""Logistic regression that starts from given scores and stays near them.

scikit-learn has no offsets or soft targets, and its solvers step through every
weight, of which there are millions here. The best weights are a combination of
the examples, so this L-BFGS works on one coefficient for each example and class.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

# Multiplies by the matrix of dot products between the examples' features.
Kernel = Callable[[np.ndarray], np.ndarray]


def softmax(scores: np.ndarray) -> np.ndarray:
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def fit_coefficients(
    kernel: Kernel, offsets: np.ndarray, targets: np.ndarray, weights: np.ndarray, steps: int = 40
) -> np.ndarray:
    """The `a` that minimises weighted cross-entropy of `offsets + Ka`, plus `a.Ka / 2`.

    Each vector below is the pair (v, Kv), so that a step costs one call of the kernel.
    """
    weights = weights[:, None]
    point = np.zeros((2, *offsets.shape))
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=8)
    move = previous = None
    for _ in range(steps):
        slope = weights * (softmax(offsets + point[1]) - targets) + point[0]
        gradient = np.stack([slope, kernel(slope.astype(np.float32))])
        if _dot(gradient, gradient) < 1e-5 * weights.sum():
            break
        if move is not None and _dot(move, gradient - previous) > 0:
            history.append((move, gradient - previous))
        direction = _direction(gradient, history)
        move = direction * _step_length(point, direction, offsets, targets, weights)
        point, previous = point + move, gradient
    return point[0].astype(np.float32)


def _dot(left: np.ndarray, right: np.ndarray) -> float:
    return float(np.vdot(left[0], right[1]))


def _direction(gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    direction, shares = -gradient, []
    for move, change in reversed(history):
        shares.append(_dot(move, direction) / _dot(move, change))
        direction -= shares[-1] * change
    if history:
        direction *= _dot(*history[-1]) / _dot(history[-1][1], history[-1][1])
    for (move, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - _dot(change, direction) / _dot(move, change)) * move
    return direction


def _step_length(
    point: np.ndarray,
    direction: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Newton's method along the direction, kept inside a shrinking bracket."""
    along, size = direction[1], max(_dot(direction, direction), 1e-30)
    length, low, high = 0.0, 0.0, np.inf
    for _ in range(20):
        chances = softmax(offsets + point[1] + length * along)
        slope = np.vdot(weights * (chances - targets) + point[0], along) + length * size
        if length == 0:
            enough = 0.05 * abs(slope)
        if abs(slope) <= enough:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        centred = along - (chances * along).sum(axis=1, keepdims=True)
        length -= slope / (np.vdot(weights * chances, centred * centred) + size)
        if not low < length < high:
            length = (low + high) / 2
    return length
