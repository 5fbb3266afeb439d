"""One experiment: draw the data and the network from a seed, train, and measure."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params
from verify.engine.bases import frame_along
from verify.engine.datasets import Dataset
from verify.engine.loop import DivergenceError
from verify.engine.losses import FOR_MANY_CLASSES
from verify.engine.networks import ACTIVATIONS, Network
from verify.engine.objectives import Objective, network_objective
from verify.engine.training import Fit, TrainingPlan, fit
from verify.errors import InputError
from verify.experiments.user_optimizers import user_optimizer
from verify.mixture.boundary import positive_sectors
from verify.mixture.population import population_objective
from verify.mixture.risk import bayes_accuracy, quadrature_accuracy, sector_accuracy
from verify.mixture.sampling import WIDEST_RATIO, Mixture, rotation_by
from verify.results import NOT_IN_JSON, OnProgress, Result, ignore_progress

# Each model's biases. Only Eq. 1 has a fixed outer layer.
MODELS = {"eq1": "none", "eq20": "hidden", "deep": "all"}

# Independent draws from one seed. The engine's own streams are 1 and 2.
_DATA_STREAM, _OUTER_STREAM, _START_STREAM, _ROTATION_STREAM = 3, 4, 5, 6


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

    def network(self, inputs: int, outer: Array | None, outputs: int = 1) -> Network:
        return Network(inputs, self.widths, self.activation, MODELS[self.kind], outer, outputs)


@dataclass(frozen=True)
class DataFile:
    """What a run remembers of a user's data."""

    name: str
    sha256: str
    features: tuple[str, ...]
    classes: tuple[str, ...]
    holdout: float = 0.2
    gamma: float = 0.0  # turns the first two features
    rotation: int = 0  # from 1, which of the seed's random rotations turns all the features

    def __post_init__(self) -> None:
        if not 0 < checks.real(self.holdout, "holdout") < 1:
            raise InputError(f"holdout is a share of the rows, between 0 and 1, not {self.holdout}")
        if checks.real(self.gamma, "gamma") and len(self.features) < 2:
            raise InputError(f"gamma turns the first two features, and {self.name} has only one")
        if checks.count(self.rotation, "rotation", least=0):
            width = len(self.features)
            checks.fits_in_memory(6 * width**2, f"rotating {width:,} features", "use fewer")
        if len(self.classes) < 2:
            raise InputError(f"{self.name} must have two classes or more")


