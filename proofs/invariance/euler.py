"""Euler's method keeps a flow's invariance."""

from proofs.invariance import methods
from verify.claims import Flow, Proof, claim, equal, invariant, matrices
from verify.exact.matrices.terms import Loss, Term
from verify.symmetry.flows import DIMENSION, group_element

A = group_element("linear")


def any_invariant_flow(loss: Loss, *state: Term) -> tuple[Term, ...]:
    """Any flow d for the loss l. For l∘A it is A⁻¹ ∘ d ∘ A, which is all that invariance says."""
    if loss.inner:
        moved = any_invariant_flow(Loss(), *(A @ part for part in state))
        return tuple(matrices.inverse(A) @ rate for rate in moved)
    return tuple(matrices.function(f"d_{i + 1}", DIMENSION)(*state) for i in range(len(state)))


@claim("euler", source="The essay")
def euler_keeps_invariance(proof: Proof) -> None:
    """If a flow is invariant to an invertible linear map A, then Euler's iterates for l∘A from
    A⁻¹x₀ are A⁻¹ times those for l from x₀, at every step size, with a placeholder too.
    """
    x_0 = matrices.symbol("x_0", DIMENSION)
    proof.show(equal(A @ (matrices.inverse(A) @ x_0), x_0), why="At the start the runs correspond.")
    proof.by_hand("induction over the steps")
    proof.conclude(
        invariant(Flow(any_invariant_flow).euler(), "linear"),
        invariant(Flow(any_invariant_flow, {"y": "point"}).euler(), "linear"),
        why="A step adds a multiple of the velocity, and a linear map respects that. The essay "
        "states this without a placeholder; the second line adds one.",
    )
    proof.cross_check(invariant(methods.NEWTON_UPDATE, "linear"))
    proof.cross_check(invariant(methods.GD_UPDATE, "orthogonal"))
    proof.cross_check(invariant(methods.MOMENTUM_UPDATE, "orthogonal"))
    proof.cross_check(invariant(methods.ADAGRAD_UPDATE, "permutation"))
