"""cvc5 against Z3, on honest steps and on steps that a faulty Z3 would have accepted."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from verify.ledger import runner

CLAIMS = """
import sympy
from verify.claims import claim
x, y = sympy.symbols("x y", real=True)
n = sympy.Symbol("n", integer=True)

@claim("lemma")
def lemma(proof):
    proof.assume(x > 1)
    proof.conclude(x**3 > x)

@claim("user")
def user(proof):
    proof.assume(y > 2)
    proof.use("lemma", where={x: y})
    proof.conclude(y**3 > 2)

@claim("whole")
def whole(proof):
    proof.assume(n > 0)
    proof.conclude(n**2 >= n)
"""
REALS = "(set-logic ALL)(declare-const u Real)"
CUBES = "(set-logic ALL)" + "".join(f"(declare-const {name} Int)" for name in "abc")
FERMAT = "(assert (and (> a 0) (> b 0) (= (+ (* a a a) (* b b b)) (* c c c))))"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    return tmp_path / "claims.py"


def test_it_agrees_with_sound_steps(path):
    command = [sys.executable, "-m", "verify", "prove", "--from", path, "--second-solver", "--json"]
    claims = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["claims"]
    assert [claim["verdict"] for claim in claims] == ["holds"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker sees the patch")
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (f"{REALS}(assert (= (* u u) 2.0))(check-sat)", "found values"),
        (f"{CUBES}{FERMAT}(check-sat)", "timeout"),
        (f"{REALS}(assert (< v u))(check-sat)", "cannot take it"),
        (f"{REALS}(assert (< u u))", "could not decide"),
    ],
    ids=["sat", "unknown", "malformed", "no question"],
)
def test_a_disputed_step_stops_its_claim_and_those_that_use_it(
    cli, path, monkeypatch, query, cause
):
    check_claim = runner.check_claim

    def faulty(claim, result_of):
        result = check_claim(claim, result_of)
        if claim.id == "lemma":
            return replace(result, queries=(*result.queries, query))
        return result

    monkeypatch.setattr(runner, "check_claim", faulty)
    assert cli("prove", "--from", path).status == 0
    outcome = cli("prove", "--from", path, "--second-solver", "--timeout", 10, "--json")
    lemma, user, whole = outcome.json["claims"]
    assert (outcome.status, whole["verdict"]) == (1, "holds")
    for claim in (lemma, user):
        assert (claim["verdict"], claim["evidence"], claim["theorem"]) == ("undecided", None, None)
        assert "the second solver" in claim["reason"]
        assert cause in claim["reason"]
