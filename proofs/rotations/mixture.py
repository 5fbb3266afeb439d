"""The mixture, its rotation and Bayes' rule: Section 4.1, and the means in Appendix B.1."""

import sympy
from sympy import Eq, Equivalent, Expr, Matrix, Rational, cos, exp, log, pi, sin

from proofs.rotations.half_planes import NOISE, of_noise, use_plain_mean
from proofs.rotations.notation import PRINTED_MEANS, entrywise
from proofs.rotations.population import COINS, named_sample, sample
from verify.claims import Proof, claim, facts, function, normal_mean
from verify.mixture.model import assumption1, clusters, gamma, mu, omega, rotation, sigma, snr

x1, x2, m1, m2 = sympy.symbols("x_1 x_2 m_1 m_2", real=True)
point = Matrix([x1, x2])


def normal_density(x: Matrix, mean: Matrix) -> Expr:
    return exp(-(x - mean).dot(x - mean) / (2 * sigma**2)) / (2 * pi * sigma**2)


def joint_density(label: int, x: Matrix) -> Expr:
    """The density of the unrotated mixture at x, together with this label."""
    return sum(c.probability * normal_density(x, c.mean) for c in clusters() if c.label == label)


@claim("assumption1", source="Assumption 1")
def assumption1_is_consistent(proof: Proof) -> None:
    """Its means give back ω = (μ₁ + μ₃)/μ₂, and put the origin on the boundary of Bayes' rule."""
    mu1, mu2, mu3 = assumption1()
    origin = sympy.zeros(2, 1)
    proof.conclude(
        Eq((mu1 + mu3) / mu2, omega, evaluate=False),
        Eq(joint_density(1, origin), joint_density(-1, origin), evaluate=False),
        why="All three means are equally far from the origin, so both labels are equally likely.",
    )


@claim("eq7", source="Eqs. 3, 6, 7")
def rotating_the_data_rotates_the_means(proof: Proof) -> None:
    """U(γ) is a rotation, and turning a cluster by it only turns the cluster's mean: the two have
    the same density, and give any function F the same mean."""
    turn, mean, noise = rotation(gamma), Matrix([m1, m2]), sigma * Matrix(NOISE)
    quantity = function("F")
    moved = quantity(*(turn * mean + noise))
    proof.use(facts.NORMAL_TURNS, where={"f": of_noise(moved), "c": cos(gamma), "s": sin(gamma)})
    proof.conclude(
        *entrywise(turn.T * turn, sympy.eye(2)),
        Eq(turn.det(), 1, evaluate=False),
        Eq(
            normal_density(turn.T * point, mean), normal_density(point, turn * mean), evaluate=False
        ),
        Eq(normal_mean(quantity(*(turn * (mean + noise))), NOISE), normal_mean(moved, NOISE)),
    )


@claim("eq10", source="Eqs. 9, 10")
def bayes_rule(proof: Proof) -> None:
    """At γ = 0 the label +1 is at least as likely as −1 exactly where Eq. 10 says."""
    positive = proof.let("P_+", joint_density(1, point), "The density of x with each label.")
    negative = proof.let("P_-", joint_density(-1, point))
    bend = proof.let("k", log((1 + exp(-2 * mu * x2 / sigma**2)) / 2))
    score = proof.let(
        "s",
        mu * (omega * x1 + x2) / sigma**2 + bend,
        why="The log-odds. To evaluate them, write μx₂/σ² + k as log cosh(μx₂/σ²): as printed, "
        "the exponential overflows for very negative x₂.",
    )
    odds = proof.show(
        Eq(positive, exp(score) * negative),
        using=[facts.EXP_POSITIVE],
        why="The squares of x cancel, as the clusters share a covariance, and so do those of the "
        "means, by Assumption 1.",
    )
    possible = proof.show(negative > 0, using=[facts.EXP_POSITIVE])
    by_score = proof.show(
        Equivalent(positive >= negative, score >= 0), using=[facts.EXP_ONE, odds, possible]
    )
    proof.conclude(
        Equivalent(positive >= negative, x2 >= -omega * x1 - sigma**2 / mu * bend), using=[by_score]
    )


@claim("eq22", source="Eqs. 22, 30, 31")
def cluster_means(proof: Proof) -> None:
    """Eq. 5 and Assumption 1 give three clusters, with the printed means μ₊, μ± and μ₋."""
    equations = []
    for (label, coin), printed in zip(COINS, (*PRINTED_MEANS, PRINTED_MEANS[-1]), strict=True):
        for entry in sample(label, coin, 0):
            use_plain_mean(proof, entry)
        means = [normal_mean(entry, NOISE) for entry in named_sample(label, coin, 0)]
        equations += entrywise(means, snr * sigma * printed)
    derived = Matrix.hstack(*(cluster.mean for cluster in clusters()))
    proof.conclude(*equations, *entrywise(derived, mu * Matrix.hstack(*PRINTED_MEANS)))


@claim("eq33", source="Eq. 33")
def cluster_probabilities(proof: Proof) -> None:
    """The clusters +, ± and − have the probabilities ¼, ¼ and ½."""
    derived = [
        proof.let(name, cluster.probability)
        for name, cluster in zip(("P_+", r"P_\pm", "P_-"), clusters(), strict=True)
    ]
    proof.conclude(*entrywise(derived, [Rational(1, 4), Rational(1, 4), Rational(1, 2)]))


@claim("eq38", source="Eq. 38")
def rotated_means(proof: Proof) -> None:
    """The rotated means, written in the columns u₁ and u₂ of U(γ)."""
    u1, u2 = Matrix([cos(gamma), sin(gamma)]), Matrix([-sin(gamma), cos(gamma)])
    ahead, behind = (omega - 1 / omega) / 2, (omega + 1 / omega) / 2
    printed = mu * Matrix.hstack(ahead * u1 + u2, ahead * u1 - u2, -behind * u1)
    derived = rotation(gamma) * Matrix.hstack(*(cluster.mean for cluster in clusters()))
    proof.conclude(*entrywise(derived, printed))
