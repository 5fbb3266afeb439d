"""Slips that an honest author makes, none of which may give a wrong verdict or evidence."""

import pytest
import sympy
from sympy import Eq, Rational, Symbol, exp

from tests.ledger.helpers import outcome
from verify import InputError
from verify.claims import (
    Flow,
    Update,
    equal,
    facts,
    has_limit,
    invariant,
    matrices,
    on_box,
    sampled,
)

x, y = sympy.symbols("x y", real=True)
n = Symbol("n", integer=True, positive=True)
V, M = matrices.symbol("v", n), matrices.symbol("M", n, n)
GD = Flow(lambda loss, z: -loss.gradient(z))


def test_a_symbol_that_was_declared_twice_refutes_nothing():
    def write(proof):
        proof.assume(x > 0)
        proof.conclude(Symbol("x") + 1 > 0)

    result = outcome(write)
    assert result.verdict == "undecided"
    assert "two different symbols are called x" in result.reason
    with pytest.raises(InputError, match="two different symbols"):
        equal(x * V, Symbol("x") * V)


@pytest.mark.parametrize(("assumption", "verdict"), [(x > 0, "undecided"), (x < 5, "fails")])
def test_a_checks_witness_must_meet_the_assumptions(assumption, verdict):
    def cross_check(proof):
        proof.assume(assumption)
        proof.conclude(x**2 + 1 > x)
        proof.cross_check(on_box("x > 0", x=(-1, 1)))

    assert outcome(cross_check).verdict == verdict


def test_a_matrix_step_sees_abbreviations():
    result = outcome(lambda proof: proof.conclude(equal(proof.let("c", x + 7) * V, (x + 7) * V)))
    assert (result.verdict, result.witness) == ("holds", None)


def test_a_checks_witness_must_be_a_state_of_the_run():
    def write(proof):
        proof.run(start={x: 0}, update={x: x})
        proof.conclude(equal(x * V, 0 * V))

    assert outcome(write).verdict == "undecided"


def _divide_in_the_conclusion(proof, divisor):
    proof.conclude(Eq(proof.let("u", 1 / divisor) * divisor, 1))


def _divide_in_a_run(proof, divisor):
    proof.run(start={y: 0}, update={y: y + 1 / divisor})
    proof.conclude(y**2 + 1 > y)


def _divide_in_a_used_claim(proof, divisor):
    proof.use("square", where={y: 1 / divisor})
    proof.conclude(1 / divisor**2 + 1 > 1 / divisor)


@pytest.mark.parametrize(
    "finish", [_divide_in_the_conclusion, _divide_in_a_run, _divide_in_a_used_claim]
)
def test_a_domain_that_only_intervals_show_is_not_symbolic(finish):
    def write(proof):
        proof.assume(x >= 0, x <= 1)
        proof.show(exp(x) - x**3 > 0, over={x: (0, 1)})
        finish(proof, exp(x) - x**3)

    result = outcome(write, square=lambda proof: proof.conclude(y**2 + 1 > y))
    assert (result.verdict, result.evidence) == ("holds", "certified")


def test_a_box_that_only_samples_show_to_cover_is_not_certified():
    def tail(proof):
        proof.assume(exp(x) <= 2)
        proof.show(sampled("a test passes", True, {}))
        proof.show(exp(x) >= 1 + x, using=[facts.EXP_TANGENT])
        proof.conclude(x <= 1)

    def rest_on_it(proof):
        proof.assume(x >= 0, exp(x) <= 2)
        proof.use("tail")
        proof.conclude(sympy.cos(x) > 0, over={x: (0, 1)})

    assert outcome(rest_on_it, tail=tail).evidence == "sampled"


def test_a_condition_that_no_run_keeps_is_contradictory():
    def write(proof):
        run = proof.run(start={x: 0}, update={x: x + 1}, always=[x < 5])
        with run.induction(Eq(x, run.time)):
            pass
        proof.conclude(run.squeeze(x, 0, within=100))

    result = outcome(write)
    assert result.verdict == "undecided"
    assert "no run meets `always`" in result.reason


def test_checks_joined_by_and_do_not_hold():
    false, true = equal(M.T, M), equal(M.T.T, M)
    assert outcome(lambda proof: proof.conclude(false and true)).verdict == "undecided"


def test_a_step_of_several_checks_holds_only_if_all_do():
    def write(proof):
        proof.show(equal(M.T, M), equal(M.T.T, M))
        proof.conclude(x**2 + 1 > x)

    assert outcome(write).verdict == "undecided"


def test_a_failed_test_needs_no_figures():
    assert outcome(lambda proof: proof.conclude(sampled("it works", False, {}))).verdict == "fails"


def test_a_rules_own_matrix_is_not_the_groups():
    def turned_descent(name):
        turn = matrices.symbol(name, n, n, "orthogonal")
        return Flow(lambda loss, z: -turn @ loss.gradient(z))

    assert invariant(turned_descent("B"), "orthogonal").verdict == "fails"
    with pytest.raises(InputError, match="the name A is taken"):
        invariant(turned_descent("A"), "orthogonal")


def test_a_rules_own_scalar_is_not_the_step_size():
    def with_decay(name):
        decay = Symbol(name, positive=True)
        return Update(lambda loss, h, z: z - h * (loss.gradient(z) + decay * z))

    assert has_limit(with_decay("beta"), GD).verdict == "fails"
    with pytest.raises(InputError, match="the name alpha is taken"):
        has_limit(with_decay("alpha"), GD)
    with pytest.raises(InputError, match="the name alpha is taken"):
        with_decay("alpha").limit()


@pytest.mark.parametrize(
    "term",
    [matrices.inverse(V @ V.T), matrices.power(M, 2), matrices.power(M, Rational(1, 2))],
    ids=["only at size 1", "square", "root"],
)
def test_a_term_that_is_hardly_ever_defined_proves_nothing(term):
    assert equal(term, term + 0 * M).verdict == "undecided"
