"""Lemma 6 and Eq. 55: the loss on rotated data, and its gradient."""

import numpy as np

from proofs.rotations.engine_tests import agree, problem
from proofs.rotations.setting import Q, U, V, forward, loss, rotated_loss, theta, x
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.terms import Term
from verify.ledger.records import Check

y = matrices.symbol("y", 1)
sample_loss = matrices.function("ell", 1)


def integrals_agree() -> Check:
    """Both sides of Lemma 6 for a Gaussian off the origin, by the trapezoid rule."""
    case, axis = problem(inputs=2), np.linspace(-5, 5, 101)
    points = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    losses = [
        (case.network.forward(case.params, inputs) - 1) ** 2
        for inputs in (points, points @ case.rotation.T)
    ]
    rotated, plain = (
        np.exp(-((inputs - [1.0, 0.5]) ** 2) @ [2.0, 3.0])
        for inputs in (points @ case.rotation, points)
    )
    return agree("quadrature gives both sides one value", rotated @ losses[0], plain @ losses[1])


@claim("lemma6", source="Lemma 6")
def rotating_the_law_rotates_the_samples(proof: Proof) -> None:
    """The mean loss of f(θ; x) on the rotated data is that of f(θ; Ux) on the data, and likewise
    for the reparameterized network.
    """
    density = matrices.function("D", 1)

    def integrands_agree(parameters: Term) -> Check:
        weight = sample_loss(y, forward(parameters, U @ x))
        return equal(weight @ density(U.T @ (U @ x), y), weight @ density(x, y))

    proof.by_hand("substituting Ux for x keeps an integral, as an orthogonal U keeps volume")
    proof.conclude(
        integrands_agree(theta),
        integrands_agree(V @ theta),
        why="On the left is the integrand for the rotated law (Eq. 3), with Ux in place of x.",
    )
    proof.cross_check(integrals_agree())


@claim("eq55", source="Eq. 55")
def rotated_loss_is_a_composition(proof: Proof) -> None:
    """The loss on the rotated data is L∘Q, so its gradient at θ is Qᵀ∇L(Qθ), where that exists."""
    from verify.engine.arrays import flatten

    proof.cite("lemma6")
    proof.cite("lemma5")
    proof.show(
        equal(sample_loss(y, forward(theta, U @ x)), sample_loss(y, forward(Q @ theta, x))),
        why="This is true of each sample. So it is true of the mean over a law, or over a batch.",
    )
    proof.conclude(equal(rotated_loss.gradient(theta), Q.T @ loss.gradient(Q @ theta)))
    case = problem()
    turn = case.eq51()
    gradient = case.objective(rotated=False).gradient(case.turned(case.params, turn))
    proof.cross_check(
        agree(
            "backpropagation on the rotated data gives this gradient",
            flatten(case.objective(rotated=True).gradient(case.params)),
            flatten(case.turned(gradient, turn.T)),
        )
    )
