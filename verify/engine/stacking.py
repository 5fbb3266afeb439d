"""Several of the paper's runs as one, along a new axis. Each ends as it would have alone."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from verify.engine.arrays import Array, Params
from verify.engine.loop import DivergenceError, iterates
from verify.engine.objectives import Objective
from verify.engine.optimizers import make_optimizer
from verify.engine.shallow import PlanarGradient
from verify.engine.training import EpsWatch, Fit, TrainingPlan

_ELEMENTWISE = ("gd", "momentum", "signgd", "adam", "adagrad")
# More than a full turn: it keeps the runs' angles apart in one sorted list.
_RUN_SPACING = 8.0
# Above the rounding of a slope's angle.
_MARGIN = 1e-14


def is_stackable(plan: TrainingPlan) -> bool:
    simple = plan.egop is None and plan.batch is None and plan.loss == "correlation"
    return simple and plan.optimizer in _ELEMENTWISE


def fit_stacked(
    plan: TrainingPlan, objectives: Sequence[Objective], starts: Sequence[Params]
) -> list[Fit] | None:
    """Fits without snapshots or times. None if some run needs the care that `fit` gives it."""
    gradients = []
    for objective, start in zip(objectives, starts, strict=True):
        watch = EpsWatch(plan)
        watch.look_at(objective, start)
        if watch.suspicious or not isinstance(objective.gradient, PlanarGradient):
            return None
        gradients.append(objective.gradient)
    optimizer = make_optimizer(plan.optimizer, **plan.settings)
    stack = [np.stack([start[0] for start in starts])]
    try:
        path = iterates(optimizer, Objective(_StackedGradients(gradients)), stack, plan.steps)
        (ends,) = deque(path, maxlen=1).pop()
    except DivergenceError:
        return None
    return [Fit([weights], {}, [], (), 0.0) for weights in ends]


class _StackedGradients:
    """Several runs' `PlanarGradient`s, bit for bit, on weights of shape runs × m × 2.

    A neuron's gradient changes only when it leaves its arc, which most steps do not make it do.
    Each neuron remembers the slopes of its arc's ends, and only those outside them are looked up.
    """

    def __init__(self, gradients: Sequence[PlanarGradient]) -> None:
        self._gradients = gradients
        self._arcs = np.concatenate([each.arcs for each in gradients])
        self._sums = np.concatenate([each.arc_sums for each in gradients])
        self._keys = np.concatenate(
            [each.arcs[:, 0] + _RUN_SPACING * run for run, each in enumerate(gradients)]
        )
        self._outer = np.concatenate([each.outer for each in gradients])
        self._runs = np.repeat(np.arange(len(gradients)), len(gradients[0].outer))
        self._grad = np.empty(self._outer.shape)
        self._least, self._most, self._side = np.zeros((3, len(self._outer)))

    def __call__(self, params: Params) -> Params:
        (weights,) = params
        across, up = weights.reshape(-1, 2).T
        with np.errstate(all="ignore"):
            slopes = up / across
            # No arc crosses an axis, so its slopes and its side of the vertical axis describe it.
            stays = (self._least < slopes) & (slopes < self._most) & (across * self._side > 0)
        (moved,) = (~stays).nonzero()
        unplaced = self._look_up(moved, across.take(moved), up.take(moved))
        grad = self._grad.reshape(weights.shape).copy()
        for run in set(self._runs[unplaced].tolist()):
            (grad[run],) = self._gradients[run]([weights[run]])
        return [grad]

    def _look_up(self, neurons: Array, across: Array, up: Array) -> Array:
        """Find these neurons' arcs. The answer is those that are not clearly inside one."""
        angles, runs = np.arctan2(up, across), self._runs.take(neurons)
        found = self._keys.searchsorted(angles + _RUN_SPACING * runs) - 1
        first, last = (self._arcs.take(found, 0) + np.array([_MARGIN, -_MARGIN])).T
        inside = (first < angles) & (angles < last)
        self._least[neurons], self._most[neurons] = np.tan(first), np.tan(last)
        self._side[neurons] = np.sign(across) * inside
        self._grad[neurons] = self._sums.take(found, 0) * self._outer.take(neurons, 0)
        outside: Array = neurons[~inside]
        return outside
