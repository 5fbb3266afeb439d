"""Appendix C's remark that its arguments extend to SOAP."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sympy import Rational

from proofs.rotations.engine_tests import agree, engine_optimizer, follows_engine, problem, value_of
from proofs.rotations.one_neuron import COS, SECTION6, SIN, gradient_on, run, text_of
from proofs.rotations.setting import INDUCTION, G, U, W, d, m
from proofs.rotations.updates import Adam, State, squares, t
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.terms import Term
from verify.ledger.matrices import refuted, unequal
from verify.ledger.records import Check
from verify.ledger.symmetries import on_engine

TURN = matrices.explicit([[COS, -SIN], [SIN, COS]])


@dataclass(frozen=True)
class Soap(Adam):
    """SOAP between two renewals of its bases: Adam, in the eigenbases of L and R."""

    left: Term = field(kw_only=True)
    right: Term = field(kw_only=True)

    name = "soap"

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        averages = self.averages(gradient, squares(self.left.T @ gradient @ self.right), state)
        first, second = self.corrected(count, averages)
        change = self.scaled(self.left.T @ first @ self.right, second)
        return weights - self.left @ change @ self.right.T, averages


def engine_end(optimizer: Any, objective: Any, start: list[Any], steps: int) -> list[Any]:
    from verify.engine.loop import iterates

    *_, end = iterates(optimizer, objective, start, steps)
    return end


def engine_repeats(rule: Soap, samples: Term, start: Term, end: Term) -> Check:
    from verify.engine.networks import fixed_outer_network
    from verify.engine.objectives import network_objective

    inputs, network = value_of(samples, {}), fixed_outer_network(3, np.ones(1))
    objective = network_objective(network, inputs, np.ones(len(inputs)))
    # The engine's first step only sets the bases.
    (found,) = engine_end(engine_optimizer(rule), objective, [value_of(start, {})], 3)
    return agree("the engine's SOAP ends at the same weights", found, value_of(end, {}))


def wide_layer_agrees() -> Check:
    from verify.engine.optimizers import make_optimizer

    case, optimizer = problem(inputs=10, hidden=(4, 3)), make_optimizer("soap", layers="first")
    back = case.eq51().T
    plain = engine_end(optimizer, case.objective(rotated=False), case.params, 30)
    start = case.turned(case.params, back)
    rotated = engine_end(optimizer, case.objective(rotated=True), start, 30)
    text = "the engine's SOAP turns a 4×10 first layer with the data"
    return agree(text, rotated[0] - start[0], case.turned(plain, back)[0] - start[0])


@claim("soap", source="Appendix C", expected="fails")
def soap_is_equivariant(proof: Proof) -> None:
    """On the rotated data, SOAP from Qᵀθ₀ has the iterates Qᵀθₜ, for every network."""
    rule = Soap(**SECTION6, left=matrices.eye(1), right=matrices.eye(3))
    rotation = matrices.block_diagonal(matrices.eye(1), TURN)
    samples = matrices.explicit([[1, 0, 0], [1, -1, 0]])
    start = matrices.explicit([[1, Rational(201, 200), 0]])
    turned_samples, turned_start = samples @ rotation.T, start @ rotation.T
    first = gradient_on(samples)(start).named("G")
    same = proof.show(
        equal(gradient_on(turned_samples)(turned_start).named("Gtilde"), first),
        why="One neuron has two samples, and at first only (1, 0, 0) is active. U turns the other "
        "two axes. So both runs have the same first gradient, and get the same first bases.",
    )
    free = proof.show(
        equal(first.T @ first, matrices.explicit([[Rational(1, 4), 0, 0], [0, 0, 0], [0, 0, 0]])),
        why="R has rank 1. Its null space is the plane that U turns, and no basis of it is better "
        "than another. Take the axes.",
    )
    proof.by_hand("if the eigensolver picks another basis of that plane, turn the example to it")
    plain = run(rule, gradient_on(samples), start, 2)
    found = run(rule, gradient_on(turned_samples), turned_start, 2)
    apart = proof.show(
        unequal(found.named("wtilde"), plain.named("w") @ rotation.named("U").T),
        why="The first move activates the second sample. Its gradient has a part in that plane, "
        "where both runs take Adam's step along the same axes.",
    )
    witness = {name: str(value) for name, value in SECTION6.items()}
    witness |= text_of(x=samples, w_0=start, U=rotation, found=found, expected=plain @ rotation.T)
    proof.conclude(refuted("the second move turns with the data", [same, free, apart], witness))
    proof.cross_check(engine_repeats(rule, turned_samples, turned_start, found))
    proof.cross_check(wide_layer_agrees())


@claim("soap-repaired", source="Appendix C")
def soap_needs_a_simple_spectrum(proof: Proof) -> None:
    """SOAP is equivariant if the first layer's R has full rank and a simple spectrum whenever a
    basis is computed, the first time included.
    """
    proof.cite("eq58", why="The first layers' gradients are G and GUᵀ, and the others are equal.")
    left, right = matrices.symbol("A", m, m, "orthogonal"), matrices.symbol("B", d, d, "orthogonal")
    signs = matrices.symbol("S", d, d, "signed-permutation")
    factor, beta = matrices.symbol("R", d, d, "symmetric"), Adam().beta2
    turned_factor, turned_right = U @ factor @ U.T, U @ right @ signs
    turned_gradient = G @ U.T
    proof.show(
        equal(turned_gradient @ turned_gradient.T, G @ G.T),
        equal(
            beta * turned_factor + (1 - beta) * turned_gradient.T @ turned_gradient,
            U @ (beta * factor + (1 - beta) * G.T @ G) @ U.T,
        ),
        why="As in Shampoo, both runs have the same L, and so the same basis A. They have R and "
        "URUᵀ, which start at zero.",
    )
    proof.by_hand("a simple eigenvalue fixes its unit eigenvector up to a sign")
    proof.by_hand("the Q of an invertible matrix's QR factorization is unique up to signs")
    proof.show(
        equal(turned_factor @ turned_right, U @ (factor @ right) @ signs),
        equal(
            turned_right.T @ turned_factor @ turned_right,
            signs.T @ right.T @ factor @ right @ signs,
        ),
        why="So the right bases are B and UBS, where S holds signs. A renewal keeps that: its "
        "power iteration turns with U, and the diagonal by which it sorts is the same.",
    )
    first, second = matrices.symbol("M", m, d), matrices.symbol("N", m, d, "positive")

    def turned(state: State) -> State:
        return state[0] @ U.T, state[1] @ matrices.unsigned(signs)

    moved, following = Soap(left=left, right=right).step(t, W, G, (first, second))
    rotated_rule = Soap(left=left, right=turned_right)
    rotated, its_state = rotated_rule.step(t, W @ U.T, turned_gradient, turned((first, second)))
    proof.show(
        *map(equal, its_state, turned(following)),
        why="Adam's average M turns like the gradient. Its squares N are kept in the bases.",
    )
    proof.by_hand(INDUCTION)
    proof.conclude(equal(rotated, moved @ U.T), why="In the bases, Adam sees only changed signs.")
    spread = TURN @ matrices.explicit([[2, 0], [0, 1]]) @ TURN
    proof.cross_check(follows_engine(Soap(left=TURN, right=TURN.T), value_of(spread, {})))
    # One trial with gradients of full rank. The whole check also tries low rank, and is unstable.
    proof.cross_check(on_engine("soap", replay="gaussian:4x4:g0:w-2:e7:s1:t30"))
