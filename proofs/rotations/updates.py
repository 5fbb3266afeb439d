"""Each update rule, stated once on one matrix. The proofs and the engine's test both use it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy
from sympy import Expr, Rational, sqrt

from verify.claims import matrices
from verify.exact.matrices.terms import Term

State = tuple[Term, ...]

# The number of the step, from 1.
t = sympy.Symbol("t", integer=True, positive=True)
_ETA, _EPSILON = sympy.symbols("eta epsilon", positive=True)
_BETA1, _BETA2 = sympy.symbols("beta_1 beta_2", nonnegative=True)


def squares(matrix: Term) -> Term:
    return matrices.entrywise(lambda g: g**2, matrix)


@dataclass(frozen=True)
class Rule(ABC):
    eta: Expr = _ETA
    epsilon: Expr = _EPSILON
    beta1: Expr = _BETA1
    beta2: Expr = _BETA2

    # The engine's name for the rule, and the settings that it takes.
    name: ClassVar[str]
    takes: ClassVar[tuple[str, ...]] = ("lr",)

    def start(self, weights: Term) -> State:
        return ()

    @abstractmethod
    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        """The weights and the state after step number `count`."""

    def options(self) -> dict[str, Any]:
        """The engine's settings that choose this variant."""
        return {}

    def scaled(self, direction: Term, totals: Term) -> Term:
        ratio = matrices.entrywise(lambda g, v: g / sqrt(v + self.epsilon), direction, totals)
        step: Term = self.eta * ratio
        return step


class GradientDescent(Rule):
    """Algorithm 3."""

    name = "gd"

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        return weights - self.eta * gradient, ()


class Momentum(Rule):
    name, takes = "momentum", ("lr", "beta1")

    def start(self, weights: Term) -> State:
        return (matrices.zeros(*weights.shape),)

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        velocity = self.beta1 * state[0] + gradient
        return weights - self.eta * velocity, (velocity,)


class SignGD(Rule):
    """Algorithm 2."""

    name, takes = "signgd", ("lr", "eps")

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        return weights - self.scaled(gradient, squares(gradient)), ()


class Adagrad(Rule):
    name, takes = "adagrad", ("lr", "eps")

    def start(self, weights: Term) -> State:
        return (matrices.zeros(*weights.shape),)

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        totals = state[0] + squares(gradient)
        return weights - self.scaled(gradient, totals), (totals,)


class Adam(Rule):
    """Kingma and Ba's rule, with ε inside the root as in the paper."""

    name, takes = "adam", ("lr", "eps", "beta1", "beta2")

    def start(self, weights: Term) -> State:
        return (matrices.zeros(*weights.shape),) * 2

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        averages = self.averages(gradient, squares(gradient), state)
        return weights - self.scaled(*self.corrected(count, averages)), averages

    def averages(self, gradient: Term, squared: Term, state: State) -> State:
        first, second = state
        return (
            self.beta1 * first + (1 - self.beta1) * gradient,
            self.beta2 * second + (1 - self.beta2) * squared,
        )

    def corrected(self, count: Any, averages: State) -> State:
        first, second = averages
        return first / (1 - self.beta1**count), second / (1 - self.beta2**count)


@dataclass(frozen=True)
class Shampoo(Rule):
    """Algorithm 5 on one layer. The state is L, R, and the two roots that are in use.

    A side that is left out has the identity for its root, and the other side the power −1/2.
    """

    sides: str = "both"
    period: int = 1
    first_root: bool = True

    name, takes = "shampoo", ("lr", "eps")

    def start(self, weights: Term) -> State:
        left, right = map(matrices.eye, weights.shape)
        return self.epsilon * left, self.epsilon * right, left, right

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        left, right, left_root, right_root = state
        left, right = left + gradient @ gradient.T, right + gradient.T @ gradient
        if (count - int(self.first_root)) % self.period == 0:
            exponent = Rational(-1, 4 if self.sides == "both" else 2)
            if self.sides != "input":
                left_root = matrices.power(left, exponent)
            if self.sides != "output":
                right_root = matrices.power(right, exponent)
        change = left_root @ gradient @ right_root
        return weights - self.eta * change, (left, right, left_root, right_root)

    def options(self) -> dict[str, Any]:
        return {"sides": self.sides, "period": self.period, "first_root": self.first_root}
