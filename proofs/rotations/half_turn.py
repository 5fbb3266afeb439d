"""The half turn U = −I leaves the EGOP of Eq. 1 as it is, so no eigensolver can notice it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import sympy

from proofs.rotations.one_neuron import NEURON, UNUSED_ENTRY, column, eq1
from proofs.rotations.reparameterized import (
    ASSUMPTION3,
    AT_THE_ORIGIN,
    PLANE,
    U_GAMMA,
    egop,
    rho,
    solved_basis,
)
from proofs.rotations.setting import D_U, D, Q, U, d, gradient_on, loss_on, m, p, r, theta
from verify.claims import Matrix, Proof, Step, claim, equal, exists, facts, matrices, put
from verify.mixture.model import gamma

CONCEDED = "Section B.2.3 concedes that the eigenvectors' signs are ambiguous."
HALF_TURN = {U: -matrices.eye(2)}
outer_weights = matrices.symbol("a", 1, m)
# The parameters of the neuron w = (1, 0).
ALONG_THE_AXIS = column(1, 0, 0)


@claim("egop-half-turn", source="Lemma 7, Eq. 48")
def half_turn_keeps_the_egop(proof: Proof) -> None:
    """For Eq. 1 and U = −I, Q is −I on the first layer and, under Assumption 3, the two EGOP
    matrices are equal. So every eigensolver returns the same basis for both.
    """
    case, minus = eq1(outer_weights), -matrices.eye(p)

    def here(value: Any) -> Any:
        return put(value, case)

    proof.assume(ASSUMPTION3, equal(U, -matrices.eye(d)), example=AT_THE_ORIGIN | HALF_TURN)
    loss, gradient, turned = loss_on(D), gradient_on(D), gradient_on(D_U)
    with proof.take(theta):
        composed = proof.use("eq55", where=case)
        mirrored = proof.show(
            here(equal(loss(Q @ theta), loss(minus @ theta))), why="Only the first layer is used."
        )
        proof.show(
            here(equal(loss_on(D_U)(theta), loss(minus @ theta))), using=[composed, mirrored]
        )
    with proof.take(theta):
        chain = proof.use(
            facts.CHAIN_RULE, where={"F": lambda z: here(loss(z)), "A": minus, "x": theta}
        )
        proof.show(here(equal(turned(theta), minus.T @ gradient(minus @ theta))), using=[chain])
    fields = {"g": lambda z: here(gradient(z)), "h": lambda z: here(turned(z))}
    conjugate = proof.use("outer-products-turn", where={"A": minus, "rho": rho, **fields})
    same_law = proof.use(proof.show(ASSUMPTION3), where=[minus.T])
    unmoved = proof.show(
        here(equal(egop(D_U, matrices.image(minus.T, rho)), egop(D_U, rho))), using=[same_law]
    )
    same = proof.show(
        here(equal(egop(D_U, rho), egop(D, rho))),
        using=[conjugate, unmoved],
        why="The two signs cancel.",
    )
    proof.conclude(
        here(equal(matrices.split(Q @ theta, m * d)[0], -matrices.split(theta, m * d)[0])),
        same,
        here(equal(solved_basis(D_U), solved_basis(D))),
        using=[same],
        why="An eigensolver is a function: it sees only the matrix.",
    )


class Example(NamedTuple):
    """`here` gives a term the counterexample's values. `coordinates` are those of w = (1, 0)."""

    here: Callable[[Any], Any]
    same_basis: Step
    coordinates: Matrix


@contextmanager
def refuted_for_every_solver(
    proof: Proof, statement: Any, at: Mapping[Any, Any] | None = None, in_plane: bool = False
) -> Iterator[Example]:
    """The claim is that the statement holds for some ρ that meets Assumption 3. The block denies it
    for one neuron and a half turn. The eigensolver, ρ, and whatever `at` leaves out are arbitrary.
    """
    both = sympy.And(ASSUMPTION3, statement)
    claimed = exists(rho, both)
    turn = put(U_GAMMA, {gamma: sympy.pi}) if in_plane else HALF_TURN[U]
    values = {**NEURON, **(at or {})}

    def here(value: Any) -> Any:
        return put(value, {**values, U: turn, d: 2})

    with (
        proof.refute(
            put(claimed, PLANE) if in_plane else claimed,
            at=values | ({gamma: sympy.pi} if in_plane else HALF_TURN),
            why=f"Take one neuron of Eq. 1, and turn the data by π. {UNUSED_ENTRY} {CONCEDED}",
        ),
        proof.take(here(rho)),
    ):
        with proof.suppose(here(ASSUMPTION3)):
            same = proof.use(
                "egop-half-turn",
                here(equal(solved_basis(D_U), solved_basis(D))),
                where={outer_weights: matrices.eye(1), U: turn, r: 1},
                why="Whichever basis the solver returns, both runs get it.",
            )
            yield Example(here, same, here(solved_basis(D)).T @ ALONG_THE_AXIS)
        proof.show(sympy.Not(here(both)))
