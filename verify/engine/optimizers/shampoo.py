"""Shampoo (Algorithm 5), with its one-sided and periodic variants."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array
from verify.engine.optimizers.base import Optimizer
from verify.engine.optimizers.elementwise import Adagrad, GradientDescent

# The axes of a weight matrix that get a factor: rows are outputs, and columns inputs.
SIDES = {"both": (0, 1), "input": (1,), "output": (0,)}

Factors = dict[int, Array]


class ShampooState(NamedTuple):
    steps: int
    factors: Factors
    roots: Factors


@dataclass(frozen=True)
class Shampoo(Optimizer):
    """Steps along L^(−1/4) G R^(−1/4). A lone factor, as for a vector, has the power −1/2.

    Roots are taken every `period` steps, from the first step on. Without `first_root` they are
    the identity until step `period`. With `layers="first"` the other arrays get Adagrad.
    """

    eps: float = 1e-8
    sides: str = "both"
    period: int = 1
    first_root: bool = True
    layers: str = "all"
    train_biases: bool = True

    def for_array(self, position: int, params: Array) -> Optimizer:
        if position > 0 and params.ndim == 1 and not self.train_biases:
            return GradientDescent(lr=0.0)
        if position > 0 and self.layers == "first":
            return Adagrad(lr=self.lr, eps=self.eps)
        return self

    def init(self, params: Array) -> ShampooState:
        return ShampooState(0, zero_factors(params, self.sides), {})

    def update(self, grad: Array, state: ShampooState, params: Array) -> tuple[Array, ShampooState]:
        factors = {axis: factor + gram(grad, axis) for axis, factor in state.factors.items()}
        roots = state.roots
        if (state.steps if self.first_root else state.steps + 1) % self.period == 0:
            degree = 2 * len(factors)
            roots = {axis: inverse_root(f, degree, self.eps) for axis, f in factors.items()}
        return -self.lr * multiply_sides(grad, roots), ShampooState(state.steps + 1, factors, roots)


def zero_factors(params: Array, sides: str) -> Factors:
    axes = SIDES[sides] if params.ndim == 2 else (0,)
    checks.fits_in_memory(
        8 * sum(params.shape[axis] ** 2 for axis in axes),
        f"preconditioning an array of shape {params.shape}",
        "use a narrower layer, or one side only",
    )
    return {axis: np.zeros((params.shape[axis],) * 2) for axis in axes}


def gram(grad: Array, axis: int) -> Array:
    """GGᵀ for axis 0, and GᵀG for axis 1."""
    rows = grad.T if axis else grad.reshape(len(grad), -1)
    return rows @ rows.T


def multiply_sides(array: Array, matrices: Factors) -> Array:
    """Multiply along each axis by that axis's matrix: A G Bᵀ."""
    for axis, matrix in matrices.items():
        array = array @ matrix.T if axis else matrix @ array
    return array


def inverse_root(factor: Array, degree: int, eps: float) -> Array:
    """(factor + eps·I)^(−1/degree); where that is singular, the pseudo-inverse's root."""
    values, vectors = np.linalg.eigh(factor)
    # An eigenvalue this small is rounding of a zero, whichever sign it has.
    noise = len(values) * np.finfo(float).eps * np.abs(values).max()
    values = np.where(values > noise, values, 0.0) + eps
    powers = np.where(values > 0, values, np.inf) ** (-1 / degree)
    root: Array = (vectors * powers) @ vectors.T
    return root
