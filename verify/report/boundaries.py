"""Drawing samples, decision boundaries and Bayes' rule in the plane."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from verify.engine.arrays import Array
from verify.engine.datasets import Dataset
from verify.engine.training import names_user_optimizer
from verify.experiments.experiment import DataFile, TrainingRun
from verify.mixture.risk import bayes_boundary
from verify.mixture.sampling import Mixture
from verify.report import style

NAMES = {"gd": "GD", "signgd": "SignGD", "soap": "SOAP"}
# Boundaries often coincide, so each line is thinner than the one under it, and dashed otherwise.
LINES: tuple[dict[str, Any], ...] = (
    {"color": style.PURPLE, "linewidth": 5.0},
    {"color": style.BLUE, "linewidth": 2.6},
    {"color": style.BLACK, "linewidth": 1.6, "linestyle": (0, (1, 1.5))},
)
# The look of the class, or of the outer weight, −1 and +1.
MARKS: dict[int, dict[str, Any]] = {
    -1: {"color": style.SKY, "marker": "o"},
    1: {"color": style.ORANGE, "marker": "^"},
}
_CLASS_COLOURS = (
    style.SKY,
    style.ORANGE,
    style.GREEN,
    style.PURPLE,
    style.BLUE,
    style.VERMILION,
    style.YELLOW,
)
_CLASS_MARKERS = "o^svDPX*<>"
MOST_CLASSES_NAMED = 20
MOST_POINTS = 1500
FEW_POINTS = 200
CONTOUR_GRID = 161

Window = tuple[float, float, float, float]


def name_of(run: TrainingRun) -> str:
    plan = run.experiment.plan
    name = NAMES.get(plan.optimizer, plan.optimizer.capitalize())
    if names_user_optimizer(plan.optimizer):
        name = plain(plan.optimizer[-40:])
    return "EGOP " * bool(plan.egop) + name


def plain(text: str) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    return "".join(c if c.isprintable() else " " for c in text[:40]).replace("$", r"\$")


def window_of(source: Mixture | DataFile, points: Dataset | None) -> Window:
    if isinstance(source, Mixture):
        reach = float(np.linalg.norm(source.means[0])) + 3.5 * source.sigma
        return -reach, reach, -reach, reach
    if points is None:
        return -1, 1, -1, 1
    low, high = points.x.min(axis=0), points.x.max(axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 1 + 0.05 * np.abs(high))
    return low[0] - margin[0], high[0] + margin[0], low[1] - margin[1], high[1] + margin[1]


def boundary_curves(run: TrainingRun, window: Window) -> list[Array]:
    """The boundary as polylines: exact rays for Eq. 1, and else a contour on a grid."""
    if run.rays is not None:
        reach = 1.5 * max(map(abs, window))
        angles = np.radians(run.rays)
        return [np.outer([0, reach], [np.cos(angle), np.sin(angle)]) for angle in angles]
    across, up = np.meshgrid(
        *(np.linspace(*ends, CONTOUR_GRID) for ends in (window[:2], window[2:]))
    )
    outputs = run.output(np.column_stack([across.ravel(), up.ravel()])).reshape(across.shape)
    if not outputs.min() <= 0 < outputs.max():
        return []
    contour = style.new_figure().add_subplot().contour(across, up, outputs, levels=[0])
    return list(contour.allsegs[0])


def bayes_curve(mixture: Mixture, window: Window) -> Array:
    heights = np.linspace(-1.5, 1.5, 201) * window[1]
    upright = np.column_stack([bayes_boundary(mixture, heights), heights])
    return np.asarray(upright @ mixture.rotation.T)


def draw_boundaries(axes: Axes, runs: Sequence[TrainingRun], points: Dataset | None) -> None:
    """Up to three runs on the same data, over its samples."""
    source = runs[0].experiment.source
    window = window_of(source, points)
    if points is not None:
        shown = points.take(slice(MOST_POINTS))
        dots: dict[str, Any] = {"s": 9, "alpha": 0.55} if len(shown.y) > FEW_POINTS else {"s": 36}
        for sign, name in zip(MARKS, points.classes, strict=True):
            label = None if isinstance(source, Mixture) else f"class {plain(name)}, held out"
            across, up = shown.x[shown.y == sign].T
            axes.scatter(across, up, linewidths=0, label=label, **dots, **MARKS[sign])
    for run, line in zip(runs, LINES[len(runs) == 1 :], strict=False):
        axes.plot([], [], label=f"{name_of(run)}: {run.accuracy:.2%}", **line)
        for curve in boundary_curves(run, window):
            axes.plot(*curve.T, **line)
    if isinstance(source, Mixture):
        label = f"Bayes: {runs[0].bayes_accuracy or 0:.2%}"
        axes.plot(*bayes_curve(source, window).T, "--", color=style.GREEN, lw=1.8, label=label)
        axes.set(aspect="equal", xlabel="x₁", ylabel="x₂")
    else:
        axes.set(xlabel=plain(source.features[0]), ylabel=plain(source.features[1]))
    axes.set(xlim=window[:2], ylim=window[2:])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False, fontsize=9)


def draw_regions(axes: Axes, run: TrainingRun, points: Dataset | None) -> None:
    """Where a network of several outputs gives each class, under the held-out rows."""
    file = run.experiment.source
    assert isinstance(file, DataFile)
    window = window_of(file, points)
    across, up = np.meshgrid(
        *(np.linspace(*ends, 2 * CONTOUR_GRID) for ends in (window[:2], window[2:]))
    )
    answers = run.classify(np.column_stack([across.ravel(), up.ravel()])).reshape(across.shape)
    colours = to_rgba_array(list(islice(cycle(_CLASS_COLOURS), len(file.classes))))
    axes.imshow(colours[answers], alpha=0.25, extent=window, origin="lower", aspect="auto")
    if points is not None:
        shown = points.take(slice(MOST_POINTS))
        for (place, name), marker in zip(enumerate(file.classes), cycle(_CLASS_MARKERS)):
            rows, label = shown.x[shown.class_numbers == place], f"class {plain(name)}"
            axes.scatter(
                rows[:, 0], rows[:, 1], s=20, color=colours[place], marker=marker, label=label
            )
        if len(file.classes) <= MOST_CLASSES_NAMED:
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False)
    axes.set(xlabel=plain(file.features[0]), ylabel=plain(file.features[1]))
    axes.set_title(f"Held-out rows: {run.accuracy:.2%} right")
