"""`rotaverify sweep`."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import training_options as shared
from verify.cli.listing import counted, print_rows
from verify.cli.options import json_option, set_option
from verify.cli.settings import nearest_float, parse_float, parse_settings
from verify.cli.terminal import print_json, progress, say, warn
from verify.cli.training_options import Flags, flag
from verify.errors import InputError
from verify.files.atomic import write_file
from verify.files.csv_output import csv_text

if TYPE_CHECKING:
    from verify.experiments.sweep import Sweep
    from verify.experiments.sweep_summary import SummaryRow, Thresholds

MOST_ROWS_PRINTED = 40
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
    help=f"Any of {shared.OPTIMIZER_NAMES}. egop:NAME is reparameterized.",
)
@flag("--seeds", "5", "N", "Runs in each cell, from --seed on.")
@set_option
@shared.size_options
@shared.model_options
@shared.egop_options
@shared.folder_option("sweep")
@click.option("--jobs", type=click.IntRange(1, MOST_JOBS), help="Processes.  [default: all cores]")
@flag("--scheduler", None, "ADDRESS", "Run on this Dask cluster.")
@json_option
def command(out: Path, jobs: int | None, scheduler: str | None, as_json: bool, **flags: Any) -> int:
    """Run a grid of trainings into one table and a plot.

    An AXIS is LO:HI:N, or values with commas between them. To resume a sweep, or to open a
    finished one, repeat the command or give --out alone.
    """
    from verify.experiments.sweep import MANIFEST, load_sweep, run_sweep
    from verify.experiments.sweep_summary import run_rows, summary_rows, thresholds
    from verify.report.style import save_figure
    from verify.report.sweep_plot import MOST_PANELS, sweep_figure

    if jobs and scheduler:
        raise InputError("give either --jobs or --scheduler, not both")
    reopening = not shared.given(flags) and os.path.exists(out / MANIFEST)
    sweep = load_sweep(out) if reopening else _sweep_from(flags)
    with progress("sweeping") as on_progress:
        outcomes, reused = run_sweep(sweep, out, jobs, scheduler, on_progress)
    rows = summary_rows(outcomes)
    _write_table(out / "runs.csv", run_rows(outcomes))
    _write_table(out / "summary.csv", rows)
    failures = [each.failure for each in outcomes if each.failure]
    if len(failures) == len(outcomes):
        raise InputError(f"every run failed; the first: {failures[0]}")
    marks = thresholds(rows)
    save_figure(sweep_figure(rows, marks), out / "accuracy.png")

    if failures:
        warn(
            f"the means leave out {counted(len(failures), 'failed run')}; the first: {failures[0]}"
        )
    for doubt in sorted({doubt for each in outcomes for doubt in each.warnings}):
        warn(doubt)
    if len(marks) > MOST_PANELS:
        warn(f"the plot shows the first {MOST_PANELS} of {len(marks)} pairs of omega and snr")
    if as_json:
        counts = {"runs": len(outcomes), "reused": reused, "failed": len(failures)}
        print_json({**counts, "rows": rows, "thresholds": marks})
    else:
        new = len(outcomes) - reused
        say(f"{out} holds {counted(len(outcomes), 'run')}: {new:,} new, {reused:,} reused.")
        _describe(rows, marks[:MOST_PANELS])
        say("See summary.csv, runs.csv and accuracy.png in that folder.")
    return 0


def _sweep_from(flags: Flags) -> "Sweep":
    from verify.engine import checks
    from verify.experiments.experiment import Experiment
    from verify.experiments.sweep import EGOP_PREFIX, Sweep

    names = [name.strip() for text in flags["optimizer"] for name in text.split(",")]
    if (unused := shared.given_egop(flags)) and not any(n.startswith(EGOP_PREFIX) for n in names):
        raise InputError(f"{unused[0]} needs an optimizer such as {EGOP_PREFIX}adam")
    gamma = _axis(flags["gamma"], "gamma")
    shared.warn_of_degrees(
        text for item in flags["gamma"].split(",") for text in item.split(":")[:2]
    )
    return Sweep(
        gamma=gamma,
        omega=_axis(flags["omega"], "omega"),
        snr=[checks.positive(value, "snr") for value in _axis(flags["snr"], "snr")],
        eps=() if flags["eps"] is None else _axis(flags["eps"], "eps"),
        optimizers=names,
        seeds=shared.whole(flags["seeds"], "seeds"),
        settings=parse_settings(flags["assignments"]),
        egop=shared.egop_from(flags),
        base=Experiment(
            shared.plan_from(flags), shared.model_from(flags), samples=shared.samples_from(flags)
        ),
    )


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


def _write_table(path: Path, rows: Sequence[Any]) -> None:
    header = [field.name for field in dataclasses.fields(rows[0])]
    write_file(path, csv_text(header, map(dataclasses.astuple, rows)))


def _describe(rows: Sequence["SummaryRow"], thresholds: Sequence["Thresholds"]) -> None:
    def shown(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    print_rows(
        ["optimizer", "ε", "γ", "ω", "S", "accuracy", "95% from", "to", "angle"],
        (
            [
                row.optimizer,
                *(shown(value, ".4g") for value in (row.eps, row.gamma, row.omega, row.snr)),
                shown(row.accuracy, ".2%") or "failed",
                shown(row.accuracy_low, ".2%"),
                shown(row.accuracy_high, ".2%"),
                shown(row.opening_angle, ".0f"),
            ]
            for row in rows[:MOST_ROWS_PRINTED]
        ),
    )
    if len(rows) > MOST_ROWS_PRINTED:
        say(f"and {counted(len(rows) - MOST_ROWS_PRINTED, 'more row')}.")
    for marks in thresholds:
        assumption = f"from γ = {marks.assumption2}" if marks.assumption2 else "at no γ"
        say(
            f"Certified at ω = {marks.omega:.4g}, S = {marks.snr:.4g}: the critical angle is "
            f"{marks.conclusion}, and Assumption 2 holds {assumption}."
        )
