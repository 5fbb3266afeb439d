"""Theorem 3's limit needs less than Lemma 1: the arc condition."""

from sympy import Abs, Eq, Expr, Implies, sqrt

from proofs.rotations.directions import (
    G,
    ignores_length,
    length,
    positive_on_a_wider_arc,
    positive_on_the_arcs,
)
from proofs.rotations.notation import NONZERO_WEIGHT
from proofs.rotations.sequences import arc_rule, as_sequences, eq13, is_nonzero, slack
from proofs.rotations.signgd import (
    POSITIVE_FIELD,
    assume_a_run,
    assume_of_the_field,
    h1,
    h2,
    show_one_step,
)
from verify.claims import Proof, claim, time
from verify.mixture.model import a, norm, w1, w2


def arc_condition() -> list[Expr]:
    return [POSITIVE_FIELD[0], positive_on_the_arcs(h2)]


@claim("field-scales", source="Beyond the paper")
def field_depends_on_the_direction_alone(proof: Proof) -> None:
    """h is the same at every positive multiple of a w ≠ 0."""
    with proof.take([w1, w2, length], NONZERO_WEIGHT):
        longer = length * w1, length * w2
        proof.show(is_nonzero([*longer]))
        scaled = proof.show(Eq(sqrt(longer[0] ** 2 + longer[1] ** 2), length * norm))
        proof.show(*(Eq(h(*longer), h(w1, w2)) for h in (h1, h2)), using=[scaled])
    proof.conclude(ignores_length(h1), ignores_length(h2))


@claim("arc-condition", source="Beyond the paper")
def limit_needs_only_two_arcs(proof: Proof) -> None:
    """If h₁ > 0 in every direction and h₂ > 0 on the two closed arcs |w₂| ≤ |w₁|, then Eq. 13
    holds for every SignGD run that never lands on w = 0."""
    assume_of_the_field(proof, *arc_condition())
    w = assume_a_run(proof)
    proof.use("field-scales")
    wider = proof.use("arc-slack", where={G: h2}, why="h₂ is continuous at the arc's ends.")
    proof.obtain(slack, positive_on_a_wider_arc(h2, slack), using=[wider])
    proof.show(is_nonzero(w))
    step, forward = show_one_step(proof), proof.show(h1(*w) > 0)
    inside = (a * w[0] > 0) & (Abs(w[1]) <= (1 + slack) * a * w[0])
    turning = proof.show(Implies(inside, h2(*w) > 0))
    with proof.take(time):
        for part, known in zip(arc_rule(w), ([forward], [], [turning]), strict=True):
            proof.show(part, using=[step, *known])
    proof.use("arc-direction", where=as_sequences(w))
    proof.conclude(*eq13(w))
