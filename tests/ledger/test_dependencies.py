import pytest
import sympy
from sympy import Eq

from tests.ledger.helpers import outcome
from verify.claims import sampled

x, y = sympy.symbols("x y", real=True)
r = sympy.Symbol("r", positive=True)


def bounded_below(proof):
    proof.assume(x > 0)
    proof.conclude(x + 1 / x >= 2)


def positive_symbol(proof):
    proof.conclude(r + 1 / r >= 2)


def false_claim(proof):
    proof.conclude(x > 0)


def merely_tested(proof):
    proof.conclude(sampled("a test passed", True, {}))


@pytest.mark.parametrize(("lemma", "symbol"), [(bounded_below, x), (positive_symbol, r)])
@pytest.mark.parametrize(("given", "verdict"), [(y > 1, "holds"), (y < -1, "fails")])
def test_a_lemma_applies_only_where_its_assumptions_hold(lemma, symbol, given, verdict):
    def write(proof):
        proof.assume(given)
        proof.use("lemma", where={symbol: y**3})
        proof.conclude(y**3 + 1 / y**3 >= 2)

    result = outcome(write, lemma=lemma)
    assert (result.verdict, result.relies_on) == (verdict, ("lemma",))


def test_a_lemma_cannot_be_restated_as_something_else():
    def write(proof):
        proof.assume(x > 0)
        proof.use("lemma", x + 1 / x >= 3)
        proof.conclude(x + 1 / x >= 3)

    assert outcome(write, lemma=bounded_below).verdict == "fails"


def test_a_lemma_keeps_a_division_that_its_assumptions_cancel():
    def lemma(proof):
        proof.assume(Eq(proof.let("q", 1 / x) * x, 1))
        proof.conclude(x**2 > 0)

    def write(proof):
        proof.use("lemma")
        proof.conclude(x**2 > 0)

    assert outcome(write, lemma=lemma).verdict == "fails"


def rest_on(claim_id):
    def write(proof):
        proof.cite(claim_id)
        proof.conclude(y**2 + 1 > y)

    return write


def test_nothing_rests_on_a_false_or_missing_claim():
    assert outcome(rest_on("lemma"), lemma=false_claim).verdict == "undecided"
    assert "did you mean lemma" in outcome(rest_on("lema"), lemma=bounded_below).reason


def test_a_cited_claim_lowers_the_evidence():
    assert outcome(rest_on("lemma"), lemma=bounded_below).evidence == "argued"


def test_a_circle_is_rejected():
    result = outcome(rest_on("second"), second=rest_on("third"), third=rest_on("main"))
    assert result.verdict == "undecided"
    assert "main → second → third → main" in result.reason
    assert "circle" in outcome(rest_on("main")).reason


def test_a_chain_may_be_longer_than_pythons_stack():
    def link(number):
        def write(proof):
            proof.assume(x > 0)
            proof.use(f"c{number - 1}")
            proof.conclude(x >= 0)

        return write

    chain = {f"c{number}": link(number) for number in range(1, 400)}
    assert outcome(link(400), c0=bounded_below, **chain).verdict == "holds"
