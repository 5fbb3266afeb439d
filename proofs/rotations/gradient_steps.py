"""The numbered steps in the proof of Lemma 3. Every expectation is integrated, not quoted."""

import sympy
from sympy import Eq, Expr, Matrix, Symbol, cos, oo, sin

from proofs.rotations.mixture import m1, m2, normal_density, point
from proofs.rotations.notation import entrywise, name_gradient, name_neuron
from verify.claims import Phi, Proof, claim, facts, phi
from verify.exact.integrals import normal_integral
from verify.mixture.model import a, alignment, clusters, gamma, mu, omega, rotation, sigma, snr

theta, along, across = sympy.symbols("theta u v", real=True)
direction = Matrix([cos(theta), sin(theta)])
mean = Matrix([m1, m2])
SYMMETRY = [facts.PHI_SYMMETRIC, facts.DENSITY_EVEN, facts.PHI_BOUNDED]


def in_neuron_frame(centre: Matrix, unit: Matrix) -> Matrix:
    """A point of a cluster, from its noise along the unit vector and across it."""
    return centre + sigma * (along * unit + across * Matrix([-unit[1], unit[0]]))


def where_active(quantity: Expr, shift: Expr) -> Expr:
    """The integral of a polynomial in the noise over the half-plane u ≥ −shift."""
    return normal_integral(normal_integral(quantity, across, -oo, oo), along, -shift, oo)


def conditional_mean(quantity: Expr, shift: Expr) -> Expr:
    return where_active(quantity, shift) / where_active(sympy.S.One, shift)


def name_shift(proof: Proof) -> Symbol:
    why = "The cluster has the mean m, and the neuron points along (cos θ, sin θ)."
    return proof.let("z", mean.dot(direction) / sigma, why)


@claim("eq26", source="Eq. 26")
def noise_splits_into_independent_parts(proof: Proof) -> None:
    """A cluster's noise along a neuron and across it are independent standard normals, and only
    the first decides whether the neuron is active."""
    x = in_neuron_frame(mean, direction)
    jacobian = x.jacobian([along, across]).det()
    independent = (phi(along) * phi(across)).rewrite(sympy.erf)
    parallel = point.dot(direction) * direction
    proof.conclude(
        Eq(normal_density(x, mean) * jacobian, independent, evaluate=False),
        Eq(direction.dot(x), direction.dot(mean) + sigma * along, evaluate=False),
        Eq(direction.dot(parallel), direction.dot(point), evaluate=False),
        why="Change variables to the neuron's frame: the density factorises.",
    )


@claim("eq24", source="Eq. 24")
def gradient_is_a_sum_over_clusters(proof: Proof) -> None:
    """The gradient is −a·U(γ) times the clusters' mean of y·E[x; the neuron is active]."""
    proof.cite("eq26")
    neuron = name_neuron(proof)
    total = sympy.zeros(2, 1)
    for cluster, shift in zip(clusters(), neuron.alignments, strict=True):
        x = in_neuron_frame(cluster.mean.subs(mu, snr * sigma), Matrix(neuron.direction))
        active = Matrix([where_active(entry, shift) for entry in x])
        mirrored = {Phi(-shift): 1 - Phi(shift), phi(-shift): phi(shift)}
        proof.show(*entrywise(mirrored, mirrored.values()), using=SYMMETRY)
        total += cluster.probability * cluster.label * active.xreplace(mirrored)
    proof.conclude(*entrywise(name_gradient(proof), -a * rotation(gamma) * total))


@claim("eq25", source="Eq. 25")
def partial_mean_factors(proof: Proof) -> None:
    """E[x; active] is E[x | active] times the chance of being active, which is never 0."""
    proof.cite("eq26")
    shift = name_shift(proof)
    x = in_neuron_frame(mean, direction)
    chance = where_active(sympy.S.One, shift)
    proof.conclude(
        chance > 0,
        *entrywise(
            [where_active(entry, shift) for entry in x],
            (mean + sigma * direction * phi(-shift) / chance) * chance,
        ),
        using=SYMMETRY,
    )


@claim("eq27", source="Eq. 27")
def conditioning_moves_the_mean_along_the_neuron(proof: Proof) -> None:
    """Conditioning on an active neuron moves a cluster's mean along the neuron only."""
    proof.cite("eq26")
    shift = name_shift(proof)
    x = in_neuron_frame(mean, direction)
    moved = conditional_mean(direction.dot(x), shift) - direction.dot(mean)
    integrated = [conditional_mean(entry, shift) for entry in x]
    proof.conclude(*entrywise(integrated, direction * moved + mean), using=SYMMETRY)


