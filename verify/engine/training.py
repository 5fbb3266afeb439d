"""One whole training: its plan, and what it leaves."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params, flatten, squared_norm
from verify.engine.egop import Egop, egop_iterates, find_basis
from verify.engine.loop import DivergenceError, iterates
from verify.engine.losses import LOSSES
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, make_optimizer, settings_of
from verify.results import OnProgress, ignore_progress

EGOP_EPS = 3.0
MOST_STEPS = 10**9
SNAPSHOTS_PER_DECADE = (1, 2, 3, 5, 7)
# A loss that is bounded below has diverged if it ends this many times above its start, or 1.
BLOW_UP = 1e6


@dataclass(frozen=True)
class TrainingPlan:
    """How to train. For a built-in optimizer it is valid, and `settings` holds every value."""

    optimizer: str = "adam"
    settings: Mapping[str, Any] = field(default_factory=dict)
    steps: int = 1000
    loss: str = "correlation"
    batch: int | None = None
    egop: Egop | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        settings = dict(self.settings)
        if names_user_optimizer(self.optimizer):
            # JSON could not store an infinity.
            for key, value in settings.items():
                for item in value if isinstance(value, tuple) else [value]:
                    if isinstance(item, float):
                        checks.real(item, key)
        else:
            settings = settings_of(make_optimizer(self.optimizer, **self.settings))
            if self.egop and "eps" in settings and "eps" not in self.settings:
                settings["eps"] = EGOP_EPS
        checks.choice(self.loss, "loss", LOSSES)
        checked = {
            "settings": settings,
            "steps": checks.count(self.steps, "steps", least=0, most=MOST_STEPS),
            "batch": None if self.batch is None else checks.count(self.batch, "batch"),
            "seed": checks.count(self.seed, "seed", least=0),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def names_user_optimizer(name: object) -> bool:
    """Whether this is `module:name` or `file.py:name`, which the engine cannot load by itself."""
    return isinstance(name, str) and (":" in name or name.lower().endswith(".py"))


@dataclass(frozen=True, eq=False)
class Fit:
    params: Params
    snapshots: dict[int, Array]  # the first layer's weights after some steps
    spectra: list[Array]  # of the EGOP's blocks
    warnings: tuple[str, ...]
    seconds: float


def fit(
    plan: TrainingPlan,
    objective: Objective,
    start: Params,
    on_progress: OnProgress = ignore_progress,
    user_optimizer: JointOptimizer | None = None,
) -> Fit:
    began = time.perf_counter()
    optimizer = user_optimizer or make_optimizer(plan.optimizer, **plan.settings)
    basis, done = None, 0.0
    if plan.egop:
        basis = find_basis(
            objective, start, plan.egop, plan.seed, on_progress=lambda s: on_progress(s / 2)
        )
        done = 0.5

    def path() -> Iterator[Params]:
        if plan.egop and basis:
            literal = plan.egop.literal
            return egop_iterates(optimizer, objective, start, plan.steps, basis, literal, plan.seed)
        return iterates(optimizer, objective, start, plan.steps, plan.seed)

    kept = {0, plan.steps, *(n * 10**k for n in SNAPSHOTS_PER_DECADE for k in range(10))}
    share = (1 - done) / max(plan.steps, 1)
    snapshots, watch = {}, EpsWatch(plan)
    for step, params in enumerate(path()):
        if step in kept:
            snapshots[step] = params[0]
            watch.look_at(objective, params)
        on_progress(done + step * share)
    if plan.loss != "correlation" and objective.value:
        _check_loss(objective.value, path, params)
    spectra, doubts = (basis.spectra, basis.warnings) if basis else ([], ())
    return Fit(params, snapshots, spectra, (*doubts, *watch.doubts()), time.perf_counter() - began)


class EpsWatch:
    """Tells whether ε dwarfs the squared gradients at every point that it is shown."""

    def __init__(self, plan: TrainingPlan) -> None:
        inside, outside = (plan.settings.get(name) for name in ("eps", "eps_outside"))
        if names_user_optimizer(plan.optimizer):
            # PyTorch and Optax add their eps after taking the root.
            inside, outside = None, inside
        roots = [(inside, 0.5), (outside, 1)]
        root = sum(abs(eps) ** power for eps, power in roots if isinstance(eps, int | float))
        self._plan, self._shift, self._largest = plan, root * root, 0.0
        self.suspicious = root > 0

    def look_at(self, objective: Objective, params: Params) -> None:
        if self.suspicious:
            with np.errstate(all="ignore"):
                grad = flatten(objective.gradient(params))
                self._largest = max(float(squared_norm(grad)) / grad.size, self._largest)
            self.suspicious = not self._largest or checks.dwarfs(self._shift, self._largest)

    def doubts(self) -> tuple[str, ...]:
        if not (self.suspicious and self._largest):
            return ()
        name = (
            "eps_outside"
            if self._plan.settings.get("eps_outside", 0) ** 2 > self._shift / 4
            else "eps"
        )
        return (
            f"{name} = {self._plan.settings[name]:g} dwarfs the squared gradients throughout the "
            f"run, so {self._plan.optimizer} takes tiny steps and hardly adapts: set a smaller one",
        )


def _check_loss(
    loss: Callable[[Params], float], path: Callable[[], Iterator[Params]], last: Params
) -> None:
    """Only a run that ended badly is replayed, to find the step."""
    with np.errstate(all="ignore"):
        ceiling = BLOW_UP * max(loss(next(path())), 1.0)
        if loss(last) <= ceiling:
            return
        step = next((t for t, params in enumerate(path()) if not loss(params) <= ceiling), 0)
    raise DivergenceError(step, f"its loss rose above {ceiling:.3g}")
