"""Theorem 3's limit needs less than Lemma 1: the arc condition."""

import sympy
from sympy import Abs, Eq, Implies, Min, Symbol, sqrt

from proofs.rotations.convergence import show_direction, show_pace, u1, u2
from proofs.rotations.notation import NONZERO_WEIGHT
from verify.claims import Proof, claim
from verify.mixture.model import w1, w2


@claim("arc-condition", source="Beyond the paper")
def limit_needs_only_two_arcs(proof: Proof) -> None:
    """If h₁ > 0 in every direction and h₂ > 0 on the two closed arcs |w₂| ≤ |w₁|, then Eq. 13
    holds for every run that never lands on w = 0."""
    slack = Symbol("epsilon", positive=True)
    turn = Symbol("s", real=True)
    proof.by_hand("h₂ is continuous, so it stays positive on the arcs widened by some ε > 0")
    run = proof.run(
        start={w1: u1, w2: u2},
        update={w1: w1 + 1, w2: w2 + turn},
        inputs=[turn],
        always=[NONZERO_WEIGHT, Abs(turn) <= 1, Implies(Abs(w2) <= (1 + slack) * w1, Eq(turn, 1))],
        why="Measure the weights in units of η·a, so that one run serves both signs of a and both "
        "arcs. Then w₁ gains 1 at each step, and w₂ gains s, the sign of h₂.",
    )
    t = run.time
    drift = (Eq(w1, u1 + t), w2 - u2 <= t, u2 - w2 <= t)
    with run.induction(*drift, why="w₂ cannot outrun w₁."):
        pass
    known = proof.show(*drift)
    entry = proof.let("T", (Abs(u2) + (1 + slack) * Abs(u1)) / slack)
    soon = proof.show(entry >= 0, Eq(slack * entry, Abs(u2) + (1 + slack) * Abs(u1)))
    inside = proof.show(
        Implies(t >= entry, Abs(w2) <= (1 + slack) * w1),
        using=[known, soon],
        why="So from the time T on, the neuron is inside the widened arc.",
    )
    proof.show(Implies(t >= entry, Eq(turn, 1)), using=[inside])
    lag = w2 >= u2 + t - 2 * Min(t, entry + 1)
    with run.induction(lag, why="Only the steps before T can go the wrong way."):
        pass
    behind = proof.show(w2 >= u2 + t - 2 * (entry + 1))
    within = proof.let("K", Abs(u1) + Abs(u2) + 2 * entry + 3)
    paces = show_pace(proof, run, sympy.S.One, within, known, behind, soon)
    proof.conclude(*show_direction(proof, run, paces, 1 / sqrt(2)))
