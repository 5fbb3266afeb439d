"""`rotaverify train`."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from verify.cli import training_options as shared
from verify.cli.options import PICTURE_FILE, json_option, output_file, set_option
from verify.cli.settings import parse_float, parse_settings
from verify.cli.terminal import print_json, progress, warn
from verify.cli.training_options import Flags, flag, given
from verify.errors import InputError
from verify.results import jsonable

if TYPE_CHECKING:
    from verify.engine.datasets import Dataset
    from verify.experiments.experiment import Experiment, TrainingRun

_OUTPUTS = ("plot", "spectrum", "out")


@click.command()
@flag("--optimizer", "adam", "NAME", f"{shared.OPTIMIZER_NAMES}; or {shared.USER_OPTIMIZERS}.")
@flag("--gamma", "0", "G", "Rotate the data by this angle, such as pi/32.")
@click.option("--egop", is_flag=True, help="Reparameterize by the EGOP. On the mixture, eps is 3.")
@set_option
@shared.mixture_options
@shared.size_options
@shared.model_options
@shared.egop_options
@shared.data_options
@click.option("--plot", type=PICTURE_FILE, help="Draw the boundary and the neurons' directions.")
@click.option("--spectrum", type=PICTURE_FILE, help="Draw the EGOP's eigenvalues.")
@click.option(
    "--out", type=output_file(".npz", ".json"), help="Save the run, as .npz or else as JSON."
)
@click.option("--open", "saved", type=shared.INPUT_FILE, metavar="FILE", help="Show a saved run.")
@json_option
def command(**flags: Any) -> int:
    """Train one network, and compare it with the theory.

    The defaults are the paper's Section 6. For example:

    rotaverify train --optimizer adam --gamma pi/32 --plot adam.png
    """
    from verify.cli.train_text import describe
    from verify.engine.datasets import Dataset
    from verify.experiments.experiment import DataFile, run_experiment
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
        # What a user's optimizer prints stays out of the answer.
        with progress("training") as on_progress, redirect_stdout(sys.stderr):
            run = run_experiment(experiment, data, on_progress)
    prediction = predict(run)
    _write_files(run, data, flags)
    for doubt in run.warnings:
        warn(doubt)
    if flags["as_json"]:
        named = run.experiment.source if isinstance(run.experiment.source, DataFile) else Dataset
        names = {"features": named.features, "classes": named.classes}
        print_json({**jsonable(run), **names, "prediction": prediction})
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
        reparameterized = flags["egop"] or flags["optimizer"].startswith("egop:")
        rules = {
            "needs --egop": []
            if reparameterized
            else shared.given_egop(flags) + given(["spectrum"]),
            **shared.data_rules(flags, [], ["omega", "mu", "sigma", "snr", "population"]),
        }
    shared.refuse_misplaced(rules)


def _experiment_from(flags: Flags) -> tuple["Experiment", "Dataset | None"]:
    from verify.experiments.sweep import EGOP_PREFIX
    from verify.experiments.user_optimizers import code_of

    name = flags["optimizer"].removeprefix(EGOP_PREFIX)
    settings = parse_settings(flags["assignments"])
    plain = shared.plan_from(flags, optimizer=name, settings=settings)
    gamma = parse_float(flags["gamma"], "gamma")
    shared.warn_of_degrees([flags["gamma"]])
    data = shared.data_from(flags)
    base = shared.base_from(flags, data, gamma)
    egop = shared.egop_from(flags, base) if flags["egop"] or name != flags["optimizer"] else None
    # The paper's ε under EGOP suits only the paper's data, so other data gets the plain defaults.
    plan = replace(
        base.plan, optimizer=name, settings=plain.settings if data else settings, egop=egop
    )
    experiment = replace(base, plan=plan, code=code_of(name))
    if data:
        return experiment, data
    typed = flags["gamma"], flags["omega"], flags["snr"] or f"({flags['mu']})/({flags['sigma']})"
    return replace(experiment, source=shared.mixture_from(flags, gamma), typed=typed), None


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
