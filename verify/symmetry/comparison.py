"""One trial: run the optimizer on both problems, and judge the gap against rounding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from verify.symmetry.calibration import FLOAT32, noisy_run
from verify.symmetry.groups import Array
from verify.symmetry.problems import Pair, Reading
from verify.symmetry.runs import FLOAT64, Run, Subject, run
from verify.symmetry.trials import Trial

# A gap is a violation only at this many times the noise floor.
MARGIN = 100.0
# Runs agree only if the gap and the floor are below this share of the distance moved, so that a
# high floor excuses nothing.
AGREEMENT = 1e-4
AGREEMENT_AT_16_BITS = 1e-2
# Before an accusation: more disturbed runs of each problem, and runs with other random numbers.
CONFIRMING_RUNS = 3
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
class Comparison:
    """Arrays have a row for each step from 0, in the coordinates of the original problem."""

    trial: Trial
    pair: Pair
    finding: Finding
    original: Array
    mapped_back: Array
    gaps: Array
    floors: Array
    # What storing the parameters loses. The floor is never below it.
    rounding: Array
    readings: Mapping[str, Reading]

    @property
    def first_violation(self) -> int:
        """The step at which the runs part. Readings are taken after the last one."""
        return _first_violation(self.gaps, self.floors) or self.trial.steps

    @property
    def moved(self) -> float:
        return _moved(self.original, self.mapped_back)

    def relative(self, distances: Array) -> float:
        """The greatest of these distances, as a share of how far the parameters moved."""
        return float(distances.max() / self.moved) if self.moved else 0.0

    @property
    def residual(self) -> float:
        return self.relative(self.gaps)


def compare(subject: Subject, trial: Trial, pair: Pair) -> Comparison:
    """Noise is measured only as far as the verdict needs it."""
    back = pair.transformation.point_back
    first = run(subject, pair.original, trial.steps, trial.seed)
    second = run(subject, pair.transformed, trial.steps, trial.seed)
    length = min(len(first.visited), len(second.visited))
    original, transformed = first.visited[:length], second.visited[:length]
    mapped_back = back(transformed)
    gaps = _norms(original - mapped_back)
    sizes = np.maximum.accumulate(np.maximum(_norms(original), _norms(transformed)))
    rounding = subject.precision * sizes
    floors = rounding.copy()

    def widen(rerun: Run, reference: Array, to_original: Callable[[Array], Array]) -> None:
        np.maximum(floors, _strayed(to_original(rerun.visited), reference), out=floors)

    moved = _moved(original, mapped_back)
    # Adding a gradient and taking it away again moves the parameters by its rounding.
    has_moved = moved > MARGIN**2 * FLOAT64 * trial.gradient_scale

    def suspect() -> bool:
        return has_moved and _first_violation(gaps, floors) > 0

    for attempt in range(1 + CONFIRMING_RUNS):
        if not suspect():
            break
        noisy = noisy_run(subject, pair.transformed, length - 1, trial.seed, attempt)
        widen(noisy, mapped_back, back)
        if attempt and suspect():
            noisy = noisy_run(subject, pair.original, length - 1, trial.seed, attempt)
            widen(noisy, original, np.asarray)

    above_rounding = suspect()
    for offset in range(OTHER_SEEDS if subject.draws_random else 1):
        if not suspect():
            break
        widen(
            run(subject, pair.original, length - 1, trial.seed + 1 + offset), original, np.asarray
        )

    if suspect():
        finding = Finding.VIOLATED
    elif first.gave_nan or second.gave_nan:
        finding = Finding.NAN
    elif above_rounding:
        finding = Finding.RANDOM
    elif min(len(first.iterates), len(second.iterates)) <= trial.steps:
        finding = Finding.PARTED
    elif not (has_moved and is_visible(moved, sizes[-1])):
        finding = Finding.STILL
    elif max(gaps.max(), floors[-1]) <= _agreement(subject) * moved:
        finding = Finding.AGREED
    else:
        finding = Finding.PARTED
    readings: Mapping[str, Reading] = {}
    if finding is Finding.AGREED and pair.observe is not None:
        readings = pair.observe(original[-1], transformed[-1], max(rounding[-1], gaps[-1]))
        if any(reading.gap > MARGIN * reading.floor for reading in readings.values()):
            finding = Finding.VIOLATED
    return Comparison(trial, pair, finding, original, mapped_back, gaps, floors, rounding, readings)


def calibrated(subject: Subject, comparison: Comparison) -> Comparison:
    """With a measured noise floor to show, even where the verdict needed none."""
    pair, steps = comparison.pair, len(comparison.gaps) - 1
    noisy = noisy_run(subject, pair.transformed, steps, comparison.trial.seed, 0)
    strayed = _strayed(pair.transformation.point_back(noisy.visited), comparison.mapped_back)
    return replace(comparison, floors=np.maximum(comparison.floors, strayed))


def _strayed(rerun: Array, reference: Array) -> Array:
    """The furthest that a rerun has been from the reference by each step."""
    steps = min(len(reference), len(rerun))
    spread = np.full(len(reference), np.inf)
    spread[:steps] = _norms(rerun[:steps] - reference[:steps])
    return np.maximum.accumulate(spread)


def is_visible(distance: float, size: float) -> bool:
    """Whether a move this long, of parameters this large, can be checked in float64."""
    return bool(AGREEMENT * distance > MARGIN * FLOAT64 * size)


def _agreement(subject: Subject) -> float:
    return AGREEMENT if subject.precision <= FLOAT32 else AGREEMENT_AT_16_BITS


def _first_violation(gaps: Array, floors: Array) -> int:
    """The first step with a gap that rounding cannot explain, or 0."""
    steps = np.flatnonzero(gaps[1:] > MARGIN * floors[1:])
    return int(steps[0]) + 1 if len(steps) else 0


def _moved(*runs: Array) -> float:
    return float(max(_norms(iterates - iterates[0]).max() for iterates in runs))


def _norms(rows: Array) -> Array:
    return np.asarray(np.linalg.norm(rows, axis=1), dtype=float)
