import pytest
from numpy.testing import assert_array_equal

from tests.engine.problems import NETWORKS, problem
from verify.engine.objectives import network_objective
from verify.engine.stacking import fit_stacked
from verify.engine.training import TrainingPlan, fit


def runs(on_lattice):
    problems = [problem(NETWORKS["eq1"], rows=40 + seed, seed=seed) for seed in range(4)]
    if on_lattice:
        problems = [([start[0].round()], x.round(), y) for start, x, y in problems]
    objectives = [network_objective(NETWORKS["eq1"], x, y) for _, x, y in problems]
    return objectives, [start for start, _, _ in problems]


@pytest.mark.parametrize("on_lattice", [False, True], ids=["generic", "ties"])
@pytest.mark.parametrize("name", ["gd", "momentum", "signgd", "adam", "adagrad"])
@pytest.mark.parametrize("lr", [0.01, 1])
def test_stacked_runs_end_bit_for_bit_as_they_would_alone(name, lr, on_lattice):
    plan, (objectives, starts) = TrainingPlan(name, {"lr": lr}, steps=200), runs(on_lattice)
    stacked = fit_stacked(plan, objectives, starts)
    for together, objective, start in zip(stacked, objectives, starts, strict=True):
        assert_array_equal(together.params[0], fit(plan, objective, start).params[0])


@pytest.mark.parametrize("settings", [{"lr": 1e300}, {"eps": 1e4}])
def test_runs_that_diverge_or_need_a_warning_are_not_stacked(settings):
    assert fit_stacked(TrainingPlan("adam", settings, steps=5), *runs(False)) is None
