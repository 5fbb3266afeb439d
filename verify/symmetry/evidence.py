"""Turning trials into what a user reads: a counterexample, a summary, the curves of a plot."""

from collections.abc import Callable, Sequence

from verify.symmetry.comparison import MARGIN, BothRuns, Comparison, Finding, whole
from verify.symmetry.networks import DECISION_BOUNDARY, FORWARD_MAP
from verify.symmetry.results import Counterexample, NetworkAgreement, Trace
from verify.symmetry.trials import MODEL_SOURCE

MOST_LISTED_NUMBERS = 10_000


def counterexample_of(
    violation: Comparison, runs: BothRuns, replay_line: Callable[[str], str]
) -> tuple[Counterexample, float, float]:
    """The counterexample, and the residual and noise floor of the first array that parts."""
    trial, pair, step = violation.trial, runs.pair, violation.first_violation
    differs, gap = "iterates", float(whole(violation.gaps)[step])
    where = step, violation.parting_array
    moved = violation.moves[where] or 1.0
    residual, floor = float(violation.gaps[where] / moved), float(violation.floors[where] / moved)
    for name, reading in reversed(list(violation.readings.items())):
        if reading.gap > MARGIN * reading.floor:
            differs, gap, residual, floor = name, reading.gap, reading.gap, reading.floor

    start = gradients = expected = actual = None
    if step * pair.original.start.size <= MOST_LISTED_NUMBERS:
        start = pair.original.start.tolist()
        gradients = [
            pair.original.loss_at(index).gradient(theta).tolist()
            for index, theta in enumerate(runs.original[:step])
        ]
        expected = runs.expected[step].tolist()
        actual = runs.actual[step].tolist()
    example = Counterexample(
        trial.source,
        violation.shapes[violation.parting_array] if trial.source == MODEL_SOURCE else trial.shape,
        trial.gradient_scale,
        pair.element.describe(),
        differs,
        step,
        gap,
        start,
        gradients,
        expected,
        actual,
        trial.token,
        replay_line(trial.token),
        violation.names[violation.parting_array],
        trial.describe(),
    )
    return example, residual, floor


def network_agreement(agreed: Sequence[Comparison]) -> NetworkAgreement | None:
    readings = [comparison.readings for comparison in agreed if comparison.readings]
    if not readings:
        return None
    return NetworkAgreement(
        max(reading[FORWARD_MAP].gap for reading in readings),
        max(reading[DECISION_BOUNDARY].gap for reading in readings),
        sum(reading[DECISION_BOUNDARY].points for reading in readings),
    )


def trace_of(comparison: Comparison, runs: BothRuns) -> Trace:
    """Of the array that parts, or else of all the parameters."""
    distances = comparison.gaps, comparison.floors, comparison.moves
    description = comparison.trial.describe()
    if comparison.finding is Finding.VIOLATED and len(comparison.names) > 1:
        gaps, floors, moves = (rows[:, comparison.parting_array] for rows in distances)
        description += f", in {comparison.names[comparison.parting_array]}"
    else:
        gaps, floors, moves = map(whole, distances)
    moved = moves[-1] or 1.0
    return Trace(description, runs.expected, runs.actual, gaps / moved, floors / moved)
