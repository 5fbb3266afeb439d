"""Lemmas 2 and 5: rotating the data is an orthogonal map of the parameters."""

from proofs.rotations.setting import (
    NOTATION,
    Q,
    U,
    bias,
    eq51,
    first_bias,
    first_weights,
    forward,
    layer,
    other_parameters,
    theta,
    x,
)
from verify.claims import Proof, claim, equal, matrices, put
from verify.mixture.model import gamma, rotation


@claim("eq51", source="Eq. 51")
def q_is_orthogonal(proof: Proof) -> None:
    """For an orthogonal U the Q of Eq. 51 is orthogonal, and Qᵀ is the Q that belongs to Uᵀ."""
    proof.conclude(
        matrices.is_kind(Q, "orthogonal"),
        equal(Q.T, eq51(U.T)),
        why="Kronecker products multiply factor by factor, so the first block gives UUᵀ ⊗ I.",
    )


@claim("lemma5", source="Lemma 5")
def rotation_moves_into_the_weights(proof: Proof) -> None:
    """For every network of Definition 2 and every orthogonal U: f(θ; Ux) = f(Qθ; x), and Q is
    orthogonal.
    """
    proof.use("eq51")
    proof.show(
        equal(first_weights(Q @ theta), first_weights(theta) @ U),
        equal(other_parameters(Q @ theta), other_parameters(theta)),
        why="The Kronecker identity: Q's first block multiplies the first layer by U. In Eq. 1 "
        "this block is all of Q.",
    )
    proof.conclude(
        equal(forward(theta, U @ x), forward(Q @ theta, x)),
        matrices.is_kind(Q, "orthogonal"),
        why=f"So the recursion over the layers starts alike on both sides. {NOTATION}",
    )


@claim("lemma2", source="Lemma 2, Eq. 50")
def plane_rotations_are_a_special_case(proof: Proof) -> None:
    """For every network of Definition 2 and every angle γ: f(θ; U(γ)x) = f(Qθ; x), with the Q of
    Eq. 51 for U(γ), which is orthogonal.
    """
    plane = {U: matrices.explicit(rotation(gamma).tolist()).named("U_gamma")}
    proof.use("lemma5", where=plane, why="It is enough that U(γ) is orthogonal.")
    proof.conclude(
        put(equal(forward(theta, U @ x), forward(Q @ theta, x)), plane),
        put(matrices.is_kind(Q, "orthogonal"), plane),
    )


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
    turned, plain = other_parameters(Q.T @ theta), other_parameters(theta)
    proof.conclude(
        equal(first_bias(turned), first_bias(plain)),
        equal(bias(layer + 2, turned), bias(layer + 2, plain)),
        why="Each bias is read from the entries after vec(W₁).",
    )
