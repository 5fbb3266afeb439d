"""Saved runs, and the versioned records that sweeps are made of too. Nothing is pickled."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from verify.engine import checks
from verify.engine.archives import is_archive, read_archive
from verify.engine.arrays import Array, real_array
from verify.engine.egop import Egop
from verify.engine.training import TrainingPlan
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment, Model, TrainingRun
from verify.files.atomic import write_file
from verify.files.table_text import read_text
from verify.mixture.sampling import Mixture
from verify.results import jsonable

FORMAT = 1
MOST_MEGABYTES = 2000


def record_text(kind: str, content: Any) -> str:
    return json.dumps({"format": FORMAT, "kind": kind, **jsonable(content)}, allow_nan=False) + "\n"


def read_record(path: Path, kind: str, text: str | None = None) -> dict[str, Any]:
    text = read_text(path, MOST_MEGABYTES) if text is None else text
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved {kind}: it is not JSON ({error})") from None
    version = record.get("format") if isinstance(record, dict) else None
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version of rotaverify reads format {FORMAT}: "
            "upgrade to open it"
        )
    if not isinstance(record, dict) or version != FORMAT or record.get("kind") != kind:
        raise InputError(f"{path} is not a saved {kind}")
    return record


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def experiment_from(record: Mapping[str, Any]) -> Experiment:
    plan, source, typed = record["plan"], record["source"], record["typed"]
    if typed is not None and [type(text) for text in typed] != [str] * 3:
        raise ValueError("typed must hold gamma, omega and snr as text")
    if "sha256" in source:
        negative, positive = map(str, source["classes"])
        names = {"features": tuple(map(str, source["features"])), "classes": (negative, positive)}
        source = DataFile(**{**source, **names})
    else:
        source = Mixture(**source)
    return Experiment(
        TrainingPlan(**{**plan, "egop": None if plan["egop"] is None else Egop(**plan["egop"])}),
        Model(**record["model"]),
        source,
        record["samples"],
        typed and tuple(typed),
    )


def save_run(run: TrainingRun, path: Path) -> None:
    """As NumPy's archive if the name ends in .npz, and else as JSON."""
    weights, biases = run.network.layers(run.params)
    arrays = {
        **{f"W{n}": array for n, array in enumerate(weights, start=1)},
        **{f"b{n}": array for n, array in enumerate(biases, start=1)},
        **{f"spectrum{n}": array for n, array in enumerate(run.spectra, start=1)},
        "snapshot_steps": np.array(list(run.snapshots)),
        "snapshots": np.array(list(run.snapshots.values())),
    }
    if path.suffix.lower() != ".npz":
        write_file(path, record_text("run", {**jsonable(run), "arrays": arrays}))
        return
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, format=FORMAT, record=record_text("run", run), **arrays)
    write_file(path, archive.getvalue())


def load_run(path: Path) -> TrainingRun:
    arrays = read_archive(path) if is_archive(path) else None
    record = read_record(path, "run", None if arrays is None else str(arrays.get("record", "{}")))
    with refusing_damage(path):
        return _run_from(record, record["arrays"] if arrays is None else arrays)


def _run_from(record: Mapping[str, Any], arrays: Mapping[str, Any]) -> TrainingRun:
    def array(name: str, shape: tuple[int, ...]) -> Array:
        found = real_array(arrays[name], name, len(shape))
        if found.shape != shape:
            raise ValueError(f"{name} has the shape {found.shape}, not {shape}")
        return found

    def measured(name: str) -> float | None:
        return None if record[name] is None else checks.real(record[name], name)

    experiment = experiment_from(record["experiment"])
    shapes = experiment.model.network(experiment.inputs, None).shapes
    weights = [array(f"W{n}", s) for n, s in enumerate((s for s in shapes if len(s) == 2), 1)]
    biases = [array(f"b{n}", s) for n, s in enumerate((s for s in shapes if len(s) == 1), 1)]
    outer = weights.pop()[0] if experiment.model.kind == "eq1" else None
    steps = real_array(arrays["snapshot_steps"], "snapshot_steps", 1).tolist()
    snapshots = array("snapshots", (len(steps), *shapes[0]))
    spectra = [name for name in arrays if name.startswith("spectrum")]
    rays = record["rays"]
    return TrainingRun(
        accuracy=checks.real(record["accuracy"], "accuracy"),
        bayes_accuracy=measured("bayes_accuracy"),
        opening_angle=measured("opening_angle"),
        rays=None if rays is None else tuple(checks.real(ray, "a ray") for ray in rays),
        seconds=checks.real(record["seconds"], "seconds"),
        warnings=tuple(map(str, record["warnings"])),
        experiment=experiment,
        params=weights + biases,
        outer=outer,
        snapshots={checks.count(t, "a step", 0): w for t, w in zip(steps, snapshots, strict=True)},
        spectra=[real_array(arrays[name], name, 1) for name in spectra],
    )
