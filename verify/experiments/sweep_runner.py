"""Running a sweep in parallel, and saving each run as it comes back."""

import os
import shlex
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from verify.engine.datasets import Dataset, read_dataset
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment
from verify.experiments.measuring import measure, stacks_of
from verify.experiments.sweep import Outcome, Sweep
from verify.experiments.sweep_folder import (
    check_folder,
    run_path,
    save_manifest,
    save_outcome,
    stored_outcome,
)
from verify.results import OnProgress, ignore_progress

CONNECT_SECONDS = 10
WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class FinishedSweep:
    outcomes: list[Outcome]  # in the grid's order
    reused: int  # how many of them the folder already held
    notes: list[str]


class _WorkerLostError(Exception):
    pass


def run_sweep(
    sweep: Sweep,
    folder: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore_progress,
    data: Dataset | None = None,
) -> FinishedSweep:
    """A sweep on a file reads it again if it needs the rows and is given no `data`."""
    experiments = {run_path(folder, each): each for each in sweep.experiments()}
    notes = [
        f"{name} has changed, so its runs were made again" for name in check_folder(folder, sweep)
    ]
    stored = {path: stored_outcome(folder, each) for path, each in experiments.items()}
    outcomes = {path: outcome for path, outcome in stored.items() if outcome}
    missing = {path: each for path, each in experiments.items() if path not in outcomes}
    notes += [
        f"{path} was damaged, so its run was made again" for path in missing if os.path.exists(path)
    ][:3]
    reused, stacks = len(outcomes), stacks_of(list(missing.values()))
    if missing and data is None:
        data = _read_again(sweep)
    try:
        with _workers(jobs, scheduler, len(stacks), data) as measure_all:
            save_manifest(folder, sweep)
            for measured in measure_all(stacks):
                for outcome in measured:
                    save_outcome(folder, outcome)
                    outcomes[run_path(folder, outcome.experiment)] = outcome
                on_progress(len(outcomes) / len(experiments))
    except (BrokenExecutor, _WorkerLostError):
        raise InputError(
            f"a worker was killed, perhaps for lack of memory. {len(outcomes):,} of "
            f"{len(experiments):,} runs are saved. To resume, repeat the command or run: "
            f"rotaverify sweep --out {shlex.quote(str(folder))}\n"
            "Fewer workers (--jobs) need less memory"
        ) from None
    return FinishedSweep([outcomes[path] for path in experiments], reused, notes)


def _read_again(sweep: Sweep) -> Dataset | None:
    if not (sweep.data and isinstance(sweep.base.source, DataFile)):
        return None
    path = Path(sweep.data.path)
    data = read_dataset(path, sweep.data.label, sweep.data.drop, sweep.data.keep)
    if data.fingerprint() != sweep.base.source.sha256:
        raise InputError(f"{path} has changed since this sweep began: choose another folder")
    return data


@contextmanager
def _workers(
    jobs: int | None, scheduler: str | None, tasks: int, data: Dataset | None
) -> Iterator[Callable[[list[list[Experiment]]], Iterable[list[Outcome]]]]:
    """A function that gives each stack's outcomes as soon as it ends."""
    if scheduler is None or tasks == 0:
        parallel = joblib.Parallel(
            n_jobs=max(min(jobs or joblib.cpu_count(), tasks), 1),
            initializer=_start_worker,
            initargs=(os.getpid(),),
            return_as="generator_unordered",
            batch_size=1,
        )
        yield lambda stacks: parallel(joblib.delayed(measure)(s, data, Path.cwd()) for s in stacks)
        return
    with _dask_client(scheduler) as client:
        from distributed import KilledWorker, as_completed

        # As a task of its own the data is sent once, and again if its worker dies.
        shared = {"data": client.submit(lambda: data, pure=False), "folder": Path.cwd()}
        try:
            yield lambda stacks: (
                each.result()
                for each in as_completed(client.map(measure, stacks, pure=False, **shared))
            )
        except (KilledWorker, CancelledError):
            raise _WorkerLostError from None


def _start_worker(parent: int) -> None:
    # What a user's optimizer prints stays out of the command's answer.
    os.dup2(2, 1)
    _end_with_parent(parent)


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
