"""A new sufficient condition: ω ≥ cot(γ/2) gives Lemma 1's conclusion, whatever S."""

from sympy import Abs, Eq, Expr, Rational, cos, cot, pi, sin, sqrt

from proofs.rotations.notation import (
    EXAMPLE,
    FIRST_OCTANT,
    NONZERO_WEIGHT,
    name_field,
    name_neuron,
    name_unturned_field,
    show_octant,
)
from proofs.rotations.turning import (
    MIRRORED,
    moved_to,
    show_turned_weight_is_nonzero,
    show_within_wider_cone,
    use_turning,
)
from verify.claims import Phi, Proof, claim, facts, phi
from verify.mixture.model import gamma, omega, rotation, snr, weights

SLOPE = (omega - 1 / omega) / 2


def least_slope() -> Expr:
    return cot(gamma / 2)


@claim("cone", source="Beyond the paper")
def field_stays_below_the_upper_cluster(proof: Proof) -> None:
    """For ω ≥ 1 + √2 and every S, h at the angle 0 points below the ray through μ₊."""
    ahead, behind = proof.let("A", SLOPE), proof.let("B", (omega + 1 / omega) / 2)
    proof.assume(omega >= 1 + sqrt(2), example=EXAMPLE)
    proof.show(ahead >= 1, why="In units of μ, μ₊ = (A, 1).")
    neuron = name_neuron(proof, angle=Rational(0))
    alpha, beta = neuron.direction
    upper, lower, _ = neuron.alignments
    middle = proof.let("z", snr * behind * alpha, "So z₋ = −z.")
    field = name_unturned_field(proof, "H", weights, "w")
    spread = proof.let("D", phi(upper) + phi(lower) - 2 * phi(-middle))
    pull = proof.let("P", ahead * Phi(lower) + behind * Phi(-middle))
    lever = proof.let("q", alpha - ahead * beta)
    split = proof.show(
        Eq(4 * (field[0] - ahead * field[1]), 2 * snr * pull + lever * spread),
        why="Across the ray the upper cluster's own pull drops out. What is left is the pull P "
        "of the other two, which is positive, and a term in the densities that it must beat.",
    )
    unit = proof.show(Eq(alpha**2 + beta**2, 1))
    lengths = proof.show(Eq(behind**2, ahead**2 + 1), behind > 0)
    close = proof.show(behind > ahead, 2 * behind <= 3 * ahead, using=[lengths])
    gap = proof.let("d", behind - ahead)
    small = proof.show(gap > 0, gap <= Rational(5, 12), using=[lengths])
    short = proof.show(lever <= behind, lever >= -behind, using=[unit, lengths])
    reach = Rational(11, 10)
    near = []
    for z, side in ((upper, 1), (lower, -1)):
        step = side * beta - gap * alpha
        bounded = proof.show(step <= reach, step >= -reach, using=[unit, small])
        apart = proof.show(Eq(z - middle, snr * step))
        why = "Neighbouring means are close, so their alignments are too." if side == 1 else ""
        near.append(proof.show(Abs(z - middle) <= reach * snr, using=[bounded, apart], why=why))
    even = proof.show(
        Eq(spread, phi(upper) + phi(lower) - 2 * phi(middle)), using=[facts.DENSITY_EVEN]
    )
    chances = proof.show(Phi(lower) > 0, Phi(-middle) > 0, using=[facts.PHI_BOUNDED])
    beaten = 2 * snr * pull + lever * spread > 0
    with proof.case((middle <= 0) | (lower >= 0), why="One of the two clusters is half active."):
        half = proof.show((2 * Phi(lower) >= 1) | (2 * Phi(-middle) >= 1), using=[facts.PHI_HALF])
        strong = proof.show(pull >= behind / 3, using=[half, chances, close])
        flat = proof.show(
            Abs(spread) <= reach * snr / 2, using=[facts.DENSITY_LIPSCHITZ, even, *near]
        )
        proof.show(beaten, using=[strong, flat, short, lengths])
    with proof.case((middle > 0) & (lower < 0), why="Both are mostly off, so P can be tiny."):
        leaning = proof.show(alpha > 0, beta > ahead * alpha, using=[lengths])
        against = proof.show(lever < 0, using=[leaning])
        beyond = proof.show(upper >= middle, using=[leaning, close])
        proof.show(phi(upper) <= phi(middle), using=[facts.DENSITY_DECREASING, beyond])
        tail = proof.show(
            phi(-lower) - phi(middle) <= middle * (Phi(middle) - Phi(-lower)),
            using=[facts.TRUNCATED_MEAN],
            why="The densities' term is just as tiny: bound it by the lower cluster's tail.",
        )
        room = proof.show(
            Phi(middle) - Phi(-lower) <= Phi(lower), using=[facts.PHI_SYMMETRIC, facts.PHI_BOUNDED]
        )
        proof.use(facts.DENSITY_EVEN, where={"x": lower})
        drop = proof.show(phi(lower) - phi(middle) <= middle * Phi(lower), using=[tail, room])
        thin = proof.show(spread <= reach * snr * Phi(lower), using=[drop, even, near[1], chances])
        strong = proof.show(3 * pull >= 2 * behind * Phi(lower), using=[chances, close])
        proof.show(beaten, using=[strong, thin, against, short, chances])
    proof.conclude(field[0] > ahead * field[1], using=[split])


