"""The experiments behind Figures 1 to 5 of "How do simple rotations affect the implicit bias of
Adam?"."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.engine.egop import Egop
from verify.engine.training import TrainingPlan
from verify.experiments.experiment import Experiment, TrainingRun, run_experiment
from verify.results import OnProgress, ignore_progress, jsonable

ANGLES = {"0": 0.0, "π/32": math.pi / 32, "π/4": math.pi / 4, "7π/8": 7 * math.pi / 8}


@dataclass(frozen=True)
class Panel:
    """GD, Adam and SignGD on one data set. `egop` and `eps` apply to the last two."""

    name: str
    gamma: str
    egop: bool = False
    eps: float | None = None
    model: str = "eq1"

    def experiments(self, base: Experiment) -> list[Experiment]:
        common = TrainingPlan(steps=base.plan.steps, seed=base.plan.seed)
        settings = {} if self.eps is None else {"eps": self.eps}
        egop = Egop() if self.egop else None
        plans = [
            replace(common, optimizer="gd", settings={}),
            replace(common, optimizer="adam", settings=settings, egop=egop),
            replace(common, optimizer="signgd", settings=settings, egop=egop),
        ]
        source = replace(base.source, gamma=ANGLES[self.gamma])
        model = replace(base.model, kind=self.model)
        return [Experiment(plan, model, source, base.samples) for plan in plans]


TITLES = {
    1: "Decision boundaries before and after a small rotation, and with EGOP",
    2: "With EGOP, as the data turns",
    3: "Decision boundaries at γ = π/4, and Adam's neurons over time",
    4: "With biases and a trained outer layer (Eq. 20)",
    5: "A large ε without EGOP",
}
PANELS = {
    1: (Panel("1a", "0"), Panel("1b", "π/32"), Panel("1c", "π/32", egop=True)),
    2: (Panel("2a", "0", egop=True), Panel("2b", "π/4", egop=True), Panel("2c", "7π/8", egop=True)),
    3: (Panel("3a", "π/4"),),
    4: (Panel("4", "π/32", model="eq20"),),
    5: (Panel("5a", "0", eps=3), Panel("5b", "π/32", eps=3), Panel("5c", "π/4", eps=3)),
}


def run_panels(
    panels: Sequence[Panel], base: Experiment, on_progress: OnProgress = ignore_progress
) -> dict[Panel, list[TrainingRun]]:
    """`base` gives the sizes, the seed, ω, μ and σ. A run that panels share is made once."""
    wanted = {panel: panel.experiments(base) for panel in panels}
    distinct = {json.dumps(jsonable(each)): each for group in wanted.values() for each in group}
    runs: dict[str, TrainingRun] = {}
    for key, experiment in distinct.items():
        runs[key] = run_experiment(
            experiment, on_progress=lambda share: on_progress((len(runs) + share) / len(distinct))
        )
    return {
        panel: [runs[json.dumps(jsonable(each))] for each in group]
        for panel, group in wanted.items()
    }
