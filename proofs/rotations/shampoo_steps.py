"""Eqs. 56 to 63: the steps of the paper's proof of Theorem 6."""

from collections.abc import Callable

import sympy

from proofs.rotations.descent import theta0
from proofs.rotations.setting import (
    D_U,
    D,
    Q,
    U,
    d,
    first_weights,
    gradient_on,
    m,
    other_parameters,
    theta,
)
from proofs.rotations.updates import Gradient, Iterates, Shampoo
from verify.claims import Matrix, Proof, claim, equal, matrices

later_layer = matrices.function("W_j", *sympy.symbols("m_j n_j", integer=True, positive=True))
LATER = "A later layer's matrix is any function Wⱼ of the entries after vec(W₁)."

plain_gradient, rotated_gradient = gradient_on(D), gradient_on(D_U)


def later(parameters: Matrix) -> Matrix:
    found: Matrix = later_layer(other_parameters(parameters))
    return found


def first_steps(layer: Callable[[Matrix], Matrix]) -> tuple[Iterates, Iterates]:
    """A layer after Algorithm 5's first step, on the rotated data and on the data."""

    def stepped(start: Matrix, gradient: Gradient) -> Iterates:
        weights, rule = layer(start), Shampoo()
        return Iterates(*rule.step(1, weights, layer(gradient(start)), rule.start(weights)))

    return stepped(Q.T @ theta0, rotated_gradient), stepped(theta0, plain_gradient)


@claim("eq56", source="Eq. 56")
def first_gradient_turns(proof: Proof) -> None:
    """On the rotated data, the first layer's gradient at θ is that at Qθ on the data, times Uᵀ."""
    proof.use("eq55")
    turned = first_weights(plain_gradient(Q @ theta)) @ U.T
    proof.conclude(equal(first_weights(rotated_gradient(theta)), turned))


@claim("eq57", source="Eq. 57")
def other_gradients_stay(proof: Proof) -> None:
    """On the rotated data, the gradient's later entries at θ are those at Qθ on the data."""
    proof.use("eq55")
    gradients = rotated_gradient(theta), plain_gradient(Q @ theta)
    proof.conclude(equal(*map(other_parameters, gradients)))


@claim("eq58", source="Eq. 58")
def gradients_correspond(proof: Proof) -> None:
    """While the runs are at θ and Qᵀθ, their first layers have the gradients G and GUᵀ, and their
    other gradients are equal.
    """
    proof.use("eq56", where={theta: Q.T @ theta})
    proof.use("eq57", where={theta: Q.T @ theta})
    turned, plain = rotated_gradient(Q.T @ theta), plain_gradient(theta)
    proof.conclude(
        equal(first_weights(turned), first_weights(plain) @ U.T),
        equal(other_parameters(turned), other_parameters(plain)),
        why="The paper states this for the first step. It is true at any θ.",
    )


@claim("eq59", source="Eq. 59")
def left_factors_are_equal(proof: Proof) -> None:
    """After the first step both runs have the same left preconditioner, in every layer."""
    proof.use("eq58", where={theta: theta0})
    proof.conclude(
        *(equal(*(run.state[0] for run in first_steps(layer))) for layer in (first_weights, later)),
        why=f"In the first layer UᵀU cancels. {LATER}",
    )


@claim("eq60", source="Eq. 60")
def right_factors_are_conjugate(proof: Proof) -> None:
    """After the first step the first layer's right preconditioners are R and URUᵀ. Those of the
    other layers are equal.
    """
    proof.use("eq58", where={theta: theta0})
    turned, plain = first_steps(first_weights)
    proof.conclude(
        equal(turned.state[1], U @ plain.state[1] @ U.T),
        equal(*(run.state[1] for run in first_steps(later))),
        why=f"This needs the start εI, which is εUUᵀ. {LATER}",
    )


@claim("eq61", source="Eq. 61")
def later_layers_start_alike(proof: Proof) -> None:
    """Every layer but the first has the same weights in Qᵀθ₀ as in θ₀."""
    proof.conclude(equal(later(Q.T @ theta0), later(theta0)), why=LATER)


@claim("eq62", source="Eq. 62")
def later_layers_step_alike(proof: Proof) -> None:
    """Every layer but the first has the same weights in both runs after the first step."""
    proof.use("eq58", where={theta: theta0})
    proof.use("eq61")
    proof.conclude(equal(*(run.weights for run in first_steps(later))), why=LATER)


@claim("eq63", source="Eq. 63")
def first_layer_starts_turned(proof: Proof) -> None:
    """The first md entries of Qᵀθ₀ are U ⊗ I times those of θ₀."""
    turned, plain = (matrices.split(vector, m * d)[0] for vector in (Q.T @ theta0, theta0))
    proof.conclude(equal(turned, matrices.kron(U, matrices.eye(m)) @ plain))
