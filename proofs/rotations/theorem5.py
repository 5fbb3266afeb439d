"""Theorems 4 and 5: EGOP reparameterization makes every first-order method equivariant."""

import sympy

from proofs.rotations import half_turn
from proofs.rotations.engine_tests import egop_runs_agree, follows_engine
from proofs.rotations.setting import INDUCTION, V_U, Q, U, V, forward, loss, p, theta, x
from proofs.rotations.updates import Adagrad, Adam, GradientDescent, Rule, SignGD, t
from verify.claims import Proof, claim, equal, matrices
from verify.ledger.matrices import refuted, unequal
from verify.ledger.records import Check


def refute_same_iterates(proof: Proof) -> None:
    steps = [*half_turn.both_runs_see_the_neuron(proof), proof.cite("lemma3")]
    basis, rule = half_turn.basis, GradientDescent()
    gradients = [
        half_turn.gradient_at(sympy.pi).named("gtilde"),
        half_turn.gradient_at(0).named("g"),
    ]
    rotated, plain = (rule.step(1, half_turn.coordinates, basis.T @ g, ())[0] for g in gradients)
    gap = proof.show(
        equal(basis @ (rotated - plain), rule.eta * (gradients[1] - gradients[0])),
        why="Let the algorithm be gradient descent. After one step the iterates differ as the "
        "neuron's gradients do, on the mixture of Eq. 19 at γ = π and at γ = 0.",
    )
    differ = proof.show(unequal(*gradients))
    witness = half_turn.WITNESS | {"algorithm": "gradient descent", "t": "1"}
    proof.conclude(
        refuted("both runs have the same iterates", [*steps, gap, differ], witness),
        why="The proof needs Section B.2.3's assumption on the eigensolver, which none can meet.",
    )


@claim("theorem5", source="Theorem 5", expected="fails")
def any_solver_will_do(proof: Proof) -> None:
    """With the V_U of Eq. 48 and the same θ₀, every deterministic first-order algorithm has the
    same iterates for every orthogonal U, and an equivariant forward map.
    """
    refute_same_iterates(proof)
    proof.cross_check(egop_runs_agree("adam", solver_signs=True, same_start=True))


@claim("theorem5-repaired", source="Theorem 5")
def a_turned_basis_will_do(proof: Proof) -> None:
    """With V_U defined as QᵀV, every deterministic first-order algorithm has the same iterates for
    every orthogonal U, and an equivariant forward map. It may start at one θ₀ in both runs, or at
    Vᵀθ₀ for the rotated θ₀.
    """
    proof.cite("lemma9-repaired")
    proof.cite("lemma8-repaired")
    proof.show(
        equal(V_U.T @ (Q.T @ theta), V.T @ theta), why="Either way both runs start at one point."
    )
    update = matrices.function("update", p)
    history = matrices.symbol("H", p, sympy.Symbol("k", integer=True, positive=True))
    rotated, plain = loss.after(Q).after(V_U), loss.after(V)
    proof.show(
        equal(*(update(history, theta, run.gradient(theta)) for run in (rotated, plain))),
        why="Eq. 18, with the earlier iterates and gradients in H. If the runs agree so far, the "
        "algorithm is given the same input in both.",
    )
    proof.by_hand(INDUCTION)
    proof.conclude(equal(forward(V_U @ theta, x), forward(V @ theta, U.T @ x)))
    proof.cross_check(egop_runs_agree("adam", solver_signs=False, same_start=True))
    proof.cross_check(egop_runs_agree("adam", solver_signs=False, same_start=False))


def commutes_with_signs(rule: Rule, squared: tuple[bool, ...]) -> Check:
    """`squared` tells which parts of the state hold squares, and so take no signs."""
    signs, gradient = matrices.symbol("S", p, p, "signed-permutation"), matrices.symbol("g", p)
    moves = [matrices.unsigned(signs).T if square else signs.T for square in squared]
    state = tuple(
        matrices.symbol("v", p, kind="positive") if square else matrices.symbol("u", p)
        for square in squared
    )
    moved, following = rule.step(t, theta, gradient, state)
    flipped_state = tuple(move @ part for move, part in zip(moves, state, strict=True))
    flipped, its_state = rule.step(t, signs.T @ theta, signs.T @ gradient, flipped_state)
    expected = (move @ z for move, z in zip([signs.T, *moves], [moved, *following], strict=True))
    return equal([flipped, *its_state], list(expected))


@claim("theorem5-any-signs", source="Theorem 5, Section B.2.3")
def signs_do_not_matter(proof: Proof) -> None:
    """Let the spectrum be simple and the samples turned, and start at Vᵀθ₀ for the rotated θ₀. Then
    EGOP around Adam, SignGD or Adagrad is equivariant, whatever signs the eigensolver picks.
    """
    proof.cite("theorem5-repaired")
    proof.by_hand("a simple eigenvalue fixes its unit eigenvector up to a sign")
    signs = matrices.symbol("S", p, p, "signed-permutation")
    found = V_U @ signs
    proof.show(
        equal(found.T @ (Q.T @ theta), signs.T @ (V.T @ theta)),
        equal(
            loss.after(Q).after(found).gradient(signs.T @ theta),
            signs.T @ loss.after(V).gradient(theta),
        ),
        why="The solver returns V_U S, where S holds its signs. That flips the start and the "
        "gradients, and nothing else.",
    )
    rules = {SignGD(): (), Adagrad(): (True,), Adam(): (False, True)}
    proof.show(
        *(commutes_with_signs(rule, squared) for rule, squared in rules.items()),
        why="SignGD, Adagrad and Adam in turn. Each starts with a state of zeros, and passes "
        "flipped signs on to its next iterate.",
    )
    proof.by_hand(INDUCTION)
    proof.conclude(
        equal(found @ (signs.T @ theta), Q.T @ (V @ theta)),
        why="Back in the network's own coordinates the signs cancel.",
    )
    for rule in rules:
        proof.cross_check(follows_engine(rule))
        proof.cross_check(egop_runs_agree(rule.name, solver_signs=True, same_start=False))


@claim("theorem4", source="Theorem 4", expected="fails")
def any_solver_will_do_in_the_plane(proof: Proof) -> None:
    """With the V_γ of Eq. 16 and the same θ₀, every deterministic first-order algorithm has the
    same iterates on the mixture for every angle γ, and an equivariant forward map.
    """
    refute_same_iterates(proof)


@claim("theorem4-repaired", source="Theorem 4")
def a_turned_basis_will_do_in_the_plane(proof: Proof) -> None:
    """With V_γ defined as QᵀV₀, every deterministic first-order algorithm has the same iterates for
    every angle γ, and an equivariant forward map.
    """
    proof.cite("lemma2", why="U(γ) is orthogonal, so this is a special case.")
    proof.cite("theorem5-repaired")
    proof.conclude(equal(forward(V_U @ theta, x), forward(V @ theta, U.T @ x)))
