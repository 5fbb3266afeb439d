"""One experiment: draw the data and the network from a seed, train, and measure."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params
from verify.engine.datasets import Dataset
from verify.engine.loop import DivergenceError
from verify.engine.networks import ACTIVATIONS, Network
from verify.engine.objectives import network_objective
from verify.engine.training import TrainingPlan, fit
from verify.errors import InputError
from verify.mixture.boundary import positive_sectors
from verify.mixture.population import population_objective
from verify.mixture.risk import bayes_accuracy, quadrature_accuracy, sector_accuracy
from verify.mixture.sampling import WIDEST_RATIO, Mixture, rotation_by
from verify.results import NOT_IN_JSON, OnProgress, Result, ignore_progress

# Each model's biases. Only Eq. 1 has a fixed outer layer.
MODELS = {"eq1": "none", "eq20": "hidden", "deep": "all"}

# Independent draws from one seed. The engine's own streams are 1 and 2.
_DATA_STREAM, _OUTER_STREAM, _START_STREAM = 3, 4, 5


@dataclass(frozen=True)
class Model:
    kind: str = "eq1"
    widths: tuple[int, ...] = (200,)
    activation: str = "relu"
    init_scale: float = 0.01

    def __post_init__(self) -> None:
        checks.choice(self.kind, "model", MODELS)
        checks.choice(self.activation, "activation", ACTIVATIONS)
        if checks.not_negative(self.init_scale, "the initial scale") > WIDEST_RATIO:
            raise InputError(f"the initial scale must be at most 1e6, not {self.init_scale:g}")
        widths = tuple(checks.count(width, "width", most=10**7) for width in self.widths)
        object.__setattr__(self, "widths", widths)
        if not widths or (self.kind != "deep" and len(widths) != 1):
            raise InputError(f"{self.kind} has one hidden layer; for more, use the model deep")

    @property
    def is_eq1(self) -> bool:
        return self.kind == "eq1" and self.activation == "relu"

    def network(self, inputs: int, outer: Array | None) -> Network:
        return Network(inputs, self.widths, self.activation, MODELS[self.kind], outer)


@dataclass(frozen=True)
class DataFile:
    """What a run remembers of a user's data."""

    name: str
    sha256: str
    features: tuple[str, ...]
    classes: tuple[str, str]
    holdout: float = 0.2
    gamma: float = 0.0  # turns the first two features

    def __post_init__(self) -> None:
        if not 0 < checks.real(self.holdout, "holdout") < 1:
            raise InputError(f"holdout is a share of the rows, between 0 and 1, not {self.holdout}")
        if checks.real(self.gamma, "gamma") and len(self.features) < 2:
            raise InputError(f"gamma turns the first two features, and {self.name} has only one")


@dataclass(frozen=True)
class Experiment:
    """It trains on `samples` draws of a mixture or rows of a file. None is the population."""

    plan: TrainingPlan = field(default_factory=TrainingPlan)
    model: Model = field(default_factory=Model)
    source: Mixture | DataFile = field(default_factory=Mixture)
    samples: int | None = 10_000
    typed: tuple[str, ...] | None = None  # a mixture's γ, ω and S as exact text

    def __post_init__(self) -> None:
        if self.samples is not None:
            object.__setattr__(self, "samples", checks.count(self.samples, "samples", most=10**7))
        elif isinstance(self.source, DataFile):
            raise InputError("a data file has no population to train on")
        elif not self.model.is_eq1 or self.plan.loss != "correlation" or self.plan.batch:
            raise InputError(
                "the population's gradient is known only for the model eq1 with relu and the "
                "correlation loss, and it has no minibatches"
            )
        size = sum(math.prod(s) for s in self.model.network(self.inputs, None).shapes)
        checks.fits_in_memory(64 * size, f"training {size:,} parameters", "use a smaller width")

    @property
    def inputs(self) -> int:
        return 2 if isinstance(self.source, Mixture) else len(self.source.features)

    def rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.plan.seed, stream])


