"""A sweep as tidy rows: one for each run, and one for each cell with its seeds' mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from verify.experiments.intervals import mean_and_interval
from verify.experiments.sweep import Outcome
from verify.mixture.feasibility import feasible
from verify.mixture.sampling import Mixture
from verify.results import Result


@dataclass(frozen=True)
class SweepCell(Result):
    optimizer: str
    eps: float | None
    gamma: float
    omega: float
    snr: float


@dataclass(frozen=True)
class RunRow(SweepCell):
    seed: int
    accuracy: float | None
    bayes_accuracy: float | None
    opening_angle: float | None
    failure: str | None


@dataclass(frozen=True)
class SummaryRow(SweepCell):
    """Means are over the runs that did not fail. Intervals are Student's, and need two of them."""

    runs: int
    failed: int
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    bayes_accuracy: float | None
    runs_with_angle: int
    opening_angle: float | None
    opening_angle_low: float | None
    opening_angle_high: float | None


@dataclass(frozen=True)
class Thresholds(Result):
    """Certified values of the folded γ, above which each statement holds."""

    omega: float
    snr: float
    assumption2: str | None
    conclusion: str | None


def run_rows(outcomes: Sequence[Outcome]) -> list[RunRow]:
    return [
        RunRow(
            **vars(_cell(each)),
            seed=each.experiment.plan.seed,
            accuracy=each.accuracy,
            bayes_accuracy=each.bayes_accuracy,
            opening_angle=each.opening_angle,
            failure=each.failure,
        )
        for each in outcomes
    ]


def summary_rows(outcomes: Sequence[Outcome]) -> list[SummaryRow]:
    """The outcomes come in the grid's order, in which a cell's seeds are neighbours."""
    return [_summary(cell, list(group)) for cell, group in groupby(outcomes, key=_cell)]


def thresholds(rows: Sequence[SweepCell]) -> list[Thresholds]:
    found = []
    for omega, snr in dict.fromkeys((row.omega, row.snr) for row in rows):
        answer = feasible(omega=omega, snr=snr, digits=10)
        least, critical = answer.assumption2.needs.gamma, answer.conclusion.critical_angle
        found.append(Thresholds(omega, snr, least, critical))
    return found


def _cell(outcome: Outcome) -> SweepCell:
    mixture = outcome.experiment.source
    assert isinstance(mixture, Mixture)
    snr = mixture.mu / mixture.sigma
    return SweepCell(outcome.method, outcome.eps, mixture.gamma, mixture.omega, snr)


def _summary(cell: SweepCell, outcomes: list[Outcome]) -> SummaryRow:
    accuracies = [each.accuracy for each in outcomes if each.accuracy is not None]
    angles = [each.opening_angle for each in outcomes if each.opening_angle is not None]
    accuracy, accuracy_low, accuracy_high = mean_and_interval(accuracies, 0, 1)
    angle, angle_low, angle_high = mean_and_interval(angles, 0, 180)
    return SummaryRow(
        **vars(cell),
        runs=len(outcomes),
        failed=len(outcomes) - len(accuracies),
        accuracy=accuracy,
        accuracy_low=accuracy_low,
        accuracy_high=accuracy_high,
        bayes_accuracy=next((each.bayes_accuracy for each in outcomes if not each.failure), None),
        runs_with_angle=len(angles),
        opening_angle=angle,
        opening_angle_low=angle_low,
        opening_angle_high=angle_high,
    )