@claim("eq28", source="Eq. 28")
def truncated_normal_mean(proof: Proof) -> None:
    """The mean of a normal variable that is confined to an interval."""
    start, end, centre = sympy.symbols("alpha beta m", real=True)
    proof.assume(start < end)
    low, high = proof.let("l", (start - centre) / sigma), proof.let("r", (end - centre) / sigma)
    ordered = proof.show(low < high)
    proof.show(Phi(low) < Phi(high), using=[facts.PHI_INCREASING, ordered])
    mass = normal_integral(sympy.S.One, along, low, high)
    integrated = normal_integral(centre + sigma * along, along, low, high) / mass
    printed = centre - sigma * (phi(high) - phi(low)) / (Phi(high) - Phi(low))
    proof.conclude(Eq(integrated, printed, evaluate=False))


@claim("eq29", source="Eq. 29")
def conditional_mean_of_a_cluster(proof: Proof) -> None:
    """E[x | active] = E[x] + σ·w̄·φ(−z)/(1 − Φ(−z)), where z = E⟨w̄, x⟩/σ."""
    proof.cite("eq26")
    shift = name_shift(proof)
    integrated = [conditional_mean(entry, shift) for entry in in_neuron_frame(mean, direction)]
    printed = sigma * direction * phi(-shift) / (1 - Phi(-shift)) + mean
    proof.conclude(*entrywise(integrated, printed), using=SYMMETRY)


@claim("eq36", source="Eqs. 23, 32, 36")
def chance_of_being_active(proof: Proof) -> None:
    """A cluster switches the neuron on with the chance p = Φ(⟨Uᵀw̄, μ⟩/σ) = Φ(⟨w̄, Uμ⟩/σ)."""
    proof.cite("eq26")
    neuron = name_neuron(proof)
    proof.show(
        *entrywise(neuron.alignments, [alignment(c).subs(mu, snr * sigma) for c in clusters()])
    )
    integrated = [where_active(sympy.S.One, shift) for shift in neuron.alignments]
    proof.conclude(*entrywise(integrated, neuron.chances), using=[facts.PHI_SYMMETRIC])


def _printed_alignments(factor: Expr) -> list[Expr]:
    ahead, behind = factor * (omega - 1 / omega), factor * (omega + 1 / omega)
    return [
        mu * (ahead * direction[0] + direction[1]),
        mu * (ahead * direction[0] - direction[1]),
        -mu * behind * direction[0],
    ]


_SUSPECT = {omega: 3, mu: 1, sigma: 1, theta: 0}
_UNTURNED = "θ is the neuron's angle in the frame that turns with the data."


def _state_eq34(proof: Proof, factor: Expr) -> None:
    derived = [cluster.mean.dot(direction) for cluster in clusters()]
    suspect = {symbol: value for symbol, value in _SUSPECT.items() if symbol != sigma}
    proof.conclude(*entrywise(_printed_alignments(factor), derived), test_at=suspect, why=_UNTURNED)


def _state_eq35(proof: Proof, factor: Expr) -> None:
    proof.cite("eq36")
    printed = [Phi(product / sigma) for product in _printed_alignments(factor)]
    derived = [Phi(cluster.mean.dot(direction) / sigma) for cluster in clusters()]
    proof.conclude(*entrywise(printed, derived), test_at=_SUSPECT, why=_UNTURNED)


@claim("eq34", source="Eq. 34", expected="fails")
def inner_products_as_printed(proof: Proof) -> None:
    """⟨w̄, μ₊⟩ = μ[(ω − 1/ω)w̄₁ + w̄₂], and likewise for μ± and μ₋."""
    _state_eq34(proof, sympy.S.One)


@claim("eq34-repaired", source="Eq. 34")
def inner_products(proof: Proof) -> None:
    """⟨w̄, μ₊⟩ = μ[½(ω − 1/ω)w̄₁ + w̄₂], and likewise for μ± and μ₋."""
    _state_eq34(proof, sympy.S.Half)


@claim("eq35", source="Eq. 35", expected="fails")
def chances_as_printed(proof: Proof) -> None:
    """p₊ = Φ(S[(ω − 1/ω)w̄₁ + w̄₂]), and likewise for p± and p₋."""
    _state_eq35(proof, sympy.S.One)


@claim("eq35-repaired", source="Eq. 35")
def chances(proof: Proof) -> None:
    """p₊ = Φ(S[½(ω − 1/ω)w̄₁ + w̄₂]), and likewise for p± and p₋."""
    _state_eq35(proof, sympy.S.Half)
