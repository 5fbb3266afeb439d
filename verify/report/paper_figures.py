"""Figures 1 to 5 as pictures, and their numbers as CSV."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.engine.arrays import Array
from verify.experiments.experiment import TrainingRun, split_samples
from verify.experiments.figures import PANELS, TITLES, Panel
from verify.files.atomic import write_file
from verify.files.csv_output import csv_text
from verify.mixture.sampling import Mixture
from verify.report import style
from verify.report.boundaries import (
    MARKS,
    bayes_curve,
    boundary_curves,
    draw_boundaries,
    window_of,
)

Runs = Mapping[Panel, list[TrainingRun]]

SHOWN_STEPS = (0, 1, 3, 10, 100)


def write_figure(number: int, runs: Runs, folder: Path, ending: str) -> list[Path]:
    """The picture and its tables. Returns their paths."""
    own = {panel: runs[panel] for panel in PANELS[number]}
    rows = result_rows(own)
    tables = {
        "": csv_text(list(rows[0]), (list(row.values()) for row in rows)),
        "-boundaries": csv_text(("panel", "optimizer", "curve", "x1", "x2"), _boundary_rows(own)),
    }
    if number == 3:
        header = "step", "neuron", "outer_weight", "w1", "w2"
        tables["-directions"] = csv_text(header, _direction_rows(_adam_of(own)))
    paths = [folder / f"figure{number}.{ending}"]
    style.save_figure(_picture(number, own), paths[0])
    for suffix, text in tables.items():
        paths.append(folder / f"figure{number}{suffix}.csv")
        write_file(paths[-1], text)
    return paths


def result_rows(runs: Runs) -> list[dict[str, object]]:
    return [
        {
            "panel": panel.name,
            "gamma": run.experiment.source.gamma,
            "model": panel.model,
            "optimizer": run.experiment.plan.optimizer,
            "egop": run.experiment.plan.egop is not None,
            "eps": run.experiment.plan.settings.get("eps"),
            "seed": run.experiment.plan.seed,
            "accuracy": run.accuracy,
            "bayes_accuracy": run.bayes_accuracy,
            "opening_angle": run.opening_angle,
        }
        for panel, group in runs.items()
        for run in group
    ]


def _picture(number: int, runs: Runs) -> Figure:
    figure = style.new_figure(*{3: (11.0, 5.6), 4: (5.4, 6.0)}.get(number, (12.6, 5.3)))
    # The plain constrained layout leaves too little room for legends under square panels.
    figure.set_layout_engine("constrained" if number == 3 else "compressed", h_pad=0.09)
    figure.suptitle(f"Figure {number}. {TITLES[number]}")
    if number == 3:
        halves = figure.add_gridspec(1, 2, width_ratios=(2, 3))
        left, right = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        row = [left.subplots()]
        _draw_circles(list(right.subplots(2, 3).flat), _adam_of(runs))
        right.suptitle("(b) each neuron's direction wₖ/‖wₖ‖")
        entries = right.axes[0].get_legend_handles_labels()
        right.legend(*entries, loc="outside lower center", ncols=3, frameon=False)
    else:
        row = list(figure.subplots(1, len(runs), squeeze=False).flat)
    for axes, (panel, group) in zip(row, runs.items(), strict=True):
        draw_boundaries(axes, group, split_samples(group[0].experiment, None)[0])
        letter = f"({panel.name[1:]}) " if panel.name[1:] else ""
        eps = group[1].experiment.plan.settings["eps"]
        axes.set_title(f"{letter}γ = {panel.gamma}, ε = {eps:g}".replace("1e-08", "10⁻⁸"))
    return figure


def _adam_of(runs: Runs) -> TrainingRun:
    (group,) = runs.values()
    return next(run for run in group if run.experiment.plan.optimizer == "adam")


def _directions(weights: Array) -> Array:
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True))


def _draw_circles(grid: list[Axes], run: TrainingRun) -> None:
    last = run.experiment.plan.steps
    steps = [*(step for step in SHOWN_STEPS if step < last), last]
    turn = np.linspace(0, 2 * np.pi, 200)
    limits = np.array([-1, 1]) / np.sqrt(2)
    for axes in grid:
        axes.set_axis_off()
    for axes, step in zip(grid, steps, strict=False):
        axes.plot(np.cos(turn), np.sin(turn), color=style.GREY, linewidth=0.7, zorder=0)
        for sign, mark in MARKS.items():
            across, up = _directions(run.snapshots[step])[run.outer_signs == sign].T
            label = f"aₖ = {sign:+}".replace("-", "−")
            axes.scatter(across, up, s=36, linewidths=0, label=label, **mark)
        ring = {"markerfacecolor": "none", "markersize": 13, "color": style.BLACK}
        axes.plot(limits, limits, "o", label="Theorem 3's limits", **ring)  # type: ignore[arg-type]
        axes.text(0, 0, f"step {step}", ha="center", va="center")
        axes.set(aspect="equal", xlim=(-1.15, 1.15), ylim=(-1.15, 1.15))


def _boundary_rows(runs: Runs) -> Iterator[tuple[object, ...]]:
    for panel, group in runs.items():
        mixture = group[0].experiment.source
        assert isinstance(mixture, Mixture)
        window = window_of(mixture, None)
        curves = {run.experiment.plan.optimizer: boundary_curves(run, window) for run in group}
        for name, pieces in {**curves, "bayes": [bayes_curve(mixture, window)]}.items():
            for index, piece in enumerate(pieces, start=1):
                yield from ((panel.name, name, index, *point) for point in piece.tolist())


def _direction_rows(run: TrainingRun) -> Iterator[tuple[object, ...]]:
    assert run.outer is not None
    for step, weights in run.snapshots.items():
        for neuron, direction in enumerate(_directions(weights).tolist()):
            yield step, neuron + 1, int(run.outer[neuron]), *direction
