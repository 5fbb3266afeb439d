"""Muon (Jordan et al.): momentum, made nearly orthogonal. All of it is in float64."""

import math
from dataclasses import dataclass

import numpy as np

from verify.engine.arrays import Array
from verify.engine.optimizers.base import Optimizer

QUINTIC = (3.4445, -4.7750, 2.0315)


@dataclass(frozen=True)
class Muon(Optimizer):
    """PyTorch's form, without weight decay. A vector is taken as a matrix of one row."""

    beta1: float = 0.95
    nesterov: bool = True
    iterations: int = 5

    def init(self, params: Array) -> Array:
        return np.zeros(params.shape)

    def update(self, grad: Array, state: Array, params: Array) -> tuple[Array, Array]:
        mean = self.beta1 * state + (1 - self.beta1) * grad
        direction = self.beta1 * mean + (1 - self.beta1) * grad if self.nesterov else mean
        matrix = np.atleast_2d(direction)
        rows, columns = matrix.shape
        size = self.lr * math.sqrt(max(1, rows / columns))
        return -size * newton_schulz(matrix, self.iterations).reshape(grad.shape), mean


def newton_schulz(matrix: Array, iterations: int) -> Array:
    """Push every singular value towards 1, keeping the singular vectors."""
    if matrix.shape[0] > matrix.shape[1]:
        return newton_schulz(matrix.T, iterations).T
    matrix = matrix / (np.linalg.norm(matrix) or 1.0)
    linear, cubic, quintic = QUINTIC
    for _ in range(iterations):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
