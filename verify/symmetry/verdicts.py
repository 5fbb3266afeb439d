"""From trials with no violation to a verdict. Finding none is not enough to hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import (
    AGREEMENT,
    MARGIN,
    BothRuns,
    Comparison,
    Finding,
    is_visible,
    whole,
)
from verify.symmetry.results import SymmetryVerdict
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest, run
from verify.symmetry.trials import DEGENERATE_SOURCES, PRESCRIBED_SOURCES, Trial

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


def decide(
    tested: OptimizerUnderTest,
    comparisons: Sequence[Comparison],
    errors: Mapping[Trial, str],
    follows: Callable[[Comparison], bool],
) -> Decision:
    """`errors` are what it raised on degenerate gradients, which is as bad as a NaN there."""

    def having(finding: Finding) -> list[Comparison]:
        return [comparison for comparison in comparisons if comparison.finding is finding]

    agreed, parted = having(Finding.AGREED), having(Finding.PARTED)
    if broken := having(Finding.NAN):
        first = broken[0]
        reason = f"it gives NaN or infinity at step {len(first.gaps)} on {first.trial.describe()}"
        return Decision("unstable", reason, first)
    for trial, error in errors.items():
        return Decision("unstable", f"it stops on {trial.describe()}: {error}", comparisons[0])
    if not tested.repeatable:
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
    if fragile := list(filter(is_fragile, parted)):
        reason = f"rounding alone changes the run on {fragile[0].trial.describe()}"
        if len(fragile[0].names) > 1:
            reason += (
                f", most in {fragile[0].names[fragile[0].gaps[: EARLY_STEPS + 1][-1].argmax()]}"
            )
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
    if not any(map(follows, agreed)):
        reason = "the parameters move in the same way whatever the gradient is"
        return Decision("vacuous", reason, agreed[0])
    worst = max(agreed, key=lambda comparison: comparison.residual)
    return Decision(*holding(tested), worst)


def holding(tested: OptimizerUnderTest) -> tuple[SymmetryVerdict, str]:
    """The verdict where all is well, and its reason."""
    if tested.precision > FLOAT64:
        bits = 32 if tested.precision <= FLOAT32 else 16
        return (
            "holds-to-precision",
            f"no violation above the {bits}-bit rounding that it has inside",
        )
    if tested.promotions:
        return "holds-to-precision", "no violation once its narrower arithmetic is run in float64"
    return "holds", "no violation above float64 rounding"


def is_fragile(comparison: Comparison) -> bool:
    """Whether the optimizer itself, and not the loss or an extreme scale, blew rounding up.

    Such a trial could hide any violation, so the others cannot make up for it.
    """
    prescribed = comparison.trial.source in (*PRESCRIBED_SOURCES, *DEGENERATE_SOURCES)
    ordinary = ORDINARY_EXPONENTS if prescribed else ORDINARY_EXPONENTS_ON_A_LOSS
    if (
        comparison.finding is not Finding.PARTED
        or comparison.trial.gradient_exponent not in ordinary
    ):
        return False
    steps = slice(None if prescribed else EARLY_STEPS + 1)
    gap, moved = (whole(rows[steps]).max() for rows in (comparison.gaps, comparison.moves))
    return bool(gap > AGREEMENT * moved and gap > MARGIN * comparison.rounding[steps].max())


def follows_gradients(tested: OptimizerUnderTest, comparison: Comparison, runs: BothRuns) -> bool:
    """Weight decay alone has many symmetries, but it is no optimizer."""
    uphill = runs.pair.original.with_answers(lambda step, value, gradient: (value, -gradient))
    for steps in sorted({min(EARLY_STEPS, comparison.trial.steps), comparison.trial.steps}):
        other = run(tested, uphill, steps, comparison.trial.seed).iterates
        distance = whole(other - runs.original[: len(other)]).max()
        if len(other) <= steps or (
            is_visible(distance, whole(runs.original[: steps + 1]).max())
            and distance > MARGIN * whole(comparison.gaps[: steps + 1]).max()
        ):
            return True
    return False
