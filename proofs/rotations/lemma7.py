"""Lemma 7 and Section B.2.3: the two EGOP matrices are conjugate, but that fixes no signs."""

import math

import numpy as np
import sympy

from proofs.rotations.engine_tests import agree, egop_runs_agree, problem
from proofs.rotations.setting import V_U, Q, V, d, loss, m, p, rotated_loss, theta
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.terms import Term
from verify.ledger.matrices import refuted
from verify.ledger.records import Check

HALF_TURN = {"network": "Eq. 1", "U": "-I"}

# In Eq. 1 the first layer is all of θ, so Q is its first block.
half_turn = matrices.kron(-matrices.eye(d).T, matrices.eye(m)).named("Q")
egop = matrices.symbol("P", m * d, m * d, "symmetric")
eigenvectors = matrices.function("eigenvectors", m * d, m * d)


def outer(vector: Term) -> Term:
    return vector @ vector.T


def estimates_are_conjugate() -> Check:
    case, rng = problem(), np.random.default_rng(1)
    turn, points = case.eq51(), [case.network.initial(rng, 1.0) for _ in range(20)]
    estimates = []
    for rotated, samples in ((False, points), (True, [case.turned(s, turn.T) for s in points])):
        gradients = map(case.objective(rotated).gradient, samples)
        rows = np.array([np.concatenate([a.ravel(order="F") for a in g]) for g in gradients])
        estimates.append(rows.T @ rows / len(rows))
    text = "the engine's gradients give conjugate estimates"
    return agree(text, estimates[1], turn.T @ estimates[0] @ turn)


@claim("lemma7-repaired", source="Lemma 7")
def egops_are_conjugate(proof: Proof) -> None:
    """Under Assumption 3 the EGOP for the rotated data is QᵀPQ, where P is that for the data. So
    QᵀV is one of its eigenbases. The same is true of Algorithm 4's estimates from turned samples.
    """
    proof.cite("eq55")
    proof.show(
        equal(outer(rotated_loss.gradient(Q.T @ theta)), Q.T @ outer(loss.gradient(theta)) @ Q),
        why="The outer product of one gradient is conjugated, if its point is turned.",
    )
    proof.by_hand("a mean is linear, and under Assumption 3 Qᵀθ has the same law as θ")
    spectrum = matrices.symbol("Lambda", p, p, "symmetric")
    matrix = (V @ spectrum @ V.T).named("P")
    proof.conclude(
        equal(V_U.T @ V_U, matrices.eye(p)),
        equal(Q.T @ matrix @ Q @ V_U, V_U @ spectrum),
        why="QᵀV is orthogonal, and its columns are eigenvectors with the same eigenvalues.",
    )
    proof.cross_check(estimates_are_conjugate())


@claim("egop-half-turn", source="Lemma 7, Eq. 48")
def half_turn_keeps_the_egop(proof: Proof) -> None:
    """For Eq. 1 and U = −I, Q is −I and the two EGOP matrices are equal. So every eigensolver
    returns the same basis for both.
    """
    from verify.mixture.population import exact_egop
    from verify.mixture.sampling import Mixture

    proof.cite("lemma7-repaired")
    proof.show(equal(half_turn, -matrices.eye(m * d)), why="In the plane this is the angle π.")
    proof.conclude(
        equal(eigenvectors(half_turn.T @ egop @ half_turn), eigenvectors(egop)),
        why="The two signs cancel. An eigensolver is a function: it sees only the matrix.",
    )
    signs = np.array([1.0, -1.0, 1.0])
    found = (exact_egop(Mixture(angle), signs) for angle in (math.pi, 0.0))
    proof.cross_check(agree("the mixture has one EGOP at γ = π and at γ = 0", *found))


def refute_transport(proof: Proof, text: str) -> None:
    same = proof.cite("egop-half-turn", why="So V_U is V, whichever basis V the solver returns.")
    basis = matrices.symbol("V", m * d, m * d, "orthogonal")
    miss = basis - half_turn.T @ basis
    far = proof.show(
        equal(miss.T @ miss, 4 * matrices.eye(m * d)),
        why="Each column of V lies at the distance 2 from that of QᵀV.",
    )
    proof.conclude(refuted(text, [same, far], HALF_TURN | {"V_U": "V", "Q^T V": "-V"}))


@claim("lemma7", source="Lemma 7", expected="fails")
def eigenbases_are_turned(proof: Proof) -> None:
    """For every orthogonal U, the eigenbasis of Eq. 48 is V_U = QᵀV."""
    refute_transport(proof, "V_U = QᵀV")


@claim("egop-eigensolver", source="Section B.2.3", expected="fails")
def some_solver_turns_its_answer(proof: Proof) -> None:
    """Some eigensolver meets Section B.2.3's assumption, that it returns QV for QPQᵀ if it returns
    V for P. The paper concedes that the signs are ambiguous.
    """
    refute_transport(proof, "the solver's answer turns with its matrix")


@claim("egop-eigensolver-repaired", source="Section B.2.3")
def a_gradient_fixes_the_signs(proof: Proof) -> None:
    """Let the spectrum be simple, and give each eigenvector a positive product with the first
    sampled gradient, to which none is orthogonal. With turned samples that makes V_U = QᵀV.
    """
    s, c = sympy.symbols("s c", real=True)
    proof.cite("lemma7-repaired")
    proof.by_hand("a simple eigenvalue fixes its unit eigenvector up to a sign")
    v = matrices.symbol("v", p)
    proof.show(
        equal(rotated_loss.gradient(Q.T @ theta).T @ (s * Q.T @ v), s * loss.gradient(theta).T @ v),
        why="Let the rotated run pick s·Qᵀv, with s = ±1. Its product is s times the other, c.",
    )
    proof.assume(sympy.Eq(s**2, 1), c > 0, s * c > 0, why="Both runs make their product positive.")
    proof.conclude(sympy.Eq(s, 1))
    proof.cross_check(egop_runs_agree("adam", solver_signs=False, same_start=True))
