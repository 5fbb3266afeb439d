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
from verify.engine.losses import CROSS_ENTROPY
from verify.engine.training import TrainingPlan, names_user_optimizer
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment, Model, TrainingRun
from verify.files.atomic import write_file
from verify.files.reading import read_bytes
from verify.mixture.sampling import Mixture
from verify.results import jsonable

NEWEST_FORMAT = 2
MOST_MEGABYTES = 2000
# The fields that format 2 added, with the values at which they are left out.
_ADDED_FIELDS: dict[str, Any] = {
    "kronecker": False, "rotation": 0, "code": None, "training_loss": None, "data": None,
    "user_optimizers": {},
}  # fmt: skip
# The accuracy of a network other than Eq. 1 is a quadrature.
_QUADRATURE_ERROR = 1e-2


def record_text(kind: str, content: Any, arrays: Mapping[str, Array] | None = None) -> str:
    """In format 1 wherever that can hold it, so that the first release opens it too."""
    fields = _without_defaults(jsonable(content))
    record = {"format": 2 if _needs_format_2(fields) else 1, "kind": kind, **fields}
    if arrays:
        record["arrays"] = {name: array.tolist() for name, array in arrays.items()}
    return json.dumps(record, allow_nan=False) + "\n"


def _without_defaults(fields: Any) -> Any:
    if not isinstance(fields, dict):
        return fields
    return {
        name: value if name == "settings" else _without_defaults(value)
        for name, value in fields.items()
        if (name, value) not in _ADDED_FIELDS.items()
    }


def _needs_format_2(fields: Any) -> bool:
    return isinstance(fields, dict) and (
        not fields.keys().isdisjoint(_ADDED_FIELDS)
        or names_user_optimizer(fields.get("optimizer"))
        or fields.get("loss") == CROSS_ENTROPY
        or len(fields.get("classes", ())) > 2
        or any(_needs_format_2(value) for name, value in fields.items() if name != "settings")
    )


def check_measures(record: Mapping[str, Any], experiment: Experiment) -> None:
    """Refuse values that no run of this experiment can have."""
    on_mixture = isinstance(experiment.source, Mixture)
    if (record["bayes_accuracy"] is None) == on_mixture:
        raise ValueError("bayes_accuracy must be a number on the mixture, and null on other data")
    ranges = {
        "accuracy": (0, 1),
        "bayes_accuracy": (0.5 - 1e-9, 1 + 1e-9),
        "opening_angle": (0, 180),
    }
    for name, (least, most) in ranges.items():
        present = name == "accuracy" or record[name] is not None
        if present and not least <= checks.real(record[name], name) <= most:
            raise ValueError(f"its {name} of {record[name]} is impossible")
    if on_mixture and record["accuracy"] > record["bayes_accuracy"] + _QUADRATURE_ERROR:
        raise ValueError(
            f"its accuracy of {record['accuracy']} is impossible: it beats Bayes' rule"
        )
    if not isinstance(record["warnings"], list):
        raise ValueError("its warnings are no list")


def read_record(path: Path, kind: str, text: str | None = None) -> dict[str, Any]:
    content = read_bytes(path, MOST_MEGABYTES) if text is None else text
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is not a saved {kind}: it is not JSON, or is cut short") from None
    version = record.get("format") if isinstance(record, dict) else None
    ours = isinstance(record, dict) and record.get("kind") == kind and type(version) is int
    if ours and record["format"] > NEWEST_FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version of rotaverify reads formats up to "
            f"{NEWEST_FORMAT}: upgrade to open it"
        )
    if not isinstance(record, dict) or not ours or record["format"] < 1:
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
        names = {key: tuple(map(str, source[key])) for key in ("features", "classes")}
        source = DataFile(**{**source, **names})
    else:
        source = Mixture(**source)
    return Experiment(
        TrainingPlan(**{**plan, "egop": None if plan["egop"] is None else Egop(**plan["egop"])}),
        Model(**record["model"]),
        source,
        record["samples"],
        typed and tuple(typed),
        record.get("code"),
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
        write_file(path, record_text("run", run, arrays))
        return
    archive = io.BytesIO()
    record = record_text("run", run)
    np.savez(
        archive, allow_pickle=False, format=json.loads(record)["format"], record=record, **arrays
    )
    write_file(path, archive.getvalue())


def load_run(path: Path) -> TrainingRun:
    try:
        arrays = read_archive(path) if is_archive(path) else None
    except InputError as error:
        raise InputError(
            f"{path} is not a saved run: {error}" if path.is_file() else str(error)
        ) from None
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
    check_measures(record, experiment)
    shapes = experiment.network(None).shapes
    weights = [array(f"W{n}", s) for n, s in enumerate((s for s in shapes if len(s) == 2), 1)]
    biases = [array(f"b{n}", s) for n, s in enumerate((s for s in shapes if len(s) == 1), 1)]
    outer = weights.pop()[0] if experiment.model.kind == "eq1" else None
    steps = real_array(arrays["snapshot_steps"], "snapshot_steps", 1).tolist()
    snapshots = array("snapshots", (len(steps), *shapes[0]))
    spectra = [name for name in arrays if name.startswith("spectrum")]
    rays = record["rays"]
    if not all(0 <= checks.real(ray, "a ray") <= 360 for ray in rays or ()):
        raise ValueError("a ray must lie between 0 and 360 degrees")
    if record["opening_angle"] is not None and len(rays or ()) != 2:
        raise ValueError("an opening_angle needs two rays")
    return TrainingRun(
        accuracy=checks.real(record["accuracy"], "accuracy"),
        bayes_accuracy=measured("bayes_accuracy"),
        opening_angle=measured("opening_angle"),
        rays=None if rays is None else tuple(map(float, rays)),
        seconds=checks.not_negative(record["seconds"], "seconds"),
        warnings=tuple(map(str, record["warnings"])),
        experiment=experiment,
        params=weights + biases,
        outer=outer,
        snapshots={checks.count(t, "a step", 0): w for t, w in zip(steps, snapshots, strict=True)},
        spectra=[real_array(arrays[name], name, 1) for name in spectra],
    )
