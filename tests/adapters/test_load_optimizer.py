from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch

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


def test_runs_in_threads_are_those_of_one_thread_and_leave_no_trace():
    class Noisy(torch.optim.SGD):
        def step(self):
            for param in self.param_groups[0]["params"]:
                param.data -= 0.1 * param.grad.half() + torch.randn_like(param) * np.random.rand()

    optimizer, before = load_optimizer(Noisy, {}), torch.get_rng_state()
    alone = [trained(optimizer, seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(partial(trained, optimizer), range(4)))
    np.testing.assert_array_equal(together, alone)
    assert not np.array_equal(alone[0], alone[1])
    assert torch.equal(torch.get_rng_state(), before)
    assert torch.ones(1).half().dtype == torch.float16


def test_an_optimizer_that_refuses_vectors_still_trains_the_biases():
    moved = trained(load_optimizer("torch.optim:Muon", {"weight_decay": 0}))
    assert (moved != np.concatenate([array.ravel() for array in START])).all()
