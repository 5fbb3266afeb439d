"""Each update rule, stated once on one matrix, and its run for any gradient function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import sympy
from sympy import Expr, Rational, sqrt

from verify.claims import Matrix, Proof, facts, for_all, matrices, put, sequence, time

# Matrices, and real numbers such as a counter.
State = tuple[Any, ...]
Gradient = Callable[[Matrix], Matrix]

_ETA, _EPSILON = sympy.symbols("eta epsilon", positive=True)
_BETA1, _BETA2 = sympy.symbols("beta_1 beta_2", nonnegative=True)
_PERIOD = sympy.Symbol("N", integer=True, positive=True)


def squares(matrix: Matrix) -> Matrix:
    return matrices.entrywise(lambda g: g**2, matrix)


class Iterates(NamedTuple):
    """A run's weights and state after `time` steps."""

    weights: Matrix
    state: State

    def after(self, steps: Any) -> "Iterates":
        weights, *state = (put(part, {time: steps}) for part in (self.weights, *self.state))
        return Iterates(weights, tuple(state))


@dataclass(frozen=True)
class Rule(ABC):
    eta: Expr = _ETA
    epsilon: Expr = _EPSILON
    beta1: Expr = _BETA1
    beta2: Expr = _BETA2

    # The engine's name for the rule.
    name: ClassVar[str]

    def start(self, weights: Matrix) -> State:
        return ()

    @abstractmethod
    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        """The weights and the state after step number `count`, which is 1 for the first."""

    def conditions(self) -> list[Any]:
        """What a proof must assume of the settings, beyond their signs."""
        return []

    def assume(self, proof: Proof) -> None:
        """Assume the conditions, and show what follows from them for every step."""
        if conditions := self.conditions():
            proof.assume(*conditions)

    def invariant(self, state: State) -> list[Any]:
        """What stays true of the state, and keeps each step defined."""
        return []

    def recursion(self, start: Matrix, gradient: Gradient) -> tuple[dict[Any, Any], dict[Any, Any]]:
        """The start and the update, for `sequence` or `proof.run`. The weights come first."""
        weights, first = matrices.symbol("vartheta", *start.shape), self.start(start)
        state = tuple(
            matrices.symbol(f"s_{i}", *part.shape)
            if isinstance(part, Matrix)
            else sympy.Symbol(f"s_{i}", real=True)
            for i, part in enumerate(first, start=1)
        )
        moved, following = self.step(time + 1, weights, gradient(weights), state)
        return (
            dict(zip((weights, *state), (start, *first), strict=True)),
            dict(zip((weights, *state), (moved, *following), strict=True)),
        )

    def iterates(self, start: Matrix, gradient: Gradient) -> Iterates:
        """The run from `start`. The gradient function may depend on `time`."""
        weights, *state = sequence(*self.recursion(start, gradient)).values()
        return Iterates(weights, tuple(state))

    def scaled(self, direction: Matrix, totals: Matrix) -> Matrix:
        ratio = matrices.entrywise(lambda g, v: g / sqrt(v + self.epsilon), direction, totals)
        step: Matrix = self.eta * ratio
        return step


class GradientDescent(Rule):
    """Algorithm 3."""

    name = "gd"

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        return weights - self.eta * gradient, ()


class Momentum(Rule):
    name = "momentum"

    def start(self, weights: Matrix) -> State:
        return (matrices.zeros(*weights.shape),)

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        velocity = self.beta1 * state[0] + gradient
        return weights - self.eta * velocity, (velocity,)


class SignGD(Rule):
    """Algorithm 2."""

    name = "signgd"

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        return weights - self.scaled(gradient, squares(gradient)), ()


class Adagrad(Rule):
    name = "adagrad"

    def start(self, weights: Matrix) -> State:
        return (matrices.zeros(*weights.shape),)

    def invariant(self, state: State) -> list[Any]:
        return [matrices.every(lambda v: v >= 0, state[0])]

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        totals = state[0] + squares(gradient)
        return weights - self.scaled(gradient, totals), (totals,)


class Adam(Rule):
    """Kingma and Ba's rule, with ε inside the root as in the paper."""

    name = "adam"

    def start(self, weights: Matrix) -> State:
        return (matrices.zeros(*weights.shape),) * 2

    def conditions(self) -> list[Any]:
        return [self.beta1 < 1, self.beta2 < 1]

    def assume(self, proof: Proof) -> None:
        super().assume(proof)
        for beta in (self.beta1, self.beta2):
            proof.use(facts.POWER_BELOW_ONE, where={"x": beta, "y": time + 1})
            nonzero = for_all(time, sympy.Ne(1 - beta ** (time + 1), 0))
            proof.show(nonzero, why="No correction divides by zero.")

    def invariant(self, state: State) -> list[Any]:
        return [matrices.every(lambda v: v >= 0, state[1])]

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        averages = self.averages(gradient, squares(gradient), state)
        return weights - self.scaled(*self.corrected(count, averages)), averages

    def averages(self, gradient: Matrix, squared: Matrix, state: State) -> State:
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
    """Algorithm 5 on one layer. The state is L and R.

    A side that is left out has the identity for its root, and the other side the power −1/2.
    """

    sides: str = "both"

    name = "shampoo"

    def start(self, weights: Matrix) -> State:
        return tuple(self.epsilon * matrices.eye(size) for size in weights.shape)

    def invariant(self, state: State) -> list[Any]:
        return [matrices.is_kind(factor, "positive-definite") for factor in state[:2]]

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        factors = self.factors(gradient, state)
        left, right = self.roots(*factors)
        return weights - self.eta * (left @ gradient @ right), factors

    def factors(self, gradient: Matrix, state: State) -> State:
        return state[0] + gradient @ gradient.T, state[1] + gradient.T @ gradient

    def roots(self, left: Matrix, right: Matrix) -> State:
        exponent = Rational(-1, 4 if self.sides == "both" else 2)
        return tuple(
            matrices.eye(factor.shape[0])
            if self.sides == other
            else matrices.power(factor, exponent)
            for factor, other in ((left, "input"), (right, "output"))
        )


@dataclass(frozen=True)
class PeriodicShampoo(Shampoo):
    """The state also has the two roots in use, and the number of steps until new ones are due."""

    period: Any = _PERIOD
    # The number of steps before the first that takes roots.
    delay: Any = 0

    def start(self, weights: Matrix) -> State:
        return *super().start(weights), *map(matrices.eye, weights.shape), sympy.S(self.delay)

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        *kept, wait = state[2:]
        # 1 once the wait is over, and 0 before.
        due, factors = 1 - sympy.sign(wait), self.factors(gradient, state)
        left, right = (
            due * new + (1 - due) * old for new, old in zip(self.roots(*factors), kept, strict=True)
        )
        following = *factors, left, right, wait - 1 + due * self.period
        return weights - self.eta * (left @ gradient @ right), following
