"""A sweep's picture: accuracy against γ with the certified thresholds, or what rotation costs."""

import math
from collections.abc import Sequence
from itertools import cycle, groupby
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.experiments.rotation_cost import CostRow
from verify.experiments.sweep_summary import SummaryRow, Thresholds
from verify.report import style
from verify.report.boundaries import plain

MOST_PANELS = 12
_COLOURS = (style.PURPLE, style.BLUE, style.ORANGE, style.SKY, style.VERMILION, style.BLACK)
_MARKERS = "os^vDPX"
_MOST_QUARTER_TURNS = 16
_LEAST_SPAN = 0.1  # percentage points


def sweep_figure(rows: Sequence[SummaryRow], thresholds: Sequence[Thresholds]) -> Figure:
    """A panel for each pair of ω and S, up to MOST_PANELS."""
    shown = thresholds[:MOST_PANELS]
    columns = min(len(shown), 3) if len(shown) != 4 else 2
    lines = math.ceil(len(shown) / columns)
    figure = style.new_figure(max(8.0, 4.8 * columns), 3.8 * lines + 1.4)
    entries: dict[str, Artist] = {}
    for index, marks in enumerate(shown, start=1):
        axes = figure.add_subplot(lines, columns, index)
        own = [row for row in rows if (row.omega, row.snr) == (marks.omega, marks.snr)]
        axes.set_title(f"ω = {marks.omega:.4g}, S = {marks.snr:.4g}")
        _draw_accuracy(axes, own)
        _draw_thresholds(axes, marks, [row.gamma for row in own])
        axes.set(xlabel="γ, in radians", ylabel="accuracy on the population, %")
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.suptitle("Means over the seeds, with 95% intervals")
    figure.legend(
        list(entries.values()), list(entries), loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def cost_figure(rows: Sequence[CostRow], title: str) -> Figure:
    """A line for each optimizer: its accuracies, and the two costs of rotation."""
    figure = style.new_figure(11, 2.2 + 0.45 * min(len(rows), 60))
    accuracy, cost, loss = figure.subplots(1, 3, sharey=True)

    def draw(axes: Axes, field: str, scale: float, shift: float = 0, **look: Any) -> None:
        table = [[getattr(row, field + end) for end in ("", "_low", "_high")] for row in rows]
        mean, low, high = scale * np.array(table, dtype=float).T
        places = np.arange(len(rows)) + shift
        axes.plot(mean, places, linestyle="none", **look)
        axes.hlines(places, low, high, color=look["color"], linewidth=3, alpha=0.4)

    draw(accuracy, "accuracy", 100, -0.14, color=style.BLUE, marker="o", label="the data as it is")
    draw(accuracy, "rotated_accuracy", 100, 0.14, color=style.ORANGE, marker="s", label="rotated")
    accuracy.set_yticks(range(len(rows)), [_label(row.optimizer, row.eps) for row in rows])
    accuracy.set(xlabel="accuracy on the held-out rows, %", ylim=(len(rows) - 0.5, -0.5))
    for axes, field, scale, text in (
        (cost, "cost", 100, "accuracy lost by rotating, in points"),
        (loss, "loss_cost", 1, "training loss gained by rotating"),
    ):
        draw(axes, field, scale, color=style.BLACK, marker="D")
        axes.axvline(0, color=style.GREY, linewidth=1)
        axes.set_xlabel(text)
        axes.locator_params(axis="x", nbins=5)
    figure.suptitle(f"What rotating {plain(title)} costs: means, with 95% intervals")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _label(name: str, eps: float | None) -> str:
    # Matplotlib leaves a label that starts with an underscore out of the legend.
    name = plain(name[-40:]).lstrip("_")
    return name if eps is None else f"{name}, ε = {eps:g}"


def _draw_accuracy(axes: Axes, rows: Sequence[SummaryRow]) -> None:
    series = groupby(rows, key=lambda row: (row.optimizer, row.eps))
    for ((name, eps), group), colour, marker in zip(series, cycle(_COLOURS), cycle(_MARKERS)):
        cells = sorted(group, key=lambda row: row.gamma)
        gamma = [row.gamma for row in cells]
        table = [(row.accuracy, row.accuracy_low, row.accuracy_high) for row in cells]
        mean, low, high = 100 * np.array(table, dtype=float).T
        label = _label(name, eps)
        axes.plot(gamma, mean, color=colour, marker=marker, fillstyle="none", label=label)
        axes.vlines(gamma, low, high, color=colour, linewidth=3, alpha=0.4)
    if bayes := next((row.bayes_accuracy for row in rows if row.bayes_accuracy), None):
        axes.axhline(100 * bayes, color=style.GREEN, linestyle="--", label="Bayes")
    bottom, top = axes.get_ylim()
    axes.set_ylim(min(bottom, top - _LEAST_SPAN), top + 0.03 * _LEAST_SPAN)
    axes.ticklabel_format(useOffset=False)


def _draw_thresholds(axes: Axes, marks: Thresholds, gammas: Sequence[float]) -> None:
    """Each statement holds from its threshold to π/2 minus it, and so in every quadrant."""
    quarter = math.pi / 2
    first = math.floor(min(gammas) / quarter)
    last = min(max(math.ceil(max(gammas) / quarter), first + 1), first + _MOST_QUARTER_TURNS)
    statements = {
        "Lemma 1's conclusion": (marks.conclusion, "-.", 0.08),
        "Assumption 2": (marks.assumption2, ":", 0.15),
    }
    limits = (
        axes.get_xlim() if len(set(gammas)) > 1 else (first * quarter - 0.05, last * quarter + 0.05)
    )
    for name, (text, dashes, shade) in statements.items():
        if text is None or (least := float(text)) > quarter / 2:
            axes.set_title(f"{axes.get_title()}\n{name} holds at no γ")
            continue
        look = {"facecolor": (0, 0, 0, shade), "edgecolor": style.BLACK, "linestyle": dashes}
        for turn in range(first, last):
            ends = turn * quarter + least, (turn + 1) * quarter - least
            axes.axvspan(*ends, label=f"{name} holds (certified)", zorder=0, **look)  # type: ignore[arg-type]
    axes.set_xlim(limits)
