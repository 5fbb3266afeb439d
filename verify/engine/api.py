"""`verify.train`."""

import dataclasses
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verify.engine import checks
from verify.engine.arrays import Array, real_array
from verify.engine.egop import Egop
from verify.engine.losses import FOR_MANY_CLASSES
from verify.engine.networks import fixed_outer_network
from verify.engine.objectives import network_objective
from verify.engine.training import TrainingPlan, fit
from verify.errors import InputError
from verify.results import NOT_IN_JSON, Result


@dataclass(frozen=True, eq=False)
class Trained(Result):
    weights: Array = field(metadata=NOT_IN_JSON)
    """The trained m×d matrix."""
    plan: TrainingPlan
    """The optimizer and every setting that was used."""
    spectrum: Array | None = field(metadata=NOT_IN_JSON, repr=False)
    """The eigenvalues of the sampled EGOP, largest first."""
    warnings: tuple[str, ...]
    seconds: float


def train(
    x: ArrayLike,
    y: ArrayLike,
    w0: ArrayLike,
    a: ArrayLike,
    optimizer: str = "adam",
    steps: int = 1000,
    *,
    loss: str = "correlation",
    batch: int | None = None,
    egop: bool | Mapping[str, Any] = False,
    seed: int = 0,
    **settings: Any,
) -> Trained:
    """Train f(x) = aᵀ ReLU(Wx) from W = w0, on N×d samples `x` with N labels `y`.

    `settings` are the optimizer's, such as `lr`. `egop=True` reparameterizes by the EGOP, and a
    dict sets its `samples`, `scale`, `rank` or `literal`. `seed` draws the minibatches and the
    EGOP's samples. Bad input, and a run that diverges, raise `verify.InputError`.
    """
    plan = TrainingPlan(optimizer, settings, steps, loss, batch, _egop_from(egop), seed)
    x, y = real_array(x, "x", 2), real_array(y, "y", 1)
    w0, a = real_array(w0, "w0", 2), real_array(a, "a", 1)
    _check_shapes(x, y, w0, a)
    if loss in FOR_MANY_CLASSES and (np.abs(y) != 1).any():
        raise InputError(f"the {loss} loss needs every label in y to be -1 or 1")
    objective = network_objective(
        fixed_outer_network(x.shape[1], a), x, y, loss, plan.batch, plan.seed
    )
    done = fit(plan, objective, [w0])
    doubts = done.warnings
    if loss == "correlation" and y.min() == 0 and np.isin(y, (0, 1)).all() and y.any():
        doubts += ("the correlation loss ignores samples labelled 0: use the labels -1 and 1",)
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    spectrum = done.spectra[0] if done.spectra else None
    return Trained(done.params[0], plan, spectrum, doubts, done.seconds)


def _egop_from(egop: bool | Mapping[str, Any]) -> Egop | None:
    if not isinstance(egop, Mapping):
        return Egop() if checks.switch(egop, "egop") else None
    for key in egop:
        checks.choice(key, "egop setting", [each.name for each in dataclasses.fields(Egop)])
    return Egop(**egop)


def _check_shapes(x: Array, y: Array, w0: Array, a: Array) -> None:
    if len(y) != len(x):
        raise InputError(f"x has {len(x)} rows but y has {len(y)} labels; the shapes must agree")
    if w0.shape[1] != x.shape[1]:
        raise InputError(
            f"x has {x.shape[1]} columns but w0 has {w0.shape[1]}; their shapes must be N×d and m×d"
        )
    if len(a) != len(w0):
        raise InputError(f"w0 has {len(w0)} rows but a has {len(a)} entries; the shapes must agree")
