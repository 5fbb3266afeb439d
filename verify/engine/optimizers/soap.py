"""SOAP (Vyas et al.): Adam in the eigenbases of Shampoo's factors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from verify.engine.arrays import Array
from verify.engine.optimizers.base import Optimizer
from verify.engine.optimizers.elementwise import Adam, Adaptive, total_weight
from verify.engine.optimizers.shampoo import Factors, gram, multiply_sides, zero_factors


class SoapState(NamedTuple):
    steps: int
    total: Array  # the gradients' decayed sum, in the parameters' own coordinates
    squares: Array  # that of their squares, in the bases
    factors: Factors
    bases: Factors  # eigenvectors as columns, the largest eigenvalue first


@dataclass(frozen=True)
class Soap(Adaptive):
    """As in its authors' code, the first gradient only sets the bases, and the step is zero.

    Every `period` steps, one power iteration renews the bases. A network's biases get Adam, and
    so do its later layers with `layers="first"`.
    """

    beta1: float = 0.9999
    beta2: float = 0.9999
    sides: str = "both"
    period: int = 10
    layers: str = "all"

    def for_array(self, position: int, params: Array) -> Optimizer:
        if position > 0 and (params.ndim == 1 or self.layers == "first"):
            return Adam(self.lr, self.eps, self.eps_outside, self.beta1, self.beta2)
        return self

    def init(self, params: Array) -> SoapState:
        zeros = np.zeros(params.shape)
        return SoapState(0, zeros, zeros, zero_factors(params, self.sides), {})

    def update(self, grad: Array, state: SoapState, params: Array) -> tuple[Array, SoapState]:
        factors = {
            axis: self.beta2 * factor + (1 - self.beta2) * gram(grad, axis)
            for axis, factor in state.factors.items()
        }
        if not state.bases:
            bases = {axis: np.linalg.eigh(f)[1][:, ::-1] for axis, f in factors.items()}
            return np.zeros(grad.shape), state._replace(factors=factors, bases=bases)

        steps = state.steps + 1
        into_bases = {axis: basis.T for axis, basis in state.bases.items()}
        total = self.beta1 * state.total + grad
        squares = self.beta2 * state.squares + multiply_sides(grad, into_bases) ** 2
        weights = total_weight(self.beta1, steps), total_weight(self.beta2, steps)
        step = self.scaled_step(multiply_sides(total, into_bases), squares, weights)
        following = SoapState(steps, total, squares, factors, state.bases)
        if steps % self.period == 0:
            following = renew_bases(following)
        return multiply_sides(step, state.bases), following


def renew_bases(state: SoapState) -> SoapState:
    squares, bases = state.squares, {}
    for axis, basis in state.bases.items():
        image = state.factors[axis] @ basis
        order = np.argsort(-np.sum(basis * image, axis=0), kind="stable")
        # Each second moment belongs to a basis vector, so it moves with that vector.
        squares = squares.take(order, axis=axis)
        bases[axis] = np.linalg.qr(image[:, order])[0]
    return state._replace(squares=squares, bases=bases)
