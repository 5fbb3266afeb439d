"""What the paper lacks: the exact condition for Lemma 1's conclusion."""

from typing import Any

from sympy import Abs, And, Eq, Equivalent, Expr, Implies, Matrix, Symbol, cos, pi, sin, sqrt

from proofs.rotations.circle import (
    END,
    assume_nonzero_weight,
    cosine,
    curve,
    in_quadrant,
    show_on_circle,
    sine,
    theta,
    unturned,
    use_quadrant,
)
from proofs.rotations.cusp import obtain_fold, use_peak
from proofs.rotations.cusp_ratio import assume_cusp, cusp, is_cusp
from proofs.rotations.notation import NONZERO_WEIGHT, entrywise, field_at
from proofs.rotations.turning import moved_to, show_turned_weight_is_nonzero
from verify.claims import Proof, Step, claim, define, exists, facts, for_all
from verify.mixture.model import gamma, rotation, w1, w2, weights

critical, bearing = Symbol("gamma_*", real=True), Symbol("psi", real=True)
length = Symbol("r", positive=True)

_SOURCE = "Beyond the paper"


def _field(w: Matrix) -> list[Expr]:
    entries = enumerate(field_at(gamma, weights), start=1)
    return [define(f"h_{index}", [gamma, w1, w2], entry)(gamma, *w) for index, entry in entries]


@claim("cusp-angle", source=_SOURCE)
def no_value_lies_beyond_the_cusps_ray(proof: Proof) -> None:
    """With (P, E) for h at γ = 0 at the cusp, E > 0, and E·h₁ ≥ P·|h₂| there for every w ≠ 0."""
    assume_cusp(proof)
    assume_nonzero_weight(proof)
    show_on_circle(proof, cusp)
    least, most = curve(cusp)
    top = proof.use("cusp-quadrant", where={theta: END})
    high = proof.show(most > 0, using=[top, proof.use("field-on-the-axes")])
    folded = obtain_fold(proof)
    bounds = proof.use("cusp-quadrant")
    signs = use_quadrant(proof, theta)
    use_quadrant(proof, cusp)
    outwards = [proof.use("field-points-outwards", where={theta: at}) for at in (theta, cusp)]
    along, across = curve(theta)
    inside = most * along >= least * across
    facing = least * cos(theta) + most * sin(theta)
    for side, leg in ((theta <= cusp, (theta, cusp)), (theta >= cusp, (cusp, theta))):
        with proof.case(side & (facing >= 0)):
            proof.show(inside, using=[use_peak(proof, (-most, least), *leg, outwards[1])])
    with proof.case(facing < 0, why="This needs P < 0."):
        proof.show(inside, using=[outwards[0], signs, high, bounds])
    unfolded = unturned(weights)
    further = proof.show(unfolded[0] >= along, Eq(Abs(unfolded[1]), across), using=[folded, bounds])
    beyond = most * unfolded[0] >= least * Abs(unfolded[1])
    proof.conclude(most > 0, beyond, using=[proof.show(inside), further, high])


def _least_entries() -> list[Expr]:
    least, most = curve(cusp)
    return [least * cos(gamma) - most * sin(gamma), least * sin(gamma) - most * cos(gamma)]


def _corner(side: int) -> Matrix:
    """The cusp's weight, or its mirror image, turned with the data."""
    return rotation(gamma) * Matrix([cos(cusp), side * sin(cusp)])


@claim("least-entries", source=_SOURCE)
def cusp_gives_the_least_entries(proof: Proof) -> None:
    """For γ in [0, π/2], h₁ ≥ P cos γ − E sin γ and h₂ ≥ P sin γ − E cos γ for every w ≠ 0. The
    cusp's weight and its mirror image, turned by γ, attain these bounds."""
    assume_cusp(proof)
    proof.assume(*in_quadrant(gamma), example={gamma: 0})
    assume_nonzero_weight(proof)
    show_on_circle(proof, cusp)
    signs = use_quadrant(proof, gamma)
    back = rotation(gamma).T * weights
    show_turned_weight_is_nonzero(proof, back)
    field, least = _field(weights), _least_entries()
    turned = proof.use("field-turns", *entrywise(field, rotation(gamma) * Matrix(unturned(back))))
    inside = proof.use("cusp-rectangle", where=moved_to(back))
    bounds = proof.show(field[0] >= least[0], field[1] >= least[1], using=[turned, inside, signs])
    attained = []
    for index, side in enumerate((1, -1)):
        w = _corner(side)
        unit = proof.show(Eq(w.dot(w), 1))
        proof.show(w.dot(w) > 0, using=[unit])
        attained.append(proof.show(Eq(_field(w)[index], least[index])))
    proof.conclude(bounds, *attained)


