"""A grid of trainings, run in parallel, with each finished run kept in a file of its own."""

import hashlib
import itertools
import math
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from verify.engine import checks
from verify.engine.egop import Egop
from verify.engine.optimizers import OPTIMIZERS, make_optimizer, settings_of
from verify.engine.training import TrainingPlan
from verify.errors import InputError
from verify.experiments.experiment import Experiment, run_experiment
from verify.experiments.stored import experiment_from, read_record, record_text, refusing_damage
from verify.files.atomic import make_folder, write_file
from verify.mixture.sampling import Mixture
from verify.results import OnProgress, ignore_progress

MOST_RUNS = 100_000
CONNECT_SECONDS = 10
WATCH_SECONDS = 0.5
MANIFEST = "sweep.json"
EGOP_PREFIX = "egop:"


@dataclass(frozen=True)
class Sweep:
    """Every combination of the axes. `base` gives the network, the sizes, the loss and σ."""

    gamma: Sequence[float]
    omega: Sequence[float]
    snr: Sequence[float]
    eps: Sequence[float]  # if empty, each optimizer's default
    optimizers: Sequence[str]  # "egop:adam" is reparameterized
    seeds: int
    settings: Mapping[str, Any] = field(default_factory=dict)  # for each optimizer that has them
    egop: Egop = field(default_factory=Egop)
    base: Experiment = field(default_factory=Experiment)

    def experiments(self) -> list[Experiment]:
        plans, first = self._plans(), self.base.plan.seed
        seeds = range(first, first + checks.count(self.seeds, "seeds", most=MOST_RUNS))
        axes = self.omega, self.snr, plans, self.gamma, seeds
        if not 0 < (runs := math.prod(map(len, axes))) <= MOST_RUNS:
            raise InputError(f"a sweep has 1 to {MOST_RUNS:,} runs, and this one has {runs:,}")
        mixture = self.base.source
        if not isinstance(mixture, Mixture):
            raise InputError("a sweep trains on the mixture")
        return [
            Experiment(
                replace(plan, seed=seed),
                self.base.model,
                Mixture(gamma, omega, snr * mixture.sigma, mixture.sigma),
                self.base.samples,
            )
            for omega, snr, plan, gamma, seed in itertools.product(*axes)
        ]

    def _plans(self) -> list[TrainingPlan]:
        plans: list[TrainingPlan] = []
        valid: dict[str, Any] = {}
        for method in dict.fromkeys(self.optimizers):
            name = checks.choice(method.removeprefix(EGOP_PREFIX), "optimizer", OPTIMIZERS)
            own = settings_of(make_optimizer(name))
            valid |= own
            given = {key: value for key, value in self.settings.items() if key in own}
            variants = [{**given, "eps": eps} for eps in self.eps if "eps" in own] or [given]
            egop = self.egop if method != name else None
            plans += [
                replace(self.base.plan, optimizer=name, settings=settings, egop=egop)
                for settings in variants
            ]
        if self.eps and "eps" in self.settings:
            raise InputError("give eps either as an axis or as a setting, not both")
        for key in [*self.settings, *["eps"] * bool(self.eps)]:
            checks.choice(key, "setting", valid)
        return plans


@dataclass(frozen=True)
class Outcome:
    """A run's measurements, or why it has none."""

    experiment: Experiment
    accuracy: float | None = None
    bayes_accuracy: float | None = None
    opening_angle: float | None = None
    failure: str | None = None
    warnings: Sequence[str] = ()


def load_sweep(folder: Path) -> Sweep:
    record = read_record(folder / MANIFEST, "sweep")
    with refusing_damage(folder / MANIFEST):
        axes = {
            name: tuple(checks.real(value, name) for value in record[name])
            for name in ("gamma", "omega", "snr", "eps")
        }
        sweep = Sweep(
            optimizers=tuple(record["optimizers"]),
            seeds=record["seeds"],
            settings=record["settings"],
            egop=Egop(**record["egop"]),
            base=experiment_from(record["base"]),
            **axes,
        )
        sweep.experiments()
    return sweep


