"""How h turns with the data, and its signs at the angles that the paper leaves out."""

from sympy import Abs, And, Eq, Expr, Matrix, Or, Symbol, cos, pi, sign, sin
from sympy.logic.boolalg import Boolean

from proofs.rotations.circle import cosine, sine
from proofs.rotations.notation import (
    NONZERO_WEIGHT,
    assume_assumption2,
    entrywise,
    name_field,
    name_unturned_field,
    show_octant,
)
from verify.claims import Proof, Step, claim, facts, for_all, time
from verify.mixture.model import gamma, rotation, w1, w2, weights

MIRRORED = Matrix([w1, -w2])


def moved_to(w: Matrix) -> dict[Symbol, Expr]:
    return dict(zip(weights, w, strict=True))


def use_turning(proof: Proof, angle: Expr) -> tuple[list[Symbol], list[Symbol], Step]:
    """h at the angle, the unturned field H at Uᵀw, and the step h = U·H."""
    field = name_field(proof, angle)
    unturned = name_unturned_field(proof, "H", rotation(angle).T * weights, "the turned-back w")
    turned = entrywise(field, rotation(angle) * Matrix(unturned))
    return field, unturned, proof.use("field-turns", *turned, where={gamma: angle})


def show_turned_weight_is_nonzero(proof: Proof, w: Matrix) -> None:
    same = proof.show(Eq(w.dot(w), weights.dot(weights), evaluate=False))
    proof.show(w.dot(w) > 0, using=[same])


def show_within_wider_cone(proof: Proof, along: Symbol, across: Symbol, *known: Step) -> Step:
    """A vector within γ ≤ π/4 of the first axis is within π/2 − γ of it."""
    forward = proof.show(along > Abs(across), using=known)
    return proof.show(along * cos(gamma) > Abs(across) * sin(gamma), using=[forward, *known])


@claim("field-turns", source="Beyond the paper")
def field_turns_with_the_data(proof: Proof) -> None:
    """h at the angle γ is U(γ) times H(Uᵀw), where H is h at the angle 0."""
    proof.assume(NONZERO_WEIGHT)
    back = rotation(gamma).T * weights
    show_turned_weight_is_nonzero(proof, back)
    field = name_field(proof)
    unturned = name_unturned_field(proof, "H", back, "the turned-back w")
    proof.conclude(*entrywise(field, rotation(gamma) * Matrix(unturned)))


@claim("field-mirrors", source="Beyond the paper")
def field_mirrors_in_the_first_axis(proof: Proof) -> None:
    """At the angle 0, mirroring w in the first axis mirrors h."""
    proof.assume(NONZERO_WEIGHT)
    here = name_unturned_field(proof, "H", weights, "w")
    there = name_unturned_field(proof, "K", MIRRORED, "the mirrored w")
    proof.conclude(Eq(there[0], here[0]), Eq(there[1], -here[1]))


@claim("lemma1-cone", source="Beyond the paper")
def unturned_field_lies_in_a_cone(proof: Proof) -> None:
    """Under Assumption 2, h at the angle 0 stays within γ of the first axis."""
    assume_assumption2(proof)
    proof.assume(NONZERO_WEIGHT)
    unturned = name_unturned_field(proof, "H", weights, "w")
    sides = []
    for w, side in ((weights, 1), (MIRRORED, -1)):
        ahead = rotation(gamma) * w
        show_turned_weight_is_nonzero(proof, ahead)
        turned = rotation(gamma) * Matrix([unturned[0], side * unturned[1]])
        positive = (entry > 0 for entry in turned)
        sides.append(proof.use("lemma1-field", *positive, where=moved_to(ahead)))
    proof.conclude(unturned[0] * sin(gamma) > Abs(unturned[1]) * cos(gamma), using=sides)


def _folds_to_gamma(angle: Expr) -> Boolean:
    square = cosine(angle) ** 2
    return Or(Eq(square, cos(gamma) ** 2), Eq(square, sin(gamma) ** 2))


@claim("quarter-turns", source="Section 4.2")
def quarter_turns_fold_back(proof: Proof) -> None:
    """For every whole k, the angles Γ = ±γ + kπ/2 fold to γ: cos²Γ is cos²γ or sin²γ."""
    turns = Symbol("k", integer=True)
    with proof.induction(Eq(sine(time * pi), 0)):
        proof.show(Eq(sine((time + 1) * pi), -sine(time * pi)))
    never = proof.show(for_all(time, Eq(sine(time * pi), 0)))
    with proof.case(turns >= 0):
        proof.use(never, where=[turns])
    with proof.case(turns < 0):
        proof.use(never, where=[-turns])
        proof.show(Eq(sine(-turns * pi), -sine(turns * pi)))
    flat = proof.show(Eq(sine(turns * pi), 0))
    folds = []
    for side in (1, -1):
        angle = side * gamma + turns * pi / 2
        square = cosine(angle) ** 2
        gaps = (square - cos(gamma) ** 2) * (square - sin(gamma) ** 2)
        factored = proof.show(Eq(4 * gaps, -sine(turns * pi) * sine(4 * side * gamma + turns * pi)))
        folds.append(proof.show(_folds_to_gamma(angle), using=[factored, flat]))
    proof.conclude(*folds)


@claim("quadrants", source="Section 4.2")
def signs_at_every_other_angle(proof: Proof) -> None:
    """If Assumption 2 holds at γ, then at each angle Γ that folds to γ, h has the signs of
    (cos Γ, sin Γ) for every w ≠ 0."""
    angle = Symbol("Gamma", real=True)
    assume_assumption2(proof)
    proof.assume(
        NONZERO_WEIGHT,
        _folds_to_gamma(angle),
        example={angle: 3 * pi / 4},
        why="The second assumption says that Γ folds to γ, as each ±γ + kπ/2 does.",
    )
    octant = show_octant(proof)
    field, (along, across), turned = use_turning(proof, angle)
    back = rotation(angle).T * weights
    show_turned_weight_is_nonzero(proof, back)
    cone = along * sin(gamma) > Abs(across) * cos(gamma)
    narrow = proof.use("lemma1-cone", cone, where=moved_to(back))
    wide = show_within_wider_cone(proof, along, across, narrow, octant)
    sizes = Abs(cos(angle)), Abs(sin(angle))
    folded = proof.show(
        Or(*(And(*entrywise(pair, (cos(gamma), sin(gamma)))) for pair in (sizes, sizes[::-1]))),
        using=[facts.PYTHAGORAS, octant],
    )
    signs = []
    for entry, lead, rest in zip(field, (cos, sin), (sin, cos), strict=True):
        leads = along * Abs(lead(angle)) > Abs(across) * Abs(rest(angle))
        signs.append(Eq(sign(entry), sign(lead(angle))))
        ahead = proof.show(leads, along > 0, using=[narrow, wide, folded, octant])
        proof.show(signs[-1], using=[ahead, turned])
    proof.conclude(*signs)
