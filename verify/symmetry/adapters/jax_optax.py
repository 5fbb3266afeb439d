"""Optax transformations, including those that take the loss's value or the loss itself."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from verify.symmetry.adapters.factories import jax_in_float64
from verify.symmetry.groups import Array
from verify.symmetry.problems import Loss, Problem
from verify.symmetry.runs import Stepper, Subject

# What `update` may take besides: line searches, Polyak steps, and estimates of the Hessian.
_EXTRAS = ((), ("value",), ("value", "grad", "value_fn"), ("obj_fn",))


def optax_subject(name: str, transformation: Any) -> Subject:
    adapter = _Adapter(transformation)
    return Subject(name, adapter.begin, jax_in_float64)


class _Adapter:
    """Compiles `update` once for each shape. The loss reaches it through a callback."""

    def __init__(self, transformation: Any) -> None:
        self.transformation = transformation
        self.extras: tuple[str, ...] | None = None
        self.update: Callable[..., Any] = jax.jit(self._update, static_argnames="extras")
        self.loss: Loss | None = None

    def begin(self, problem: Problem, seed: int) -> Stepper:
        def tree(flat: Array) -> Any:
            matrices = problem.matrices(flat)
            return matrices[0] if len(matrices) == 1 else matrices

        start = jax.tree.map(jnp.asarray, tree(problem.start))
        state = jax.tree.map(lambda leaf: _reseeded(leaf, seed), self.transformation.init(start))

        def advance(theta: Array, loss: Loss) -> Array:
            nonlocal state
            self.loss = loss
            value, gradient = loss.evaluate(theta)
            inputs = (tree(gradient), state, tree(theta), np.float64(value))
            if self.extras is None:
                self.extras = self._find_extras(inputs, theta.size)
            hessian = loss.hessian(theta) if "obj_fn" in self.extras else None
            moved, state = self.update(*inputs, hessian, extras=self.extras)
            return np.concatenate([np.ravel(np.asarray(m, float)) for m in jax.tree.leaves(moved)])

        return advance

    def _find_extras(self, inputs: tuple[Any, ...], size: int) -> tuple[str, ...]:
        """The fewest that it runs with. A chain's signature does not tell."""
        errors = []
        for extras in _EXTRAS:
            try:
                self.update(*inputs, np.eye(size) if "obj_fn" in extras else None, extras=extras)
            except jax.errors.JAXTypeError:
                # It branches on values or calls NumPy, so it cannot be compiled.
                if self.update == self._update:
                    raise
                self.update = self._update
                return self._find_extras(inputs, size)
            except (TypeError, ValueError) as error:
                errors.append(error)
            else:
                return extras
        raise errors[0]

    def _update(
        self, grads: Any, state: Any, params: Any, value: Any, hessian: Any, extras: tuple[str, ...]
    ) -> Any:
        grads, params = jax.tree.map(jnp.asarray, (grads, params))

        def local_model(point: Any) -> Any:
            offset = _flat(point) - _flat(params)
            return value + _flat(grads) @ offset + offset @ hessian @ offset / 2

        offered = {"value": value, "grad": grads, "value_fn": self._value, "obj_fn": local_model}
        extra_args = {key: offered[key] for key in extras}
        updates, state = self.transformation.update(grads, state, params, **extra_args)
        return optax.apply_updates(params, updates), state

    def _value(self, point: Any) -> Any:
        """The loss at any point, with its gradient attached."""

        def evaluate(theta: Any) -> Any:
            assert self.loss is not None
            value, gradient = self.loss.evaluate(np.asarray(theta).view(np.float64))
            return np.append(gradient, value).view(np.uint32)

        # A callback may run on a thread where float64 is off, so the numbers travel as raw bits.
        flat = _flat(point)
        fixed = jax.lax.stop_gradient(flat)
        bits = jax.lax.bitcast_convert_type(fixed, jnp.uint32).ravel()
        answer = jax.pure_callback(
            evaluate, jax.ShapeDtypeStruct((bits.size + 2,), np.uint32), bits
        )
        numbers = jax.lax.bitcast_convert_type(answer.reshape(-1, 2), jnp.float64)
        return numbers[-1] + numbers[:-1] @ (flat - fixed)


def _flat(tree: Any) -> Any:
    return jnp.concatenate([jnp.ravel(leaf) for leaf in jax.tree.leaves(tree)])


def _reseeded(leaf: Any, seed: int) -> Any:
    """A random key in the state follows the run's seed, so that chance is not taken for a fault."""
    if not isinstance(leaf, jax.Array):
        return leaf
    is_raw_key = leaf.dtype == jnp.uint32 and leaf.shape == (2,)
    if is_raw_key or (jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key) and leaf.ndim == 0):
        return jax.random.fold_in(leaf, seed)
    return leaf
