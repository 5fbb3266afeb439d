import pytest
import sympy
from sympy import Eq, sign

from tests.ledger.helpers import outcome

total, other, push, start = sympy.symbols("s q u c", real=True)


@pytest.mark.parametrize(
    ("first", "closed_form", "verdict"),
    [
        (0, lambda t: t**2, "holds"),
        (1, lambda t: t**2, "fails"),
        (0, lambda t: t, "fails"),
    ],
)
def test_induction_checks_the_first_step_and_the_next(first, closed_form, verdict):
    def write(proof):
        run = proof.run({total: first, other: 1}, {total: total + other, other: other + 2})
        with run.induction(Eq(total, closed_form(run.time)), Eq(other, 2 * run.time + 1)):
            pass
        proof.conclude(Eq(total, closed_form(run.time)))

    assert outcome(write).verdict == verdict


def test_an_abbreviation_moves_with_the_run():
    def write(proof):
        run = proof.run({total: 0}, {total: total + 1})
        with run.induction(Eq(proof.let("alias", total), 0)):
            pass
        proof.conclude(Eq(total, 0))

    assert outcome(write).witness == {"t": "1"}


def counting(proof):
    """total = t, and its pace total/(t + 1), which tends to 1."""
    run = proof.run({total: 0}, {total: total + 1})
    with run.induction(Eq(total, run.time)):
        pass
    return run, proof.let("v", total / (run.time + 1))


@pytest.mark.parametrize(("limit", "verdict"), [(1, "holds"), (0, "undecided"), (2, "undecided")])
def test_a_squeeze_finds_only_the_true_limit(limit, verdict):
    def write(proof):
        run, pace = counting(proof)
        proof.conclude(run.squeeze(pace, limit, within=5))

    assert outcome(write).verdict == verdict


@pytest.mark.parametrize(
    ("function", "limit", "verdict"),
    [
        (lambda v: 1 / (v + 1), sympy.S.Half, "holds"),
        (lambda v: 1 / (v + 1), 1, "undecided"),
        (lambda v: sign(v - 1), 0, "undecided"),
        (lambda v: (v - 1) * total, 0, "undecided"),
        (lambda v: (v**2 - 1) / (v - 1) - v, 0, "undecided"),
    ],
)
def test_a_limit_passes_only_through_continuous_functions(function, limit, verdict):
    def write(proof):
        run, pace = counting(proof)
        run.squeeze(pace, 1, within=1)
        proof.conclude(run.limit(function(pace), limit))

    assert outcome(write).verdict == verdict


def moving_bound(proof):
    run, pace = counting(proof)
    run.squeeze(pace, 0, within=total)


def assumed_state(proof):
    proof.assume(total < 1)
    counting(proof)


def signed_state(proof):
    signed = sympy.Symbol("r", positive=True)
    proof.run({signed: 1}, {signed: signed - 1})


def input_in_invariant(proof):
    """An input's next value is unknown."""
    run = proof.run({total: 0}, {total: total}, inputs=[push])
    with run.induction(Eq(push * run.time, 0)):
        pass


def impossible_run(proof):
    proof.run({total: 0}, {total: total + 1}, always=[total > 5])
    proof.conclude(total > 4)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (moving_bound, "changes along the run"),
        (assumed_state, "new symbols"),
        (signed_state, "new symbols"),
        (input_in_invariant, "not shown to follow"),
        (impossible_run, "can be met"),
    ],
)
def test_misused_runs_are_rejected(write, cause):
    result = outcome(write)
    assert result.verdict == "undecided"
    assert cause in result.reason
