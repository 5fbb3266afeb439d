import numpy as np
import pytest

import verify
from tests.mixture.oracles import float_field
from verify.mixture.boxes import parse_box
from verify.mixture.grid import check_grid
from verify.mixture.grid_axes import parse_axis
from verify.mixture.paving import pave
from verify.report.feasibility_plots import field_figure, grid_figure, paving_figure


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_the_curves_are_the_entries_of_h():
    answer = verify.feasible(0.1, 5, 1.5)
    _, first, second = field_figure(answer).axes[0].lines
    t = np.radians(first.get_xdata())
    drawn = np.array([first.get_ydata(), second.get_ydata()])
    assert drawn == pytest.approx(float_field(0.1, 5, 1.5, np.cos(t), np.sin(t)))
    assert drawn.min() == pytest.approx(float(answer.conclusion.margin))


def test_the_phase_diagram_shows_the_assumption_inside_the_conclusion():
    axes = parse_axis("0:0.7:8", "gamma"), parse_axis("8", "omega"), parse_axis("1:2:5", "snr")
    grid = check_grid(*axes)
    figure = grid_figure(grid)
    (panel,) = figure.axes
    phases = panel.images[0].get_array()
    assert (panel.get_ylabel(), phases.shape) == ("S", (5, 8))
    assert (phases == 0).sum() == grid.assumption2.holds
    assert (phases <= 1).sum() == grid.conclusion.holds
    assert legend(figure) == ["Assumption 2 holds", "only the conclusion holds", "both fail"]


@pytest.mark.parametrize(("gamma", "panels"), [((0.1, 0.7), 4), (0.4, 1)])
def test_the_map_shows_its_shares(gamma, panels):
    paving = pave(parse_box(gamma, (3, 12), (1, 3)), "assumption2", 0.2)
    figure = paving_figure(paving)
    assert len(figure.axes) == panels
    assert legend(figure)[0] == f"holds: {paving.volume.holds:.1%}"
    assert all(collection.get_paths() for collection in figure.axes[0].collections)


@pytest.mark.parametrize("command", ["feasible", "grid", "region"])
def test_each_command_saves_its_picture(cli, tmp_path, command):
    path = tmp_path / "picture.svg"
    assert cli(command, "--gamma=0.7", "--omega=9", "--snr=2", "--plot", path).status == 0
    assert "<svg" in path.read_text(encoding="utf-8")
