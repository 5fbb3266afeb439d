"""Section B.2.3's remark that the eigenvectors' signs do no harm."""

from typing import Any

import sympy

from proofs.rotations.descent import theta0
from proofs.rotations.one_neuron import NEURON, correlation_on
from proofs.rotations.reparameterized import (
    assume_settings,
    diagonal_gaps,
    egop,
    gradient_in,
    is_diagonal,
    named_run,
    rho,
    show_defined,
)
from proofs.rotations.setting import D_U, D, Q, U, V, loss_on, p, theta
from proofs.rotations.updates import Adagrad, Adam, Rule, SignGD
from verify.claims import Matrix, Proof, claim, equal, exists, facts, for_all, matrices

# For each part of a rule's state: whether it holds squares, and so takes no signs.
RULES: dict[Rule, tuple[bool, ...]] = {SignGD(): (), Adagrad(): (True,), Adam(): (False, True)}

# Two samples on the axes, each seen alone. The EGOP has the eigenvalues 1/8, 1/2 and 0.
EXAMPLE = {
    **NEURON,
    **correlation_on((1, 0), (0, 2)),
    U: matrices.eye(2),
    V: matrices.eye(3),
    rho: matrices.empirical(matrices.explicit([[1, -1], [-1, 1], [0, 0]])),
}
size = sympy.Symbol("N", integer=True, positive=True)


def show_signs_pass(proof: Proof, rules: dict[Rule, tuple[bool, ...]]) -> None:
    signs = matrices.symbol("S", size, size, "signed-permutation")
    start, other, point = (matrices.symbol(name, size) for name in ("theta_0", "theta_S", "theta"))
    g, h = matrices.function("g", size), matrices.function("h", size)
    flips = for_all(point, equal(h(signs.T @ point), signs.T @ g(point)))
    example = dict.fromkeys([signs, start, other], matrices.eye(1))
    proof.assume(
        flips, equal(other, signs.T @ start), example=example | {g: lambda z: z, h: lambda z: z}
    )
    assume_settings(proof, Adam())
    conclusions = []
    for rule, squared in rules.items():
        plain = named_run(rule.name, rule, start, g)
        flipped = named_run(f"{rule.name}_S", rule, other, h)
        show_defined(proof, rule, plain, flipped)
        moves = (matrices.unsigned(signs).T if square else signs.T for square in squared)
        state = (move @ part for move, part in zip(moves, plain.state, strict=True))
        conclusions.append(equal(flipped.weights, signs.T @ plain.weights))
        with proof.induction(conclusions[-1], *map(equal, flipped.state, state)):
            proof.use(proof.show(flips), where=[plain.weights])
    proof.conclude(*conclusions)


@claim("adaptive-signs", source="Section B.2.3")
def signs_pass_through(proof: Proof) -> None:
    """If the start and the gradients are reordered and have some signs changed, then the iterates
    of SignGD, Adagrad and Adam change in the same way.
    """
    show_signs_pass(proof, RULES)


def has_simple_eigenbasis(matrix: Matrix, basis: Matrix) -> list[Any]:
    spectrum, identity = basis.T @ matrix @ basis, matrices.eye(matrix.shape[0])
    distinct = matrices.every(lambda gap, one: gap**2 + one > 0, diagonal_gaps(spectrum), identity)
    return [is_diagonal(spectrum), distinct]


def chain_rule(proof: Proof, basis: Matrix, law: Matrix, point: Matrix) -> Any:
    return proof.use(facts.CHAIN_RULE, where={"F": loss_on(law), "A": basis, "x": point})


@claim("theorem5-any-signs", source="Theorem 5, Section B.2.3")
def signs_do_not_matter(proof: Proof) -> None:
    """Let the spectrum be simple and the samples turned, and start at Vᵀθ₀ for the rotated θ₀. Then
    EGOP around Adam, SignGD or Adagrad is equivariant, whatever signs the eigensolver picks.
    """
    found, signs = (
        matrices.symbol(name, p, p, kind)
        for name, kind in (("V_U", "orthogonal"), ("S", "signed-permutation"))
    )
    plain, rotated = egop(D, rho), egop(D_U, matrices.image(Q.T, rho))
    simple = has_simple_eigenbasis(plain, V)
    proof.assume(
        *simple, is_diagonal(found.T @ rotated @ found), example=EXAMPLE | {found: EXAMPLE[V]}
    )
    assume_settings(proof, Adam())
    conjugate = proof.use("egop-turned-samples")
    other = found.T @ (Q.T @ plain @ Q) @ found
    same = proof.show(equal(other, found.T @ rotated @ found), using=[conjugate])
    proof.show(is_diagonal(other), using=[same])
    proof.trust(
        sympy.Implies(
            sympy.And(*simple, is_diagonal(other)), exists(signs, equal(found, Q.T @ V @ signs))
        ),
        why="a simple eigenvalue fixes its unit eigenvector up to a sign",
    )
    chosen = proof.obtain(signs, equal(found, Q.T @ V @ signs))
    g, h = gradient_in(V, D), gradient_in(found, D_U)
    with proof.take(theta):
        steps = [
            chain_rule(proof, V, D, theta),
            chain_rule(proof, found, D_U, signs.T @ theta),
            proof.use("eq55", where={theta: Q.T @ V @ theta}),
        ]
        proof.show(
            equal(h(signs.T @ theta), signs.T @ g(theta)),
            using=[chosen, *steps],
            why="The signs flip the gradients, and change nothing else.",
        )
    starts = {"theta_0": V.T @ theta0, "theta_S": found.T @ (Q.T @ theta0)}
    proof.use("adaptive-signs", where={"S": signs, "g": g, "h": h, **starts})
    conclusions = []
    for rule in RULES:
        run = named_run(rule.name, rule, starts["theta_0"], g)
        turned = named_run(f"{rule.name}_U", rule, starts["theta_S"], h)
        conclusions.append(equal(found @ turned.weights, Q.T @ (V @ run.weights)))
    proof.conclude(*conclusions, why="Back in the network's own coordinates the signs cancel.")
