"""The paper's own statement: rotate the data, and a network's training follows (Section 5.1)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from verify.engine.arrays import flatten, real_array, unflatten
from verify.engine.losses import LOSSES
from verify.engine.networks import Network
from verify.errors import InputError
from verify.symmetry.elements import along
from verify.symmetry.groups import Array, Group, Shape, Transformation
from verify.symmetry.problems import WHOLE_LOSS, FlatLoss, Pair, Reading, TrialProblem, check_dense
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest
from verify.symmetry.testbed import Testbed
from verify.symmetry.trials import NETWORK_SHAPES, NETWORK_SOURCE, Trial, TrialSpace, checked_count

ACTIVATIONS = ("tanh", "relu", "gelu")
LOSS_EXPONENTS = (0, -1, 1, -2, 2, -3)
DRAWN_ROWS = 48
PROBES = 64
BISECTIONS = 50
FORWARD_MAP = "forward map"
DECISION_BOUNDARY = "decision boundary"


@dataclass(frozen=True, eq=False)
class Training:
    """What to train. Each trial draws a network or data of its own where none is given."""

    network: Network | None = None
    data: tuple[Array, Array] | None = None
    # Rows in each step's minibatch. Both runs get the same rows.
    batch: int | None = None

    @property
    def shapes(self) -> tuple[Shape, ...]:
        if self.network is not None:
            return ((self.network.shapes[0][0], self.network.inputs),)
        if self.data is not None:
            return tuple((width, self.data[0].shape[1]) for width in (2, 3, 5))
        return NETWORK_SHAPES


def checked_training(network: object, data: object, batch: object) -> Training:
    """From a user's arguments. `network` is True or one from `verify.strategies.networks`."""
    if network is not True and not isinstance(network, Network):
        raise InputError(
            "network must be a torch.nn.Module, a tree of JAX parameters, True, or one from "
            f"verify.strategies, not {network!r}"
        )
    given = network if isinstance(network, Network) else None
    rows = None if batch is None else checked_count("batch", batch, 1, 10**9)
    if data is None:
        return Training(given, None, rows)
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError("data must be a pair (x, y)")
    x, y = real_array(data[0], "x", 2), real_array(data[1], "y", 1)
    if len(x) != len(y):
        raise InputError(f"x has {len(x)} rows but y has {len(y)} labels")
    if not x.any():
        raise InputError("x is all zeros, and no rotation changes that")
    if given is not None and given.inputs != x.shape[1]:
        raise InputError(f"the network takes {given.inputs} inputs but x has {x.shape[1]} columns")
    return Training(given, (x, _as_signs(y)), rows)


def _as_signs(labels: Array) -> Array:
    """The built-in network has one output, whose sign is the class."""
    classes = np.unique(labels)
    if set(classes) <= {-1.0, 1.0}:
        return labels
    if len(classes) != 2:
        raise InputError(
            f"the built-in network needs labels of two classes, such as -1 and 1, but y has "
            f"{len(classes)} distinct {'value' if len(classes) == 1 else 'values'}: for other "
            "labels pass a torch.nn.Module as the network, with its loss"
        )
    return np.where(labels == classes[1], 1.0, -1.0)


@dataclass(frozen=True)
class NetworkTestbed(Testbed):
    group: Group
    training: Training

    def space(self, tested: OptimizerUnderTest) -> TrialSpace:
        shapes = tuple(shape for shape in self.training.shapes if self.group.mixes(shape) > 1)
        return TrialSpace((NETWORK_SOURCE,), shapes, self.length.usual, LOSS_EXPONENTS, (0,))

    def pair(self, tested: OptimizerUnderTest, trial: Trial) -> Pair:
        element = self.group.element(trial.shape, trial.element, trial.start_scale)
        return _network_pair(self.training, trial, element)


def labelled_points(rows: int, inputs: int, seed: int) -> tuple[Array, Array]:
    """Gaussian points of unequal spread, with labels ±1 on either side of a curved boundary."""
    rng = np.random.default_rng([seed, 5])
    x = rng.standard_normal((rows, inputs)) * rng.uniform(0.5, 1.5, inputs)
    score = x @ rng.standard_normal(inputs) + np.abs(x @ rng.standard_normal(inputs))
    return x, np.where(score > np.median(score), 1.0, -1.0)


