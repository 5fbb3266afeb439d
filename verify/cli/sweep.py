"""`rotaverify sweep`."""

import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import training_options as shared
from verify.cli.options import json_option, set_option
from verify.cli.settings import nearest_float, parse_float, parse_settings
from verify.cli.terminal import progress
from verify.cli.training_options import Flags, flag
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.engine.datasets import Dataset
    from verify.experiments.sweep import Sweep

MOST_JOBS = 1024


@click.command()
@flag("--gamma", "0:pi/4:9", "AXIS", "Rotations.")
@flag("--omega", shared.PAPER_OMEGA, "AXIS", "Slopes.")
@flag("--snr", shared.PAPER_MU, "AXIS", "Values of mu/sigma, with sigma = 1.")
@flag("--eps", None, "AXIS", "Values of eps.  [default: each optimizer's]")
@click.option(
    "--optimizer",
    multiple=True,
    default=["gd,signgd,adam"],
    metavar="NAMES",
    show_default=True,
    help=f"Any of {shared.OPTIMIZER_NAMES}; or {shared.USER_OPTIMIZERS}. "
    "egop:NAME is reparameterized.",
)
@flag("--seeds", "5", "N", "Runs in each cell, from --seed on.")
@set_option
@shared.size_options
@shared.model_options
@shared.egop_options
@shared.data_options
@flag("--rotations", "4", "N", "Random rotations of all the features of --data.")
@shared.folder_option("sweep")
@click.option("--jobs", type=click.IntRange(1, MOST_JOBS), help="Processes.  [default: all cores]")
@flag("--scheduler", None, "ADDRESS", "Run on this Dask cluster.")
@json_option
def command(out: Path, jobs: int | None, scheduler: str | None, as_json: bool, **flags: Any) -> int:
    """Run a grid of trainings into one table and a plot.

    An AXIS is LO:HI:N, or values with commas between them. With --data it measures what rotating
    that data costs each optimizer. To resume a sweep, or to open a finished one, repeat the command
    or give --out alone.
    """
    from verify.cli.sweep_results import report_on_data, report_on_mixture
    from verify.experiments.sweep_folder import MANIFEST, load_sweep, with_current_code
    from verify.experiments.sweep_runner import run_sweep

    if jobs and scheduler:
        raise InputError("give either --jobs or --scheduler, not both")
    # What a user's optimizer prints stays out of the answer.
    with redirect_stdout(sys.stderr):
        if not shared.given(flags) and os.path.exists(out / MANIFEST):
            sweep, data = with_current_code(load_sweep(out)), None
        else:
            sweep, data = _sweep_from(flags, out)
        with progress("sweeping") as on_progress:
            finished = run_sweep(sweep, out, jobs, scheduler, on_progress, data)
    (report_on_data if sweep.data else report_on_mixture)(finished, out, as_json)
    return 0


def _sweep_from(flags: Flags, out: Path) -> tuple["Sweep", "Dataset | None"]:
    from verify.engine import checks
    from verify.engine.training import names_user_optimizer
    from verify.experiments.sweep import EGOP_PREFIX, Sweep, SweptData, UserOptimizer
    from verify.experiments.sweep_folder import RUN_TABLE, SUMMARY_TABLE
    from verify.experiments.user_optimizers import code_of, settings_taken, user_optimizer

    shared.refuse_misplaced(
        shared.data_rules(flags, ["rotations"], ["gamma", "omega", "snr", "population"])
    )
    names = [name.strip() for text in flags["optimizer"] for name in text.split(",")]
    if (unused := shared.given_egop(flags)) and not any(n.startswith(EGOP_PREFIX) for n in names):
        raise InputError(f"{unused[0]} needs an optimizer such as {EGOP_PREFIX}adam")
    gamma = _axis(flags["gamma"], "gamma")
    shared.warn_of_degrees(
        text for item in flags["gamma"].split(",") for text in item.split(":")[:2]
    )
    settings = parse_settings(flags["assignments"])
    offered = [*settings, *["eps"] * (flags["eps"] is not None)]
    targets = filter(names_user_optimizer, (name.removeprefix(EGOP_PREFIX) for name in names))
    data = shared.data_from(flags)
    base = shared.base_from(flags, data)
    sweep = Sweep(
        gamma=gamma,
        omega=_axis(flags["omega"], "omega"),
        snr=[checks.positive(value, "snr") for value in _axis(flags["snr"], "snr")],
        eps=() if flags["eps"] is None else _axis(flags["eps"], "eps"),
        optimizers=names,
        seeds=shared.whole(flags["seeds"], "seeds"),
        settings=settings,
        egop=shared.egop_from(flags, base),
        base=base,
        user_optimizers={
            target: UserOptimizer(sorted(settings_taken(target, offered)), code_of(target))
            for target in targets
        },
    )
    if data:
        path, rotations = flags["data"].resolve(), shared.whole(flags["rotations"], "rotations")
        if path in ((out / name).resolve() for name in (RUN_TABLE, SUMMARY_TABLE)):
            raise InputError(f"the sweep would write over its data {path}: choose another --out")
        swept = SweptData(str(path), flags["label"], flags["drop"], flags["keep"], rotations)
        sweep = replace(sweep, gamma=(), omega=(), snr=(), data=swept)
    # One that cannot be loaded is refused before anything is written.
    for plan in {each.plan.optimizer: each.plan for each in sweep.experiments()}.values():
        user_optimizer(plan)
    return sweep, data


def _axis(text: str, name: str) -> list[float]:
    from verify.mixture.grid_axes import parse_axis

    values = []
    for item in text.split(","):
        if ":" in item:
            axis = parse_axis(item, name)
            exact = map(axis.value, range(axis.count))
            values += [nearest_float(value, name) for value in exact]
        else:
            values.append(parse_float(item, name))
    return list(dict.fromkeys(values))
