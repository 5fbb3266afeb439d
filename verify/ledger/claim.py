"""What a claim is, and checking one."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from traceback import walk_tb

from verify.errors import InputError
from verify.ledger.argument import Argument
from verify.ledger.proof import Proof
from verify.ledger.records import ClaimResult, Evidence
from verify.results import Verdict
from verify.terms.deadline import OutOfTime


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    source: str
    expected: Verdict
    write_proof: Callable[[Proof], object]


def check_claim(claim: Claim, result_of: Callable[[str], ClaimResult]) -> ClaimResult:
    """Run a claim's steps. `result_of` gives the result of a claim that it rests on."""
    argument = Argument()
    waited = 0.0

    def other_result(claim_id: str) -> ClaimResult:
        nonlocal waited
        asked = time.perf_counter()
        result = result_of(claim_id)
        waited += time.perf_counter() - asked
        return result

    start = time.perf_counter()
    try:
        claim.write_proof(Proof(argument, other_result))
        verdict, evidence, reason = _judge(argument)
    except (Exception, SystemExit, OutOfTime) as error:
        # A claim may be a user's code, and may even call sys.exit.
        troubles = [*argument.flaws[:1], _raised(claim, error)]
        verdict, evidence, reason = "undecided", None, "; then ".join(troubles)
    return ClaimResult(
        id=claim.id,
        statement=claim.statement,
        source=claim.source,
        verdict=verdict,
        expected=claim.expected,
        evidence=evidence,
        relies_on=(*argument.claims_used, *argument.trusted),
        witness=argument.refutation.witness if argument.refutation and evidence else None,
        seconds=round(time.perf_counter() - start - waited, 3),
        reason=reason,
        steps=tuple(argument.steps),
        claims_used=tuple(argument.claims_used),
        theorem=argument.theorem if verdict == "holds" else None,
    )


def undecided(claim: Claim, reason: str, seconds: float) -> ClaimResult:
    """The result of a claim that had to be stopped."""
    return ClaimResult(
        id=claim.id,
        statement=claim.statement,
        source=claim.source,
        verdict="undecided",
        expected=claim.expected,
        evidence=None,
        relies_on=(),
        witness=None,
        seconds=round(seconds, 3),
        reason=reason,
    )


def _judge(argument: Argument) -> tuple[Verdict, Evidence | None, str]:
    if argument.refutation:
        return "fails", argument.refutation.evidence, argument.refutation.reason
    if argument.flaws:
        return "undecided", None, argument.flaws[0]
    if argument.evidence is None:
        return "undecided", None, "the proof has no checked conclusion"
    return "holds", argument.evidence, "every step was checked"


def _raised(claim: Claim, error: BaseException) -> str:
    code = getattr(claim.write_proof, "__code__", None)
    lines = [
        line
        for frame, line in walk_tb(error.__traceback__)
        if code and frame.f_code.co_filename == code.co_filename
    ]
    where = f" at line {lines[-1]}" if lines else ""
    name = "an error" if isinstance(error, InputError) else type(error).__name__
    return f"it raised {name}{where}: {error}"