@claim("cot-bound", source="Beyond the paper")
def steep_slopes_suffice(proof: Proof) -> None:
    """For γ in (0, π/4] and ω ≥ cot(γ/2), both entries of h are positive for every S and w ≠ 0."""
    proof.assume(
        *FIRST_OCTANT,
        NONZERO_WEIGHT,
        omega >= least_slope(),
        example=EXAMPLE,
        why="This puts μ₊ within γ of the first axis.",
    )
    octant = show_octant(proof)
    ahead = proof.let("A", SLOPE)
    halved = proof.show(Eq(cot(gamma / 2) * sin(gamma), 1 + cos(gamma)))
    cleared = proof.show(omega * sin(gamma) >= 1 + cos(gamma), using=[halved, octant])
    steep = proof.show(ahead * sin(gamma) >= cos(gamma), using=[facts.PYTHAGORAS, cleared, octant])
    proof.show(omega >= 1 + sqrt(2), using=[proof.show(ahead >= 1, using=[steep, octant])])
    field, (along, across), turned = use_turning(proof, gamma)
    back = rotation(gamma).T * weights
    sides = []
    for w, side in ((back, 1), (MIRRORED.xreplace(moved_to(back)), -1)):
        show_turned_weight_is_nonzero(proof, w)
        sides.append(proof.use("cone", along > side * ahead * across, where=moved_to(w)))
    between = proof.show(along > ahead * Abs(across), using=sides)
    narrow = proof.show(
        along * sin(gamma) > Abs(across) * cos(gamma), using=[between, steep, octant]
    )
    wide = show_within_wider_cone(proof, along, across, narrow, octant)
    proof.conclude(
        field[0] > 0,
        field[1] > 0,
        using=[turned, narrow, wide, octant],
        why="H lies between the rays through μ₊ and μ±, and turning by γ takes both of them into "
        "the first quadrant.",
    )


@claim("cot-bound-box", source="Beyond the paper")
def steep_slopes_suffice_on_a_box(proof: Proof) -> None:
    """In particular, for γ in [π/8, π/4], S in [0.1, 2] and ω from cot(γ/2) to 20, both entries
    of h are positive for every w ≠ 0."""
    proof.assume(
        gamma >= pi / 8,
        gamma <= pi / 4,
        snr >= Rational(1, 10),
        snr <= 2,
        omega >= least_slope(),
        omega <= 20,
        NONZERO_WEIGHT,
        example=EXAMPLE,
        why="The tests check this set a second time, by intervals.",
    )
    positive = [entry > 0 for entry in name_field(proof)]
    proof.conclude(*positive, using=[proof.use("cot-bound", *positive)])
