import numpy as np
import pytest

from verify.engine.networks import Network
from verify.engine.objectives import network_objective
from verify.engine.optimizers import Task
from verify.symmetry.networks import labelled_points
from verify.symmetry.targets import load_optimizer

NETWORK = Network(3, (4,), "tanh")
OBJECTIVE = network_objective(NETWORK, *labelled_points(20, 3, 0), "squared")
START = NETWORK.initial(np.random.default_rng(0), 0.5)


def trained(optimizer, seed=0):
    params, state = START, optimizer.init(START, Task(OBJECTIVE, seed))
    for _ in range(5):
        steps, state = optimizer.update(OBJECTIVE.gradient(params), state, params, OBJECTIVE)
        params = [array + step for array, step in zip(params, steps, strict=True)]
    return np.concatenate([array.ravel() for array in params])


@pytest.mark.parametrize("target", ["gd", "torch.optim:SGD", "optax:sgd", "egop:gd"])
def test_every_kind_of_target_takes_the_steps_of_gradient_descent(target):
    params = START
    for _ in range(5):
        params = [w - 0.1 * g for w, g in zip(params, OBJECTIVE.gradient(params), strict=True)]
    expected = np.concatenate([array.ravel() for array in params])
    np.testing.assert_allclose(trained(load_optimizer(target, {"lr": 0.1})), expected, atol=1e-12)
