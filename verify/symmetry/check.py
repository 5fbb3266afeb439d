"""The check of one optimizer under one group, or under all of them. It never raises a verdict."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verify.engine.checks import MEMORY_LIMIT, fits_in_memory
from verify.errors import InputError
from verify.results import OnProgress, ignore_progress
from verify.symmetry import trials
from verify.symmetry.group_check import DEFAULT_TRIALS, GroupCheck, Sampling
from verify.symmetry.groups import GROUPS, Group, Shape, find_group
from verify.symmetry.layers import LayerTestbed
from verify.symmetry.models.base import Model
from verify.symmetry.models.inputs import on_inputs
from verify.symmetry.models.symmetries import ModelSymmetry
from verify.symmetry.models.testbed import ModelTestbed
from verify.symmetry.networks import NetworkTestbed, Training
from verify.symmetry.results import GroupResult, Profile
from verify.symmetry.targets import Audition, load_for_test
from verify.symmetry.testbed import KEPT_RUNS, Length, Testbed

DEFAULT_STEPS = 30
MOST_TRIALS = 10_000
# A model has one start and one loss, so its trials differ only in the element and the dropout.
MODEL_TRIALS = 2
# A shape with more entries than this gets fewer trials by default.
HUGE = 512**2
HUGE_SHAPE_TRIALS = 4
DATA_GROUPS = tuple(name for name, group in GROUPS.items() if group.on_data)

_FOUND_ON: dict[str, tuple[type, str]] = {
    trials.NETWORK_SOURCE: (Training, "with a network"),
    trials.MODEL_SOURCE: (Model, "with your model"),
}


@dataclass(frozen=True)
class CheckPlan:
    """How to test: on single layers, or on `network`. `replay` runs one stored trial."""

    steps: int | None = None
    trials: int | None = None
    seed: int = 0
    shape: Shape | None = None
    network: Training | Model | None = None
    replay: str | None = None
    # Also keep one trial step by step, for drawing.
    traced: bool = False
    # From a group's name and a trial's code to the line that replays it.
    replay_line: Callable[[str, str], str] = field(default=lambda group, code: code)


def check(
    target: object,
    group: str | ModelSymmetry = "input-rotation",
    settings: Mapping[str, Any] | None = None,
    plan: CheckPlan | None = None,
) -> GroupResult:
    (result,) = profile(target, [group], settings, plan).groups.values()
    return result


def profile(
    target: object,
    groups: Iterable[str | ModelSymmetry] | Mapping[str, str | ModelSymmetry] | None = None,
    settings: Mapping[str, Any] | None = None,
    plan: CheckPlan | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Profile:
    """By default under every group that applies. A mapping gives each group its label."""
    plan = _checked(plan or CheckPlan())
    chosen = _chosen(groups, plan)
    length, model = _length(plan), plan.network if isinstance(plan.network, Model) else None
    results: dict[str, GroupResult] = {}

    def advance(share: float) -> None:
        on_progress((len(results) + share) / len(chosen))

    with model.scope() if model else nullcontext():
        costs: dict[Shape, tuple[float, int]] = {}
        testbeds = {name: _testbed(group, plan, length, costs) for name, group in chosen.items()}
        first = next(iter(testbeds.values()))
        on_model = first.probe() if isinstance(first, ModelTestbed) else None
        audition = Audition(max(length.usual, DEFAULT_STEPS), plan.shape, on_model)
        tested = load_for_test(target, settings or {}, audition)
        replay = None if plan.replay is None else trials.parse_token(plan.replay)
        sampling = Sampling(plan.trials or _default_trials(plan), plan.seed, replay)
        for name, testbed in testbeds.items():
            group_check = GroupCheck(tested, testbed, sampling, advance)
            results[name] = group_check.result(partial(plan.replay_line, name), plan.traced)
    return Profile(tested.name, plan.seed, results)


def _chosen(groups: Iterable[Any] | None, plan: CheckPlan) -> dict[str, Group | ModelSymmetry]:
    if groups is None:
        groups = tuple(GROUPS) if plan.network is None else DATA_GROUPS
    chosen: dict[str, Group | ModelSymmetry] = {}
    labelled = groups.items() if isinstance(groups, Mapping) else ((None, g) for g in groups)
    for label, given in labelled:
        group = given if isinstance(given, ModelSymmetry) else find_group(given)
        if isinstance(group, ModelSymmetry) and not isinstance(plan.network, Model):
            raise InputError(
                f"{group.name} acts on a model of your own: give it, with its loss and data"
            )
        if isinstance(group, Group) and plan.network is not None and not group.on_data:
            own = ", or a Symmetry" if isinstance(plan.network, Model) else ""
            raise InputError(
                f"with a network the group must be one of {', '.join(DATA_GROUPS)}{own}"
            )
        chosen[label or group.name] = group
    return chosen


def _testbed(
    group: Group | ModelSymmetry,
    plan: CheckPlan,
    length: Length,
    costs: dict[Shape, tuple[float, int]],
) -> Testbed:
    if isinstance(plan.network, Model):
        model = plan.network
        action = on_inputs(model, group) if isinstance(group, Group) else group.acting_on(model)
        return ModelTestbed(length, model, action)
    assert isinstance(group, Group)
    if plan.network is not None:
        return NetworkTestbed(length, group, plan.network)
    return LayerTestbed(length, group, plan.shape, costs)


def _checked(plan: CheckPlan) -> CheckPlan:
    if plan.shape is not None and plan.network is not None:
        raise InputError("give a shape or a network, not both")
    if plan.replay is not None:
        trial = trials.parse_token(plan.replay)
        kind, needs = _FOUND_ON.get(trial.source, (type(None), "without a network"))
        if not isinstance(plan.network, kind):
            raise InputError(f"{plan.replay} can only be replayed {needs}")
        if isinstance(plan.network, Training) and trial.shape not in plan.network.shapes:
            raise InputError(f"{plan.replay} was found with another network or other data")
        shape = None if plan.network or trial.bias else trial.shape
        plan = replace(plan, steps=trial.steps, shape=shape)
    steps, count, shape = plan.steps, plan.trials, plan.shape
    return replace(
        plan,
        steps=None if steps is None else trials.checked_count("steps", steps, 1, trials.MOST_STEPS),
        trials=None if count is None else trials.checked_count("trials", count, 1, MOST_TRIALS),
        seed=trials.checked_count("seed", plan.seed, 0, 2**64 - 1),
        shape=None if shape is None else trials.checked_shape(shape),
    )


def _length(plan: CheckPlan) -> Length:
    """Runs are kept whole, so memory bounds the steps."""
    if isinstance(plan.network, Model):
        size, what, advice = (
            plan.network.size,
            f"a model of {plan.network.size:,} trained parameters",
            "model",
        )
    else:
        replayed = trials.parse_token(plan.replay).shape if plan.replay else None
        size, what, advice = math.prod(plan.shape or replayed or (64, 64)), "this shape", "shape"
    most = MEMORY_LIMIT // (8 * KEPT_RUNS * size) - 1
    steps = plan.steps or (min(DEFAULT_STEPS, max(most, 2)) if plan.shape else DEFAULT_STEPS)
    fits_in_memory(
        KEPT_RUNS * (steps + 1) * size,
        f"{steps:,} steps on {what}",
        f"use fewer steps, or a smaller {advice}",
    )
    return Length(steps, steps if plan.steps else most, plan.steps is not None)


def _default_trials(plan: CheckPlan) -> int:
    if isinstance(plan.network, Model):
        return MODEL_TRIALS
    return HUGE_SHAPE_TRIALS if math.prod(plan.shape or ()) > HUGE else DEFAULT_TRIALS
