"""Matrix checks as steps of a claim."""

import pytest
import sympy

from verify import InputError
from verify.claims import equal, matrices
from verify.exact.matrices.rules import Rule
from verify.ledger.claim import Claim
from verify.ledger.ledger import Ledger
from verify.ledger.matrices import refuted, unequal
from verify.ledger.symmetries import on_engine

n = sympy.Symbol("n", integer=True, positive=True)
U, one = matrices.symbol("U", n, n, "orthogonal"), matrices.eye(n)
ROOT, TWO = matrices.explicit([[sympy.sqrt(2)]]), matrices.explicit([[2]])


def checked(write_proof):
    return Ledger([Claim("mine", "", "", "holds", write_proof)]).result("mine")


def test_a_proof_is_symbolic_and_names_its_rules():
    check = equal(U.T @ U, one)
    result = checked(lambda proof: proof.conclude(check))
    assert (result.verdict, result.evidence) == ("holds", "symbolic")
    assert result.relies_on == check.relies_on == (Rule.RING, Rule.ORTHOGONAL)


def test_a_counterexample_is_certified():
    result = checked(lambda proof: proof.conclude(equal(U @ U, one)))
    assert (result.verdict, result.evidence) == ("fails", "certified")
    assert "U" in result.witness


def test_one_false_equation_fails_them_all():
    assert equal([U.T @ U, U], [one, U.T]).verdict == "fails"
    with pytest.raises(InputError, match="cannot compare 2 matrices with 1"):
        equal([U, U], [U])


def test_particular_matrices():
    assert (equal(ROOT @ ROOT, TWO).verdict, equal(ROOT @ ROOT, TWO).evidence) == (
        "holds",
        "certified",
    )
    assert [unequal(left, TWO).verdict for left in (ROOT, ROOT @ ROOT)] == ["holds", "fails"]
    with pytest.raises(InputError, match="only explicit"):
        unequal(U, one)


@pytest.mark.parametrize(("left", "verdict"), [(ROOT, "fails"), (ROOT @ ROOT, "undecided")])
def test_a_refutation_needs_its_steps(left, verdict):
    def write(proof):
        proof.conclude(refuted("it is 2", [proof.show(unequal(left, TWO))], {"it": str(left)}))

    assert checked(write).verdict == verdict


def test_a_refutation_without_steps_shows_nothing():
    assert refuted("anything", [], {"at": "0"}).verdict == "undecided"


@pytest.mark.parametrize(
    ("target", "shape", "verdict"),
    [("gd", (3, 4), "holds"), ("adam", (3, 4), "fails"), ("gd", (3, 1), "undecided")],
)
def test_the_engines_verdicts_carry_over(target, shape, verdict):
    check = on_engine(target, shape=shape)
    assert (check.verdict, check.evidence) == (verdict, "sampled")
