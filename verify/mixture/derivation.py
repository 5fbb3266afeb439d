"""Derives the population gradient by integrating, and Assumption 2 from it by solving."""

from dataclasses import dataclass
from functools import cache

import sympy
from sympy import Expr, ImmutableMatrix, Matrix

from verify.mixture.integrals import normal_integral
from verify.mixture.model import (
    a,
    alignment,
    clusters,
    gamma,
    mu,
    norm,
    omega,
    sigma,
    snr,
    w1,
    w2,
    weights,
)
from verify.search.normal import Phi, phi

# Stands for Lemma 4's lower bound on p₊ + p± + 2p₋.
mass_bound = sympy.Symbol("c", positive=True)

_shift = sympy.Dummy("shift", real=True)


@dataclass(frozen=True)
class Assumption2:
    """Eq. 11 is ω > `least_omega` and Eq. 12 is 1/S ≤ `most_noise`, both in terms of c.

    `lower_bounds` bound h's two entries from below, for γ in [0, π/2].
    """

    least_omega: Expr
    most_noise: Expr
    lower_bounds: tuple[Expr, Expr]


@cache
def _mean_relu() -> Expr:
    z = sympy.Dummy("z", real=True)
    integral = normal_integral(_shift + z, z, -_shift, sympy.oo)
    return sympy.expand(integral.subs({Phi(-_shift): 1 - Phi(_shift), phi(-_shift): phi(_shift)}))


def mean_relu(shift: Expr) -> Expr:
    """The mean of ReLU(shift + z), for a standard normal z."""
    return _mean_relu().xreplace({_shift: shift})


@cache
def loss() -> Expr:
    """One neuron's share of Eq. 8. Within a cluster, ⟨w, x⟩ is σ‖w‖ times (alignment + z)."""
    return sympy.Add(
        *(
            -cluster.label * cluster.probability * a * sigma * norm * mean_relu(alignment(cluster))
            for cluster in clusters()
        )
    )


@cache
def gradient() -> ImmutableMatrix:
    """The gradient of the loss in one neuron's weights, in γ, ω, μ, σ, a, w₁ and w₂."""
    return ImmutableMatrix([_collected(loss().diff(weight)) for weight in weights])


@cache
def field() -> ImmutableMatrix:
    """h = −∇L / (σa), in γ, ω, S, w₁ and w₂."""
    return gradient().applyfunc(lambda entry: _collected(in_terms_of_snr(-entry / (sigma * a))))


@cache
def in_terms_of_snr(expression: Expr) -> Expr:
    """Puts Sσ for μ, and cancels σ inside Φ and φ."""
    return expression.subs(mu, snr * sigma).replace(
        lambda part: isinstance(part, Phi | phi), lambda call: call.func(sympy.factor(call.args[0]))
    )


@cache
def assumption2() -> Assumption2:
    """Bounds h by Eq. 42 and Lemma 4, and solves "the bound is not negative" for S and ω."""
    first, second = (_lower_bound(entry) for entry in field())
    # On (0, π/4] the second bound is the smaller, as the claim `eq12` checks.
    noise = sympy.Dummy("noise", positive=True)
    (most_noise,) = sympy.solve(sympy.expand(noise * second.subs(snr, 1 / noise)), noise)
    # The cosine's term is negative, so no noise is allowed unless the sine's is positive.
    (least_omega,) = sympy.solve(sympy.expand(most_noise).coeff(sympy.sin(gamma)), omega)
    return Assumption2(least_omega, most_noise, (first, second))


def _lower_bound(entry: Expr) -> Expr:
    """The least value of an entry of h as the sums of Eq. 42 and Lemma 4 roam their ranges."""
    arguments = [alignment(cluster) for cluster in clusters()]
    p_plus, p_mixed, p_minus = chances = sympy.symbols("p:3", cls=sympy.Dummy)
    d_plus, d_mixed, d_minus = densities = sympy.symbols("d:3", cls=sympy.Dummy)
    mass, balance, tilt, density = sums = sympy.symbols("s:4", cls=sympy.Dummy)
    definitions = Matrix(sums) - Matrix(
        [
            p_plus + p_mixed + 2 * p_minus,
            p_plus + p_mixed - 2 * p_minus,
            p_plus - p_mixed,
            d_plus + d_mixed - 2 * d_minus,
        ]
    )
    names = {
        in_terms_of_snr(function(argument)): name
        for function, unknowns in ((Phi, chances), (phi, densities))
        for argument, name in zip(arguments, unknowns, strict=True)
    }
    in_sums = entry.xreplace(names).subs(sympy.solve(definitions, [*chances, d_plus]))
    linear = sympy.Poly(sympy.expand(in_sums), *sums)
    slope = {unknown: linear.coeff_monomial(unknown) for unknown in sums}
    if not _is_positive(slope[mass]) or linear.coeff_monomial(1) != 0:
        raise ArithmeticError("the entry of h is not of the form that Eq. 42 bounds")
    sizes = {balance: 2, tilt: 1, density: 2 * phi(0).rewrite(sympy.erf)}
    return mass_bound * slope[mass] - sum(_largest(slope[s]) * size for s, size in sizes.items())


def _largest(slope: Expr) -> Expr:
    """The most that a slope's size can be. An entry of w/‖w‖ is at most 1 in size."""
    worst = slope.subs(norm, 1).subs({w1: 1, w2: 1})
    return worst if _is_positive(worst) else -worst


def _is_positive(slope: Expr) -> bool:
    """Whether a slope is positive, or else negative, for γ in (0, π/2)."""
    trigonometry = {f(gamma): sympy.Dummy(positive=True) for f in (sympy.sin, sympy.cos)}
    answer: bool | None = slope.xreplace(trigonometry).is_positive
    if answer is None:
        raise ArithmeticError(f"the slope {slope} has no fixed sign")
    return answer


def _collected(expression: Expr) -> Expr:
    """The expression as a sum over its values of Φ and φ, each with a tidy coefficient."""
    calls = sorted(expression.atoms(Phi, phi), key=sympy.default_sort_key)
    names = [sympy.Dummy() for _ in calls]
    named = expression.xreplace(dict(zip(calls, names, strict=True)))
    slopes = sympy.expand(named).as_coefficients_dict(*names)
    if not set(slopes) <= set(names):
        raise ArithmeticError("the gradient is not linear in Φ and φ")
    return Matrix([sympy.factor(slopes[name]) for name in names]).dot(calls)
