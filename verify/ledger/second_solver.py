"""A second opinion on Z3's steps, from cvc5."""

import importlib
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from subprocess import DEVNULL, PIPE

from verify.errors import InputError
from verify.kernel import smt
from verify.ledger import cvc5_server
from verify.ledger.claim import Claim, undecided
from verify.ledger.records import ClaimResult

# Cylindrical coverings decide real arithmetic but can be slow, where linearization often is not.
_COVERINGS = {"nl-cov": "true", "nl-cov-force": "true", "nl-ext": "none"}
_METHODS = _COVERINGS, {"nl-cov": "false", "nl-ext": "full", "nl-ext-tplanes": "true"}
_ORDERS = 8
_TRIMMING_EFFORT = 200_000
_FIRST_TURN_SECONDS = 0.25
# Of the claim's timeout. The rest is kept for saying what took so long.
_SHARE_OF_TIMEOUT = 0.9


def require_cvc5() -> None:
    try:
        importlib.import_module("cvc5")
    except ImportError:
        raise InputError(
            'cvc5 is not installed. In a clone of Rotaverify, run: pip install ".[cvc5]"'
        ) from None


def confirmed(claim: Claim, result: ClaimResult, timeout: float) -> ClaimResult:
    """The result, or an undecided one if cvc5 does not prove each of its SMT steps again."""
    if result.verdict == "undecided":
        return result
    deadline = time.monotonic() + _SHARE_OF_TIMEOUT * timeout - result.seconds
    with closing(_Solver()) as solver:
        for number, query in enumerate(result.queries, start=1):
            if objection := _objection(solver, query, deadline):
                dispute = f"the second solver does not agree with Z3 on SMT step {number}"
                return replace(
                    undecided(claim, f"{dispute}: {objection}", result.seconds),
                    steps=result.steps,
                    claims_used=result.claims_used,
                    relies_on=result.relies_on,
                    queries=result.queries,
                )
    return result


def _objection(solver: "_Solver", query: str, deadline: float) -> str | None:
    for script, method, seconds in _turns(query):
        if (left := deadline - time.monotonic()) <= 0:
            break
        answer = solver.ask(script, method, min(seconds, left))
        if answer == "unsat":
            return None
        if script is not query:
            continue
        if answer == "sat":
            return "cvc5 found values for which it is false"
        if answer.startswith("error: "):
            return f"cvc5 cannot take it ({answer.removeprefix('error: ')})"
        if not answer.startswith("unknown"):
            return "cvc5 could not decide it"
    return "cvc5 could not decide it within the timeout"


def _turns(query: str) -> Iterator[tuple[str, dict[str, str], float]]:
    """Scripts with a method and a time. If any of them has no model, the query has none."""
    seconds, shuffle = _FIRST_TURN_SECONDS, random.Random(0).shuffle
    yield from ((query, method, seconds) for method in _METHODS)
    lines = query.splitlines()
    declared = [line for line in lines if line.startswith("(declare-")]
    defined = [line for line in lines if line.startswith("(define-")]
    asserted = [line for line in lines if line.startswith("(assert")]
    while True:
        # cvc5 is quick or hopeless by the facts kept and the order of the unknowns.
        for _ in range(_ORDERS):
            needed = _needed([*declared, *defined], asserted)
            yield from ((_script([*declared, *defined, *needed]), m, seconds) for m in _METHODS)
            shuffle(declared)
            shuffle(asserted)
        seconds *= 2
        yield from ((query, method, seconds) for method in _METHODS)


def _needed(declarations: list[str], assertions: list[str]) -> list[str]:
    """Without those that Z3 can do without. Z3 is not trusted: fewer make a stronger claim."""
    for candidate in tuple(assertions):
        others = [line for line in assertions if line != candidate]
        if smt.ask(_script([*declarations, *others]), "nlsat", _TRIMMING_EFFORT)[0] == "unsat":
            assertions = others
    return assertions


def _script(lines: list[str]) -> str:
    return "\n".join(["(set-logic ALL)", *lines, "(check-sat)"])


class _Solver:
    """A cvc5 process, which is started again after it has overrun its time."""

    _process: "subprocess.Popen[str] | None" = None

    def ask(self, script: str, method: dict[str, str], seconds: float) -> str:
        command = [sys.executable, "-P", cvc5_server.__file__]
        process = self._process = self._process or subprocess.Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True
        )
        assert process.stdout
        print(json.dumps([script, method, seconds]), file=process.stdin, flush=True)
        if line := process.stdout.readline():
            return str(json.loads(line))
        self.close()
        return "unknown"

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._process = None
