"""Section 5.1: gradient descent, momentum and stochastic gradients are equivariant."""

from proofs.rotations.engine_tests import follows_engine
from proofs.rotations.setting import INDUCTION, Q, U, forward, loss, p, theta, x
from proofs.rotations.updates import GradientDescent, Momentum, Rule, t
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.terms import Loss
from verify.ledger.symmetries import on_engine


@claim("forward-map", source="Section 5.1")
def iterates_carry_the_boundary(proof: Proof) -> None:
    """The network with the parameters Qᵀθ gives at x what θ gives at Uᵀx. So its decision boundary
    is that of θ, turned by U.
    """
    proof.cite("lemma5")
    proof.conclude(
        equal(forward(Q.T @ theta, x), forward(theta, U.T @ x)),
        equal(forward(Q.T @ theta, U @ x), forward(theta, x)),
        why="By the second line, one output is zero at Ux exactly when the other is zero at x.",
    )


def prove_equivariant(proof: Proof, rule: Rule, objective: Loss, why: str) -> None:
    """For a rule whose state, if any, turns like the parameters."""
    proof.cite("eq55", why="On the rotated data the loss is composed with Q.")
    proof.cite("forward-map", why="So it is enough that the iterates are θₜ and Qᵀθₜ.")
    if start := rule.start(theta):
        turned_start = [Q.T @ part for part in start]
        proof.show(equal(rule.start(Q.T @ theta), turned_start), why="The states start alike.")
    state = tuple(matrices.symbol(f"v_{i + 1}", p) for i in range(len(start)))
    moved, following = rule.step(t, theta, objective.gradient(theta), state)
    gradient = objective.after(Q).gradient(Q.T @ theta)
    turned, its_state = rule.step(t, Q.T @ theta, gradient, tuple(Q.T @ part for part in state))
    proof.by_hand(INDUCTION)
    proof.conclude(equal([turned, *its_state], [Q.T @ z for z in (moved, *following)]), why=why)
    proof.cross_check(follows_engine(rule))


@claim("gd", source="Section 5.1")
def gradient_descent_is_equivariant(proof: Proof) -> None:
    """For every network of Definition 2 and every orthogonal U, gradient descent on the rotated
    data from Qᵀθ₀ has the iterates Qᵀθₜ. Its forward map and decision boundary turn with the data.
    """
    why = (
        "One step on the rotated data is Qᵀ times one step on the data, as the gradient turns too."
    )
    prove_equivariant(proof, GradientDescent(), loss, why)
    proof.cross_check(on_engine("gd", network=True))


@claim("momentum", source="Section 5.1")
def momentum_is_equivariant(proof: Proof) -> None:
    """On the rotated data, gradient descent with momentum from Qᵀθ₀ has the iterates Qᵀθₜ."""
    why = "The velocity is a sum of gradients, so it turns as they do. The step keeps both turned."
    prove_equivariant(proof, Momentum(), loss, why)
    proof.cross_check(on_engine("momentum", network=True))


@claim("sgd", source="Section 5.1")
def coupled_sgd_is_equivariant(proof: Proof) -> None:
    """If each batch of the rotated run is the other run's batch, rotated, then stochastic gradient
    descent has the iterates Qᵀθₜ, with or without momentum.
    """
    why = (
        "The batch's loss may change at every step, as the step is shown for any loss. β₁ may be 0."
    )
    prove_equivariant(proof, Momentum(), matrices.Loss("L_t"), why)
    proof.cross_check(on_engine("gd", network=True, batch=8))
