"""Eq. 5's mixture as a mean, and Eq. 8's loss with its gradient in one neuron's weights."""

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy
from sympy import Eq, Expr, Matrix, Max

from verify.claims import Proof, claim, define, derivative, differentiable, normal_mean
from verify.mixture import derivation
from verify.mixture.model import a, assumption1, gamma, mu, rotation, sigma, snr, w1, w2, weights

# A sample's noise: two independent standard normal numbers.
u, v = NOISE = sympy.symbols("u v", real=True)
# The label y and the coin ε of Eq. 5. The four pairs are equally likely.
COINS = tuple(product((1, -1), repeat=2))

_varied = sympy.Symbol("xi", real=True)


def centre(label: int, coin: int) -> Matrix:
    """The mean of x in Eq. 5, under Assumption 1 and with μ = Sσ."""
    mu1, mu2, mu3 = (each.subs(mu, snr * sigma) for each in assumption1())
    return Matrix([(mu1 - mu3 + label * (mu1 + mu3)) / 2, mu2 * coin * (label + 1) / 2]).expand()


def sample(label: int, coin: int, angle: Expr = gamma) -> Matrix:
    """Eq. 5's x, turned by the angle as in Eq. 7."""
    return rotation(angle) * (centre(label, coin) + sigma * Matrix(NOISE))


def expectation(quantity: Callable[[Matrix, int], Expr], angle: Expr = gamma) -> Expr:
    """The mean of quantity(x, y) over the turned mixture."""
    means = (normal_mean(quantity(sample(y, coin, angle), y), NOISE) for y, coin in COINS)
    return sum(means) / len(COINS)


def neuron_share(x: Matrix, label: int) -> Expr:
    """One neuron's term of −y·f(x), for the network of Eq. 1."""
    return -label * a * Max(weights.dot(x), 0)


neuron_loss = define("L", [w1, w2], expectation(neuron_share))

_ALONG_EACH_WEIGHT = (
    (neuron_loss(_varied, w2), _varied, w1),
    (neuron_loss(w1, _varied), _varied, w2),
)
_PARTIALS = [
    define(name, [w1, w2], derivative(*along))
    for name, along in zip(("L_1", "L_2"), _ALONG_EACH_WEIGHT, strict=True)
]


def loss_gradient(first: Any, second: Any) -> list[Expr]:
    """The two partial derivatives of `neuron_loss`, at these weights."""
    return [partial(first, second) for partial in _PARTIALS]


@claim("lemma3-field", source="Lemma 3")
def gradient_is_the_field(proof: Proof) -> None:
    """For w ≠ 0, Eq. 8's loss is differentiable in each weight of a neuron, and its gradient
    is −σa·h."""
    proof.assume(w1**2 + w2**2 > 0)
    statements = [differentiable(*along) for along in _ALONG_EACH_WEIGHT]
    for index, slope in enumerate(loss_gradient(w1, w2)):
        name, entry = f"h_{index + 1}", derivation.field()[index]
        field = proof.let(name, entry, shown_as=f"entry {index + 1} of the derived field h")
        statements.append(Eq(slope, -sigma * a * field))
    for statement in statements:
        proof.trust(statement)
    proof.conclude(*statements)
