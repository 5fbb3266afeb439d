"""Theorem 6, and Appendix C's remarks on cheaper forms of Shampoo."""

from typing import Any

from proofs.rotations.engine_tests import follows_engine
from proofs.rotations.setting import INDUCTION, G, Q, U, W, d, forward, m, theta, x
from proofs.rotations.updates import Shampoo, State
from verify.claims import Proof, claim, equal, matrices
from verify.ledger.records import Check
from verify.ledger.symmetries import on_engine

PERIOD = 5
# L and R, and the roots A and B that the last step used.
STATE = (
    matrices.symbol("L", m, m, "positive-definite"),
    matrices.symbol("R", d, d, "positive-definite"),
    matrices.symbol("A", m, m),
    matrices.symbol("B", d, d),
)


def turned(state: State) -> State:
    left, right, left_root, right_root = state
    return left, U @ right @ U.T, left_root, U @ right_root @ U.T


def show_start(proof: Proof, rule: Shampoo) -> None:
    proof.cite("eq52", why="The runs are at θ and Qᵀθ if their first layers are W and WUᵀ.")
    proof.cite("eq58", why="Then the first layers' gradients are G and GUᵀ.")
    proof.by_hand(
        "the other layers and the biases get the same gradients in both runs, so any deterministic "
        "rule keeps them equal"
    )
    proof.by_hand("for ε > 0, εI plus a sum of matrices GGᵀ is positive definite")
    proof.by_hand(INDUCTION)
    proof.show(
        equal(rule.start(W @ U.T), turned(rule.start(W))),
        why="The state is L, R and the roots in use, A and B. The rotated run will always have L, "
        "URUᵀ, A and UBUᵀ. It starts so, as the identity commutes with U.",
    )


def step_checks(rule: Shampoo, count: int) -> list[Check]:
    moved, following = rule.step(count, W, G, STATE)
    rotated, its_state = rule.step(count, W @ U.T, G @ U.T, turned(STATE))
    pairs = zip((*its_state, rotated), (*turned(following), moved @ U.T), strict=True)
    return [equal(left, right) for left, right in pairs]


def prove_equivariant(proof: Proof, rule: Shampoo, why: str, **settings: Any) -> None:
    """Every step is of one of two kinds: it takes new roots, or keeps the old ones."""
    show_start(proof, rule)
    taking = 1 if rule.first_root else rule.period
    if rule.period > 1:
        proof.show(*step_checks(rule, taking + 1), why="A step that keeps the old roots.")
    proof.conclude(*step_checks(rule, taking), why=why)
    proof.cross_check(follows_engine(rule))
    changed = {k: v for k, v in rule.options().items() if v != Shampoo().options()[k]}
    # With a tiny ε the roots would amplify rounding in directions that no gradient has reached.
    engine = {"eps": 1e-4, **changed, **settings}
    proof.cross_check(on_engine("shampoo", settings=engine, network=True))


@claim("eq54", source="Eq. 54")
def shampoo_iterates_turn(proof: Proof) -> None:
    """For ε > 0 and every orthogonal U, Algorithm 5 on the rotated data from Qᵀθ₀ has the iterates
    Qᵀθₜ. It never updates the biases.
    """
    why = "One step keeps this so. The key is the fourth line: the root of URUᵀ is R's, conjugated."
    prove_equivariant(proof, Shampoo(), why, train_biases=False)


@claim("theorem6", source="Theorem 6")
def shampoo_is_equivariant(proof: Proof) -> None:
    """For ε > 0, every network of Definition 2 and every orthogonal U, Shampoo's iterates, forward
    map and decision boundary turn with the data, whether or not it trains the biases.
    """
    proof.cite("eq54", why="Its proof allows any rule for the biases.")
    proof.cite("forward-map")
    proof.conclude(equal(forward(Q.T @ theta, x), forward(theta, U.T @ x)))
    proof.cross_check(on_engine("shampoo", network=True))


@claim("shampoo-input-side", source="Appendix C")
def input_side_is_enough(proof: Proof) -> None:
    """For ε > 0, Shampoo with only the input-side preconditioners R is equivariant."""
    prove_equivariant(proof, Shampoo(sides="input"), "A stays the identity.")


@claim("shampoo-output-side", source="Beyond Appendix C")
def output_side_is_enough(proof: Proof) -> None:
    """For ε > 0, Shampoo with only the output-side preconditioners L is equivariant too."""
    why = "B stays the identity. So the input side need not be preconditioned at all."
    prove_equivariant(proof, Shampoo(sides="output"), why)


@claim("shampoo-first-layer", source="Appendix C")
def first_layer_is_enough(proof: Proof) -> None:
    """For ε > 0, Shampoo on the first layer's input side alone is equivariant, with any
    deterministic rule, such as Adagrad, for the other layers.
    """
    why = "Only the first layer feels the rotation, so only its rule matters."
    prove_equivariant(proof, Shampoo(sides="input"), why, layers="first")


@claim("shampoo-periodic", source="Appendix C")
def periodic_roots_are_enough(proof: Proof) -> None:
    """For ε > 0, Shampoo is equivariant if it takes its roots at the first step and then only
    periodically.
    """
    why = "A step that takes new roots. Both kinds keep the runs turned, so the period is free."
    prove_equivariant(proof, Shampoo(period=PERIOD), why)


@claim("shampoo-late-roots", source="Beyond Appendix C")
def first_roots_may_wait(proof: Proof) -> None:
    """For ε > 0, periodic Shampoo is equivariant without roots at the first step too, if it uses
    the identity until it has some. Appendix C's proviso is sufficient, but not necessary.
    """
    why = "A step that takes new roots. Until the first of these, the method is gradient descent."
    prove_equivariant(proof, Shampoo(period=PERIOD, first_root=False), why)
