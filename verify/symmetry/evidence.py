"""Turning trials into what a user reads: a counterexample, a summary, the curves of a plot."""

from collections.abc import Callable, Sequence

from verify.symmetry.comparison import MARGIN, Comparison
from verify.symmetry.networks import DECISION_BOUNDARY, FORWARD_MAP
from verify.symmetry.results import Counterexample, NetworkAgreement, Trace

MOST_LISTED_NUMBERS = 10_000


def counterexample_of(
    violation: Comparison, replay_line: Callable[[str], str]
) -> tuple[Counterexample, float, float]:
    """The counterexample, its residual and its noise floor."""
    trial, pair, step = violation.trial, violation.pair, violation.first_violation
    differs, gap = "iterates", float(violation.gaps[step])
    residual, floor = (
        violation.relative(d[step : step + 1]) for d in (violation.gaps, violation.floors)
    )
    for name, reading in reversed(list(violation.readings.items())):
        if reading.gap > MARGIN * reading.floor:
            differs, gap, residual, floor = name, reading.gap, reading.gap, reading.floor

    start = gradients = expected = actual = None
    if step * pair.original.start.size <= MOST_LISTED_NUMBERS:
        start = pair.original.start.tolist()
        gradients = [
            pair.original.loss_at(index).gradient(theta).tolist()
            for index, theta in enumerate(violation.original[:step])
        ]
        expected = pair.transformation.point(violation.original[step]).tolist()
        actual = pair.transformation.point(violation.mapped_back[step]).tolist()
    example = Counterexample(
        trial.source,
        trial.shape,
        trial.gradient_scale,
        pair.transformation.describe(),
        differs,
        step,
        gap,
        start,
        gradients,
        expected,
        actual,
        trial.token,
        replay_line(trial.token),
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


def trace_of(comparison: Comparison) -> Trace:
    moved = comparison.moved or 1.0
    return Trace(
        comparison.trial.describe(),
        comparison.original,
        comparison.mapped_back,
        comparison.gaps / moved,
        comparison.floors / moved,
    )
