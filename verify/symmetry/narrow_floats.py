"""Float32 in just a part of an optimizer: one term, some shapes, or the steps after a warm-up."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import MARGIN, Comparison
from verify.symmetry.groups import Array
from verify.symmetry.problems import Loss, Problem
from verify.symmetry.runs import FLOAT64, Subject, run

# Enough to change how float32 rounds, and far too little to change what a rule does.
NUDGE = 64 * FLOAT32
NUDGES = 3
# A gap that changes by this share of itself is another gap.
REDRAWN = 0.25


def is_float32_rounding(subject: Subject, violation: Comparison) -> bool:
    """A real violation, however small, survives a nudge of the problem. Rounding is drawn anew."""
    step = violation.first_violation
    size = np.linalg.norm(violation.original[: step + 1], axis=1).max()
    if subject.precision > FLOAT64 or violation.readings or violation.gaps[step] > NUDGE * size:
        return False
    gap = violation.original[step] - violation.mapped_back[step]
    for number in range(NUDGES):
        first, second = (
            run(subject, problem, step, violation.trial.seed).iterates
            for problem in _nudged(violation, number)
        )
        if min(len(first), len(second)) <= step:
            return False
        # Where the run itself is thrown off, its gap would change whatever caused it.
        if np.linalg.norm(first[step] - violation.original[step]) > MARGIN * NUDGE * size:
            return False
        new_gap = first[step] - violation.pair.transformation.point_back(second[step])
        if np.linalg.norm(new_gap - gap) < REDRAWN * violation.gaps[step]:
            return False
    return True


def _nudged(violation: Comparison, number: int) -> tuple[Problem, Problem]:
    """Both problems with their start and gradients moved a little, so that they still match."""
    pair, rng = violation.pair, np.random.default_rng([number, 5])

    def nudge(values: Array) -> Array:
        return NUDGE * values * rng.standard_normal(values.shape)

    start = pair.original.start + nudge(pair.original.start)
    tilts = [
        nudge(pair.original.loss_at(step).gradient(theta))
        for step, theta in enumerate(violation.original[: violation.first_violation])
    ]

    def moved(problem: Problem, start: Array, carry: Callable[[Array], Array]) -> Problem:
        def loss_at(step: int) -> Loss:
            loss = problem.loss_at(step)

            def evaluate(theta: Array) -> tuple[float, Array]:
                value, gradient = loss.evaluate(theta)
                return value, gradient + carry(tilts[step])

            return Loss(evaluate, loss.hessian)

        return replace(problem, start=start, loss_at=loss_at)

    element = pair.transformation
    return (
        moved(pair.original, start, np.asarray),
        moved(pair.transformed, element.point(start), element.gradient),
    )
