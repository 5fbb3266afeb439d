from tests.symmetry.toys import switching
from verify.report.symmetry import draw_symmetry
from verify.symmetry.check import CheckPlan, profile


def test_the_plot_shows_the_runs_parting_at_the_change_of_rule():
    found = profile(switching(after=20), ["input-rotation"], plan=CheckPlan(traced=True))
    lines = {line.get_label(): line for axes in draw_symmetry(found).axes for line in axes.lines}
    gaps = lines["gap between the runs"].get_ydata()
    assert len(gaps) == 30
    assert gaps[:20].max() < 1e-12
    assert gaps[20:].min() > 1e-3
    assert list(lines["first violation"].get_xdata()) == [21]
