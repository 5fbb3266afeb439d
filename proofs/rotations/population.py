"""Eq. 5's mixture as a mean, and Eq. 8's loss with its gradient in one neuron's weights."""

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy
from sympy import Eq, Expr, Implies, Matrix

from proofs.rotations.half_planes import NOISE, relu, use_mean_relu, use_sum
from proofs.rotations.notation import NONZERO_WEIGHT, name_field
from verify.claims import (
    Phi,
    Proof,
    Step,
    claim,
    define,
    derivative,
    differentiable,
    facts,
    function,
    integrable,
    normal_mean,
    phi,
    put,
)
from verify.mixture.model import (
    a,
    assumption1,
    gamma,
    mu,
    norm,
    rotation,
    sigma,
    snr,
    w1,
    w2,
    weights,
)

Quantity = Callable[[Matrix, int], Expr]

# The label y and the coin ε of Eq. 5. The four pairs are equally likely.
COINS = tuple(product((1, -1), repeat=2))

_varied, _label, _coin = sympy.symbols("xi y epsilon", real=True)


def centre(label: Any, coin: Any) -> Matrix:
    """The mean of x in Eq. 5, under Assumption 1 and with μ = Sσ."""
    mu1, mu2, mu3 = (each.xreplace({mu: snr * sigma}) for each in assumption1())
    return Matrix([(mu1 - mu3 + label * (mu1 + mu3)) / 2, mu2 * coin * (label + 1) / 2])


def sample(label: Any, coin: Any, angle: Any = gamma) -> Matrix:
    """Eq. 5's x, turned by the angle as in Eq. 7."""
    return rotation(angle) * (centre(label, coin) + sigma * Matrix(NOISE))


_UNTURNED = [
    define(name, [_label, _coin, *NOISE], entry)
    for name, entry in zip(("X_1", "X_2"), sample(_label, _coin, 0), strict=True)
]
_TURNED = [
    define(name, [_label, _coin, gamma, *NOISE], entry)
    for name, entry in zip(
        ("x_1", "x_2"),
        rotation(gamma) * Matrix([entry(_label, _coin, *NOISE) for entry in _UNTURNED]),
        strict=True,
    )
]


def named_sample(label: int, coin: int, angle: Any = gamma) -> Matrix:
    """The same as `sample`, and shorter to print."""
    if angle == 0:
        return Matrix([entry(label, coin, *NOISE) for entry in _UNTURNED])
    return Matrix([entry(label, coin, angle, *NOISE) for entry in _TURNED])


def on_each_toss(quantity: Quantity, angle: Any = gamma) -> list[Expr]:
    return [quantity(named_sample(label, coin, angle), label) for label, coin in COINS]


def expectation(quantity: Quantity, angle: Any = gamma) -> Expr:
    """The mean of quantity(x, y) over the turned mixture."""
    return sum(normal_mean(each, NOISE) for each in on_each_toss(quantity, angle)) / len(COINS)


def is_finite(quantity: Quantity) -> list[Any]:
    """That the quantity's `expectation` is finite."""
    return [integrable(each, NOISE) for each in on_each_toss(quantity)]


def neuron_share(x: Matrix, label: int) -> Expr:
    """One neuron's term of −y·f(x), for the network of Eq. 1."""
    return -label * a * relu(weights.dot(x))


neuron_loss = define("L", [w1, w2], expectation(neuron_share))


def _along(loss: Any, weight: Expr) -> tuple[Any, Expr, Expr]:
    """The arguments of `derivative`, for a partial derivative at w."""
    return put(loss, {weight: _varied}), _varied, weight


_PARTIALS = [
    define(name, [w1, w2], derivative(*_along(neuron_loss(w1, w2), weight)))
    for name, weight in zip(("L_1", "L_2"), weights, strict=True)
]


def loss_gradient(first: Any, second: Any) -> list[Expr]:
    """The two partial derivatives of `neuron_loss`, at these weights."""
    return [partial(first, second) for partial in _PARTIALS]


def shift_of(label: int, coin: int, normal: Matrix, length: Any, angle: Any = gamma) -> Expr:
    """How far a turned cluster's mean lies along a vector of that length, in units of σ."""
    return (rotation(angle) * (centre(label, coin) / sigma).expand()).dot(normal) / length


