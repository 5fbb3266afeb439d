"""What the verdicts on Section 5, Appendices A to C and the essay rest on."""

import pytest
import sympy

from verify.exact.matrices.rules import Rule
from verify.ledger.discovery import builtin_ledger

# The results are shared with the test that checks every claim.
pytestmark = pytest.mark.xdist_group("ledger")

MODULES = """algorithm1 definition2 lemma5 lemma6 descent lemma7 egop_spectrum lemma8 theorem5
theorem2 controls shampoo_steps theorem6 soap limits groups euler functor"""
CLAIMS = [
    claim.id
    for claim in builtin_ledger().claims.values()
    if claim.write_proof.__module__.split(".")[-1] in MODULES.split()
]
result = builtin_ledger().result


@pytest.mark.parametrize("claim_id", CLAIMS)
def test_verdicts_are_exact_and_the_numerical_tests_side_with_them(claim_id):
    found = result(claim_id)
    exact = {"holds": "symbolic", "fails": "certified"}[found.verdict]
    assert found.evidence == ("sampled" if claim_id == "egop-simple-spectrum-repaired" else exact)
    for step in (step for step in found.steps if step.kind == "cross-check"):
        about_the_rule = "takes the steps of" in step.text or "ends at the same" in step.text
        assert step.verdict == ("holds" if about_the_rule else found.verdict), step.text


def test_proofs_list_the_rules_that_they_trust():
    assert Rule.VEC in result("lemma5").relies_on
    assert Rule.POWER in result("eq54").relies_on
    assert Rule.CHAIN in result("newton-linear").relies_on


def test_algorithm1_overflows_where_a_plain_loop_does():
    average, steps = 0.0, 0
    while average < float("inf"):
        steps += 1
        average = (0.9999 * average + 0.0001) / (1 - 0.9999**steps)
    assert steps == 137
    assert result("algorithm1").steps[-1].detail == "overflows at step = 137"


def test_the_witness_against_gd_linear_can_be_evaluated():
    witness = result("gd-linear").witness
    a, x = (sympy.Matrix(sympy.sympify(witness[name])) for name in "Ax")
    z = sympy.Matrix(sympy.symbols(f"x1:{len(x) + 1}"))
    gradient = sympy.sympify(witness["l"]).diff(z).subs(dict(zip(z, x, strict=True)))
    left, right = (
        sympy.Matrix(sympy.sympify(witness[f"{side} side"])) for side in ("left", "right")
    )
    assert -a.T * gradient == left != right == -a.inv() * gradient
