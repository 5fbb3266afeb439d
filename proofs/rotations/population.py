"""Eq. 5's mixture as a mean, and Eq. 8's loss with its gradient in one neuron's weights."""

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy
from sympy import Eq, Expr, Matrix

from proofs.rotations.half_planes import NOISE, relu, use_mean_relu
from verify.claims import (
    Phi,
    Proof,
    Step,
    claim,
    define,
    derivative,
    differentiable,
    facts,
    integrable,
    normal_mean,
    phi,
    put,
)
from verify.mixture import derivation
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


_COORDINATES = [
    define(name, [_label, _coin, gamma, *NOISE], entry)
    for name, entry in zip(("x_1", "x_2"), sample(_label, _coin), strict=True)
]


def named_sample(label: int, coin: int, angle: Any = gamma) -> Matrix:
    """The same as `sample`, and shorter to print."""
    return Matrix([entry(label, coin, angle, *NOISE) for entry in _COORDINATES])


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
    proof.assume(w1**2 + w2**2 > 0)
    means = [
        use_mean_relu(proof, -label * a, weights.dot(sample(label, coin)), sigma * norm, shift)
        for (label, coin), shift in zip(COINS, _SHIFTS, strict=True)
    ]
    proof.conclude(
        *is_finite(neuron_share), Eq(neuron_loss(w1, w2), _integrated_loss(w1, w2)), using=means
    )


def _show_same_slope(
    proof: Proof, weight: Expr, loss: Any, smooth: Any, show_more: Callable[[Any], list[Step]]
) -> Step:
    """Show that a loss has the partial derivative of a smooth function that it equals near w.

    `show_more` gets the map to a nearby point, and adds what `neuron-loss` does not say there.
    """
    reach, nearby = w1**2 + w2**2, {weight: _varied}
    reach = sympy.sqrt(reach)
    with proof.take(_varied, weight - reach < _varied, _varied < weight + reach):
        proof.show(put(w1**2 + w2**2 > 0, nearby), why="No point within ‖w‖ of w is the origin.")
        steps = [proof.use("neuron-loss", where=nearby), *show_more(nearby)]
        proof.show(Eq(put(loss, nearby), put(smooth, nearby)), using=steps)
    return proof.use(
        facts.DERIVATIVE_IS_LOCAL,
        where={
            "f": lambda value: put(loss, {weight: value}),
            "g": lambda value: put(smooth, {weight: value}),
            "a": weight,
            "d": reach,
        },
    )


def show_gradient_is(proof: Proof, field: Matrix) -> None:
    """Conclude that the gradient of `neuron_loss` is −σa times the field."""
    proof.assume(w1**2 + w2**2 > 0)
    loss, smooth = neuron_loss(w1, w2), _integrated_loss(w1, w2)
    equations = []
    for index, (weight, slope) in enumerate(zip(weights, loss_gradient(w1, w2), strict=True), 1):
        entry = proof.let(
            f"h_{index}", field[index - 1], shown_as=f"entry {index} of the derived field h"
        )
        same = _show_same_slope(proof, weight, loss, smooth, lambda _: [])
        found = proof.show(Eq(derivative(*_along(smooth, weight)), -sigma * a * entry))
        equations.append(Eq(slope, -sigma * a * entry))
        proof.show(equations[-1], using=[same, found])
    proof.conclude(*(differentiable(*_along(loss, weight)) for weight in weights), *equations)


@claim("lemma3-field", source="Lemma 3")
def gradient_is_the_field(proof: Proof) -> None:
    """For w ≠ 0, Eq. 8's loss is differentiable in each weight of a neuron, and its gradient
    is −σa·h."""
    show_gradient_is(proof, derivation.field())
