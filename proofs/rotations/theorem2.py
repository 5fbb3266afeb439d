"""Theorem 2, the informal statement of Theorem 4."""

from itertools import permutations, product

import sympy

from proofs.rotations.one_neuron import COS, SIN, gradient_on, run, text_of
from proofs.rotations.setting import V_U, U, V, forward, theta, x
from proofs.rotations.updates import SignGD
from verify.claims import Proof, claim, equal, matrices
from verify.exact.matrices.evaluation import exact_value, worked_out
from verify.exact.matrices.terms import Term
from verify.ledger.matrices import refuted, unequal

SAMPLE = matrices.explicit([[3, 4]])
START = matrices.explicit([[1, 0]])
RULE = SignGD(eta=sympy.S.One, epsilon=sympy.S.One)


def eigenbases() -> list[Term]:
    """All of them: the sample's direction and its normal, in either order and with any signs."""
    return [
        matrices.explicit(
            [[s * entry for entry in axis] for s, axis in zip(signs, axes, strict=True)]
        ).T
        for axes in permutations([(COS, SIN), (-SIN, COS)])
        for signs in product((1, -1), repeat=2)
    ]


def reparameterized_step(basis: Term, first: Term) -> Term:
    """The weights after one step of Algorithm 4 from the coordinates `first`."""
    gradient = gradient_on(SAMPLE @ basis)
    return worked_out(run(RULE, gradient, first, 1) @ basis.T)


@claim("theorem2", source="Theorem 2", expected="fails")
def reparameterized_follows_plain(proof: Proof) -> None:
    """As worded: the decision boundary that an algorithm learns with EGOP reparameterization on
    rotated data is the one that it learns without it on the data, rotated.
    """
    egop, spectrum = SAMPLE.T @ SAMPLE / 2, matrices.explicit([[sympy.Rational(25, 2), 0], [0, 0]])
    proof.by_hand("under Assumption 3 a neuron is active on a given sample half of the time")
    simple = proof.show(
        equal(egop @ eigenbases()[0], eigenbases()[0] @ spectrum),
        why="Take γ = 0, one neuron, and one sample x = (3, 4) with y = 1. The EGOP is xxᵀ/2. Its "
        "spectrum is simple, so it has eight eigenbases.",
    )
    plain = run(RULE, gradient_on(SAMPLE), START, 1)
    ends = [
        reparameterized_step(basis, first)
        for basis in eigenbases()
        for first in (START, START @ basis)
    ]
    normal = plain @ matrices.explicit([[0, 1], [-1, 0]])
    crosses = {exact_value(end @ normal.T)[0] for end in ends}
    apart = proof.show(
        unequal(matrices.explicit([[sympy.Mul(*crosses)]]).named("Pi"), matrices.zeros(1)),
        why="Take one step of SignGD with η = ε = 1, in each basis, from θ₀ = (1, 0) or from Vᵀθ₀. "
        "Π multiplies the cross products of these neurons with the plain run's. It is not 0, so "
        "none has the plain run's boundary.",
    )
    settings = {"gamma": "0", "algorithm": "SignGD", "eta": "1", "epsilon": "1", "t": "1"}
    witness = settings | text_of(x=SAMPLE, theta_0=START, plain=plain, reparameterized=ends[1])
    proof.conclude(
        refuted("the two boundaries correspond", [simple, apart], witness),
        why="That the boundary changes is the purpose of the method. Theorem 4 compares two "
        "reparameterized runs, as Figure 2 does.",
    )


@claim("theorem2-repaired", source="Theorem 2")
def both_runs_are_reparameterized(proof: Proof) -> None:
    """If both runs are reparameterized, with V_γ = QᵀV₀, the boundary turns with the data."""
    proof.cite("theorem4-repaired", why="Both runs end at the same coordinates θ.")
    proof.conclude(
        equal(forward(V_U @ theta, U @ x), forward(V @ theta, x)),
        why="So one network is zero at Ux exactly when the other is zero at x.",
    )
