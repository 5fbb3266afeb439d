"""The symmetries that a user writes down: `Symmetry` and `between`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.symmetry.elements import MATRICES, along
from verify.symmetry.groups import Array
from verify.symmetry.models.base import Model, listing
from verify.symmetry.runs import blamed_on
from verify.symmetry.trials import LONGEST_SIDE, checked_count, shape_text

# The kinds as users name them, and as the table of groups does.
KINDS = {"linear" if kind == "invertible" else kind: kind for kind in MATRICES}

# From an array and the drawn matrix to the moved array.
Move = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Action:
    """A symmetry that is fitted to one model."""

    description: str
    # A key of MATRICES.
    kind: str
    size: int
    # Tied parameters may be listed under several of their names.
    moves: Mapping[str, Move]
    # Takes a batch's inputs in the library's own type, and the drawn matrix.
    inputs: Callable[[Any, Array], Any] | None = None
    # What to try if the loss does not have it.
    advice: str = ""


class ModelSymmetry(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def acting_on(self, model: Model) -> Action: ...


@dataclass(frozen=True, eq=False)
class Symmetry(ModelSymmetry):
    """A group of `size`×`size` matrices R, and how each moves a model.

    `kind` is "orthogonal", "linear", "permutation", "signed-permutation" or "positive-diagonal".
    `actions` maps names of parameters or buffers to functions `(value, R)` that are linear in the
    value, and `inputs(x, R)` moves a batch's inputs. All get float64 arrays of the model's own
    library. How gradients move follows from that.
    """

    kind: str
    size: int
    actions: Mapping[str, Callable[[Any, Any], Any]]
    inputs: Callable[[Any, Any], Any] | None = None

    def __post_init__(self) -> None:
        _check_kind(self.kind)
        _check_size(self.kind, self.size)
        if not isinstance(self.actions, Mapping) or not self.actions:
            raise InputError(
                'actions must map parameter names to functions, as in {"fc.weight": lambda W, R: '
                "R @ W}"
            )
        for name, action in self.actions.items():
            if not callable(action):
                raise InputError(f"the action on {name} must be a function of the value and R")
        if self.inputs is not None and not callable(self.inputs):
            raise InputError("inputs must be a function of a batch's inputs and R")

    @property
    def name(self) -> str:
        return f"Symmetry({self.kind!r}, {self.size})"

    def acting_on(self, model: Model) -> Action:
        def move(name: str, array: Array, matrix: Array) -> Array:
            sizes = f"{shape_text(array.shape)}, with R of {shape_text(matrix.shape)}"
            with blamed_on(f"the action on {name} ({sizes})"):
                moved = np.asarray(self.actions[name](model.native(array), model.native(matrix)))
            if moved.shape != array.shape or moved.dtype != float:
                raise InputError(
                    f"the action on {name} must keep its shape {array.shape} and float64, but it "
                    f"gives {moved.shape} and {moved.dtype}"
                )
            return moved

        def move_inputs(inputs: Any, matrix: Array) -> Any:
            assert self.inputs is not None
            sizes = f"x of {shape_text(inputs.shape)}, with R of {shape_text(matrix.shape)}"
            with blamed_on(f"inputs(x, R) on {sizes}"):
                return model.native(
                    np.asarray(self.inputs(model.native(np.asarray(inputs)), model.native(matrix)))
                )

        for name in self.actions:
            model.known(name)
        moved = [*self.actions, *(["the inputs"] if self.inputs else [])]
        return Action(
            f"R acts on {listing(moved)}",
            KINDS[self.kind],
            int(self.size),
            {name: partial(move, name) for name in self.actions},
            move_inputs if self.inputs else None,
        )


def between(first: str, second: str, kind: str, through: str | Sequence[str] = ()) -> ModelSymmetry:
    """R on the outputs of one layer, bias included, and its inverse on the inputs of the next.

    The layers are linear or convolutional, and are named as in the model. `kind` is as for
    `Symmetry`. `through` names the layers in between that have a value for each unit, such as a
    normalization. Those values are reordered with the units.
    """
    _check_kind(kind)
    inner = (through,) if isinstance(through, str) else tuple(through)
    for name in (first, second, *inner):
        if not isinstance(name, str):
            raise InputError(f'layers are given by name, such as "fc1" or "0", not {name!r}')
    if first == second:
        raise InputError(f"between takes two layers, but both are {first!r}")
    return _Between(first, second, kind, inner)


@dataclass(frozen=True, repr=False)
class _Between(ModelSymmetry):
    first: str
    second: str
    kind: str
    through: tuple[str, ...]

    @property
    def name(self) -> str:
        through = f", through={list(self.through)}" if self.through else ""
        return f"between({self.first!r}, {self.second!r}, {self.kind!r}{through})"

    def __repr__(self) -> str:
        return self.name

    def acting_on(self, model: Model) -> Action:
        first, second = model.layer(self.first), model.layer(self.second)
        size = model.state.values[model.known(first.weight)].shape[first.output_axis]
        inputs = model.state.values[model.known(second.weight)].shape[second.input_axis]
        is_flattened = first.is_convolution and not second.is_convolution and inputs % size == 0
        if inputs != size and not is_flattened:
            raise InputError(
                f"{self.first} has {size} outputs but {self.second} has {inputs} inputs"
            )
        _check_size(self.kind, size)

        def undo(array: Array, matrix: Array) -> Array:
            axis, pixels = second.input_axis, inputs // size
            sides = (size, pixels) if first.channels_first else (pixels, size)
            opened = array.reshape(*array.shape[:axis], *sides, *array.shape[axis + 1 :])
            inverse = np.linalg.inv(matrix).T.astype(float)
            return along(inverse, opened, axis + (not first.channels_first)).reshape(array.shape)

        moves: dict[str, Move] = {first.weight: lambda W, R: along(R, W, first.output_axis)}
        if first.bias is not None:
            moves[first.bias] = lambda bias, R: R @ bias
        for layer in self.through:
            moves |= dict.fromkeys(_by_unit(model, layer, size), _reordered)
        moves[second.weight] = undo
        return Action(
            f"R acts on the outputs of {self.first} and its inverse on the inputs of {self.second}",
            KINDS[self.kind],
            size,
            moves,
            advice="What lies between the two layers must commute with R: an elementwise "
            "activation allows a permutation, and ReLU also a positive diagonal. Name a layer "
            "that has a value for each unit, such as a normalization, in through=",
        )


def _by_unit(model: Model, layer: str, size: int) -> list[str]:
    names = [
        name
        for name, first in model.aliases.items()
        if name.startswith(f"{layer}.") and model.state.values[first].shape[:1] == (size,)
    ]
    if not names:
        raise InputError(
            f"the model has no layer {layer!r} with a value for each of {size} units; its "
            f"parameters are {listing(model.aliases)}"
        )
    return names


def _reordered(array: Array, matrix: Array) -> Array:
    return np.asarray(array[np.abs(matrix).argmax(axis=1)])


def _check_kind(kind: object) -> None:
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"no kind {kind!r}; the kinds are {', '.join(KINDS)}")


def _check_size(kind: str, size: object) -> None:
    checked_count(
        f"the size of a symmetry of kind {kind}", size, 1 + (kind == "permutation"), LONGEST_SIDE
    )
