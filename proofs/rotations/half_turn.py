"""The paper's own problem at γ = 0 and γ = π, exactly: one neuron with a = 1, under Eq. 19."""

from typing import Any

import sympy
from sympy import Expr, Rational

from verify.claims import Proof, equal, matrices
from verify.exact.matrices.terms import Term
from verify.ledger.records import Step
from verify.mixture import derivation
from verify.mixture.model import a, gamma, mu, omega, sigma, w1, w2

_VALUES = {omega: 2 * (1 + sympy.sqrt(2)), mu: Rational(23, 20), sigma: 1, a: 1}
PAPER = {str(name): str(value) for name, value in _VALUES.items()}

# Whatever the eigensolver returns, and the coordinates that it gives the neuron (1, 0).
basis = matrices.symbol("V", 2, 2, "orthogonal")
neuron = matrices.explicit([[1], [0]]).named("w")
coordinates = (basis.T @ neuron).named("theta")
WITNESS = {"network": "Eq. 1", "m": "1", "U": "-I", "theta": "V^T (1, 0)", **PAPER}


def _at(formula: Expr, angle: Any, weights: tuple[int, int]) -> Expr:
    return formula.subs({**_VALUES, gamma: angle, w1: weights[0], w2: weights[1]})


def loss_at(angle: Any, weights: tuple[int, int] = (1, 0)) -> Term:
    return matrices.explicit([[_at(derivation.loss(), angle, weights)]])


def gradient_at(angle: Any, weights: tuple[int, int] = (1, 0)) -> Term:
    return matrices.explicit([[_at(entry, angle, weights)] for entry in derivation.gradient()])


def both_runs_see_the_neuron(proof: Proof) -> list[Step]:
    """The steps that every counterexample with Eq. 48's eigenbasis begins with."""
    return [
        proof.cite("egop-half-turn", why="For U = −I, Eq. 48 gives both runs the same basis V."),
        proof.show(
            equal(basis @ coordinates, neuron),
            why="Take θ = Vᵀw. Then both reparameterized networks are the neuron w = (1, 0).",
        ),
    ]
