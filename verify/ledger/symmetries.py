"""Checks on an optimizer's symmetry and its continuous limit."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from verify.errors import InputError
from verify.exact.matrices.printing import as_latex
from verify.exact.matrices.terms import Loss
from verify.ledger.checks import sampled
from verify.ledger.matrices import all_equal
from verify.ledger.records import Check
from verify.symmetry.flows import Flow, Update, group_element, invariance, state_of

PROBLEMS = 2
# Runs have parted once their gap is this many times the integrator's error.
MARGIN = 100
# An integrator's error above this share of the distance moved could hide a real gap.
HIGHEST_FLOOR = 1e-4
# Halving the step halves the error of a method of first order.
LEAST_GAIN = 1.7


def invariant(method: Flow | Update, group: str) -> Check:
    """Whether u(l∘A)(A⁻¹z) = A⁻¹u(l)(z) for every A of the group, every loss and every state z."""
    check = all_equal(invariance(method, group_element(group)))
    return replace(check, text=f"for every {group} map A, {check.text}")


def has_limit(update: Update, flow: Flow) -> Check:
    """Whether the flow is the continuous limit that SymPy derives from the update."""
    _require_pair(update, flow)
    loss, state = Loss(), state_of(flow)
    stepped, stated = update(loss, *state), flow(loss, *state)
    check = all_equal(list(zip(update.limit()(loss, *state), stated, strict=True)))
    texts, formulas = [], []
    for old, new, rate in zip(state, stepped, stated, strict=True):
        texts.append(f"({new - old})/α tends to {rate}")
        quotient = rf"\frac{{1}}{{\alpha}} \left({as_latex(new - old)}\right)"
        formulas.append(rf"\lim_{{\alpha \to 0}} {quotient} = {as_latex(rate)}")
    return replace(check, text=" and ".join(texts), latex=r", \quad ".join(formulas))


def trajectories_agree(flow: Flow, group: str) -> Check:
    """Whether SciPy finds the same path of the parameters before and after a map of the group."""
    from verify.symmetry.trajectories import separations

    if not isinstance(flow, Flow):
        raise InputError("only a Flow can be integrated: take an Update's limit()")
    text = f"SciPy's trajectories agree under {group} maps"
    runs = list(islice(separations(flow, group), PROBLEMS))
    for run in runs:
        if run.gap > MARGIN * run.floor:
            return sampled(text, False, {**run.problem, "gap": run.gap, "floor": run.floor})
    if not runs or any(run.floor > HIGHEST_FLOOR for run in runs):
        return _no_verdict(text, "no run that moves could be integrated accurately")
    worst = max(runs, key=lambda run: run.gap)
    return sampled(text, True, {"gap": worst.gap, "floor": worst.floor})


def approaches(update: Update, flow: Flow) -> Check:
    """Whether the update's iterates close in on SciPy's solution as the step size shrinks."""
    from verify.symmetry.trajectories import step_errors

    _require_pair(update, flow)
    text = "halving the step size halves the distance from SciPy's solution"
    if (errors := step_errors(update, flow)) is None:
        return _no_verdict(text, "the flow could not be integrated")
    coarse, fine = errors
    return sampled(text, LEAST_GAIN * fine <= coarse, {"distance": coarse, "then": fine})


def on_engine(
    target: str,
    group: str = "input-rotation",
    settings: Mapping[str, Any] | None = None,
    network: bool = False,
    batch: int | None = None,
    shape: tuple[int, int] | None = None,
    trials: int = 6,
    replay: str | None = None,
) -> Check:
    """The verdict of the property test behind `rotaverify symmetry`."""
    from verify.symmetry.check import CheckPlan, check
    from verify.symmetry.explanation import explain
    from verify.symmetry.networks import Training

    training = Training(batch=batch) if network else None
    result = check(
        target,
        group,
        settings,
        CheckPlan(trials=trials, shape=shape, network=training, replay=replay),
    )
    chosen = ", ".join(f"{key} = {value}" for key, value in (settings or {}).items())
    text = f"{target}{f' ({chosen})' if chosen else ''} is equivariant under {group}"
    text += " on deep networks with biases" if network else ""
    detail = " ".join(explain(result))
    if example := result.counterexample:
        witness = {"step": str(example.step), "gap": f"{example.gap:.6g}", "replay": example.replay}
        return Check(text, "fails", "sampled", "Hypothesis", witness, detail)
    return Check(
        text, "holds" if result.holds else "undecided", "sampled", "Hypothesis", None, detail
    )


def _require_pair(update: Update, flow: Flow) -> None:
    if not (isinstance(update, Update) and isinstance(flow, Flow)):
        raise InputError("give an Update, and then a Flow")
    if state_of(update) != state_of(flow):
        raise InputError("the update and the flow must have the same placeholders")


def _no_verdict(text: str, reason: str) -> Check:
    return Check(text, "undecided", "sampled", "a numerical test", None, reason)