def run_sweep(
    sweep: Sweep,
    folder: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore_progress,
) -> tuple[list[Outcome], int]:
    """Every run's outcome in the grid's order, and how many of them the folder already held."""
    experiments = {_file_name(each): each for each in sweep.experiments()}
    _check_extends(folder, experiments)
    finished = {name: _stored_outcome(folder, name, each) for name, each in experiments.items()}
    outcomes = {name: outcome for name, outcome in finished.items() if outcome}
    missing = [each for name, each in experiments.items() if name not in outcomes]
    reused = len(outcomes)
    with _workers(jobs, scheduler, len(missing)) as parallel:
        make_folder(folder / "runs")
        write_file(folder / MANIFEST, record_text("sweep", sweep))
        for outcome in parallel(joblib.delayed(measure)(each) for each in missing):
            name = _file_name(outcome.experiment)
            write_file(folder / "runs" / name, record_text("sweep run", outcome))
            outcomes[name] = outcome
            on_progress(len(outcomes) / len(experiments))
    return [outcomes[name] for name in experiments], reused


def measure(experiment: Experiment) -> Outcome:
    # The number of BLAS threads changes the order of sums, and so the last digits.
    with threadpool_limits(1):
        try:
            run = run_experiment(experiment)
        except InputError as error:
            return Outcome(experiment, failure=str(error))
    measured = run.accuracy, run.bayes_accuracy, run.opening_angle
    return Outcome(experiment, *measured, warnings=run.warnings)


def _file_name(experiment: Experiment) -> str:
    return f"{hashlib.sha256(record_text('sweep run', experiment).encode()).hexdigest()[:24]}.json"


def _check_extends(folder: Path, experiments: Mapping[str, Experiment]) -> None:
    """A sweep may grow, but no finished run may drop out of the folder's tables."""
    try:
        if not (folder / MANIFEST).exists():
            return
    except OSError as error:
        raise InputError(f"cannot use {folder}: {error.strerror}") from None
    earlier = {_file_name(each): each for each in load_sweep(folder).experiments()}
    dropped = (_stored_outcome(folder, n, earlier[n]) for n in earlier.keys() - experiments.keys())
    if any(outcome and not outcome.failure for outcome in dropped):
        raise InputError(
            f"{folder} holds a sweep with other settings. Give --out alone to resume that one, "
            "or choose another folder"
        )


def _stored_outcome(folder: Path, name: str, experiment: Experiment) -> Outcome | None:
    """None if the run is not there, or its file is damaged: it is then made again."""
    path = folder / "runs" / name
    with suppress(OSError, InputError), refusing_damage(path):
        record = read_record(path, "sweep run", path.read_text(encoding="utf-8"))
        if experiment_from(record["experiment"]) != experiment:
            return None
        if record["failure"] is not None:
            return Outcome(experiment, failure=str(record["failure"]))
        angle = record["opening_angle"]
        return Outcome(
            experiment,
            checks.real(record["accuracy"], "accuracy"),
            checks.real(record["bayes_accuracy"], "bayes_accuracy"),
            None if angle is None else checks.real(angle, "opening_angle"),
            warnings=tuple(map(str, record["warnings"])),
        )
    return None


@contextmanager
def _workers(jobs: int | None, scheduler: str | None, tasks: int) -> Iterator[Any]:
    # Batches of one, so that each run comes back, and is saved, as soon as it ends.
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if scheduler is None or tasks == 0:
        count = max(min(jobs or joblib.cpu_count(), tasks), 1)
        watch = {"initializer": _end_with_parent, "initargs": (os.getpid(),)}
        yield joblib.Parallel(n_jobs=count, **watch, **options)
        return
    with _dask_client(scheduler), joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(n_jobs=-1, **options)


def _end_with_parent(parent: int) -> None:
    """A killed sweep's workers would live on for minutes, and hold its output pipes open."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    # On Windows a launcher stands between the two, and a parent's death does not show.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: run pip install ".[dask]" in the folder of rotaverify'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"the Dask cluster at {address} has no workers") from None
    return client