@dataclass(frozen=True)
class Experiment:
    """It trains on `samples` draws of a mixture or rows of a file. None is the population."""

    plan: TrainingPlan = field(default_factory=TrainingPlan)
    model: Model = field(default_factory=Model)
    source: Mixture | DataFile = field(default_factory=Mixture)
    samples: int | None = 10_000
    typed: tuple[str, ...] | None = None  # a mixture's γ, ω and S as exact text
    code: str | None = None  # the SHA-256 of the file that holds a user's optimizer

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
        if self.outputs > 1 and self.model.kind == "eq1":
            raise InputError(f"eq1 tells two classes apart, not {self.outputs}: use the model deep")
        if self.outputs > 1 and self.plan.loss not in FOR_MANY_CLASSES:
            raise InputError(
                f"the {self.plan.loss} loss is for two classes, not {self.outputs}: "
                "use cross-entropy"
            )
        size = self.parameters
        checks.fits_in_memory(64 * size, f"training {size:,} parameters", "use a smaller width")

    @property
    def inputs(self) -> int:
        return 2 if isinstance(self.source, Mixture) else len(self.source.features)

    @property
    def outputs(self) -> int:
        """One for two classes, and else one for each."""
        classes = 2 if isinstance(self.source, Mixture) else len(self.source.classes)
        return 1 if classes == 2 else classes

    @property
    def parameters(self) -> int:
        shapes = self.network(None).shapes
        return sum(map(math.prod, shapes[:1] if self.model.kind == "eq1" else shapes))

    def network(self, outer: Array | None) -> Network:
        return self.model.network(self.inputs, outer, self.outputs)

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
        return self.experiment.network(self.outer)

    @property
    def outer_signs(self) -> Array | None:
        """The sign of each neuron's outer weight, for one hidden layer and one output."""
        weights, _ = self.network.layers(self.params)
        if len(weights) != 2 or self.experiment.outputs > 1:
            return None
        return np.where(weights[1][0] < 0, -1.0, 1.0)

    def output(self, x: Array) -> Array:
        return self.network.forward(self.params, x)

    def classify(self, x: Array) -> Array:
        """Each row's class, as its place from 0."""
        output = _finite_output(self, x)
        return (output > 0).astype(int) if output.ndim == 1 else np.asarray(output.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Setup:
    """All that an experiment draws from its seed."""

    experiment: Experiment
    outer: Array | None
    start: Params
    objective: Objective
    held_out: Dataset


def split_samples(experiment: Experiment, data: Dataset | None) -> tuple[Dataset, Dataset]:
    """The rows to train on and the rows held out. A mixture holds none out, and repeats them."""
    source, rng = experiment.source, experiment.rng(_DATA_STREAM)
    if isinstance(source, Mixture):
        drawn = Dataset(*source.sample(experiment.samples or 10_000, rng))
        return drawn, drawn
    assert data is not None
    data = replace(data, x=_turned(data.x, experiment))
    order = rng.permutation(len(data.y))
    held = held_out_rows(len(order), source.holdout)
    return data.take(order[held:][: experiment.samples]), data.take(order[:held])


def held_out_rows(rows: int, holdout: float) -> int:
    return min(max(round(holdout * rows), 1), rows - 1)


def _turned(rows: Array, experiment: Experiment) -> Array:
    source = experiment.source
    if source.gamma:
        rows = np.column_stack([rows[:, :2] @ rotation_by(source.gamma).T, rows[:, 2:]])
    if isinstance(source, DataFile) and source.rotation:
        rng = np.random.default_rng([experiment.plan.seed, _ROTATION_STREAM, source.rotation])
        rotation = frame_along(rng.standard_normal((experiment.inputs,) * 2))
        rotation[:, 0] *= np.linalg.slogdet(rotation).sign
        rows = rows @ rotation.T
    return rows


def run_experiment(
    experiment: Experiment, data: Dataset | None = None, on_progress: OnProgress = ignore_progress
) -> TrainingRun:
    """`data` holds the rows of the experiment's file, if it has one."""
    optimizer, setup = user_optimizer(experiment.plan), set_up(experiment, data)
    done = fit(experiment.plan, setup.objective, setup.start, on_progress, optimizer)
    return finish(setup, done)


def set_up(experiment: Experiment, data: Dataset | None) -> Setup:
    plan, model, source = experiment.plan, experiment.model, experiment.source
    outer = None
    if model.kind == "eq1":
        outer = experiment.rng(_OUTER_STREAM).choice([-1.0, 1.0], model.widths[0])
    network = experiment.network(outer)
    start = network.initial(experiment.rng(_START_STREAM), model.init_scale)
    # The start turns with the data, so an equivariant optimizer gives one run at every rotation.
    start[0] = _turned(start[0], experiment)
    training, held_out = split_samples(experiment, data)
    if isinstance(source, Mixture) and experiment.samples is None and outer is not None:
        objective = population_objective(source, outer)
    else:
        x, y = training.x, training.y
        objective = network_objective(network, x, y, plan.loss, plan.batch, plan.seed)
    return Setup(experiment, outer, start, objective, held_out)


def finish(setup: Setup, done: Fit) -> TrainingRun:
    unmeasured = TrainingRun(
        accuracy=np.nan,
        bayes_accuracy=None,
        opening_angle=None,
        rays=None,
        seconds=done.seconds,
        warnings=done.warnings,
        experiment=setup.experiment,
        params=done.params,
        outer=setup.outer,
        snapshots=done.snapshots,
        spectra=done.spectra,
    )
    return _measured(unmeasured, setup.held_out)


@lru_cache(maxsize=1024)
def _upright_bayes_accuracy(omega: float, mu: float, sigma: float) -> float:
    return bayes_accuracy(Mixture(0.0, omega, mu, sigma))


def _measured(run: TrainingRun, held_out: Dataset) -> TrainingRun:
    source, sectors = run.experiment.source, None
    if run.experiment.model.is_eq1 and run.experiment.inputs == 2 and run.outer is not None:
        sectors = positive_sectors(run.params[0], run.outer)
        run = replace(run, opening_angle=sectors.opening_angle, rays=tuple(sectors.rays.tolist()))
    if not isinstance(source, Mixture):
        return replace(
            run, accuracy=float(np.mean(run.classify(held_out.x) == held_out.class_numbers))
        )
    output = partial(_finite_output, run)
    accuracy = sector_accuracy(source, sectors) if sectors else quadrature_accuracy(source, output)
    return replace(
        run,
        accuracy=accuracy,
        bayes_accuracy=_upright_bayes_accuracy(source.omega, source.mu, source.sigma),
    )


def _finite_output(run: TrainingRun, x: Array) -> Array:
    with np.errstate(all="ignore"):
        output = run.output(x)
    if not np.isfinite(output).all():
        raise DivergenceError(run.experiment.plan.steps, "the network's output overflowed")
    return output
