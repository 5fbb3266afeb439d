"""What is minimized: anything with a gradient, such as a network's mean loss on data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params
from verify.engine.losses import LOSSES
from verify.engine.networks import Network
from verify.engine.shallow import PlanarGradient, ShallowGradient, TiledGradient
from verify.errors import InputError

# Keeps the order of minibatches independent of all else that one seed draws.
_BATCH_STREAM = 1
LARGEST_ENTRY = 1e100


@dataclass(frozen=True, eq=False)
class Objective:
    gradient: Callable[[Params], Params]
    hessian: Callable[[Params], Array] | None = None  # over flatten(params)
    batches: Callable[[], Iterator["Objective"]] | None = None  # the same ones at every call
    inputs: Array | None = None  # the samples, as rows
    value: Callable[[Params], float] | None = None

    def each_step(self) -> Iterator["Objective"]:
        return repeat(self) if self.batches is None else self.batches()


def network_objective(
    network: Network,
    x: Array,
    y: Array,
    loss: str = "correlation",
    batch: int | None = None,
    seed: int = 0,
) -> Objective:
    """The mean loss. With `batch`, each step sees that many rows, reshuffled every epoch."""
    checks.choice(loss, "loss", LOSSES)
    if max(np.abs(x).max(), np.abs(y).max()) > LARGEST_ENTRY:
        raise InputError(f"the data has entries above {LARGEST_ENTRY:g}, whose sums would overflow")
    whole = _objective_on(network, x, y, loss, reused=True)
    if batch is None or batch >= len(x):
        return whole

    def batches() -> Iterator[Objective]:
        rng = np.random.default_rng([seed, _BATCH_STREAM])
        while True:
            for rows in np.split(rng.permutation(len(x)), range(batch, len(x), batch)):
                yield _objective_on(network, x[rows], y[rows], loss, reused=False)

    return replace(whole, batches=batches)


def _objective_on(network: Network, x: Array, y: Array, loss: str, reused: bool) -> Objective:
    """Takes the fastest exact gradient. Sorting the samples pays only if they are `reused`."""
    gradient: Callable[[Params], Params] = partial(network.gradient, x=x, y=y, loss=loss)
    hessian: Callable[[Params], Array] = partial(network.hessian, x=x, y=y, loss=loss)
    if loss == "correlation" and network.activation == "relu" and len(network.hidden) == 1:
        eq1 = network.outer is not None and network.biases == "none"
        if reused and network.inputs == 2:
            gradient = (PlanarGradient if eq1 else TiledGradient)(network, x, y)
        else:
            gradient = ShallowGradient(network, x, y)
        if eq1:
            hessian = _piecewise_linear_hessian
    return Objective(gradient, hessian, inputs=x, value=partial(network.loss, x=x, y=y, loss=loss))


def _piecewise_linear_hessian(params: Params) -> Array:
    return np.zeros((params[0].size,) * 2)
