"""The two runs of a symmetry check, and the gap between them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from verify.report.style import BLUE, GREY, ORANGE, VERMILION, new_figure
from verify.symmetry.comparison import MARGIN
from verify.symmetry.results import GroupResult, Profile, Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANEL_WIDTH, PANEL_HEIGHT = 8.4, 3.1
# An exact zero has no place on a logarithmic axis, so it is drawn here.
SMALLEST_DRAWN = 1e-18


def draw_symmetry(profile: Profile) -> "Figure":
    """A pair of panels for each group. The profile must come from a plan with `traced`."""
    columns = 1 if len(profile.groups) < 4 else 2
    rows = -(-len(profile.groups) // columns)
    figure = new_figure(PANEL_WIDTH * columns, PANEL_HEIGHT * rows + 0.8)
    figure.suptitle(profile.target, parse_math=False, fontweight="bold")
    grid = figure.add_gridspec(rows, columns)
    keys: dict[str, Any] = {}
    for index, (group, result) in enumerate(profile.groups.items()):
        panel = figure.add_subfigure(grid[index // columns, index % columns])
        if result.trace is None:
            panel.text(0.5, 0.5, f"{group}: {result.verdict}\n{result.reason}", ha="center")
            continue
        panel.suptitle(f"{group}: {result.verdict} ({result.trace.description})", fontsize=11)
        paths, gaps = panel.subplots(1, 2)
        _draw_paths(paths, result.trace)
        _draw_gaps(gaps, result.trace, result)
        for axes in (paths, gaps):
            handles, labels = axes.get_legend_handles_labels()
            keys |= dict(zip(labels, handles, strict=True))
    if keys:
        figure.legend(
            keys.values(), keys, loc="outside lower center", ncols=3 * columns, frameon=False
        )
    return figure


def _draw_paths(axes: Any, trace: Trace) -> None:
    """The entry in which the runs part most, from its start."""
    entry = int(np.abs(trace.expected - trace.actual).max(axis=0).argmax())
    start = trace.expected[0, entry]
    axes.plot(trace.expected[:, entry] - start, ".-", color=BLUE, label="original run, transformed")
    axes.plot(
        trace.actual[:, entry] - start,
        "o--",
        color=ORANGE,
        markerfacecolor="none",
        markersize=5,
        label="run on the transformed problem",
    )
    axes.set(xlabel="step", ylabel=f"change in parameter {entry + 1}")
    axes.locator_params(axis="x", integer=True)


def _draw_gaps(axes: Any, trace: Trace, result: GroupResult) -> None:
    steps = np.arange(1, len(trace.gaps))
    gaps, floors = (np.maximum(row[1:], SMALLEST_DRAWN) for row in (trace.gaps, trace.floors))
    axes.set_yscale("log")
    axes.plot(steps, gaps, ".-", color=VERMILION, label="gap between the runs")
    axes.plot(steps, floors, ":", color=GREY, label="noise floor")
    axes.plot(steps, MARGIN * floors, "-", color=GREY, label=f"{MARGIN:g} × noise floor")
    if result.counterexample is not None and result.counterexample.step <= len(steps):
        step = result.counterexample.step
        axes.plot(step, gaps[step - 1], "k*", markersize=11, label="first violation")
    axes.set(xlabel="step", ylabel="share of distance moved", ylim=(SMALLEST_DRAWN / 10, 30))
    axes.locator_params(axis="x", integer=True)
