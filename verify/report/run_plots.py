"""Pictures of one run: its boundary, its neurons' directions, and its EGOP's spectrum."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.engine.arrays import Array
from verify.engine.datasets import Dataset
from verify.experiments.experiment import TrainingRun
from verify.mixture.population import exact_spectrum
from verify.mixture.sampling import Mixture
from verify.report import style
from verify.report.boundaries import (
    MARKS,
    MOST_CLASSES_NAMED,
    draw_boundaries,
    draw_regions,
    name_of,
    plain,
)

MOST_NEURONS = 300


def run_figure(run: TrainingRun, points: Dataset | None) -> Figure:
    planar = run.experiment.inputs == 2
    figure = style.new_figure(10, 5)
    if planar or points is not None:
        left, right = figure.subplots(1, 2)
        if run.experiment.outputs > 1 and points is not None and not planar:
            _draw_confusions(left, run, points)
        elif planar and run.experiment.outputs > 1:
            draw_regions(left, run, points)
        elif planar:
            draw_boundaries(left, [run], points)
            left.set_title("Decision boundary, and accuracy")
        elif points is not None:
            _draw_outputs(left, run, points)
    else:
        right = figure.subplots()
    _draw_directions(right, run)
    figure.suptitle(f"{name_of(run)} at γ = {run.experiment.source.gamma:.4g}")
    return figure


def spectrum_figure(run: TrainingRun) -> Figure:
    figure = style.new_figure()
    axes = figure.subplots()
    experiment, several = run.experiment, len(run.spectra) > 1
    kronecker = experiment.plan.egop is not None and experiment.plan.egop.kronecker
    part = "side" if kronecker else "array"
    colours = (style.BLUE, style.ORANGE, style.GREEN, style.PURPLE, style.SKY, style.VERMILION)
    for index, spectrum in enumerate(run.spectra):
        label = f"sampled, {part} {index + 1}" if several else "sampled"
        look = colours[index % len(colours)], "os^vD"[index % 5]
        ranks = 1 + np.flatnonzero(spectrum > 0)
        axes.plot(ranks, spectrum[ranks - 1], color=look[0], marker=look[1], ms=3, label=label)
    source, model = experiment.source, experiment.model
    known = model.is_eq1 and experiment.plan.loss == "correlation" and not kronecker
    if isinstance(source, Mixture) and known:
        exact = exact_spectrum(source, model.widths[0])
        ranks = np.arange(1, len(exact) + 1)
        axes.plot(ranks, exact, "--", color=style.BLACK, label="exact, on the population")
    if isinstance(eps := experiment.plan.settings.get("eps"), int | float) and eps > 0:
        axes.axhline(eps, color=style.GREY, linestyle=":", label=f"ε = {eps:g}")
    if any(spectrum.any() for spectrum in run.spectra):
        axes.set(xscale="log", yscale="log")
    axes.set(xlabel="rank", ylabel="eigenvalue", title="The spectrum of the EGOP")
    axes.legend()
    return figure


def _draw_outputs(axes: Axes, run: TrainingRun, points: Dataset) -> None:
    outputs = run.output(points.x)
    edges = np.linspace(-1, 1, 41) * (np.abs(outputs).max() or 1.0)
    for sign, name in zip(MARKS, points.classes, strict=True):
        counts, _ = np.histogram(outputs[points.y == sign], edges)
        look = {"color": MARKS[sign]["color"], "hatch": "//" if sign > 0 else None}
        axes.stairs(counts, edges, linewidth=2, label=f"class {plain(name)}", **look)
    axes.axvline(0, color=style.BLACK, linewidth=1)
    title = f"Held-out rows: {run.accuracy:.2%} right"
    axes.set(xlabel="the network's output", ylabel="rows", title=title)
    axes.legend()


def _draw_confusions(axes: Axes, run: TrainingRun, points: Dataset) -> None:
    count = len(points.classes)
    table = np.zeros((count, count), int)
    np.add.at(table, (points.class_numbers, run.classify(points.x)), 1)
    axes.imshow(table, cmap="Blues", vmin=0)
    if count <= MOST_CLASSES_NAMED:
        names = [plain(name) for name in points.classes]
        axes.set_xticks(range(count), names, rotation=90 * (max(map(len, names)) > 3))
        axes.set_yticks(range(count), names)
        for row, column in np.argwhere(table):
            colour = "white" if 2 * table[row, column] > table.max() else style.BLACK
            axes.text(
                column, row, table[row, column], color=colour, ha="center", va="center", size=8
            )
    title = f"Held-out rows: {run.accuracy:.2%} right"
    axes.set(xlabel="the network's answer", ylabel="class", title=title)


def _draw_directions(axes: Axes, run: TrainingRun) -> None:
    steps = np.array(list(run.snapshots))
    weights = np.array([snapshot[:MOST_NEURONS] for snapshot in run.snapshots.values()])
    if run.experiment.inputs == 2:
        # Cut at −90°, where the neurons of a run at a small γ do not gather.
        angles = (np.degrees(np.arctan2(weights[..., 1], weights[..., 0])) + 90) % 360 - 90
        axes.set(ylabel="direction, in degrees", ylim=(-95, 275), yticks=range(-90, 271, 45))
    else:
        angles = _angles_to_last(weights)
        axes.set(ylabel="angle to the last direction, in degrees")
    signs = run.outer_signs
    groups = {"neurons": (-1, np.ones(weights.shape[1], bool))} if signs is None else {
        f"outer weight {'<>'[sign > 0]} 0": (sign, signs[:MOST_NEURONS] == sign) for sign in MARKS
    }  # fmt: skip
    for label, (sign, chosen) in groups.items():
        times = np.repeat(steps, chosen.sum())
        axes.scatter(times, angles[:, chosen], s=14, linewidths=0, label=label, **MARKS[sign])
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.set(xlabel="step", xlim=(-0.4, 1.5 * steps[-1] + 1), title="The first layer's neurons")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False, fontsize=9)


def _angles_to_last(weights: Array) -> Array:
    lengths = np.linalg.norm(weights, axis=2, keepdims=True)
    directions = weights / np.where(lengths > 0, lengths, np.inf)
    cosines = np.clip(np.sum(directions * directions[-1], axis=2), -1, 1)
    return np.asarray(np.degrees(np.arccos(cosines)))
