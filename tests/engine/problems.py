"""Small training problems that the engine's tests share."""

from collections import deque

import numpy as np

from verify.engine.arrays import flatten, unflatten
from verify.engine.networks import Network, fixed_outer_network

OUTER = np.array([1.0, -1.0, 0.5, -2.0, 1.0])
NETWORKS = {
    "eq1": fixed_outer_network(2, OUTER),
    "eq1 in space": fixed_outer_network(3, OUTER),
    "eq20": Network(2, (5,), biases="hidden"),
    "eq20 in space": Network(4, (5,), biases="hidden"),
    "output bias": Network(2, (5,)),
    "no biases": Network(2, (5,), biases="none"),
    "linear": Network(3, ()),
    "deep relu": Network(3, (5, 4)),
    "deep tanh": Network(4, (3, 3, 2), "tanh"),
    "deep gelu": Network(3, (4, 3), "gelu"),
}


def problem(network, rows=50, seed=0):
    """Parameters, samples and labels."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, network.inputs))
    return network.initial(rng, 0.7), x, np.sign(x[:, 0] + rng.standard_normal(rows))


def last(path):
    return deque(path, maxlen=1)[0]


def central_differences(function, params, size=1e-6):
    point = flatten(params)
    return np.array(
        [
            (function(unflatten(point + move, params)) - function(unflatten(point - move, params)))
            / (2 * size)
            for move in size * np.eye(point.size)
        ]
    )
