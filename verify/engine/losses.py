"""Losses of one sample, as functions of its label y and the network's output f."""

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


LOSSES = {
    "correlation": SampleLoss(lambda y, f: -y * f, lambda y, f: -y),
    "logistic": SampleLoss(lambda y, f: np.logaddexp(0, -y * f), _logistic_slope),
    "squared": SampleLoss(lambda y, f: (f - y) ** 2 / 2, lambda y, f: f - y),
}
