"""Floats narrower than float64: in just a part of an optimizer, and in it as it is shipped."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from verify.errors import InputError
from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import MARGIN, BothRuns, Comparison, gaps_and_moves, run_both, whole
from verify.symmetry.groups import Array, Transformation
from verify.symmetry.problems import Pair, TrialProblem
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest
from verify.symmetry.trials import Trial

# Enough to change how float32 rounds, and far too little to change what a rule does.
NUDGE = 64 * FLOAT32
NUDGES = 3
# A gap that changes by this share of itself is another gap.
REDRAWN = 0.25


def is_float32_rounding(tested: OptimizerUnderTest, violation: Comparison, runs: BothRuns) -> bool:
    """A real violation, however small, survives a nudge of the problem. Rounding is drawn anew."""
    step = violation.first_violation
    size = np.linalg.norm(runs.original[: step + 1], axis=1).max()
    gap = runs.expected[step] - runs.actual[step]
    if tested.precision > FLOAT64 or violation.readings or np.linalg.norm(gap) > NUDGE * size:
        return False
    for number in range(NUDGES):
        again, _, _ = run_both(tested, violation.trial, _nudged(runs, step, number))
        if len(again.original) <= step:
            return False
        # Where the run itself is thrown off, its gap would change whatever caused it.
        if np.linalg.norm(again.original[step] - runs.original[step]) > MARGIN * NUDGE * size:
            return False
        new_gap = again.expected[step] - again.actual[step]
        if np.linalg.norm(new_gap - gap) < REDRAWN * np.linalg.norm(gap):
            return False
    return True


def residual_as_shipped(tested: OptimizerUnderTest, trial: Trial, pair: Pair) -> float | None:
    """The trial's gap over the distance moved, with no promotion to float64."""
    for scope in tested.as_shipped:
        try:
            runs, _, _ = run_both(replace(tested, scope=scope), trial, pair)
        except InputError:
            continue
        gap, moved = (whole(distances).max() for distances in gaps_and_moves(runs))
        if moved:
            return float(gap / moved)
    return None


def _nudged(runs: BothRuns, steps: int, number: int) -> Pair:
    """Both problems with their start and gradients moved a little, so that they still match."""
    pair, element, rng = runs.pair, runs.pair.element, np.random.default_rng([number, 5])

    def nudge(values: Array) -> Array:
        return NUDGE * values * rng.standard_normal(values.shape)

    start = pair.original.start + nudge(pair.original.start)
    first = replace(pair.original, start=start)
    second = replace(pair.transformed, start=element.point(start))
    # A model's gradients move with its start. Those that are fixed in advance do not.
    if isinstance(element, Transformation):
        tilts = [
            nudge(pair.original.loss_at(step).gradient(theta))
            for step, theta in enumerate(runs.original[:steps])
        ]

        def tilted(problem: TrialProblem, carry: Callable[[Array], Array]) -> TrialProblem:
            return problem.with_answers(lambda t, value, grad: (value, grad + carry(tilts[t])))

        first, second = tilted(first, np.asarray), tilted(second, element.gradient)
    return replace(pair, original=first, transformed=second)