@dataclass(frozen=True, eq=False)
class TrainingRun(Result):
    accuracy: float
    bayes_accuracy: float | None
    opening_angle: float | None
    rays: tuple[float, ...] | None
    seconds: float
    warnings: tuple[str, ...]
    experiment: Experiment
    params: Params = field(metadata=NOT_IN_JSON)
    outer: Array | None = field(metadata=NOT_IN_JSON)
    snapshots: dict[int, Array] = field(metadata=NOT_IN_JSON)
    spectra: list[Array] = field(metadata=NOT_IN_JSON)

    @property
    def network(self) -> Network:
        return self.experiment.model.network(self.experiment.inputs, self.outer)

    @property
    def outer_signs(self) -> Array | None:
        """The sign of each neuron's outer weight, where there is one hidden layer."""
        weights, _ = self.network.layers(self.params)
        return np.where(weights[1][0] < 0, -1.0, 1.0) if len(weights) == 2 else None

    def output(self, x: Array) -> Array:
        return self.network.forward(self.params, x)


def split_samples(experiment: Experiment, data: Dataset | None) -> tuple[Dataset, Dataset]:
    """The rows to train on and the rows held out. A mixture holds none out, and repeats them."""
    source, rng = experiment.source, experiment.rng(_DATA_STREAM)
    if isinstance(source, Mixture):
        drawn = Dataset(*source.sample(experiment.samples or 10_000, rng))
        return drawn, drawn
    assert data is not None
    data = replace(data, x=_turned(data.x, source.gamma))
    order = rng.permutation(len(data.y))
    held = held_out_rows(len(order), source.holdout)
    return data.take(order[held:][: experiment.samples]), data.take(order[:held])


def held_out_rows(rows: int, holdout: float) -> int:
    return min(max(round(holdout * rows), 1), rows - 1)


def _turned(rows: Array, gamma: float) -> Array:
    return np.column_stack([rows[:, :2] @ rotation_by(gamma).T, rows[:, 2:]]) if gamma else rows


def run_experiment(
    experiment: Experiment, data: Dataset | None = None, on_progress: OnProgress = ignore_progress
) -> TrainingRun:
    """`data` holds the rows of the experiment's file, if it has one."""
    plan, model, source = experiment.plan, experiment.model, experiment.source
    outer = None
    if model.kind == "eq1":
        outer = experiment.rng(_OUTER_STREAM).choice([-1.0, 1.0], model.widths[0])
    network = model.network(experiment.inputs, outer)
    start = network.initial(experiment.rng(_START_STREAM), model.init_scale)
    # The start turns with the data, so an equivariant optimizer gives one run at every γ.
    start[0] = _turned(start[0], source.gamma)
    training, held_out = split_samples(experiment, data)
    if isinstance(source, Mixture) and experiment.samples is None and outer is not None:
        objective = population_objective(source, outer)
    else:
        x, y = training.x, training.y
        objective = network_objective(network, x, y, plan.loss, plan.batch, plan.seed)
    done = fit(plan, objective, start, on_progress)
    unmeasured = TrainingRun(
        accuracy=np.nan,
        bayes_accuracy=None,
        opening_angle=None,
        rays=None,
        seconds=done.seconds,
        warnings=done.warnings,
        experiment=experiment,
        params=done.params,
        outer=outer,
        snapshots=done.snapshots,
        spectra=done.spectra,
    )
    return _measured(unmeasured, held_out)


def _measured(run: TrainingRun, held_out: Dataset) -> TrainingRun:
    source, sectors = run.experiment.source, None
    if run.experiment.model.is_eq1 and run.experiment.inputs == 2 and run.outer is not None:
        sectors = positive_sectors(run.params[0], run.outer)
        run = replace(run, opening_angle=sectors.opening_angle, rays=tuple(sectors.rays.tolist()))
    output = partial(_finite_output, run)
    if not isinstance(source, Mixture):
        return replace(run, accuracy=float(np.mean((output(held_out.x) > 0) == (held_out.y > 0))))
    accuracy = sector_accuracy(source, sectors) if sectors else quadrature_accuracy(source, output)
    return replace(run, accuracy=accuracy, bayes_accuracy=bayes_accuracy(source))


def _finite_output(run: TrainingRun, x: Array) -> Array:
    with np.errstate(all="ignore"):
        output = run.output(x)
    if not np.isfinite(output).all():
        raise DivergenceError(run.experiment.plan.steps, "the network's output overflowed")
    return output
