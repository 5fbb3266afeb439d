import re
from dataclasses import dataclass

import hypothesis
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from tests.symmetry.toys import descending, switching
from verify import InputError, strategies
from verify.engine.networks import Network
from verify.testing import assert_equivariant

EGOP_METHODS = ["egop:adam", "egop:signgd", "egop:adagrad"]


@pytest.mark.parametrize("name", ["gd", "shampoo", *EGOP_METHODS])
def test_rotation_equivariance(name):
    assert assert_equivariant(name, group="input-rotation").verdict == "holds"


def test_the_same_test_fails_for_adam():
    with pytest.raises(AssertionError) as failure:
        assert_equivariant("adam", group="input-rotation")
    message = str(failure.value)
    assert "at step 1" in message
    assert "2x2" in message
    assert "U = [[0.7071, -0.7071], [0.7071, 0.7071]]" in message


@pytest.mark.parametrize(
    ("name", "options"),
    [("gd", {}), ("momentum", {"batch": 8}), ("shampoo", {}), *((n, {}) for n in EGOP_METHODS)],
)
def test_networks_follow_rotated_data(name, options):
    result = assert_equivariant(name, network=True, trials=6, steps=10, **options)
    assert result.network.forward_residual < 1e-8
    assert result.network.boundary_residual < 1e-8
    assert result.network.boundary_points > 0


@pytest.mark.parametrize("name", ["adam", "signgd", "adagrad"])
def test_coordinate_wise_methods_fail_on_networks(name):
    with pytest.raises(AssertionError, match="iterates at step 1"):
        assert_equivariant(name, network=True)


def test_a_forward_map_that_does_not_follow_is_caught_though_the_iterates_do():
    @dataclass(frozen=True, eq=False)
    class ReadsFirstFeature(Network):
        def forward(self, params, x):
            return super().forward(params, x) + 1e-6 * x[:, 0]

    with pytest.raises(AssertionError, match="forward map"):
        assert_equivariant("gd", network=ReadsFirstFeature(3, (4,)), steps=3)


@settings(max_examples=4)
@given(strategies.networks(3), strategies.datasets(3), st.floats(0.001, 0.1))
def test_it_works_inside_a_property_test(network, data, rate):
    options = {"network": network, "data": data, "lr": rate, "trials": 4, "steps": 5}
    assert_equivariant("gd", **options)
    with pytest.raises(AssertionError, match="fails"):
        assert_equivariant("adam", **options)


class Clipped:
    def __init__(self, limits):
        self.limits = limits

    def init(self, params):
        return None

    def update(self, grad, state, params):
        return -np.clip(grad, *self.limits), state


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("adam", {"eps": 3.0, "seed": 5}),
        ("adagrad", {"network": True, "batch": 4}),
        ("gd", {"group": "linear", "shape": (3, 5)}),
        (Clipped, {"limits": (-100, 100.0)}),
        (switching(after=33), {"steps": 40}),
    ],
)
def test_the_replay_line_replays(target, options):
    with pytest.raises(AssertionError) as first:
        assert_equivariant(target, **options)
    line = re.search(r"Replay: (.*)", str(first.value))[1]
    with pytest.raises(AssertionError) as second:
        exec(line, {"verify": verify, "target": target})
    assert str(second.value).splitlines()[1:] == str(first.value).splitlines()[1:]


@pytest.mark.parametrize(
    ("direction", "verdict"), [(lambda g: g * np.nan, "unstable"), (lambda g: 0 * g, "vacuous")]
)
def test_no_verdict_is_a_failed_assertion(direction, verdict):
    with pytest.raises(AssertionError, match=verdict):
        assert_equivariant(descending(direction), trials=3)


def test_the_callers_profile_changes_nothing(capsys):
    usual = assert_equivariant("gd", steps=3, trials=9, seed=2)
    settings.register_profile(
        "hostile",
        max_examples=1,
        deadline=0.001,
        phases=[hypothesis.Phase.explicit],
        verbosity=hypothesis.Verbosity.debug,
    )
    settings.load_profile("hostile")
    try:
        assert assert_equivariant("gd", steps=3, trials=9, seed=2) == usual
        with pytest.raises(AssertionError, match="2x2"):
            assert_equivariant(switching(after=2))
    finally:
        settings.load_profile("seeded")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"group": "rotation"}, "input-rotation"),
        ({"steps": 0}, "steps"),
        ({"trials": 2.5}, "trials"),
        ({"seed": -1}, "seed"),
        ({"shape": "4x4"}, "shape"),
        ({"rate": 1}, "valid ones are lr"),
        ({"replay": "nonsense"}, "cannot replay"),
        ({"replay": "network:2x2:g0:w0:e0:s0:t1"}, "with a network"),
        ({"batch": 4}, "network=True"),
        ({"network": "deep"}, "network must be"),
        ({"network": True, "group": "linear"}, "with a network"),
        ({"network": True, "shape": (2, 2)}, "not both"),
        ({"network": True, "data": (np.ones((3, 2)), np.ones(4))}, "3 rows"),
        ({"network": True, "data": (np.zeros((3, 2)), np.ones(3))}, "all zeros"),
        ({"network": Network(3, (2,)), "data": (np.ones((3, 2)), np.ones(3))}, "3 inputs"),
        ({"shape": (512, 512), "steps": 10_000}, "memory"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        assert_equivariant("gd", **options)


def test_state_kept_on_the_object_is_not_shared_between_layers():
    class Momentum:
        def init(self, params):
            self.velocity = 0 * params

        def update(self, grad, state, params):
            self.velocity = 0.9 * self.velocity + grad
            return -0.01 * self.velocity, state

    assert assert_equivariant(Momentum, network=True, trials=3, steps=5).verdict == "holds"
