"""A grid of trainings, and the outcome of each."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verify.engine import checks
from verify.engine.egop import Egop
from verify.engine.optimizers import OPTIMIZERS, make_optimizer, settings_of
from verify.engine.training import TrainingPlan
from verify.errors import InputError
from verify.experiments.experiment import DataFile, Experiment
from verify.mixture.sampling import Mixture

MOST_RUNS = 100_000
EGOP_PREFIX = "egop:"


@dataclass(frozen=True)
class SweptData:
    """Where a sweep's rows are, how they were read, and under how many rotations they are run."""

    path: str
    label: str | None
    drop: Sequence[str]
    keep: Sequence[str]
    rotations: int


@dataclass(frozen=True)
class UserOptimizer:
    """What a sweep knows of one, so that its results open without running the user's code."""

    takes: Sequence[str]  # those of the sweep's settings that it has
    code: str | None


@dataclass(frozen=True)
class Sweep:
    """Every combination of the axes. `base` gives the network, sizes, loss and σ or data."""

    gamma: Sequence[float]
    omega: Sequence[float]
    snr: Sequence[float]
    eps: Sequence[float]  # if empty, each optimizer's default
    optimizers: Sequence[str]  # "egop:adam" is reparameterized
    seeds: int
    settings: Mapping[str, Any] = field(default_factory=dict)  # for each optimizer that has them
    egop: Egop = field(default_factory=Egop)
    base: Experiment = field(default_factory=Experiment)
    data: SweptData | None = None  # its rotations take the place of γ, ω and S
    user_optimizers: Mapping[str, UserOptimizer] = field(default_factory=dict)

    def experiments(self) -> list[Experiment]:
        plans, first, source = self._plans(), self.base.plan.seed, self.base.source
        seeds = range(first, first + checks.count(self.seeds, "seeds", most=MOST_RUNS))
        if isinstance(source, DataFile) != bool(self.data):
            raise InputError("a sweep needs both a data file and its rotations, or neither")
        axes: Sequence[Sequence[Any]] = self.omega, self.snr, plans, self.gamma, seeds
        if self.data:
            rotations = checks.count(self.data.rotations, "rotations", most=MOST_RUNS)
            axes = [None], [None], plans, range(rotations + 1), seeds
        if not 0 < (runs := math.prod(map(len, axes))) <= MOST_RUNS:
            raise InputError(f"a sweep has 1 to {MOST_RUNS:,} runs, and this one has {runs:,}")
        return [
            Experiment(
                replace(plan, seed=seed),
                self.base.model,
                replace(source, rotation=turn)
                if isinstance(source, DataFile)
                else Mixture(turn, omega, snr * source.sigma, source.sigma),
                self.base.samples,
                code=getattr(self.user_optimizers.get(plan.optimizer), "code", None),
            )
            for omega, snr, plan, turn, seed in itertools.product(*axes)
        ]

    def _plans(self) -> list[TrainingPlan]:
        plans: list[TrainingPlan] = []
        valid: dict[str, Any] = {}
        for method in dict.fromkeys(self.optimizers):
            name, given = method.removeprefix(EGOP_PREFIX), {}
            if name in self.user_optimizers:
                own: dict[str, Any] = dict.fromkeys(self.user_optimizers[name].takes)
            else:
                own = settings_of(make_optimizer(checks.choice(name, "optimizer", OPTIMIZERS)))
                # The paper's ε under EGOP suits only the paper's data.
                given = dict(own) if self.data else {}
            valid |= own
            given |= {key: value for key, value in self.settings.items() if key in own}
            variants = [{**given, "eps": eps} for eps in self.eps if "eps" in own] or [given]
            egop = self.egop if method != name else None
            plans += [
                replace(self.base.plan, optimizer=name, settings=settings, egop=egop)
                for settings in variants
            ]
        if self.eps and "eps" in self.settings:
            raise InputError("give eps either as an axis or as a setting, not both")
        for key in [*self.settings, *["eps"] * bool(self.eps)]:
            if self.user_optimizers and key not in valid:
                raise InputError(f"unknown setting {key!r}: none of the optimizers has it")
            checks.choice(key, "setting", valid)
        return plans


@dataclass(frozen=True)
class Outcome:
    """A run's measurements, or why it has none."""

    experiment: Experiment
    accuracy: float | None = None
    bayes_accuracy: float | None = None
    opening_angle: float | None = None
    failure: str | None = None
    warnings: Sequence[str] = ()
    training_loss: float | None = None  # at the end, on a user's data

    @property
    def method(self) -> str:
        plan = self.experiment.plan
        return EGOP_PREFIX * bool(plan.egop) + plan.optimizer

    @property
    def eps(self) -> float | None:
        eps = self.experiment.plan.settings.get("eps")
        return eps if isinstance(eps, int | float) else None
