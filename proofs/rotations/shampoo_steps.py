"""Eqs. 56 to 63: the steps of the paper's proof of Theorem 6."""

import sympy

from proofs.rotations.setting import (
    G,
    Q,
    U,
    W,
    d,
    first_weights,
    loss,
    m,
    other_parameters,
    rotated_loss,
    theta,
)
from proofs.rotations.updates import Shampoo, State
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.terms import Term

later_layer = matrices.function("layer_j", *sympy.symbols("m_j n_j", integer=True, positive=True))
LATER = "A later layer's matrix is read from the entries after vec(W₁)."

gradient = loss.gradient(theta)
rotated_gradient = rotated_loss.gradient(Q.T @ theta)


def first_step(weights: Term, its_gradient: Term) -> tuple[Term, State]:
    return Shampoo().step(1, weights, its_gradient, Shampoo().start(weights))


def later(parameters: Term) -> Term:
    return later_layer(other_parameters(parameters))


def later_steps() -> list[tuple[Term, State]]:
    """A later layer's first step, on the rotated data and on the data."""
    return [
        first_step(later(Q.T @ theta).named("Wtilde_j"), later(rotated_gradient).named("Gtilde_j")),
        first_step(later(theta).named("W_j"), later(gradient).named("G_j")),
    ]


@claim("eq56", source="Eq. 56")
def first_gradient_turns(proof: Proof) -> None:
    """On the rotated data, the first layer's gradient at θ is that at Qθ on the data, times Uᵀ."""
    proof.cite("eq55")
    turned = first_weights(loss.gradient(Q @ theta)) @ U.T
    proof.conclude(equal(first_weights(rotated_loss.gradient(theta)), turned))


@claim("eq57", source="Eq. 57")
def other_gradients_stay(proof: Proof) -> None:
    """On the rotated data, the gradient's later entries at θ are those at Qθ on the data."""
    proof.cite("eq55")
    gradients = rotated_loss.gradient(theta), loss.gradient(Q @ theta)
    proof.conclude(equal(*map(other_parameters, gradients)))


@claim("eq58", source="Eq. 58")
def gradients_correspond(proof: Proof) -> None:
    """While the runs are at θ and Qᵀθ, their first layers have the gradients G and GUᵀ, and their
    other gradients are equal.
    """
    proof.cite("eq56")
    proof.cite("eq57")
    proof.conclude(
        equal(first_weights(rotated_gradient), first_weights(gradient) @ U.T),
        equal(other_parameters(rotated_gradient), other_parameters(gradient)),
        why="The paper states this for the first step. It is true at any θ.",
    )


@claim("eq59", source="Eq. 59")
def left_factors_are_equal(proof: Proof) -> None:
    """After the first step both runs have the same left preconditioner, in every layer."""
    proof.cite("eq58")
    (_, rotated), (_, plain) = first_step(W @ U.T, G @ U.T), first_step(W, G)
    proof.show(equal(rotated[0], plain[0]), why="In the first layer UᵀU cancels.")
    proof.conclude(equal(*(state[0] for _, state in later_steps())), why=LATER)


@claim("eq60", source="Eq. 60")
def right_factors_are_conjugate(proof: Proof) -> None:
    """After the first step the first layer's right preconditioners are R and URUᵀ. Those of the
    other layers are equal.
    """
    proof.cite("eq58")
    (_, rotated), (_, plain) = first_step(W @ U.T, G @ U.T), first_step(W, G)
    proof.show(equal(rotated[1], U @ plain[1] @ U.T), why="This needs the start εI, which is εUUᵀ.")
    proof.conclude(equal(*(state[1] for _, state in later_steps())), why=LATER)


@claim("eq61", source="Eq. 61")
def later_layers_start_alike(proof: Proof) -> None:
    """Every layer but the first has the same weights in Qᵀθ₀ as in θ₀."""
    proof.conclude(equal(later(Q.T @ theta), later(theta)), why=LATER)


@claim("eq62", source="Eq. 62")
def later_layers_step_alike(proof: Proof) -> None:
    """Every layer but the first has the same weights in both runs after the first step."""
    proof.cite("eq58")
    proof.cite("eq61")
    proof.conclude(equal(*(weights for weights, _ in later_steps())), why=LATER)


@claim("eq63", source="Eq. 63")
def first_layer_starts_turned(proof: Proof) -> None:
    """The first md entries of Qᵀθ₀ are U ⊗ I times those of θ₀."""
    turned, plain = (matrices.split(vector, m * d)[0] for vector in (Q.T @ theta, theta))
    proof.conclude(equal(turned, matrices.kron(U, matrices.eye(m)) @ plain))
