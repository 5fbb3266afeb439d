"""Optax transformations, including those that take the loss's value or the loss itself."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from verify.engine.arrays import Params, flatten, unflatten
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Task
from verify.symmetry.adapters.factories import hessian_of, value_of
from verify.symmetry.models.jax_tree import TreeCopy
from verify.symmetry.problems import MOST_DENSE_PARAMETERS

# What `update` may take besides: line searches, Polyak steps, and estimates of the Hessian.
_EXTRAS = ((), ("value",), ("value", "grad", "value_fn"), ("obj_fn",))
# Each shape is compiled anew and runs only briefly, so optimizing it costs more than it saves.
_QUICK_COMPILER = {
    "xla_backend_optimization_level": 0,
    "xla_cpu_parallel_codegen_split_count": 1,
    "xla_cpu_use_fusion_emitters": False,
}


class OptaxOptimizer(JointOptimizer):
    """Compiles `update` once for each shape. The loss reaches it through a callback."""

    def __init__(self, transformation: Any) -> None:
        self.transformation = transformation
        self.extras: tuple[str, ...] | None = None
        compile = partial(jax.jit, compiler_options=_compiler_options())
        self.compiled: Callable[..., Any] = compile(self._update, static_argnames="extras")
        self.compiled_init = compile(transformation.init)
        self.evaluate: Callable[[Any], Any] | None = None

    def init(self, params: Params, task: Task) -> Any:
        model = task.model if isinstance(task.model, TreeCopy) else None
        start = jax.device_put(_tree(params, model))
        is_compilable = self.extras is not None and self.compiled != self._update
        try:
            state = (self.compiled_init if is_compilable else self.transformation.init)(start)
        except jax.errors.JAXTypeError:
            state = self.transformation.init(start)
        return jax.tree.map(lambda leaf: _reseeded(leaf, task.seed), state), model

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        inner, model = state

        def evaluate(theta: Any) -> Any:
            point = unflatten(theta, params)
            return np.append(flatten(objective.gradient(point)), value_of(objective, point))

        self.evaluate = evaluate
        value = np.float64(0 if self.extras == () else value_of(objective, params))
        # A callback cannot call JAX, so a loss that is written in JAX goes in as it is.
        inputs = _tree(grads, model), inner, _tree(params, model), value, model and model.last_loss
        if self.extras is None:
            self.extras = self._find_extras(inputs, sum(array.size for array in params))
        hessian = hessian_of(objective, params) if "obj_fn" in self.extras else None
        moved, inner = self.compiled(*inputs, hessian, extras=self.extras)
        leaves = zip(jax.tree.leaves(moved), params, strict=True)
        return [np.asarray(new, float) - old for new, old in leaves], (inner, model)

    def _find_extras(self, inputs: tuple[Any, ...], size: int) -> tuple[str, ...]:
        """The fewest that it runs with. A chain's signature does not tell."""
        errors = []
        for extras in _EXTRAS:
            if "obj_fn" in extras and size > MOST_DENSE_PARAMETERS:
                break
            try:
                self.compiled(*inputs, np.eye(size) if "obj_fn" in extras else None, extras=extras)
            except jax.errors.JAXTypeError:
                # It branches on values or calls NumPy, so it cannot be compiled.
                if self.compiled == self._update:
                    raise
                self.compiled = self._update
                return self._find_extras(inputs, size)
            except (TypeError, ValueError) as error:
                errors.append(error)
            else:
                return extras
        raise errors[0]

    def _update(
        self,
        grads: Any,
        state: Any,
        params: Any,
        value: Any,
        loss: Any,
        hessian: Any,
        extras: tuple[str, ...],
    ) -> Any:
        grads, params = jax.tree.map(jnp.asarray, (grads, params))

        def local_model(point: Any) -> Any:
            offset = _flat(point) - _flat(params)
            return value + _flat(grads) @ offset + offset @ hessian @ offset / 2

        offered = {
            "value": value,
            "grad": grads,
            "value_fn": loss or self._value,
            "obj_fn": local_model,
        }
        extra_args = {key: offered[key] for key in extras}
        updates, state = self.transformation.update(grads, state, params, **extra_args)
        return optax.apply_updates(params, updates), state

    def _value(self, point: Any) -> Any:
        """The loss at any point, with its gradient attached."""

        def evaluate(theta: Any) -> Any:
            assert self.evaluate is not None
            return self.evaluate(np.asarray(theta).view(np.float64)).view(np.uint32)

        # A callback may run on a thread where float64 is off, so the numbers travel as raw bits.
        flat = _flat(point)
        fixed = jax.lax.stop_gradient(flat)
        bits = jax.lax.bitcast_convert_type(fixed, jnp.uint32).ravel()
        answer = jax.pure_callback(
            evaluate, jax.ShapeDtypeStruct((bits.size + 2,), np.uint32), bits
        )
        numbers = jax.lax.bitcast_convert_type(answer.reshape(-1, 2), jnp.float64)
        return numbers[-1] + numbers[:-1] @ (flat - fixed)


@cache
def _compiler_options() -> dict[str, Any] | None:
    """Their names change between versions of JAX, and an unknown one is an error."""
    try:
        jax.jit(jnp.negative, compiler_options=_QUICK_COMPILER)(1.0)
    except (TypeError, jax.errors.JaxRuntimeError):
        return None
    return _QUICK_COMPILER


def _tree(arrays: Params, model: TreeCopy | None) -> Any:
    if model is not None:
        return model.tree(arrays)
    return arrays[0] if len(arrays) == 1 else list(arrays)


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