def _network_pair(training: Training, trial: Trial, element: Transformation) -> Pair:
    """The second problem is not derived from the first: it trains on the turned data."""
    rotation = element.matrix
    assert rotation is not None
    rng = np.random.default_rng([trial.seed, 6])
    # Seeds count through the depths, the activations and the losses, so seed 0 is the simplest.
    deeper = tuple(rng.integers(2, 5, trial.seed % 3).tolist())
    activation, loss = ACTIVATIONS[trial.seed // 3 % 3], list(LOSSES)[trial.seed // 9 % 3]
    network = training.network or Network(trial.shape[1], (trial.shape[0], *deeper), activation)
    x, y = training.data or labelled_points(DRAWN_ROWS, network.inputs, trial.seed)
    like = [rng.standard_normal(shape) / np.sqrt(shape[-1]) for shape in network.shapes]
    start = flatten(like)

    def loss_on(inputs: Array, labels: Array) -> FlatLoss:
        def evaluate(theta: Array) -> tuple[float, Array]:
            params, scale = unflatten(theta, like), trial.gradient_scale
            gradient = flatten(network.gradient(params, inputs, labels, loss))
            return scale * network.loss(params, inputs, labels, loss), scale * gradient

        def hessian(theta: Array) -> Array:
            check_dense(theta.size, "a Hessian")
            params = unflatten(theta, like)
            return trial.gradient_scale * network.hessian(params, inputs, labels, loss)

        return FlatLoss(evaluate, hessian)

    @cache
    def batch_rows(step: int) -> NDArray[np.int64] | slice:
        if training.batch is None or step == WHOLE_LOSS:
            return slice(None)
        return np.random.default_rng([trial.seed, 7, step]).permutation(len(x))[: training.batch]

    def problem(inputs: Array, turn: Transformation) -> TrialProblem:
        def samples(count: int) -> Array:
            draws = np.random.default_rng([trial.seed, 1]).standard_normal((count, start.size))
            return turn.point(draws)

        return TrialProblem(
            tuple(network.shapes),
            turn.point(start),
            lambda step: loss_on(inputs[batch_rows(step)], y[batch_rows(step)]),
            samples,
        )

    def observe(original: Array, transformed: Array, noise: float) -> dict[str, Reading]:
        params, turned = unflatten(original, like), unflatten(transformed, like)
        draws = np.random.default_rng([trial.seed, 8])
        probes = 3 * np.abs(x).max() * draws.standard_normal((PROBES, network.inputs))
        probes *= draws.uniform(0, 1, (PROBES, 1)) ** 2
        size = np.abs(network.forward(params, probes)).max() or 1.0
        shaken = [
            unflatten(original + noise * draws.standard_normal(start.size), like) for _ in range(3)
        ]

        def read(points: Array) -> Reading:
            if not len(points):
                return Reading(0.0, 0.0, 0)
            outputs = network.forward(params, points)
            gap = np.abs(network.forward(turned, along(rotation, points, 1)) - outputs).max()
            floor = max(np.abs(network.forward(other, points) - outputs).max() for other in shaken)
            return Reading(float(gap / size), float(floor / size + FLOAT64), len(points))

        boundary = _boundary_points(network, params, probes)
        return {FORWARD_MAP: read(probes), DECISION_BOUNDARY: read(boundary)}

    identity = Transformation(trial.shape)
    return Pair(
        problem(x, identity),
        problem(along(rotation, x, 1), element),
        element,
        _names(network),
        observe,
    )


def _names(network: Network) -> tuple[str, ...]:
    """Weights come first, layer by layer, and then the biases."""
    matrices = sum(len(shape) == 2 for shape in network.shapes)
    return tuple(
        f"layer{index + 1}.weight" if index < matrices else f"layer{index - matrices + 1}.bias"
        for index in range(len(network.shapes))
    )


def _boundary_points(network: Network, params: list[Array], probes: Array) -> Array:
    """Zeros of the output, by bisection between probes of opposite sign."""
    positive = network.forward(params, probes) > 0
    count = min(positive.sum(), (~positive).sum())
    above, below = probes[positive][:count], probes[~positive][:count]
    for _ in range(BISECTIONS if count else 0):
        middle = (above + below) / 2
        is_above = network.forward(params, middle)[:, None] > 0
        above, below = np.where(is_above, middle, above), np.where(is_above, below, middle)
    return above
