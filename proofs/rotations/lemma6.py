"""Lemma 6 and Eq. 55: the loss on rotated data, and its gradient."""

from functools import partial

from proofs.rotations.setting import (
    D_U,
    D,
    Q,
    U,
    V,
    d,
    forward,
    gradient_on,
    loss_at,
    loss_on,
    p,
    sample,
    sample_loss,
    theta,
    x,
)
from verify.claims import Matrix, Proof, claim, equal, facts, matrices

inputs, label = matrices.split(sample, d)


def loss_on_turned_inputs(parameters: Matrix) -> Matrix:
    return matrices.mean(sample_loss(label, forward(parameters, U @ inputs)), sample, D)


@claim("lemma6", source="Lemma 6")
def rotating_the_law_rotates_the_samples(proof: Proof) -> None:
    """The mean loss of f(θ; x) on the rotated data is that of f(θ; Ux) on the data, and likewise
    for the reparameterized network.
    """
    turn = matrices.block_diagonal(U, matrices.eye(1))
    for each in (theta, V @ theta):
        moved = proof.use(
            facts.CHANGE_OF_VARIABLES,
            where={"F": partial(loss_at, each), "G": turn, "D": D},
            why="The rotated law (Eq. 3) is that of (Ux; y).",
        )
        proof.show(equal(loss_on(D_U)(each), loss_on_turned_inputs(each)), using=[moved])
    proof.conclude(
        *(equal(loss_on(D_U)(each), loss_on_turned_inputs(each)) for each in (theta, V @ theta)),
        why="The reparameterized network is f(Vθ; x), for any orthogonal V.",
    )


@claim("eq55", source="Eq. 55")
def rotated_loss_is_a_composition(proof: Proof) -> None:
    """The loss on the rotated data is L∘Q, so its gradient at θ is Qᵀ∇L(Qθ), where that exists."""
    plain, turned = loss_on(D), loss_on(D_U)
    point = matrices.symbol("u", p)
    proof.use("eq51")
    with proof.take(theta):
        with proof.take(sample):
            proof.use("lemma5", where={x: inputs}, why="This is true of each sample.")
            proof.show(
                equal(sample_loss(label, forward(theta, U @ inputs)), loss_at(Q @ theta, sample))
            )
        proof.show(equal(loss_on_turned_inputs(theta), plain(Q @ theta)))
        proof.use("lemma6", where={V: matrices.eye(p)})
        proof.show(equal(turned(theta), plain(Q @ theta)))
    composed = matrices.gradient(plain(Q @ point), point, theta)
    proof.show(equal(turned(theta), plain(Q @ theta)))
    same = proof.show(equal(gradient_on(D_U)(theta), composed), why="The functions are equal.")
    chain = proof.use(facts.CHAIN_RULE, where={"F": plain, "A": Q, "x": theta})
    proof.conclude(
        equal(turned(theta), plain(Q @ theta)),
        equal(gradient_on(D_U)(theta), Q.T @ gradient_on(D)(Q @ theta)),
        using=[same, chain],
    )
