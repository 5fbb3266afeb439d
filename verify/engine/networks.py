"""Feed-forward networks (Definition 2), and their dense gradients."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params, flatten, unflatten
from verify.engine.losses import LOSSES

# Samples are taken in blocks whose activations fit the processor's cache.
BLOCK_FLOATS = 2**15
FEWEST_BLOCK_ROWS = 16
COMPLEX_STEP = 1e-100


def _relu(z: Array) -> tuple[Array, Array]:
    slope = (z.real > 0).astype(float)
    return z * slope, slope


def _tanh(z: Array) -> tuple[Array, Array]:
    value = np.tanh(z)
    return value, 1 - value * value


def _gelu(z: Array) -> tuple[Array, Array]:
    from scipy.special import ndtr

    mass = ndtr(z)
    return z * mass, mass + z * np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


# Each gives its value and its derivative.
ACTIVATIONS: dict[str, Callable[[Array], tuple[Array, Array]]] = {
    "relu": _relu,
    "tanh": _tanh,
    "gelu": _gelu,
}
BIASES = ("all", "hidden", "none")


@dataclass(frozen=True, eq=False)
class Network:
    """`inputs` features, then a layer for each of the `hidden` widths, then the `outputs`.

    The parameters are the weight matrices (outputs × inputs) in order, then the bias vectors.
    A given `outer` is the last layer's fixed weights, which are then no parameter.
    """

    inputs: int
    hidden: tuple[int, ...]
    activation: str = "relu"
    biases: str = "all"
    outer: Array | None = None
    outputs: int = 1

    def __post_init__(self) -> None:
        checks.choice(self.activation, "activation", ACTIVATIONS)
        checks.choice(self.biases, "biases", BIASES)

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        widths = (self.inputs, *self.hidden, self.outputs)
        weights = [(rows, columns) for columns, rows in pairwise(widths)]
        biased = {"all": widths[1:], "hidden": self.hidden, "none": ()}[self.biases]
        return [*weights[: self._trained_layers], *((width,) for width in biased)]

    @property
    def _trained_layers(self) -> int:
        return len(self.hidden) + (self.outer is None)

    def initial(self, rng: np.random.Generator, scale: float = 0.01) -> Params:
        return [scale * rng.standard_normal(shape) for shape in self.shapes]

    def layers(self, params: Params) -> tuple[Params, Params]:
        """The weights of every layer, a fixed last one included, and the biases."""
        fixed = [] if self.outer is None else [self.outer[None, :]]
        return [*params[: self._trained_layers], *fixed], params[self._trained_layers :]

    def forward(self, params: Params, x: Array) -> Array:
        """A number for each sample, or a row if there are several outputs."""
        weights, biases = self.layers(params)
        blocks = row_blocks(len(x), max(self.hidden, default=1))
        return np.concatenate([self._trace(weights, biases, x[rows])[0] for rows in blocks])

    def loss(self, params: Params, x: Array, y: Array, loss: str) -> float:
        return float(np.mean(LOSSES[loss].value(y, self.forward(params, x))))

    def gradient(self, params: Params, x: Array, y: Array, loss: str) -> Params:
        """The gradient of the mean loss, by backpropagation. ReLU′(0) is 0."""
        weights, biases = self.layers(params)
        trained = self._trained_layers
        total = [np.zeros_like(array) for array in params]
        for rows in row_blocks(len(x), max(self.hidden, default=1)):
            output, inputs, slopes = self._trace(weights, biases, x[rows])
            delta = LOSSES[loss].slope(y[rows], output).reshape(-1, self.outputs)
            for layer in reversed(range(len(weights))):
                if layer < trained:
                    total[layer] += delta.T @ inputs[layer]
                if layer < len(biases):
                    total[trained + layer] += np.ones(len(delta)) @ delta
                if layer > 0:
                    delta = np.dot(delta, weights[layer])
                    delta *= slopes[layer - 1]
        return [array / len(x) for array in total]

    def hessian(self, params: Params, x: Array, y: Array, loss: str) -> Array:
        """Over `flatten(params)`. A complex step differentiates the gradient to full precision."""
        point = flatten(params)
        rows = []
        for index in range(point.size):
            moved = point.astype(complex)
            moved[index] += COMPLEX_STEP * 1j
            rows.append(flatten(self.gradient(unflatten(moved, params), x, y, loss)).imag)
        matrix = np.array(rows) / COMPLEX_STEP
        symmetric: Array = (matrix + matrix.T) / 2
        return symmetric

    def _trace(self, weights: Params, biases: Params, x: Array) -> tuple[Array, Params, Params]:
        """The output, each layer's input, and the slopes of each hidden layer's activation."""
        inputs, slopes = [x], []
        for layer, weight in enumerate(weights):
            z = inputs[-1] @ weight.T
            if layer < len(biases):
                z += biases[layer]
            if layer < len(self.hidden):
                value, slope = ACTIVATIONS[self.activation](z)
                inputs.append(value)
                slopes.append(slope)
        return z[:, 0] if self.outputs == 1 else z, inputs, slopes


def fixed_outer_network(inputs: int, outer: Array) -> Network:
    """Eq. 1: aᵀ ReLU(Wx). Its parameters are [W]."""
    return Network(inputs, (len(outer),), biases="none", outer=outer)


def turn_first_layer(params: Params, rotation: Array) -> Params:
    """W₁ ↦ W₁Uᵀ. The turned network gives at Ux what this one gives at x."""
    return [params[0] @ rotation.T, *params[1:]]


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    size = max(FEWEST_BLOCK_ROWS, BLOCK_FLOATS // width)
    return (slice(start, start + size) for start in range(0, rows, size))
