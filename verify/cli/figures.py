"""`rotaverify figures`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import training_options as shared
from verify.cli.listing import print_rows
from verify.cli.options import json_option
from verify.cli.terminal import print_json, progress, say, warn
from verify.files.atomic import make_folder
from verify.report.style import PICTURE_FORMATS

if TYPE_CHECKING:
    from verify.experiments.experiment import TrainingRun
    from verify.experiments.figures import Panel


@click.command()
@click.argument("numbers", nargs=-1, type=click.Choice(list("12345")), metavar="[1 ... 5]")
@shared.folder_option("figures")
@click.option("--format", "ending", type=click.Choice(PICTURE_FORMATS), default="png")
@shared.mixture_options
@shared.size_options
@json_option
def command(numbers: tuple[str, ...], out: Path, ending: str, as_json: bool, **flags: Any) -> int:
    """Redraw the paper's figures, with their numbers as CSV.

    With no number it draws all five.
    """
    from verify.experiments.experiment import Experiment, Model
    from verify.experiments.figures import PANELS, run_panels
    from verify.report.paper_figures import result_rows, write_figure

    wanted = sorted(set(map(int, numbers)) or PANELS)
    base = Experiment(
        shared.plan_from(flags),
        Model(widths=(shared.whole(flags["width"], "width"),)),
        shared.mixture_from(flags),
        shared.whole(flags["samples"], "samples"),
    )
    make_folder(out)
    with progress("training and drawing") as on_progress:
        panels = [panel for number in wanted for panel in PANELS[number]]
        runs = run_panels(panels, base, lambda share: on_progress(0.8 * share))
        files = [path for number in wanted for path in write_figure(number, runs, out, ending)]
    for doubt in sorted(
        {doubt for group in runs.values() for run in group for doubt in run.warnings}
    ):
        warn(doubt)
    if as_json:
        print_json({"files": list(map(str, files)), "rows": result_rows(runs)})
        return 0
    say(f"Wrote {len(files)} files to {out}. Accuracy on the population, and opening angle:")
    print_rows(
        ["panel", "γ", "GD", "Adam", "SignGD", "with"],
        (
            [
                panel.name,
                panel.gamma,
                *map(_cell, group),
                _variant(panel),
            ]
            for panel, group in runs.items()
        ),
    )
    say(
        f"Bayes' rule has {runs[panels[0]][0].bayes_accuracy or 0:.2%}. An angle of 180° is a line."
    )
    return 0


def _cell(run: "TrainingRun") -> str:
    angle = "" if run.opening_angle is None else f" {run.opening_angle:.0f}°"
    return f"{run.accuracy:.2%}{angle}"


def _variant(panel: "Panel") -> str:
    if panel.eps is not None:
        return f"ε = {panel.eps:g}"
    return "EGOP" if panel.egop else "Eq. 20" if panel.model == "eq20" else ""
