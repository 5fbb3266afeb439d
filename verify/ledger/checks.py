"""Checks that come from outside the logic: the interval prover, and numerical tests."""

from collections.abc import Mapping
from typing import Any

from verify.ledger.records import Check


def on_box(inequality: str, /, **box: tuple[Any, Any]) -> Check:
    """The prover's verdict on an inequality, written as for `verify.certify`."""
    from verify.search.boxes.api import certify

    result = certify(inequality, **box)
    ranges = " and ".join(f"{name} in [{low}, {high}]" for name, (low, high) in box.items())
    text = f"{inequality} for {ranges}" if box else inequality
    witness = (result.witness or {"at": "no variable"}) if result.verdict == "fails" else None
    return Check(text, result.verdict, "certified", "Arb", witness, result.reason)


def sampled(text: str, passed: bool, measured: Mapping[str, object]) -> Check:
    """The outcome of a floating-point test. What was measured is the witness if it failed."""
    figures = {name: f"{v:.6g}" if isinstance(v, float) else str(v) for name, v in measured.items()}
    detail = ", ".join(f"{name} = {value}" for name, value in figures.items())
    if not isinstance(getattr(passed, "item", lambda: passed)(), bool):
        raise TypeError(f"`passed` must be True or False, not {passed!r}")
    if passed:
        return Check(text, "holds", "sampled", "a numerical test", None, detail)
    witness = figures or {"passed": "False"}
    return Check(text, "fails", "sampled", "a numerical test", witness, detail)
