"""`rotaverify train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import training_options as shared
from verify.cli.options import OUTPUT_FILE, PICTURE_FILE, json_option, set_option
from verify.cli.settings import parse_float, parse_settings
from verify.cli.terminal import print_json, progress, warn
from verify.cli.training_options import Flags, flag, given
from verify.errors import InputError
from verify.results import jsonable

if TYPE_CHECKING:
    from verify.engine.datasets import Dataset
    from verify.experiments.experiment import Experiment, TrainingRun

_INPUT_FILE = click.Path(path_type=Path, readable=False)
_OUTPUTS = ("plot", "spectrum", "out")


@click.command()
@flag("--optimizer", "adam", "NAME", f"{shared.OPTIMIZER_NAMES}.")
@flag("--gamma", "0", "G", "Rotate the data by this angle, such as pi/32.")
@click.option("--egop", is_flag=True, help="Reparameterize by the EGOP. eps is then 3 by default.")
@set_option
@shared.mixture_options
@shared.size_options
@shared.model_options
@shared.egop_options
@click.option("--data", type=_INPUT_FILE, metavar="FILE", help="Your own samples: CSV or .npz.")
@flag("--label", None, "NAME", "The column of labels in --data.")
@flag("--holdout", "0.2", "SHARE", "The share of --data kept for measuring.")
@click.option("--plot", type=PICTURE_FILE, help="Draw the boundary and the neurons' directions.")
@click.option("--spectrum", type=PICTURE_FILE, help="Draw the EGOP's eigenvalues.")
@click.option("--out", type=OUTPUT_FILE, help="Save the run, as .npz or else as JSON.")
@click.option("--open", "saved", type=_INPUT_FILE, metavar="FILE", help="Show a saved run.")
@json_option
def command(**flags: Any) -> int:
    """Train one network, and compare it with the theory.

    The defaults are the paper's Section 6. For example:

    rotaverify train --optimizer adam --gamma pi/32 --plot adam.png
    """
    from verify.cli.train_text import describe
    from verify.experiments.experiment import run_experiment
    from verify.experiments.prediction import predict
    from verify.experiments.stored import load_run

    _refuse_conflicts(flags)
    data = None
    if flags["saved"]:
        run = load_run(flags["saved"])
        if flags["spectrum"] and not run.spectra:
            raise InputError(f"--spectrum needs a run with --egop, and {flags['saved']} is none")
    else:
        experiment, data = _experiment_from(flags)
        with progress("training") as on_progress:
            run = run_experiment(experiment, data, on_progress)
    prediction = predict(run)
    _write_files(run, data, flags)
    for doubt in run.warnings:
        warn(doubt)
    if flags["as_json"]:
        print_json({**jsonable(run), "prediction": prediction})
    else:
        describe(run, prediction, data)
    return 0


def _refuse_conflicts(flags: Flags) -> None:
    files = [flags[name].resolve() for name in ("data", "saved", *_OUTPUTS) if flags[name]]
    if len(set(files)) < len(files):
        raise InputError("--data, --open, --out, --plot and --spectrum must name different files")
    if flags["saved"]:
        rules = {"does not go with --open": given(set(flags) - {"saved", "as_json", *_OUTPUTS})}
    else:
        of_mixture = given(["omega", "mu", "sigma", "snr", "population"])
        rules = {
            "needs --egop": [] if flags["egop"] else shared.given_egop(flags) + given(["spectrum"]),
            "needs --data": [] if flags["data"] else given(["label", "holdout"]),
            "is for the mixture, and does not go with --data": of_mixture if flags["data"] else [],
        }
    for rule, offenders in rules.items():
        if offenders:
            raise InputError(f"{offenders[0]} {rule}")


def _experiment_from(flags: Flags) -> tuple["Experiment", "Dataset | None"]:
    from verify.engine.datasets import read_dataset
    from verify.experiments.experiment import DataFile, Experiment, held_out_rows

    plan = shared.plan_from(
        flags,
        optimizer=flags["optimizer"],
        settings=parse_settings(flags["assignments"]),
        egop=shared.egop_from(flags) if flags["egop"] else None,
    )
    model, samples = shared.model_from(flags), shared.samples_from(flags)
    gamma = parse_float(flags["gamma"], "gamma")
    shared.warn_of_degrees([flags["gamma"]])
    if flags["data"] is None:
        typed = (
            flags["gamma"],
            flags["omega"],
            flags["snr"] or f"({flags['mu']})/({flags['sigma']})",
        )
        return Experiment(plan, model, shared.mixture_from(flags, gamma), samples, typed), None
    data = read_dataset(flags["data"], flags["label"])
    for note in data.notes:
        warn(f"{flags['data']}: {note}")
    holdout = parse_float(flags["holdout"], "holdout")
    file = DataFile(
        flags["data"].name, data.fingerprint(), data.features, data.classes, holdout, gamma
    )
    rows = len(data.y) - held_out_rows(len(data.y), holdout)
    if samples and given(["samples"]):
        rows = min(rows, samples)
    return Experiment(plan, model, file, rows), data


def _write_files(run: "TrainingRun", data: "Dataset | None", flags: Flags) -> None:
    from verify.experiments.experiment import DataFile, split_samples
    from verify.experiments.stored import save_run

    if flags["out"]:
        save_run(run, flags["out"])
    if flags["plot"] or flags["spectrum"]:
        from verify.report.run_plots import run_figure, spectrum_figure
        from verify.report.style import save_figure

        if flags["plot"]:
            rows_are_gone = data is None and isinstance(run.experiment.source, DataFile)
            points = None if rows_are_gone else split_samples(run.experiment, data)[1]
            save_figure(run_figure(run, points), flags["plot"])
        if flags["spectrum"]:
            save_figure(spectrum_figure(run), flags["spectrum"])
