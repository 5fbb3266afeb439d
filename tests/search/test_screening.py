import pytest

from verify.kernel import logic
from verify.kernel.smt import HasModel
from verify.search.screening import by_screened_smt
from verify.terms.formulas import compare
from verify.terms.term import ONE, ZERO, Sort, variable


def test_a_model_among_the_reals_does_not_hide_a_proof_about_integers():
    n = variable("n", Sort(integer=True))
    goal, premises = compare(n, ">=", ONE), [logic.assume(compare(n, ">", ZERO))]
    with pytest.raises(HasModel):
        by_screened_smt(goal, premises, [], "nlsat", 10_000)
    assert by_screened_smt(goal, premises, [], "smt", 10_000).conclusion is goal


def test_an_earlier_question_leaves_no_premise_behind():
    x = variable("x")
    goal = compare(x, ">", ZERO)
    assert by_screened_smt(goal, [logic.assume(compare(x, ">", ONE))], [], "nlsat", 10_000).query
    with pytest.raises(HasModel):
        by_screened_smt(goal, [], [], "nlsat", 10_000)
