"""What the paper lacks: the error rates of the classifiers that it compares."""

import sympy
from flint import acb, arb
from sympy import Eq, Expr, Matrix, Rational, Symbol, cos, oo, pi, sin

from proofs.rotations.notation import EQ19
from verify.claims import Phi, Proof, claim
from verify.exact.integrals import normal_integral
from verify.exact.logic.formulas import compare
from verify.kernel.balls import enclose, normal_cdf, precision
from verify.ledger.records import Check
from verify.mixture.model import clusters, mu, omega, sigma, snr
from verify.results import Verdict

# The angle from the mixture's axis of symmetry to the line's normal.
delta = Symbol("delta", real=True)
_ahead, _behind = snr * (omega - 1 / omega) / 2, snr * (omega + 1 / omega) / 2

LINE_ERROR: Expr = (
    Phi(-_ahead * cos(delta) - snr * sin(delta)) / 4
    + Phi(-_ahead * cos(delta) + snr * sin(delta)) / 4
    + Phi(-_behind * cos(delta)) / 2
)
GD_ERROR: Expr = (Phi(-_ahead) + Phi(-_behind)) / 2

# Bayes' error is integrated over this many standard deviations; the rest is bounded.
REACH = 12


def _integrated_error(angle: Expr) -> Expr:
    """Each cluster errs where its noise along the normal outweighs its mean's signed distance."""
    noise, normal = sympy.Dummy(real=True), Matrix([cos(angle), sin(angle)])
    distances = (
        (c, c.label * c.mean.subs(mu, snr * sigma).dot(normal) / sigma) for c in clusters()
    )
    return sum(
        cluster.probability * normal_integral(sympy.S.One, noise, -oo, -sympy.expand(distance))
        for cluster, distance in distances
    )


@claim("error-line", source="Beyond the paper")
def error_of_a_line(proof: Proof) -> None:
    """The error rate of a line through the origin, whose normal makes the angle δ with the
    mixture's axis. SignGD's limit x₁ = −x₂ has δ = π/4 − γ."""
    proof.cite("eq26")
    proof.conclude(
        Eq(proof.let("E", _integrated_error(delta), shown_as="the integrated error"), LINE_ERROR)
    )


@claim("error-gd", source="Beyond the paper")
def error_of_the_symmetric_line(proof: Proof) -> None:
    """The line with δ = 0, which is GD's limit, errs at the rate
    ½Φ(−S(ω − 1/ω)/2) + ½Φ(−S(ω + 1/ω)/2), whatever γ."""
    proof.by_hand("GD's limit is the line with δ = 0, by Vasudeva et al. and GD's equivariance")
    error = proof.let("E", _integrated_error(Rational(0)), shown_as="the integrated error")
    proof.conclude(Eq(error, GD_ERROR))


def bayes_error(slope: Expr, ratio: Expr) -> arb:
    """A ball around the error rate of Eq. 10, with x₁ integrated in closed form and x₂ by Arb."""
    with precision(80):
        values = {omega: slope, snr: ratio}
        s, w, ahead, behind = (acb(enclose(term, values)) for term in (snr, omega, _ahead, _behind))

        def cdf(z: acb) -> acb:
            return (-z / acb(2).sqrt()).erfc() / 2

        def pdf(z: acb) -> acb:
            return (-z * z / 2).exp() / (2 * acb.pi()).sqrt()

        def integrand(x2: acb, analytic: bool) -> acb:
            edge = -(s * x2).cosh().log(analytic=analytic) / (s * w)
            # The boundary is even in x₂, so the two positive clusters err alike.
            return (pdf(x2 - s) * cdf(edge - ahead) + pdf(x2) * cdf(-behind - edge)) / 2

        end = REACH + int(s.real.upper().ceil().unique_fmpz())
        inside = acb.integral(integrand, -end, end, abs_tol=arb(2) ** -50).real
        return inside + (2 * normal_cdf(arb(-REACH))).union(0)


@claim("error-order", source="Section 2")
def rotated_signgd_errs_most(proof: Proof) -> None:
    """At Eq. 19's parameters and γ = π/32, Bayes' rule errs less than GD's limit, and SignGD's
    limit over ten times as often as GD's."""
    proof.cite("eq10")
    proof.cite("error-line")
    proof.cite("error-gd")
    proof.cite("figure1b", why="Assumption 2 fails here, but SignGD's limit is still x₁ = −x₂.")
    gd = proof.let("E_{GD}", GD_ERROR.xreplace(EQ19))
    line = proof.let("E_{SignGD}", LINE_ERROR.xreplace({**EQ19, delta: pi / 4 - pi / 32}))
    proof.show(compare(line, ">", 10 * gd))
    bayes, symmetric = bayes_error(EQ19[omega], EQ19[snr]), enclose(GD_ERROR, EQ19)
    rates = (
        f"the error rates are {bayes.str(10, radius=False)} and {symmetric.str(10, radius=False)}"
    )
    verdict: Verdict = "holds" if bayes < symmetric else "undecided"
    proof.conclude(
        Check("Bayes' rule errs less than GD's limit", verdict, "certified", "Arb", detail=rates)
    )
