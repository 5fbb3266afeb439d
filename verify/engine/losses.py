"""Losses of one sample, as functions of its label y and the network's output f.

With one output, y is a number. With several, f has a row a sample, and y is the class from 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from verify.engine.arrays import Array


@dataclass(frozen=True)
class SampleLoss:
    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]  # the derivative in f, which may be complex


def _logistic_slope(y: Array, f: Array) -> Array:
    margin = y * f
    correct = margin.real > 0
    small = np.exp(np.where(correct, -margin, margin))
    slope: Array = -y * np.where(correct, small, 1) / (1 + small)
    return slope


def _cross_entropy(y: Array, f: Array) -> Array:
    if f.ndim == 1:
        return np.asarray(np.logaddexp(0, -y * f))
    shifted = f - f.max(axis=1, keepdims=True)
    return np.asarray(np.log(np.exp(shifted).sum(axis=1)) - shifted[_own_outputs(y)])


def _cross_entropy_slope(y: Array, f: Array) -> Array:
    if f.ndim == 1:
        return _logistic_slope(y, f)
    slope: Array = np.exp(f - f.real.max(axis=1, keepdims=True))
    slope /= slope.sum(axis=1, keepdims=True)
    slope[_own_outputs(y)] -= 1
    return slope


def _own_outputs(y: Array) -> tuple[Array, Array]:
    return np.arange(len(y)), y.astype(int)


CROSS_ENTROPY = "cross-entropy"
# The logistic loss is the cross-entropy of two classes.
FOR_MANY_CLASSES = (CROSS_ENTROPY, "logistic")
LOSSES = {
    "correlation": SampleLoss(lambda y, f: -y * f, lambda y, f: -y),
    "logistic": SampleLoss(_cross_entropy, _cross_entropy_slope),
    "squared": SampleLoss(lambda y, f: (f - y) ** 2 / 2, lambda y, f: f - y),
    CROSS_ENTROPY: SampleLoss(_cross_entropy, _cross_entropy_slope),
}