def _has_bearing(at: Expr) -> Any:
    """That H(w) makes this angle with the first axis, and has the length r."""
    along, across = unturned(weights)
    return And(at >= 0, at <= pi, Eq(along, length * cos(at)), Eq(Abs(across), length * sin(at)))


def between_critical_angles() -> Any:
    return And(gamma > critical, gamma < pi / 2 - critical)


@claim("exact-condition", source=_SOURCE)
def conclusion_holds_exactly_between_critical_angles(proof: Proof) -> None:
    """At γ = 0, there is a largest angle γ* between h and the first axis. For γ in [0, π/2], both
    entries of h are positive for every w ≠ 0 exactly when γ* < γ < π/2 − γ*."""
    proof.use("cusp-exists")
    proof.obtain(cusp, *is_cusp(cusp))
    show_on_circle(proof, cusp)
    least, most = curve(cusp)
    weight = Matrix([cos(cusp), sin(cusp)])
    high = proof.use("cusp-angle", most > 0, where=moved_to(weight))
    size = proof.let("R", sqrt(least**2 + most**2))
    long = proof.show(size > 0, using=[high])
    proof.use(facts.POLAR_ANGLE, where={"c": least / size, "s": most / size}, using=[long])
    polar = proof.obtain(
        critical,
        critical > -pi,
        critical <= pi,
        Eq(least, size * cos(critical)),
        Eq(most, size * sin(critical)),
        why="γ* is the angle of h at the cusp.",
    )
    upper = proof.show(sin(critical) > 0, using=[polar, high, long])
    proof.show(critical > 0, critical < pi, using=[upper, facts.SINE_SIGN])
    reached = proof.show(*entrywise(unturned(weight), [least, most]))
    attained = proof.show(
        exists([w1, w2, length], NONZERO_WEIGHT, _has_bearing(critical)),
        at=[*weight, size],
        using=[reached, polar, high, long],
    )
    largest = _show_largest(proof, size, polar, long)
    exact = _show_exact(proof, size, polar, long)
    proof.conclude(exists(critical, attained, largest, exact), at=[critical])


def _show_largest(proof: Proof, size: Expr, polar: Step, long: Step) -> Step:
    symbols, given = [w1, w2, length, bearing], And(NONZERO_WEIGHT, _has_bearing(bearing))
    with proof.take(symbols, given):
        inside = proof.use("cusp-angle")
        excess = sine(bearing - critical)
        cross = sin(bearing) * cos(critical) - cos(bearing) * sin(critical)
        (least, most), (along, across) = curve(cusp), unturned(weights)
        area = proof.show(
            Eq(least * Abs(across) - most * along, length * size * cross),
            using=[polar, proof.show(given)],
        )
        crossed = proof.show(cross <= 0, using=[inside, area, long])
        within = proof.show(excess <= 0, using=[crossed, proof.show(Eq(excess, cross))])
        proof.show(bearing <= critical, using=[within, facts.SINE_SIGN])
    return proof.show(for_all(symbols, Implies(given, bearing <= critical)))


def _show_exact(proof: Proof, size: Expr, polar: Step, long: Step) -> Step:
    positive = And(*(entry > 0 for entry in _field(weights)))
    everywhere = for_all([w1, w2], Implies(NONZERO_WEIGHT, positive))
    exact = Equivalent(everywhere, between_critical_angles())
    least = _least_entries()
    with proof.take(gamma, *in_quadrant(gamma)):
        waves = [cosine(gamma + critical), sine(gamma - critical)]
        unit = rotation(gamma) * Matrix([[cos(critical)] * 2, [sin(critical), -sin(critical)]])
        added = proof.show(*entrywise(waves, unit.diagonal()))
        scaled = proof.show(
            *entrywise(least, [size * wave for wave in waves]), using=[added, polar]
        )
        margins = And(least[0] > 0, least[1] > 0)
        signs = proof.show(
            Equivalent(And(waves[0] > 0, waves[1] > 0), between_critical_angles()),
            using=[facts.SINE_SIGN, facts.COSINE_SIGN],
        )
        angles = proof.show(
            Equivalent(margins, between_critical_angles()), using=[scaled, signs, long]
        )
        with proof.suppose(between_critical_angles()):
            clear = proof.show(margins, using=[angles])
            with proof.take([w1, w2], NONZERO_WEIGHT):
                proof.show(positive, using=[proof.use("least-entries"), clear])
            proof.show(everywhere)
        with proof.suppose(everywhere):
            general = proof.show(everywhere)
            attained = proof.use("least-entries", where={w1: 1, w2: 0})
            corners = [proof.use(general, where=[*_corner(side)]) for side in (1, -1)]
            proof.show(between_critical_angles(), using=[attained, *corners, angles])
        proof.show(exact)
    return proof.show(for_all(gamma, Implies(And(*in_quadrant(gamma)), exact)))
