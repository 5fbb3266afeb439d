"""A second opinion on Z3's steps, from cvc5."""

import importlib
import time
from collections import deque
from dataclasses import replace

from verify.errors import InputError
from verify.ledger.claim import Claim, undecided
from verify.ledger.records import ClaimResult

# Cylindrical coverings decide real arithmetic but can be slow, where linearization often is not.
_METHODS: tuple[dict[str, str], ...] = (
    {"nl-cov": "true"},
    {"nl-cov": "false", "nl-ext": "full", "nl-ext-tplanes": "true"},
)
# The methods take turns, each turn twice as long as the last.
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
    for number, query in enumerate(result.queries, start=1):
        if objection := _objection(query, deadline):
            reason = f"the second solver does not agree with Z3 on SMT step {number}: {objection}"
            return replace(
                undecided(claim, reason, result.seconds),
                steps=result.steps,
                claims_used=result.claims_used,
                relies_on=result.relies_on,
                queries=result.queries,
            )
    return result


def _objection(query: str, deadline: float) -> str | None:
    turns = deque((method, _FIRST_TURN_SECONDS) for method in _METHODS)
    while turns:
        method, seconds = turns.popleft()
        milliseconds = int(1000 * min(seconds, deadline - time.monotonic()))
        if milliseconds <= 0:
            return "cvc5 could not decide it within the timeout"
        try:
            answer = _ask(query, {**method, "tlimit-per": str(milliseconds)})
        except RuntimeError as error:
            return f"cvc5 cannot take it ({error})"
        if answer == "unsat":
            return None
        if answer == "sat":
            return "cvc5 found values for which it is false"
        if "TIMEOUT" in answer:
            turns.append((method, 2 * seconds))
    return "cvc5 could not decide it"


def _ask(query: str, options: dict[str, str]) -> str:
    """What cvc5 prints for the script."""
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in {**options, "incremental": "false"}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query, "step")
    printed = []
    while not (command := parser.nextCommand()).isNull():
        printed.append(command.invoke(solver, parser.getSymbolManager()))
    return "".join(printed).strip()
