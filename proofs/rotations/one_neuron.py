"""Exact runs of Eq. 1 with one neuron, a = 1 and the correlation loss, for counterexamples."""

from collections.abc import Callable

import sympy
from sympy import Rational

from proofs.rotations.updates import Rule
from verify.claims import matrices
from verify.exact.matrices.evaluation import exact_value, worked_out
from verify.exact.matrices.terms import Term

COS, SIN = Rational(3, 5), Rational(4, 5)
SECTION6 = {
    "eta": Rational(1, 100),
    "epsilon": Rational(1, 10**8),
    "beta1": Rational(9999, 10000),
    "beta2": Rational(9999, 10000),
}


def output(weights: Term, inputs: Term) -> Term:
    return matrices.entrywise(lambda z: sympy.Max(z, 0), weights @ inputs)


def gradient_on(samples: Term) -> Callable[[Term], Term]:
    """For samples that are rows and have the label +1. The weights are a row too."""

    def gradient(weights: Term) -> Term:
        active = matrices.entrywise(lambda z: sympy.Max(sympy.sign(z), 0), weights @ samples.T)
        return worked_out(-active @ samples / samples.shape[0])

    return gradient


def run(rule: Rule, gradient: Callable[[Term], Term], start: Term, steps: int) -> Term:
    weights, state = start, rule.start(start)
    for count in range(1, steps + 1):
        weights, state = rule.step(count, weights, gradient(weights), state)
        weights, state = worked_out(weights), tuple(map(worked_out, state))
    return weights


def text_of(**terms: Term) -> dict[str, str]:
    """Constant terms as a witness."""
    return {name: str(exact_value(term).tolist()) for name, term in terms.items()}
