"""Section B.2.3: the exact EGOP of Eq. 1 has repeated eigenvalues."""

from typing import Any

import numpy as np
import sympy

from proofs.rotations.engine_tests import agree
from proofs.rotations.half_turn import PAPER, gradient_at
from verify.claims import Proof, claim, equal, matrices, sampled
from verify.exact.matrices.terms import Term
from verify.ledger.matrices import refuted, unequal
from verify.ledger.records import Check
from verify.mixture import derivation
from verify.mixture.model import gamma, w1, w2

WIDTH = 6
# Far above the rounding of an eigenvalue, as a share of the largest.
RESOLUTION = 1e-10


def diagonal(first: Any, others: Any, count: Any = 1) -> Term:
    return matrices.block_diagonal(first * matrices.eye(1), others * matrices.eye(count))


def first_axis(others: Any) -> Term:
    return matrices.stack(matrices.eye(1), matrices.zeros(others))


def multiplicities(eigenvalues: Any) -> list[int]:
    ordered = np.sort(eigenvalues)
    jumps = np.flatnonzero(np.diff(ordered) > RESOLUTION * ordered[-1])
    return sorted(np.diff([-1, *jumps, len(ordered) - 1]).tolist())


def integrated_spectrum() -> list[Check]:
    """Definition 1 by quadrature over the directions of two neurons, and the formula for more."""
    from verify.mixture.population import exact_egop, gradient
    from verify.mixture.sampling import Mixture

    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    first, second = (gradient(Mixture(), circle, np.full(len(circle), a)) for a in (1.0, -1.0))
    rows = np.hstack([np.repeat(first, len(circle), axis=0), np.tile(second, (len(circle), 1))])
    formula = exact_egop(Mixture(), np.array([1.0, -1.0]))
    found = multiplicities(np.linalg.eigvalsh(exact_egop(Mixture(), np.resize([1.0, -1.0], WIDTH))))
    text = f"at Eq. 19 with m = {WIDTH} the three eigenvalues are distinct"
    return [
        agree("quadrature of Definition 1 gives this matrix", rows.T @ rows / len(rows), formula),
        sampled(text, found == [1, WIDTH - 1, WIDTH], {"multiplicities": found}),
    ]


@claim("egop-spectrum", source="Section B.2.3")
def eq1_has_three_eigenvalues(proof: Proof) -> None:
    """For Eq. 1 on the mixture, with m ≥ 2 outer weights ±1, the exact EGOP has the eigenvalues
    c₁ + mg² once, c₁ m − 1 times and c₂ m times. One neuron's gradient has the mean (g, 0) and the
    variances c₁ and c₂.
    """
    proof.cite("lemma3", why="A neuron's gradient is aₖ times a function of its own direction.")
    proof.assume(w1**2 + w2**2 > 0)
    upright = derivation.gradient().subs(gamma, 0)
    mirrored = upright.subs(w2, -w2)
    proof.show(
        sympy.Eq(mirrored[0], upright[0], evaluate=False),
        sympy.Eq(mirrored[1], -upright[1], evaluate=False),
        why="Mirroring a neuron mirrors its gradient. So the gradient's mean ḡ lies on the first "
        "axis, and its covariance C is diagonal.",
    )
    proof.by_hand(
        "under Assumption 3 the neurons' directions are independent and uniform, so the EGOP is "
        "ḡḡᵀ ⊗ aaᵀ + C ⊗ I"
    )
    k = sympy.Symbol("k", integer=True, positive=True)
    g, c1, c2 = sympy.symbols("g c_1 c_2", real=True)
    neurons = matrices.symbol("H", k + 1, k + 1, "orthogonal")
    a = (sympy.sqrt(k + 1) * neurons @ first_axis(k)).named("a")
    mean, covariance = (g * first_axis(1)).named("gbar"), diagonal(c1, c2).named("C")
    egop = matrices.kron(mean @ mean.T, a @ a.T) + matrices.kron(covariance, matrices.eye(k + 1))
    basis = matrices.kron(matrices.eye(2), neurons).named("B")
    along = matrices.kron(diagonal(1, 0), diagonal(c1 + (k + 1) * g**2, c1, k))
    across = matrices.kron(diagonal(0, 1), c2 * matrices.eye(k + 1))
    proof.conclude(
        equal(basis.T @ egop @ basis, along + across),
        why="Write m = k + 1, and let H be an orthogonal matrix whose first column points along a. "
        "In the basis B = I ⊗ H the EGOP is diagonal.",
    )
    for check in integrated_spectrum():
        proof.cross_check(check)


@claim("egop-simple-spectrum", source="Section B.2.3", expected="fails")
def no_eigenvalue_repeats(proof: Proof) -> None:
    """The exact EGOP has no repeated nonzero eigenvalue, as Section B.2.3 expects of rich data."""
    repeated = proof.cite("egop-spectrum", why="The eigenvalue c₂ comes m times.")
    _, across = matrices.split(gradient_at(0, (0, 1)), 1)
    varies = proof.show(
        unequal(across.named("g_2"), matrices.zeros(1)),
        why="At w = (0, 1) the gradient's second entry is not its mean, 0. So c₂ > 0.",
    )
    proof.by_hand("a continuous function that is not constant has a positive variance")
    witness = {"network": "Eq. 1", "m": "2", "gamma": "0", **PAPER}
    proof.conclude(refuted("every nonzero eigenvalue is simple", [repeated, varies], witness))


@claim("egop-simple-spectrum-repaired", source="Section B.2.3")
def sampling_splits_the_eigenvalues(proof: Proof) -> None:
    """For Eq. 1 on the mixture, Algorithm 4's estimate from 2p samples has a simple spectrum, in
    each of 10 draws. So the samples, and not the data alone, decide the eigenbasis.
    """
    from verify.engine.egop import Egop, find_basis
    from verify.mixture.population import population_objective
    from verify.mixture.sampling import Mixture

    objective = population_objective(Mixture(), np.resize([1.0, -1.0], WIDTH))
    start, settings = [np.ones((WIDTH, 2))], Egop(samples=4 * WIDTH, literal=True)
    spectra = (find_basis(objective, start, settings, seed).spectra[0] for seed in range(10))
    most = max(max(multiplicities(spectrum)) for spectrum in spectra)
    proof.conclude(sampled("no eigenvalue repeats", most == 1, {"greatest multiplicity": most}))
