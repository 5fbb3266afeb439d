"""A tree of JAX parameters with its loss function, in float64."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from verify.engine.arrays import Params, flatten
from verify.errors import InputError
from verify.symmetry.adapters.factories import arguments_of, jax_in_float64
from verify.symmetry.groups import Array
from verify.symmetry.models.base import (
    Batch,
    Layer,
    Model,
    ModelCopy,
    ModelState,
    Values,
    check_size,
    listing,
)
from verify.symmetry.problems import split
from verify.symmetry.runs import blamed_on

MOST_BATCHES = 100
# The names of a layer's arrays in Flax, Haiku and Equinox, and whether its outputs come last.
_LAYERS = (("kernel", "bias", True), ("w", "b", True), ("weight", "bias", False))
_FORMS = "loss(params, x, y) or loss(params, batch), or loss(params) without data"


class TreeModel(Model):
    def __init__(self, tree: object, loss: Any, data: object) -> None:
        leaves, self.structure = jax.tree_util.tree_flatten_with_path(tree)
        check_size(sum(np.size(leaf) for _, leaf in leaves))
        values = {}
        for path, leaf in leaves:
            name = jax.tree_util.keystr(path, simple=True, separator=".") or "params"
            if not (_is_array(leaf) or isinstance(leaf, float)) or not _is_real(leaf):
                raise InputError(f"the parameter {name} must be an array of real numbers")
            values[name] = np.array(leaf, dtype=float)
        if not values or len(values) < len(leaves):
            raise InputError("the tree must hold parameters, and no two with one name")
        self.state = ModelState(values, _batches(data))
        self.trained, self.aliases = tuple(values), {name: name for name in values}
        self.loss = _on_batches(loss, data is not None)
        self.value_and_gradient = jax.value_and_grad(self.loss, argnums=2)
        with self.scope(), blamed_on("the loss"):
            arguments = TreeCopy(self, self.state, 0).arguments(flatten(list(values.values())), 0)
            value = self.loss(*arguments)
            if (
                not _is_array(value)
                or value.shape != ()
                or not _is_real(value)
                or not np.isfinite(value)
            ):
                raise InputError(f"the loss must be one finite real number, but it is {value!r}")
            # One that branches on values cannot be compiled.
            with suppress(jax.errors.JAXTypeError, jax.errors.JAXIndexError):
                compiled = jax.jit(self.value_and_gradient)
                compiled(*arguments)
                self.value_and_gradient = compiled

    def scope(self) -> AbstractContextManager[Any]:
        return jax_in_float64()  # type: ignore[no-any-return]

    def native(self, array: Any) -> Any:
        return jnp.array(array)

    def tree(self, arrays: Iterable[Any]) -> Any:
        return jax.tree.unflatten(self.structure, list(arrays))

    def layer(self, name: str) -> Layer:
        values = self.state.values
        for weight, bias, outputs_last in _LAYERS:
            if (rank := np.ndim(values.get(f"{name}.{weight}", 0))) > 1:
                axes = (rank - 2, rank - 1) if outputs_last else (1, 0)
                named_bias = f"{name}.{bias}" if f"{name}.{bias}" in values else None
                return Layer(f"{name}.{weight}", named_bias, *axes, rank > 2, not outputs_last)
        raise InputError(
            f"the tree has no layer {name!r} with a kernel, w or weight; its parameters are "
            f"{listing(values)}"
        )

    def copy(self, state: ModelState, seed: int) -> "TreeCopy":
        return TreeCopy(self, state, seed)

    def sensitivities(self, values: Values, batch: Batch) -> tuple[Values, Array]:
        def loss(inputs: Any, params: Any) -> Any:
            return self.loss((inputs, batch[1]), jax.random.key(0), params)

        with blamed_on("the loss"):
            params = self.tree(map(jnp.asarray, values.values()))
            by_inputs, grads = jax.grad(loss, argnums=(0, 1))(jnp.asarray(batch[0]), params)
        return dict(zip(values, map(np.asarray, jax.tree.leaves(grads)), strict=True)), np.asarray(
            by_inputs
        )


class TreeCopy(ModelCopy):
    def __init__(self, model: TreeModel, state: ModelState, seed: int) -> None:
        self.model, self.batches, self.seed = model, state.batches, seed
        # The loss of the step that was evaluated last, as a function of the tree.
        self.last_loss: Any = None

    def tree(self, arrays: Params) -> Any:
        return self.model.tree(arrays)

    def arguments(self, theta: Any, step: int) -> tuple[Any, Any, Any]:
        key = jax.random.key(np.random.default_rng([self.seed, 12, step]).integers(2**31))
        batch = jax.tree.map(jnp.asarray, self.batches[step % len(self.batches)])
        return batch, key, self.tree(list(map(jnp.asarray, split(theta, self.model.shapes))))

    def evaluate(self, theta: Array, step: int) -> tuple[float, Array]:
        with blamed_on("the loss"):
            batch, key, params = self.arguments(theta, step)
            self.last_loss = jax.tree_util.Partial(self.model.loss, batch, key)
            value, grads = self.model.value_and_gradient(batch, key, params)
        return float(value), flatten([np.asarray(leaf) for leaf in jax.tree.leaves(grads)])

    def hessian(self, theta: Array, step: int) -> Array:
        with blamed_on("the loss"):
            return np.asarray(
                jax.hessian(lambda flat: self.model.loss(*self.arguments(flat, step)))(theta)
            )


def _on_batches(loss: Any, has_data: bool) -> Callable[[Any, Any, Any], Any]:
    """The user's loss as a function of a batch, a random key and the parameters."""
    if not callable(loss):
        raise InputError(f"a tree of parameters needs its loss: a function {_FORMS}")
    arguments = arguments_of(loss)
    keys = [name for name in ("key", "rng") if name in arguments]
    count = sum(
        each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD and name not in keys
        for name, each in arguments.items()
    )
    if count not in ((2, 3) if has_data else (1,)):
        raise InputError(f"the loss must be {_FORMS}")

    def on_batch(batch: Any, key: Any, params: Any) -> Any:
        given = {1: (), 2: (batch,), 3: batch}[count]
        return loss(params, *given, **dict.fromkeys(keys, key))

    return on_batch


def _batches(data: object) -> list[Batch]:
    if data is None:
        return [(np.zeros(()), np.zeros(()))]
    is_pair = isinstance(data, tuple | list) and len(data) > 0 and _is_array(data[0])
    items = (
        [data] if is_pair or not isinstance(data, Iterable) else list(islice(data, MOST_BATCHES))
    )
    batches = []
    for item in items:
        if not (isinstance(item, tuple | list) and len(item) == 2 and all(map(_is_array, item))):
            raise InputError("data must be a pair of arrays (x, y), or an iterable of such batches")
        x, y = (np.array(part, dtype=float if _is_real(part) else None) for part in item)
        batches.append((x, y))
    if not batches:
        raise InputError("the data has no batch: it is empty, or an iterator that is used up")
    return batches


def _is_array(value: object) -> bool:
    return isinstance(value, jax.Array | np.ndarray | np.generic)


def _is_real(value: Any) -> bool:
    return bool(jnp.issubdtype(jnp.result_type(value), jnp.floating))
