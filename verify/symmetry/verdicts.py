"""From trials with no violation to a verdict. Finding none is not enough to hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import AGREEMENT, MARGIN, Comparison, Finding, is_visible
from verify.symmetry.problems import Loss
from verify.symmetry.results import SymmetryVerdict
from verify.symmetry.runs import FLOAT64, Subject, run
from verify.symmetry.trials import PRESCRIBED_SOURCES

# Gradient sizes at which no optimizer should be at the mercy of rounding. On a loss the range is
# narrower, as very large or small gradients barely change and so make singular accumulators.
ORDINARY_EXPONENTS = range(-4, 4)
ORDINARY_EXPONENTS_ON_A_LOSS = range(-1, 2)
# A loss can be chaotic, but it takes longer than this to blow rounding up.
EARLY_STEPS = 3


@dataclass(frozen=True)
class Decision:
    verdict: SymmetryVerdict
    reason: str
    # The trial that shows it best.
    shown: Comparison


def decide(subject: Subject, comparisons: Sequence[Comparison]) -> Decision:
    def having(finding: Finding) -> list[Comparison]:
        return [comparison for comparison in comparisons if comparison.finding is finding]

    agreed, parted = having(Finding.AGREED), having(Finding.PARTED)
    if broken := having(Finding.NAN):
        first = broken[0]
        reason = f"it gives NaN or infinity at step {len(first.gaps)} on {first.trial.describe()}"
        return Decision("unstable", reason, first)
    if not subject.repeatable:
        reason = (
            "two runs from the same start differ: it keeps state between runs, or draws random "
            "numbers that cannot be seeded"
        )
        return Decision("unstable", reason, comparisons[0])
    if by_chance := having(Finding.RANDOM):
        reason = (
            "it draws random numbers, and the runs differ no more than they do between seeds; it "
            "may still have the symmetry in distribution"
        )
        return Decision("unstable", reason, by_chance[0])
    if fragile := [comparison for comparison in parted if _is_fragile(comparison)]:
        reason = f"rounding alone changes the run on {fragile[0].trial.describe()}"
        return Decision("unstable", reason, fragile[0])
    if parted and len(parted) >= len(agreed):
        reason = (
            f"rounding alone changes the run, or it diverges, in {len(parted)} of "
            f"{len(comparisons)} trials"
        )
        return Decision("unstable", reason, parted[0])
    if not agreed:
        reason = "the parameters did not move, or by too little to tell from rounding"
        return Decision("vacuous", reason, comparisons[0])
    if not any(_follows_gradients(subject, comparison) for comparison in agreed):
        reason = "the parameters move in the same way whatever the gradient is"
        return Decision("vacuous", reason, agreed[0])
    worst = max(agreed, key=lambda comparison: comparison.residual)
    if subject.promoted and subject.precision == FLOAT64:
        reason = "no violation once its narrower arithmetic is run in float64"
        return Decision("holds-to-precision", reason, worst)
    if subject.precision > FLOAT64:
        bits = 32 if subject.precision <= FLOAT32 else 16
        reason = f"no violation above the {bits}-bit rounding that it has inside"
        return Decision("holds-to-precision", reason, worst)
    return Decision("holds", "no violation above float64 rounding", worst)


def _is_fragile(comparison: Comparison) -> bool:
    """Whether the optimizer itself, and not the loss or an extreme scale, blew rounding up.

    Such a trial could hide any violation, so the others cannot make up for it.
    """
    prescribed = comparison.trial.source in PRESCRIBED_SOURCES
    ordinary = ORDINARY_EXPONENTS if prescribed else ORDINARY_EXPONENTS_ON_A_LOSS
    if comparison.trial.gradient_exponent not in ordinary:
        return False
    steps = slice(None if prescribed else EARLY_STEPS + 1)
    gap, moves = comparison.gaps[steps].max(), comparison.original[steps] - comparison.original[0]
    return bool(
        gap > AGREEMENT * np.linalg.norm(moves, axis=1).max()
        and gap > MARGIN * comparison.rounding[steps].max()
    )


def _follows_gradients(subject: Subject, comparison: Comparison) -> bool:
    """Weight decay alone has many symmetries, but it is no optimizer."""
    problem, trial = comparison.pair.original, comparison.trial

    def reversed_loss(step: int) -> Loss:
        loss = problem.loss_at(step)

        def evaluate(theta: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = loss.evaluate(theta)
            return value, -gradient

        return Loss(evaluate, loss.hessian)

    other = run(subject, replace(problem, loss_at=reversed_loss), trial.steps, trial.seed).iterates
    distance = np.linalg.norm(other - comparison.original[: len(other)], axis=1).max()
    return len(other) <= trial.steps or (
        is_visible(distance, np.linalg.norm(comparison.original, axis=1).max())
        and distance > MARGIN * comparison.gaps.max()
    )
