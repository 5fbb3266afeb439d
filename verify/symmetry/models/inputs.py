"""Finding the parameters that read a model's input, however its code is written.

If turning the inputs and some parameters together leaves the loss alone, then the loss's rates of
change under a small turn of each of them add up to zero. That is a linear equation for which
parameters take part, and a few points and planes give enough of them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.symmetry.elements import along
from verify.symmetry.groups import Array, Group
from verify.symmetry.models.base import Model, Values, listing
from verify.symmetry.models.symmetries import Action, Move
from verify.symmetry.runs import blamed_on
from verify.symmetry.trials import LONGEST_SIDE, shape_text

MOST_PLANES = 64
TOLERANCE = 1e-7

# An array's name and one of its axes.
_Place = tuple[str, int]


@dataclass(frozen=True)
class _Features:
    """The axis of a batch that holds the features, once the batch has this shape."""

    shape: tuple[int, ...]
    axis: int

    def opened(self, inputs: Array) -> Array:
        return inputs.reshape(len(inputs), -1) if len(self.shape) < inputs.ndim else inputs


def on_inputs(model: Model, group: Group) -> Action:
    """The group's action on the data, and on the layers that read it."""
    assert group.kind is not None
    with blamed_on(f"{group.name} on these inputs"):
        inputs = np.asarray(model.state.batches[0][0])
    if inputs.dtype != float or inputs.ndim < 2:
        raise _asking(model, group, "the inputs are not rows of real features")
    shape = inputs.shape
    # All of an example's entries, the last axis of a sequence, or an image's channels.
    layouts = [_Features((len(inputs), math.prod(shape[1:])), 1)]
    layouts += [_Features(shape, axis) for axis in (inputs.ndim - 1, 1) if inputs.ndim > 2]
    layouts = [layout for layout in layouts if 1 < layout.shape[layout.axis] <= LONGEST_SIDE]
    for layout in layouts:
        if readers := _readers(model, layout):
            return _action(model, group.kind, layout, readers)
    cause = f"no layers were found that undo a turn of inputs of shape {shape_text(shape)}"
    raise _asking(model, group, cause)


def _action(model: Model, kind: str, layout: _Features, readers: Sequence[_Place]) -> Action:
    def turning(name: str) -> Move:
        def move(array: Array, matrix: Array) -> Array:
            for axis in (axis for reader, axis in readers if reader == name):
                array = along(matrix, array, axis)
            return array

        return move

    def move_inputs(inputs: Any, matrix: Array) -> Any:
        array = np.asarray(inputs)
        return model.native(along(matrix, layout.opened(array), layout.axis).reshape(array.shape))

    moves = {name: turning(name) for name, _ in readers}
    return Action(
        f"R acts on the inputs, and on {listing(moves)}",
        kind,
        layout.shape[layout.axis],
        moves,
        move_inputs,
        "If other parameters must move, or others than these, write a Symmetry with inputs=",
    )


def _readers(model: Model, layout: _Features) -> list[_Place]:
    from scipy.optimize import linprog

    size, values = layout.shape[layout.axis], model.state.values
    places = [
        (name, axis)
        for name, array in values.items()
        for axis, side in enumerate(array.shape)
        if side == size
    ]
    if not places:
        return []
    planes = min(size * (size - 1) // 2, MOST_PLANES)
    points = range(-(-(2 * len(places) + 4) // planes))
    rates = np.vstack([_rates(model, layout, places, planes, point) for point in points])
    rates = rates[np.isfinite(rates).all(axis=1)]
    if not rates[:, -1].any():
        return []
    rates /= np.abs(rates[:, -1]).max()
    # A model with symmetries of its own has several answers. The one of fewest arrays is wanted.
    turns, wanted = rates[:, :-1], -rates[:, -1]
    within = np.vstack([turns, -turns]), np.concatenate([wanted, -wanted]) + TOLERANCE
    solved = linprog(np.ones(len(places)), *within, bounds=(0, 1))
    if solved.x is None or np.abs(turns @ solved.x.round() - wanted).max() > TOLERANCE:
        return []
    return [place for place, share in zip(places, solved.x, strict=True) if share > 0.5]


def _rates(
    model: Model, layout: _Features, places: Sequence[_Place], planes: int, seed: int
) -> Array:
    """A row for each plane: the rate for each place, and last that for the inputs."""
    batch = model.state.batches[seed % len(model.state.batches)]
    values: Values = model.scattered(seed)
    gradients, by_inputs = model.sensitivities(values, batch)
    u, v = np.random.default_rng([seed, 10]).standard_normal((2, layout.shape[layout.axis], planes))

    def rate(array: Array, gradient: Array, axis: int) -> Array:
        rows, slopes = (
            np.moveaxis(each, axis, -1).reshape(-1, len(u)) for each in (array, gradient)
        )
        return np.asarray(np.sum((slopes @ u) * (rows @ v) - (slopes @ v) * (rows @ u), axis=0))

    columns = [rate(values[name], gradients[name], axis) for name, axis in places]
    columns.append(rate(layout.opened(np.asarray(batch[0])), layout.opened(by_inputs), layout.axis))
    return np.column_stack(columns)


def _asking(model: Model, group: Group, cause: str) -> InputError:
    return InputError(
        f"cannot tell what {group.name} does to this model: {cause}. Say which parameters read the "
        f"input, as in Symmetry({group.kind!r}, features, {{NAME: lambda W, R: W @ R.T}}, "
        f"inputs=lambda x, R: x @ R.T). The parameters are {listing(model.aliases)}"
    )
