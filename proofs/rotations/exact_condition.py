"""What the paper lacks: how h turns with the data, the exact condition, and all other angles."""

from sympy import And, Eq, Equivalent, Matrix, Symbol, cos, pi, sin

from verify.claims import Proof, claim, facts
from verify.mixture.model import gamma, rotation


@claim("exact-condition", source="Beyond the paper")
def conclusion_holds_exactly_between_critical_angles(proof: Proof) -> None:
    """For γ in [0, π/2], Lemma 1's conclusion holds exactly when γ* < γ < π/2 − γ*, where γ* is
    the largest angle between h and the first axis at the angle 0."""
    proof.cite("field-turns", why="So the values of h are those of H, turned by γ.")
    proof.cite("field-mirrors", why="And H's values come in mirrored pairs, at the angles ±ψ.")
    length, angle = Symbol("rho", positive=True), Symbol("psi", real=True)
    proof.assume(gamma >= 0, gamma <= pi / 2, angle >= 0, angle <= pi)
    entries = []
    for name, side in (("h", angle), ("k", -angle)):
        value = rotation(gamma) * Matrix([length * cos(side), length * sin(side)])
        first, second = proof.let(f"{name}_1", value[0]), proof.let(f"{name}_2", value[1])
        total = gamma + side
        polar = proof.show(Eq(first, length * cos(total)), Eq(second, length * sin(total)))
        in_quadrant = proof.show(
            Equivalent(And(first > 0, second > 0), And(total > 0, total < pi / 2)),
            using=[facts.COSINE_SIGN, facts.SINE_SIGN, polar],
            why="Turning adds γ to the angle, and both entries are positive in the open quadrant.",
        )
        entries += [first > 0, second > 0]
    proof.by_hand("a continuous angle attains its largest value γ* on the circle, if H has no zero")
    proof.conclude(
        Equivalent(And(*entries), And(angle < gamma, gamma < pi / 2 - angle)), using=[in_quadrant]
    )
