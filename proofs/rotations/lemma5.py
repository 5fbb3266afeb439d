"""Lemmas 2 and 5: rotating the data is an orthogonal map of the parameters."""

import sympy

from proofs.rotations.engine_tests import agree, problem
from proofs.rotations.setting import (
    NETWORK_FORM,
    NOTATION,
    Q,
    U,
    W,
    d,
    eq51,
    first_weights,
    forward,
    m,
    other_parameters,
    p,
    theta,
    x,
)
from verify.claims import Proof, claim, equal, matrices
from verify.mixture.model import gamma, rotation


@claim("eq51", source="Eq. 51")
def q_is_orthogonal(proof: Proof) -> None:
    """For an orthogonal U the Q of Eq. 51 is orthogonal, and Qᵀ is the Q that belongs to Uᵀ."""
    proof.conclude(
        equal(Q.T @ Q, matrices.eye(p)),
        equal(Q.T, eq51(U.T)),
        why="Kronecker products multiply factor by factor, so the first block gives UUᵀ ⊗ I.",
    )


@claim("lemma5", source="Lemma 5")
def rotation_moves_into_the_weights(proof: Proof) -> None:
    """For every network of Definition 2 and every orthogonal U: f(θ; Ux) = f(Qθ; x), and Q is
    orthogonal.
    """
    proof.cite("eq51")
    block = matrices.kron(U.T, matrices.eye(m))
    proof.show(
        equal(matrices.mat(block @ matrices.vec(W), m, d), W @ U),
        why="The Kronecker identity: Q's first block multiplies the first layer by U. In Eq. 1 "
        "this block is all of Q.",
    )
    proof.by_hand(NETWORK_FORM)
    proof.conclude(equal(forward(theta, U @ x), forward(Q @ theta, x)), why=NOTATION)
    case = problem()
    proof.cross_check(
        agree(
            "f(θ; Ux) = f(Qθ; x) on the engine, for a reflection in 10 dimensions",
            case.network.forward(case.params, case.x @ case.rotation.T),
            case.network.forward(case.turned(case.params, case.eq51()), case.x),
        )
    )


@claim("lemma2", source="Lemma 2, Eq. 50")
def plane_rotations_are_a_special_case(proof: Proof) -> None:
    """For every angle γ: f(θ; U(γ)x) = f(Qθ; x), with the Q of Eq. 51 for U(γ)."""
    proof.cite("lemma5", why="It is enough that U(γ) is orthogonal.")
    product = rotation(gamma).T * rotation(gamma)
    entries = zip(product, sympy.eye(2), strict=True)
    proof.conclude(*(sympy.Eq(entry, wanted, evaluate=False) for entry, wanted in entries))


@claim("eq52", source="Eq. 52")
def first_weights_turn(proof: Proof) -> None:
    """Qᵀ multiplies the first layer's weights by Uᵀ, and leaves the later weights as they are."""
    proof.conclude(
        equal(first_weights(Q.T @ theta), first_weights(theta) @ U.T),
        equal(other_parameters(Q.T @ theta), other_parameters(theta)),
        why="The paper applies this to Vθ. It is true of every vector.",
    )


@claim("eq53", source="Eq. 53")
def biases_stay(proof: Proof) -> None:
    """Qᵀ leaves every bias as it is."""
    bias = matrices.function("b_k", sympy.Symbol("m_k", integer=True, positive=True))
    proof.conclude(
        equal(bias(other_parameters(Q.T @ theta)), bias(other_parameters(theta))),
        why="Each bias is read from the entries after vec(W₁).",
    )
