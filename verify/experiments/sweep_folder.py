"""A sweep's folder: its manifest, a file for each finished run, and what may be replaced."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from verify.engine import checks
from verify.engine.egop import Egop
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment
from verify.experiments.stored import (
    check_measures,
    experiment_from,
    read_record,
    record_text,
    refusing_damage,
)
from verify.experiments.sweep import Outcome, Sweep, SweptData, UserOptimizer
from verify.experiments.user_optimizers import code_of
from verify.files.atomic import make_folder, write_file
from verify.results import jsonable

MANIFEST, RUNS = "sweep.json", "runs"
RUN_TABLE, SUMMARY_TABLE, PICTURE = "runs.csv", "summary.csv", "accuracy.png"
_MOST_VALUES_SHOWN = 6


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
            data=SweptData(**record["data"]) if "data" in record else None,
            user_optimizers={
                name: UserOptimizer(known["takes"], known.get("code"))
                for name, known in record.get("user_optimizers", {}).items()
            },
            **axes,
        )
        sweep.experiments()
    return sweep


def with_current_code(sweep: Sweep) -> Sweep:
    """Runs of an optimizer whose file has changed since are then not reused."""
    current = {
        name: replace(known, code=code_of(name) or known.code)
        for name, known in sweep.user_optimizers.items()
    }
    return replace(sweep, user_optimizers=current)


def save_manifest(folder: Path, sweep: Sweep) -> None:
    make_folder(folder)
    write_file(folder / MANIFEST, record_text("sweep", sweep))
    make_folder(folder / RUNS)


def run_path(folder: Path, experiment: Experiment) -> Path:
    digest = hashlib.sha256(record_text("sweep run", experiment).encode()).hexdigest()
    return folder / RUNS / f"{digest[:24]}.json"


def save_outcome(folder: Path, outcome: Outcome) -> None:
    write_file(run_path(folder, outcome.experiment), record_text("sweep run", outcome))


def stored_outcome(folder: Path, experiment: Experiment) -> Outcome | None:
    """None if the run is not there, or its file is damaged: it is then made again."""
    path = run_path(folder, experiment)
    with suppress(OSError, InputError), refusing_damage(path):
        record = read_record(path, "sweep run", path.read_text(encoding="utf-8"))
        if run_path(folder, experiment_from(record["experiment"])) != path:
            return None
        if (failure := record["failure"]) is not None:
            is_whole = isinstance(failure, str) and failure and record["accuracy"] is None
            return Outcome(experiment, failure=failure) if is_whole else None
        check_measures(record, experiment)
        loss = None
        if isinstance(experiment.source, DataFile):
            check = checks.real if experiment.plan.loss == "correlation" else checks.not_negative
            loss = check(record["training_loss"], "training_loss")
        measured = record["accuracy"], record["bayes_accuracy"], record["opening_angle"]
        doubts = tuple(map(str, record["warnings"]))
        return Outcome(experiment, *measured, warnings=doubts, training_loss=loss)
    return None


def check_folder(folder: Path, sweep: Sweep) -> list[str]:
    """Refuse to lose anything. The answer is the user's optimizers whose files have changed."""
    try:
        if not (folder / MANIFEST).exists():
            _check_unused(folder)
            return []
    except OSError as error:
        raise InputError(f"cannot use {folder}: {error.strerror}") from None
    earlier = load_sweep(folder)
    # A sweep may grow, but no finished run may drop out of the folder's tables.
    wanted = {run_path(folder, replace(each, code=None)) for each in sweep.experiments()}
    for each in earlier.experiments():
        if run_path(folder, replace(each, code=None)) not in wanted:
            outcome = stored_outcome(folder, each)
            if outcome and not outcome.failure:
                raise InputError(
                    f"{folder} holds a sweep with other settings: "
                    f"{'; '.join(_differences(earlier, sweep))}. "
                    "Give --out alone to resume that one, or choose another folder"
                )
    return [
        name
        for name, known in sweep.user_optimizers.items()
        if earlier.user_optimizers.get(name, known).code != known.code
    ]


def _check_unused(folder: Path) -> None:
    taken = [name for name in (SUMMARY_TABLE, RUN_TABLE, PICTURE) if os.path.lexists(folder / name)]
    runs = folder / RUNS
    if runs.is_file() or (runs.is_dir() and any(runs.iterdir())):
        taken.append(RUNS)
    if taken:
        raise InputError(
            f"{folder} has no {MANIFEST}, so it is not known to be a sweep, and a sweep would "
            f"write over its {', '.join(taken)}. Choose another folder with --out"
        )


def _differences(earlier: Sweep, later: Sweep) -> Iterator[str]:
    there, here = _settings(earlier), _settings(later)
    if bool(earlier.data) != bool(later.data):
        there, here = ({"--data": each.get("--data")} for each in (there, here))
    for name in {**there, **here}:
        old, new = there.get(name), here.get(name)
        grows = isinstance(old, list) and isinstance(new, list) and old and set(old) <= set(new)
        if old != new and not grows:
            yield f"{name} is {_shown(old)} there and {_shown(new)} here"


def _settings(sweep: Sweep) -> dict[str, Any]:
    """By their flags. Those that may grow are lists."""
    base, first = sweep.base, sweep.base.plan.seed
    settings: dict[str, Any] = {
        "--optimizer": list(sweep.optimizers),
        "--eps": list(sweep.eps),
        "the list of seeds (--seed, --seeds)": list(range(first, first + sweep.seeds)),
        **{f"--set {key}": str(jsonable(value)) for key, value in sweep.settings.items()},
        "--steps": base.plan.steps,
        "--loss": base.plan.loss,
        "--batch": base.plan.batch,
        "--samples": base.samples or "the population",
        "--model": base.model.kind,
        "--width": ",".join(map(str, base.model.widths)),
        "--activation": base.model.activation,
        "--init-scale": base.model.init_scale,
        "--egop-basis": "kronecker"
        if sweep.egop.kronecker
        else "layer"
        if sweep.egop.by_layer
        else "full",
        **{
            f"--egop-{key}": getattr(sweep.egop, key)
            for key in ("samples", "scale", "rank", "literal")
        },
    }
    if not (sweep.data and isinstance(file := base.source, DataFile)):
        axes = {"--gamma": sweep.gamma, "--omega": sweep.omega, "--snr": sweep.snr}
        return settings | {name: list(values) for name, values in axes.items()}
    return settings | {
        "--data": file.name,
        "the SHA-256 of the data": file.sha256[:12],
        "the list of features": file.features,
        "the list of classes": file.classes,
        "--holdout": file.holdout,
        "--rotations": list(range(1, sweep.data.rotations + 1)),
    }


def _shown(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return (
            "not set"
            if value is None
            else f"{value:.10g}"
            if isinstance(value, float)
            else str(value)
        )
    shown = list(map(_shown, value))
    if len(shown) > _MOST_VALUES_SHOWN:
        shown[_MOST_VALUES_SHOWN - 2 : -1] = ["…"]
    return ",".join(shown) or "not set"
