"""What the check needs of a user's model, whichever library it is written in."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.engine.checks import fits_in_memory
from verify.errors import InputError
from verify.symmetry.groups import Array, Shape

# The values of a model's parameters and buffers, by name.
Values = Mapping[str, Array]
# Inputs and targets, in the library's own arrays.
Batch = tuple[Any, Any]

# Both problems hold the values, and each has a copy of the model with its gradients.
KEPT_COPIES = 10
MOST_LISTED_NAMES = 60
# A generic point lies this share of each array's size from the user's values.
SCATTER = 0.3


@dataclass(frozen=True)
class Layer:
    """A linear or convolutional layer, by the names of its arrays."""

    weight: str
    bias: str | None
    input_axis: int
    output_axis: int
    is_convolution: bool
    # Flattening its output keeps each channel's entries together.
    channels_first: bool


@dataclass(frozen=True)
class ModelState:
    """All that a symmetry can move."""

    values: Values
    batches: list[Batch]
    # What makes this run's dropout masks follow those of the original run.
    coupling: Any = None


class ModelCopy(ABC):
    """The model of one run. `theta` holds the trained parameters, flat."""

    @abstractmethod
    def evaluate(self, theta: Array, step: int) -> tuple[float, Array]:
        """The loss and its gradient, with the batch and the random numbers of this step."""

    @abstractmethod
    def hessian(self, theta: Array, step: int) -> Array: ...


class Model(ABC):
    """A model with its loss and data, in float64. It never touches the user's own objects."""

    state: ModelState
    # In the order of the flat parameters.
    trained: tuple[str, ...]
    # From every name of an array to the first one. Tied parameters have several.
    aliases: Mapping[str, str]

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(self.state.values[name].shape for name in self.trained)

    @property
    def size(self) -> int:
        return sum(self.state.values[name].size for name in self.trained)

    @abstractmethod
    def scope(self) -> AbstractContextManager[Any]:
        """The library's global settings for a whole check."""

    @abstractmethod
    def native(self, array: Any) -> Any:
        """A copy of a NumPy array in the library's own type."""

    @abstractmethod
    def layer(self, name: str) -> Layer: ...

    @abstractmethod
    def copy(self, state: ModelState, seed: int) -> ModelCopy: ...

    @abstractmethod
    def sensitivities(self, values: Values, batch: Batch) -> tuple[Values, Array]:
        """The gradients for every parameter, frozen or not, and for the inputs. Dropout is off."""

    def coupling(self, original: ModelState, moved: ModelState, order: Any) -> Any:
        """For a symmetry that puts units in this order, if the library's masks can follow it."""
        return None

    def known(self, name: object) -> str:
        """The first name of this array."""
        if not isinstance(name, str) or name not in self.aliases:
            raise InputError(f"the model has no parameter {name!r}; it has {listing(self.aliases)}")
        return self.aliases[name]

    def scattered(self, seed: int) -> Values:
        """The values at a generic point. At a start of zeros or ones, false symmetries hold."""
        rng, values = np.random.default_rng([seed, 9]), dict(self.state.values)
        for name in self.trained:
            size = np.sqrt(np.mean(values[name] ** 2)) or SCATTER
            values[name] = np.asarray(
                values[name] + SCATTER * size * rng.standard_normal(values[name].shape)
            )
        return values


def check_size(numbers: int) -> None:
    fits_in_memory(KEPT_COPIES * numbers, f"a model of {numbers:,} parameters", "use a smaller one")


def listing(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - MOST_LISTED_NAMES
    return ", ".join(names[:MOST_LISTED_NAMES]) + (f" and {more:,} more" if more > 0 else "")
