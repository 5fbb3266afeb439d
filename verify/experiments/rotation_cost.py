"""What rotating a user's data costs each optimizer, as tidy rows."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from verify.experiments.experiment import DataFile
from verify.experiments.intervals import mean_and_interval
from verify.experiments.sweep import Outcome
from verify.results import Result


@dataclass(frozen=True)
class RotatedRunRow(Result):
    optimizer: str
    eps: float | None
    rotation: int  # 0 is the data as it is
    seed: int
    accuracy: float | None
    training_loss: float | None
    failure: str | None


@dataclass(frozen=True)
class CostRow(Result):
    """A cost is positive where rotation does harm: it is accuracy lost, or training loss gained.

    It compares runs of one seed, which share their split and, up to the rotation, their start.
    Intervals are Student's over the seeds, or over the rotations if there is one seed.
    """

    optimizer: str
    eps: float | None
    runs: int
    failed: int
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    rotated_accuracy: float | None
    rotated_accuracy_low: float | None
    rotated_accuracy_high: float | None
    cost: float | None
    cost_low: float | None
    cost_high: float | None
    training_loss: float | None
    rotated_training_loss: float | None
    loss_cost: float | None
    loss_cost_low: float | None
    loss_cost_high: float | None


def rotated_run_rows(outcomes: Sequence[Outcome]) -> list[RotatedRunRow]:
    rows = []
    for each in outcomes:
        source, seed = each.experiment.source, each.experiment.plan.seed
        assert isinstance(source, DataFile)
        measured = each.accuracy, each.training_loss, each.failure
        rows.append(RotatedRunRow(each.method, each.eps, source.rotation, seed, *measured))
    return rows


def cost_rows(runs: Sequence[RotatedRunRow]) -> list[CostRow]:
    """The runs come in the grid's order, in which an optimizer's are neighbours."""
    rows = []
    for method, grouped in groupby(runs, key=lambda run: (run.optimizer, run.eps)):
        group = list(grouped)
        plain, rotated, gains = _compared(group, lambda run: run.accuracy)
        plain_losses, rotated_losses, rises = _compared(group, lambda run: run.training_loss)
        rows.append(
            CostRow(
                *method,
                len(group),
                sum(run.failure is not None for run in group),
                *mean_and_interval(plain, 0, 1),
                *mean_and_interval(rotated, 0, 1),
                *mean_and_interval([0.0 - gain for gain in gains], -1, 1),
                mean_and_interval(plain_losses)[0],
                mean_and_interval(rotated_losses)[0],
                *mean_and_interval(rises),
            )
        )
    return rows


def _compared(
    runs: Sequence[RotatedRunRow], measure: Callable[[RotatedRunRow], float | None]
) -> tuple[list[float], list[float], list[float]]:
    """Independent values of the measure: on the data as it is, rotated, and their differences."""
    plain: dict[int, float] = {}
    rotated: dict[int, list[float]] = {}
    for run in runs:
        if (value := measure(run)) is None or not math.isfinite(value):
            continue
        if run.rotation:
            rotated.setdefault(run.seed, []).append(value)
        else:
            plain[run.seed] = value
    changes = {
        seed: [value - plain[seed] for value in values]
        for seed, values in rotated.items()
        if seed in plain
    }

    def independent(by_seed: dict[int, list[float]]) -> list[float]:
        if len({run.seed for run in runs}) == 1:
            return next(iter(by_seed.values()), [])
        return [statistics.fmean(values) for values in by_seed.values()]

    return list(plain.values()), independent(rotated), independent(changes)
