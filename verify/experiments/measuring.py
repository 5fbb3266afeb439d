"""What one worker does: a few of a sweep's runs, with the same results wherever it runs."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from verify.engine.datasets import Dataset
from verify.engine.optimizers import JointOptimizer
from verify.engine.stacking import fit_stacked, is_stackable
from verify.engine.training import Fit, fit
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment, Setup, finish, set_up
from verify.experiments.sweep import Outcome
from verify.experiments.user_optimizers import user_optimizer

# A stack's weights fit the processor's cache, its tables take little memory, and it ends soon.
_STACK_NEURONS = 4000
_STACK_SAMPLES = 400_000
_STACK_STEPS = 100_000
_STACK_RUNS = 20


def stacks_of(experiments: Sequence[Experiment]) -> list[list[Experiment]]:
    """The runs of one sweep, in groups that can be trained as one."""
    stacks: list[list[Experiment]] = []
    for each in experiments:
        last = stacks[-1][0] if stacks else None
        alike = last and replace(last.plan, seed=each.plan.seed) == each.plan
        if alike and len(stacks[-1]) < _stack_size(each):
            stacks[-1].append(each)
        else:
            stacks.append([each])
    return stacks


def _stack_size(experiment: Experiment) -> int:
    plan, model, samples = experiment.plan, experiment.model, experiment.samples
    if not (is_stackable(plan) and model.is_eq1 and experiment.inputs == 2 and samples):
        return 1
    limits = _STACK_NEURONS // model.widths[0], _STACK_SAMPLES // samples
    return min(*limits, _STACK_STEPS // (plan.steps or 1), _STACK_RUNS)


def measure(
    stack: Sequence[Experiment], data: Dataset | None = None, folder: Path = Path()
) -> list[Outcome]:
    """An optimizer that cannot be loaded from `folder` raises: that is no outcome of a run."""
    optimizer = user_optimizer(stack[0].plan, folder)
    with _one_thread():
        if len(stack) > 1 and (outcomes := _measure_together(stack, data)):
            return outcomes
        return [_measure_alone(each, data, optimizer) for each in stack]


def _measure_together(stack: Sequence[Experiment], data: Dataset | None) -> list[Outcome] | None:
    try:
        setups = [set_up(each, data) for each in stack]
        fits = fit_stacked(stack[0].plan, [s.objective for s in setups], [s.start for s in setups])
        return None if fits is None else list(map(_outcome, setups, fits))
    except InputError:
        return None


def _measure_alone(
    experiment: Experiment, data: Dataset | None, optimizer: JointOptimizer | None
) -> Outcome:
    try:
        setup = set_up(experiment, data)
        done = fit(experiment.plan, setup.objective, setup.start, user_optimizer=optimizer)
        return _outcome(setup, done)
    except InputError as error:
        return Outcome(experiment, failure=str(error))


def _outcome(setup: Setup, done: Fit) -> Outcome:
    run, value = finish(setup, done), setup.objective.value
    on_data = isinstance(setup.experiment.source, DataFile)
    return Outcome(
        setup.experiment,
        run.accuracy,
        run.bayes_accuracy,
        run.opening_angle,
        warnings=run.warnings,
        training_loss=value(done.params) if on_data and value else None,
    )


_LOCK = threading.Lock()
_active: list[Any] = []


@contextmanager
def _one_thread() -> Iterator[None]:
    """The number of BLAS threads changes the order of sums, and so the last digits.

    That number belongs to the process. A Dask worker's threads share it, so only the last of them
    to finish puts back what the first one found.
    """
    with _LOCK:
        _active.append(threadpool_limits(1))
    try:
        yield
    finally:
        with _LOCK:
            limit = _active.pop()
            if not _active:
                limit.restore_original_limits()
