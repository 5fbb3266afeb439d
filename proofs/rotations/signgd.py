"""SignGD's run on Eq. 8, and what it does wherever the signs of h are known."""

import sympy
from sympy import And, Expr, Symbol, sign
from sympy.logic.boolalg import Boolean

from proofs.rotations.directions import in_every_direction
from proofs.rotations.notation import (
    EXAMPLE,
    FIRST_OCTANT,
    NONZERO_WEIGHT,
    PRINTED_C,
    UNIT_OUTER_WEIGHT,
    assume_assumption2,
    entrywise,
    eq11,
    eq12,
)
from proofs.rotations.population import loss_gradient
from proofs.rotations.sequences import avoids_zero, eta, is_nonzero
from verify.claims import Proof, Step, claim, define, facts, put, sequence, time
from verify.mixture import derivation
from verify.mixture.model import a, mu, w1, w2

u1, u2 = sympy.symbols("u_1 u_2", real=True)
RUN_EXAMPLE = {s: x for s, x in EXAMPLE.items() if s not in (mu, w1, w2)} | {u1: 1, u2: 1, eta: 1}

h1, h2 = (define(f"h_{i}", [w1, w2], entry) for i, entry in enumerate(derivation.field(), start=1))


POSITIVE_FIELD = (in_every_direction(h1(w1, w2) > 0), in_every_direction(h2(w1, w2) > 0))


def step_direction() -> list[Expr]:
    return [-sign(slope) for slope in loss_gradient(w1, w2)]


def iterates() -> list[Expr]:
    """One neuron's weights after t steps from u. Its gradient does not depend on the others."""
    update = {w: w + eta * step for w, step in zip((w1, w2), step_direction(), strict=True)}
    return list(sequence({w1: u1, w2: u2}, update).values())


def straight_line(steps: Expr = time) -> list[Boolean]:
    return entrywise(iterates(), [u + eta * a * steps for u in (u1, u2)])


def assume_of_the_field(proof: Proof, *conditions: Expr) -> None:
    """Assume signs of h in every direction. Assumption 2 is one way to meet them."""
    enough = And(*FIRST_OCTANT, eq11(PRINTED_C), eq12(PRINTED_C))
    proof.show(PRINTED_C > 0, using=[facts.PHI_BOUNDED])
    with proof.suppose(enough):
        proof.use("lemma1-everywhere", *conditions)
    proof.assume(*conditions, met_if=enough, example=RUN_EXAMPLE)


def assume_a_run(proof: Proof, where: dict[Symbol, Expr] | None = None) -> list[Expr]:
    """Assume a = ±1 and that the run never lands on 0, once h₁ is known to be positive."""
    w = [put(entry, where or {}) for entry in iterates()]
    proof.assume(UNIT_OUTER_WEIGHT, example=RUN_EXAMPLE)
    with proof.suppose(a * u1 > 0):
        proof.use("run-avoids-zero", where=where)
    proof.assume(
        avoids_zero(w), met_if=a * u1 > 0, why="The loss has no gradient at w = 0 to step along."
    )
    return w


def show_one_step(proof: Proof) -> Step:
    """The step from t to t + 1, where the weights are known not to be 0."""
    w = iterates()
    signs = proof.use("gradient-signs", where={w1: w[0], w2: w[1]})
    moved = [now + eta * a * sign(h(*w)) for now, h in zip(w, (h1, h2), strict=True)]
    return proof.show(*entrywise([put(now, {time: time + 1}) for now in w], moved), using=[signs])


@claim("lemma1-everywhere", source="Lemma 1")
def field_is_positive_everywhere(proof: Proof) -> None:
    """Under Assumption 2, h is positive in every direction at once."""
    assume_assumption2(proof)
    with proof.take([w1, w2], NONZERO_WEIGHT):
        proof.use("lemma1-field", h1(w1, w2) > 0, h2(w1, w2) > 0)
    proof.conclude(*POSITIVE_FIELD)


@claim("run-avoids-zero", source="Beyond the paper")
def some_runs_never_land_on_zero(proof: Proof) -> None:
    """If h₁ > 0 in every direction, a SignGD run that starts with a·u₁ > 0 never lands on w = 0."""
    assume_of_the_field(proof, POSITIVE_FIELD[0])
    proof.assume(UNIT_OUTER_WEIGHT, a * u1 > 0)
    w = iterates()
    with proof.induction(a * w[0] > 0):
        proof.show(is_nonzero(w))
        step, forward = show_one_step(proof), proof.show(h1(*w) > 0)
        proof.show(a * put(w[0], {time: time + 1}) > 0, using=[step, forward])
    proof.conclude(avoids_zero(w))


@claim("straight-line", source="Proof of Theorem 3")
def positive_field_gives_a_straight_line(proof: Proof) -> None:
    """If h is positive in every direction, then t steps that avoid w = 0 move a neuron by
    ηta·(1, 1)."""
    assume_of_the_field(proof, *POSITIVE_FIELD)
    w = assume_a_run(proof)
    proof.show(is_nonzero(w))
    known = [show_one_step(proof), proof.show(h1(*w) > 0, h2(*w) > 0)]
    with proof.induction(*straight_line(), using=known, why="Every step is the same: η·a·(1, 1)."):
        pass
    proof.conclude(*straight_line())
