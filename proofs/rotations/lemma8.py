"""Lemmas 8 and 9: the reparameterized networks, and their losses."""

from sympy import pi

from proofs.rotations import half_turn
from proofs.rotations.one_neuron import output
from proofs.rotations.setting import NOTATION, V_U, U, V, forward, loss, rotated_loss, theta, x
from verify.claims import Proof, claim, equal
from verify.ledger.matrices import refuted, unequal

CONCEDED = "Section B.2.3 concedes that the eigenvectors' signs are ambiguous."


@claim("lemma8", source="Lemma 8", expected="fails")
def networks_agree_for_any_solver(proof: Proof) -> None:
    """With the V_U of Eq. 48: f_U(θ; x) = f_I(θ; Uᵀx), for every θ, x and orthogonal U."""
    steps = half_turn.both_runs_see_the_neuron(proof)
    w = half_turn.neuron
    differ = proof.show(
        unequal(output(w.T, w), output(w.T, -w)),
        why="At x = w the left side is ReLU(1), and the right side ReLU(−1).",
    )
    witness = half_turn.WITNESS | {"x": "(1, 0)"}
    proof.conclude(refuted("f_U(θ; x) = f_I(θ; Uᵀx)", [*steps, differ], witness), why=CONCEDED)


@claim("lemma8-repaired", source="Lemma 8")
def networks_agree(proof: Proof) -> None:
    """With V_U defined as QᵀV, as Section B.2.3 assumes: f_U(θ; x) = f_I(θ; Uᵀx)."""
    proof.cite("lemma7-repaired", why="QᵀV is an eigenbasis, so this is a permitted choice.")
    proof.cite("lemma5")
    proof.conclude(equal(forward(V_U @ theta, x), forward(V @ theta, U.T @ x)), why=NOTATION)


@claim("lemma9", source="Lemma 9", expected="fails")
def losses_agree_for_any_solver(proof: Proof) -> None:
    """With the V_U of Eq. 48, the reparameterized losses of the two runs are one function."""
    steps = half_turn.both_runs_see_the_neuron(proof)
    differ = proof.show(
        unequal(half_turn.loss_at(pi).named("Ltilde"), half_turn.loss_at(0).named("L")),
        why="These are the neuron's losses on the mixture of Eq. 19, at γ = π and at γ = 0. It "
        "faces the negative cluster in one case, and the positive ones in the other.",
    )
    proof.conclude(refuted("the losses agree", [*steps, differ], half_turn.WITNESS), why=CONCEDED)


@claim("lemma9-repaired", source="Lemma 9")
def losses_agree(proof: Proof) -> None:
    """With V_U defined as QᵀV, the reparameterized losses of the two runs are one function, with
    one gradient.
    """
    proof.cite("lemma7-repaired")
    proof.cite("eq55", why="On the rotated data the loss is L∘Q.")
    rotated, plain = rotated_loss.after(V_U), loss.after(V)
    proof.conclude(
        equal(rotated.value(theta), plain.value(theta)),
        equal(rotated.gradient(theta), plain.gradient(theta)),
        why="The Q from the data cancels the Qᵀ in the basis.",
    )
