"""One trial: run the optimizer on both problems, and judge the gap against rounding."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from verify.symmetry.calibration import FLOAT32, noisy_run
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import Pair, Reading, norms_by_array
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest, Trajectory, run
from verify.symmetry.trials import DEGENERATE_SOURCES, MODEL_SOURCE, Trial

# A gap is a violation only at this many times the noise floor.
MARGIN = 100.0
# Runs agree only if the gap and the floor are below this share of the distance moved, so that a
# high floor excuses nothing.
AGREEMENT = 1e-4
AGREEMENT_AT_16_BITS = 1e-2
# Before an accusation: more disturbed runs of each problem, and runs with other random numbers.
CONFIRMING_RUNS = 3
# With a singular matrix or a gradient that is all rounding, one sign can decide a whole step. Each
# disturbed run then shows that with a chance of only one half.
CONFIRMING_RUNS_BY_SOURCE = {**dict.fromkeys(DEGENERATE_SOURCES, 16), MODEL_SOURCE: 8}
OTHER_SEEDS = 12


class Finding(Enum):
    AGREED = auto()
    VIOLATED = auto()
    # The runs differ but rounding can explain it, or one of them ran away.
    PARTED = auto()
    # The runs differ, but so they do with other random numbers.
    RANDOM = auto()
    NAN = auto()
    STILL = auto()


@dataclass(frozen=True)
class BothRuns:
    """A row for each step from 0. If the symmetry holds, `actual` is `expected`."""

    pair: Pair
    original: Array
    # The original run, transformed.
    expected: Array
    # The run on the transformed problem.
    actual: Array


@dataclass(frozen=True)
class Comparison:
    """Distances have a row for each step from 0, and a column for each array of parameters."""

    trial: Trial
    finding: Finding
    names: tuple[str, ...]
    shapes: tuple[Shape, ...]
    gaps: Array
    floors: Array
    # The furthest that either run has been from the start.
    moves: Array
    # What storing all the parameters loses, at each step. No floor is below it.
    rounding: Array
    readings: Mapping[str, Reading] = field(default_factory=dict)

    @property
    def violations(self) -> Array:
        """Where a gap is more than rounding can explain."""
        return np.asarray(self.gaps > MARGIN * self.floors)

    @property
    def first_violation(self) -> int:
        """The step at which the runs part. Readings are taken after the last one."""
        return _first_violation(self.gaps, self.floors) or self.trial.steps

    @property
    def parting_array(self) -> int:
        """The first array to part, which is the first of all if none does."""
        return int(self.violations[min(self.first_violation, len(self.gaps) - 1)].argmax())

    @property
    def moved(self) -> float:
        return float(whole(self.moves)[-1])

    def relative(self, distances: Array) -> float:
        """The greatest of these distances, as a share of how far the parameters moved."""
        return float(whole(distances).max() / self.moved) if self.moved else 0.0

    @property
    def residual(self) -> float:
        return self.relative(self.gaps)

    def until_violation(self) -> "Comparison":
        """What the same trial gives if it stops at its first violation."""
        steps = self.first_violation
        return replace(
            self,
            trial=replace(self.trial, steps=steps),
            **{name: getattr(self, name)[: steps + 1] for name in _BY_STEP},
        )


_BY_STEP = ("gaps", "floors", "moves", "rounding")


def compare(
    tested: OptimizerUnderTest, trial: Trial, pair: Pair, hasty: bool = False
) -> tuple[Comparison, BothRuns]:
    """Noise is measured only as far as the verdict needs it, and less if the verdict is known."""
    confirming = CONFIRMING_RUNS_BY_SOURCE.get(trial.source, 1 if hasty else CONFIRMING_RUNS)
    runs, first, second = run_both(tested, trial, pair)
    shapes, last = pair.transformed.shapes, len(runs.actual) - 1
    gaps, moves = gaps_and_moves(runs)
    sizes = np.maximum(*(whole(norms_by_array(r, shapes)) for r in (runs.original, runs.actual)))
    rounding = tested.precision * np.maximum.accumulate(sizes)
    floors = np.repeat(rounding[:, None], len(shapes), axis=1)
    moved = float(whole(moves)[-1])
    # Adding a gradient and taking it away again moves the parameters by its rounding.
    has_moved = moved > MARGIN**2 * FLOAT64 * trial.gradient_scale

    def suspect() -> int:
        return _first_violation(gaps, floors) if has_moved else 0

    def disturbed(steps: int) -> Iterator[Array]:
        short = replace(trial, steps=steps)
        for attempt in range(1, 1 + confirming):
            rerun = noisy_run(tested, short, pair, pair.transformed, attempt)
            yield _strayed(rerun.visited, runs.actual, shapes, steps)
            rerun = noisy_run(tested, short, pair, pair.original, attempt)
            yield _strayed(pair.element.point(rerun.visited), runs.expected, shapes, steps)

    def reseeded(steps: int) -> Iterator[Array]:
        for offset in range(OTHER_SEEDS // (3 if hasty else 1) if tested.draws_random else 1):
            rerun = run(tested, pair.original, steps, trial.seed + 1 + offset)
            yield _strayed(pair.element.point(rerun.visited), runs.expected, shapes, steps)

    def survives(reruns: Iterator[Array], steps: int) -> bool:
        while 0 < suspect() <= steps:
            if (strayed := next(reruns, None)) is None:
                return True
            np.maximum(floors, strayed, out=floors)
        return False

    if suspect():
        np.maximum(floors, _first_floor(tested, trial, runs), out=floors)
    # A violation is nearly always real where it first shows, and reruns to there are short.
    is_violated = above_rounding = False
    for steps in sorted({suspect(), last}):
        if not is_violated and survives(disturbed(steps), steps):
            above_rounding, is_violated = True, survives(reseeded(steps), steps)

    if is_violated:
        finding = Finding.VIOLATED
    elif first.gave_nan or second.gave_nan:
        finding = Finding.NAN
    elif above_rounding:
        finding = Finding.RANDOM
    elif min(first.completed_steps, second.completed_steps) < trial.steps:
        finding = Finding.PARTED
    elif not (has_moved and is_visible(moved, sizes.max())):
        finding = Finding.STILL
    elif max(whole(gaps).max(), floors.max()) <= _agreement(tested) * moved:
        finding = Finding.AGREED
    else:
        finding = Finding.PARTED
    readings: Mapping[str, Reading] = {}
    if finding is Finding.AGREED and pair.observe is not None:
        noise = max(rounding[-1], whole(gaps)[-1])
        readings = pair.observe(runs.original[-1], runs.actual[-1], noise)
        if any(reading.gap > MARGIN * reading.floor for reading in readings.values()):
            finding = Finding.VIOLATED
    names, shapes = pair.names, pair.original.shapes
    return Comparison(trial, finding, names, shapes, gaps, floors, moves, rounding, readings), runs


def run_both(
    tested: OptimizerUnderTest, trial: Trial, pair: Pair
) -> tuple[BothRuns, Trajectory, Trajectory]:
    first = run(tested, pair.original, trial.steps, trial.seed)
    second = run(tested, pair.transformed, trial.steps, trial.seed)
    length = min(len(first.visited), len(second.visited))
    original, actual = first.visited[:length], second.visited[:length]
    return BothRuns(pair, original, pair.element.point(original), actual), first, second


def gaps_and_moves(runs: BothRuns) -> tuple[Array, Array]:
    shapes = runs.pair.transformed.shapes
    start = np.broadcast_to(runs.actual[0], runs.actual.shape)
    gaps = norms_by_array(runs.expected, shapes, runs.actual)
    moves = np.maximum(*(norms_by_array(r, shapes, start) for r in (runs.expected, runs.actual)))
    # Both runs start at one point, whatever rounding makes of transforming it again.
    gaps[0] = moves[0] = 0
    return gaps, np.maximum.accumulate(moves)


def calibrated(tested: OptimizerUnderTest, comparison: Comparison, runs: BothRuns) -> Comparison:
    """With a measured noise floor to show, even where the verdict needed none."""
    if (comparison.floors > comparison.rounding[:, None]).any():
        return comparison
    strayed = _first_floor(tested, comparison.trial, runs)
    return replace(comparison, floors=np.maximum(comparison.floors, strayed))


def whole(distances: Array) -> Array:
    """From a distance for each array to the distance over all of them, in each row."""
    return np.asarray(np.linalg.norm(distances, axis=1), dtype=float)


def is_visible(distance: float, size: float) -> bool:
    """Whether a move this long, of parameters this large, can be checked in float64."""
    return bool(AGREEMENT * distance > MARGIN * FLOAT64 * size)


def _first_floor(tested: OptimizerUnderTest, trial: Trial, runs: BothRuns) -> Array:
    steps, problem = len(runs.actual) - 1, runs.pair.transformed
    rerun = noisy_run(tested, replace(trial, steps=steps), runs.pair, problem, 0)
    return _strayed(rerun.visited, runs.actual, problem.shapes, steps)


def _strayed(rerun: Array, reference: Array, shapes: tuple[Shape, ...], steps: int) -> Array:
    """The furthest that a rerun of this many steps has been from the reference by each step."""
    spread = np.zeros((len(reference), len(shapes)))
    spread[len(rerun) : steps + 1] = np.inf
    spread[: len(rerun)] = norms_by_array(rerun, shapes, reference[: len(rerun)])
    return np.maximum.accumulate(spread)


def _agreement(tested: OptimizerUnderTest) -> float:
    return AGREEMENT if tested.precision <= FLOAT32 else AGREEMENT_AT_16_BITS


def _first_violation(gaps: Array, floors: Array) -> int:
    """The first step with a gap that rounding cannot explain, or 0."""
    steps = np.flatnonzero((gaps[1:] > MARGIN * floors[1:]).any(axis=1))
    return int(steps[0]) + 1 if len(steps) else 0