_SHIFTS = [shift_of(label, coin, weights, norm) for label, coin in COINS]
_integrated_loss = define(
    "G",
    [w1, w2],
    -a
    * sigma
    * norm
    * sum(label * (z * Phi(z) + phi(z)) for (label, _), z in zip(COINS, _SHIFTS, strict=True))
    / len(COINS),
)


@claim("neuron-loss", source="Eq. 8")
def loss_in_closed_form(proof: Proof) -> None:
    """For w ≠ 0, a neuron's share of Eq. 8 is finite. It is the clusters' mean of
    −y·a·σ‖w‖(zΦ(z) + φ(z)), where z = ⟨w̄, E[x]⟩/σ."""
    proof.assume(NONZERO_WEIGHT)
    means = [
        use_mean_relu(proof, -label * a, weights.dot(sample(label, coin)), sigma * norm, shift)
        for (label, coin), shift in zip(COINS, _SHIFTS, strict=True)
    ]
    proof.conclude(
        *is_finite(neuron_share), Eq(neuron_loss(w1, w2), _integrated_loss(w1, w2)), using=means
    )


def _show_same_slope(proof: Proof, weight: Expr, other: Quantity | None = None) -> Step:
    """Show that the loss, with any other share, has the slope of its closed form in a weight."""
    loss, smooth, nearby = neuron_loss(w1, w2), _integrated_loss(w1, w2), {weight: _varied}
    if other:
        loss, smooth = _whole_loss(other), smooth + expectation(other)
    with proof.take(_varied, weight - norm < _varied, _varied < weight + norm):
        proof.show(put(NONZERO_WEIGHT, nearby), why="The origin is ‖w‖ away from w.")
        steps = [proof.use("neuron-loss", where=nearby)]
        if other:
            pairs = zip(on_each_toss(neuron_share), on_each_toss(other), strict=True)
            steps += [use_sum(proof, put(own, nearby), rest) for own, rest in pairs]
        proof.show(Eq(put(loss, nearby), put(smooth, nearby)), using=steps)
    where = {
        "f": lambda value: put(loss, {weight: value}),
        "g": lambda value: put(smooth, {weight: value}),
        "a": weight,
        "d": norm,
    }
    return proof.use(facts.DERIVATIVE_IS_LOCAL, where=where)


def _whole_loss(other: Quantity) -> Expr:
    return expectation(lambda x, label: neuron_share(x, label) + other(x, label))


def is_differentiable(loss: Any) -> list[Any]:
    """That the loss has both partial derivatives at w."""
    return [differentiable(*_along(loss, weight)) for weight in weights]


@claim("lemma3-field", source="Lemma 3")
def gradient_is_the_field(proof: Proof) -> None:
    """For w ≠ 0, Eq. 8's loss is differentiable in each weight of a neuron, and its gradient
    is −σa·h."""
    proof.assume(NONZERO_WEIGHT)
    equations = []
    for weight, slope, entry in zip(weights, loss_gradient(w1, w2), name_field(proof), strict=True):
        same = _show_same_slope(proof, weight)
        found = proof.show(
            Eq(derivative(*_along(_integrated_loss(w1, w2), weight)), -sigma * a * entry)
        )
        equations.append(proof.show(Eq(slope, -sigma * a * entry), using=[same, found]))
    proof.conclude(*is_differentiable(neuron_loss(w1, w2)), *equations)


@claim("lemma3-network", source="Lemma 3")
def other_neurons_do_not_matter(proof: Proof) -> None:
    """For w ≠ 0, adding the other neurons' share of Eq. 8 changes neither partial derivative in w.
    That share may be any function R of the sample with a finite mean."""
    proof.assume(NONZERO_WEIGHT)
    rest = function("R")

    def other(x: Matrix, label: int) -> Any:
        return rest(*x, label)

    loss, equations = _whole_loss(other), []
    finite = sympy.And(*is_finite(other))
    with proof.suppose(finite):
        for weight, slope in zip(weights, loss_gradient(w1, w2), strict=True):
            same = [_show_same_slope(proof, weight), _show_same_slope(proof, weight, other)]
            equations.append(Eq(derivative(*_along(loss, weight)), slope))
            proof.show(equations[-1], using=same)
        unchanged = sympy.And(*is_differentiable(loss), *equations)
        proof.show(unchanged)
    proof.conclude(Implies(finite, unchanged))
