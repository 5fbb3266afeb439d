"""What is minimized: anything with a gradient, such as a network's mean loss on data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params
from verify.engine.losses import LOSSES
from verify.engine.networks import Network

# Keeps the order of minibatches independent of all else that one seed draws.
_BATCH_STREAM = 1


@dataclass(frozen=True, eq=False)
class Objective:
    gradient: Callable[[Params], Params]
    hessian: Callable[[Params], Array] | None = None  # over flatten(params)
    batches: Callable[[], Iterator["Objective"]] | None = None  # the same ones at every call
    inputs: Array | None = None  # the samples, as rows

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
    whole = _dense_objective(network, x, y, loss)
    if batch is None or batch >= len(x):
        return whole

    def batches() -> Iterator[Objective]:
        rng = np.random.default_rng([seed, _BATCH_STREAM])
        while True:
            for rows in np.split(rng.permutation(len(x)), range(batch, len(x), batch)):
                yield _dense_objective(network, x[rows], y[rows], loss)

    return replace(whole, batches=batches)


def _dense_objective(network: Network, x: Array, y: Array, loss: str) -> Objective:
    return Objective(
        gradient=lambda params: network.gradient(params, x, y, loss),
        hessian=lambda params: network.hessian(params, x, y, loss),
        inputs=x,
    )
