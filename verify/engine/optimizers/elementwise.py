"""Optimizers that treat each entry by itself."""

import math
from dataclasses import dataclass

import numpy as np

from verify.engine.arrays import Array
from verify.engine.optimizers.base import Optimizer

# Steps taken, and the decayed sums of the gradient and of its square.
AdamState = tuple[int, Array, Array]


@dataclass(frozen=True)
class GradientDescent(Optimizer):
    def update(self, grad: Array, state: None, params: Array) -> tuple[Array, None]:
        return -self.lr * grad, None


@dataclass(frozen=True)
class Momentum(Optimizer):
    """The heavy ball, in PyTorch's form: v ← β₁v + g."""

    beta1: float = 0.9
    nesterov: bool = False

    def init(self, params: Array) -> Array:
        return np.zeros(params.shape)

    def update(self, grad: Array, state: Array, params: Array) -> tuple[Array, Array]:
        velocity = self.beta1 * state + grad
        direction = grad + self.beta1 * velocity if self.nesterov else velocity
        return -self.lr * direction, velocity


@dataclass(frozen=True)
class Adaptive(Optimizer):
    """Divides by √(squares + eps) + eps_outside."""

    eps: float = 1e-8
    eps_outside: float = 0.0

    def scaled_step(
        self, direction: Array, squares: Array, weights: tuple[float, float] = (1.0, 1.0)
    ) -> Array:
        """The step for `direction` and `squares`, each divided by its weight."""
        # Moving the weights into the scalars saves two passes over the arrays.
        root = math.sqrt(weights[1])
        divisor = np.sqrt(squares + self.eps * weights[1])
        if self.eps_outside:
            divisor += self.eps_outside * root
        elif not self.eps:
            # An entry that has seen no gradient stays put.
            divisor = np.where(divisor == 0, np.inf, divisor)
        step: Array = direction / divisor
        step *= -self.lr * root / weights[0]
        return step


@dataclass(frozen=True)
class SignGD(Adaptive):
    """Algorithm 2."""

    def update(self, grad: Array, state: None, params: Array) -> tuple[Array, None]:
        if not (self.eps or self.eps_outside):
            # Squaring would lose the sign of a tiny entry.
            return -self.lr * np.sign(grad), None
        return self.scaled_step(grad, grad * grad), None


@dataclass(frozen=True)
class Adagrad(Adaptive):
    def init(self, params: Array) -> Array:
        return np.zeros(params.shape)

    def update(self, grad: Array, state: Array, params: Array) -> tuple[Array, Array]:
        squares = state + grad * grad
        return self.scaled_step(grad, squares), squares


@dataclass(frozen=True)
class Adam(Adaptive):
    """Kingma and Ba's Adam. Algorithm 1 as printed corrects the bias again at every step."""

    beta1: float = 0.9999
    beta2: float = 0.9999

    def init(self, params: Array) -> AdamState:
        return 0, np.zeros(params.shape), np.zeros(params.shape)

    def update(self, grad: Array, state: AdamState, params: Array) -> tuple[Array, AdamState]:
        steps, total, squares = state
        steps += 1
        total = self.beta1 * total + grad
        squares = self.beta2 * squares + grad * grad
        weights = total_weight(self.beta1, steps), total_weight(self.beta2, steps)
        return self.scaled_step(total, squares, weights), (steps, total, squares)


def total_weight(beta: float, count: int) -> float:
    """1 + β + … + β^(count − 1). A decayed sum over this is the bias-corrected average."""
    # expm1 keeps the digits that 1 − β^t loses for β near 1.
    return math.expm1(count * math.log(beta)) / (beta - 1) if beta else 1.0
