"""Loading the optimizer that a user names, whichever library it was written for."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from verify.engine.optimizers import (
    OPTIMIZERS,
    JointOptimizer,
    Newton,
    jointly,
    make_optimizer,
    settings_of,
)
from verify.errors import InputError
from verify.symmetry.adapters.factories import (
    arguments_of,
    complete_settings,
    default_settings,
    jax_in_float64,
    takes_parameters,
)
from verify.symmetry.adapters.numpy_pair import NumpyOptimizer
from verify.symmetry.adapters.wrappers import (
    InEigenbasis,
    Isolated,
    kernels_as_matrices,
    vectors_as_columns,
)
from verify.symmetry.calibration import with_habits, with_precision
from verify.symmetry.gradients import live_problem
from verify.symmetry.groups import Shape
from verify.symmetry.importing import explaining_imports, is_reference, resolve
from verify.symmetry.milestones import contents, milestones_in
from verify.symmetry.runs import OptimizerUnderTest, Probe, blamed_on, run
from verify.symmetry.trials import Trial

EGOP_PREFIX = "egop:"


@dataclass(frozen=True)
class Audition:
    """Where an unknown optimizer is watched, to learn how to call it and how to test it."""

    steps: int
    # Only at this shape, or only on this problem of a user's model.
    shape: Shape | None = None
    on_model: Probe | None = None

    def required(self) -> list[Probe]:
        """It must run on these. Some optimizers treat wide and tall matrices differently."""
        if self.on_model is not None:
            return [self.on_model]
        if self.shape is not None:
            # A large shape is watched only briefly.
            return [_probe(self.shape, self.steps if max(self.shape) <= 64 else 2)]
        return [_probe((4, 4), self.steps), _probe((2, 3), 2), _probe((3, 2), 2)]

    def with_bias(self) -> list[Probe]:
        return [] if self.shape or self.on_model else [_probe((6, 5), 2, bias=True)]


def _probe(shape: Shape, steps: int, bias: bool = False) -> Probe:
    return live_problem(Trial("live", shape, 0, -2, 0, 0, steps, bias)), steps


def load_optimizer(target: object, settings: Mapping[str, Any]) -> JointOptimizer:
    """Any target of `rotaverify symmetry`, for a training loop on a list of float64 arrays.

        state = optimizer.init(params, Task(objective, seed))
        steps, state = optimizer.update(objective.gradient(params), state, params, objective)
        params = [array + step for array, step in zip(params, steps)]

    - `jointly(rule)` gives a built-in rule this same form, so one loop can drive them all.
    - Each `init` starts a new run. Runs are independent, also in several threads, and leave the
      global generators and PyTorch's and JAX's settings as they were.
    - `update` takes the step's own objective, such as a minibatch's. Closures and line searches
      need its `value`, and Newton's method and estimates of curvature its `hessian`.
    - Biases arrive as vectors. A NumPy optimizer, or one that refuses vectors, gets columns.
      PyTorch's casts to narrower floats are run in float64.
    - `egop:TARGET` finds its basis in `init`, with the defaults of `Egop`.
    - A target that cannot be loaded, or that raises, gives an InputError. A user's optimizer may
      return steps that are not finite, so the loop must check them.
    - The result cannot be pickled: send a worker the target's text and the settings.
    """
    if isinstance(target, str) and target in OPTIMIZERS:
        return jointly(make_optimizer(target, **settings))
    return Isolated(load_for_test(target, settings, Audition(steps=30)))


def load_for_test(
    target: object, settings: Mapping[str, Any], audition: Audition
) -> OptimizerUnderTest:
    if isinstance(target, Path):
        target = str(target)
    if not isinstance(target, str):
        return _adapt(target, name_of(target), settings, audition)
    if target.startswith(EGOP_PREFIX):
        inner = load_for_test(target.removeprefix(EGOP_PREFIX), settings, audition)
        optimizer = InEigenbasis(inner.optimizer)
        return replace(
            inner,
            name=f"egop:{inner.name}",
            optimizer=optimizer,
            live_only=True,
            needs_full_rank=True,
        )
    if target in OPTIMIZERS:
        rule = make_optimizer(target, **settings)
        is_newton = isinstance(rule, Newton)
        return OptimizerUnderTest(
            target,
            kernels_as_matrices(jointly(rule)),
            live_only=is_newton,
            needs_full_rank=is_newton,
            milestones=milestones_in(settings_of(rule).items()),
        )
    return _adapt(_named_optimizer(target), target, settings, audition)


def name_of(target: object) -> str:
    if isinstance(target, partial):
        return name_of(target.func)
    return str(getattr(target, "__name__", type(target).__name__))


def _named_optimizer(text: str) -> object:
    if not is_reference(text):
        raise InputError(
            f"no optimizer {text!r}: give one of {', '.join(OPTIMIZERS)}, or egop:NAME, "
            "module:name or file.py:name"
        )
    return resolve(text)


def _adapt(
    thing: Any, name: str, settings: Mapping[str, Any], audition: Audition
) -> OptimizerUnderTest:
    with blamed_on(name), explaining_imports():
        # A wrapper's inner optimizer can be named in a setting.
        resolved = {
            key: _named_optimizer(value)
            if key.endswith("optimizer") and isinstance(value, str)
            else value
            for key, value in settings.items()
        }
        tested = _first_that_runs(_conventions(thing, name, resolved, audition), audition)
        probe = audition.required()[0]
        # Its state shows the settings that a function gave it. An Optax closure is all there is.
        state = run(tested, probe[0], 0).state
        adapter = getattr(tested.optimizer, "inner", tested.optimizer)
        numbers = [
            *contents([default_settings(thing) | resolved, state]),
            *contents(getattr(adapter, "transformation", None), closures=True),
        ]
        tested = with_habits(replace(tested, milestones=milestones_in(numbers)), probe)
        if tested.promote is None:
            return with_precision(tested, audition.steps, audition.shape)
        return tested


def _conventions(
    thing: Any, name: str, settings: Mapping[str, Any], audition: Audition
) -> dict[str, OptimizerUnderTest]:
    """Each way in which it may want to be called, under a description."""
    if _is_from(thing, "torch") and hasattr(thing, "param_groups"):
        raise InputError(
            f"{name} is already bound to its parameters: give its class, or a function from "
            "parameters to an optimizer"
        )
    if isinstance(thing, tuple) and len(thing) == 2 and not hasattr(thing, "init"):
        thing = SimpleNamespace(init=thing[0], update=thing[1])
    if _is_pair(thing):
        if settings:
            raise InputError(f"{name} is ready-made, so it takes no {', '.join(settings)}")
    elif not callable(thing):
        raise _not_an_optimizer(name)
    elif takes_parameters(thing, settings):
        from verify.symmetry.adapters.pytorch import torch_conventions

        return torch_conventions(name, thing, settings)
    else:
        thing = _build(thing, settings)
    if not _is_pair(thing):
        raise _not_an_optimizer(name)
    if _is_from(thing, "optax"):
        from verify.symmetry.adapters.jax_optax import OptaxOptimizer

        return {"": OptimizerUnderTest(name, OptaxOptimizer(thing), lambda _: jax_in_float64())}
    optimizer: JointOptimizer = NumpyOptimizer(name, thing)
    # It is promised matrices, unless another shape is asked for.
    return {
        "": OptimizerUnderTest(name, optimizer if audition.shape else vectors_as_columns(optimizer))
    }


def _first_that_runs(
    conventions: Mapping[str, OptimizerUnderTest], audition: Audition
) -> OptimizerUnderTest:
    required, errors = audition.required(), dict[str, str]()
    ways = list(conventions.items())
    if any(len(shape) < 2 for shape in required[0][0].shapes):
        ways += [(way, _given_columns(tested)) for way, tested in ways]
    first_error = None
    for way, tested in ways:
        try:
            tested = _watched(tested, required)
        except InputError as error:
            first_error = first_error or error
            errors.setdefault(way, str(error))
            continue
        for form in (tested, _given_columns(tested)):
            with suppress(InputError):
                return _watched(form, audition.with_bias())
        return tested
    # Which way was meant cannot be told, so each error that differs is given.
    usual = errors.pop("")
    others = {message: way for way, message in reversed(errors.items()) if message != usual}
    prefix = f"cannot run {ways[0][1].name}: "
    more = "".join(
        f"; {way}: {message.removeprefix(prefix)}" for message, way in reversed(others.items())
    )
    raise InputError(usual + more) from first_error


def _watched(tested: OptimizerUnderTest, probes: Sequence[Probe]) -> OptimizerUnderTest:
    for probe in probes:
        if tested.promote is None:
            run(tested, probe[0], min(probe[1], 2))
        else:
            tested = tested.promote(tested, probe)
    return tested


def _given_columns(tested: OptimizerUnderTest) -> OptimizerUnderTest:
    return replace(tested, optimizer=vectors_as_columns(tested.optimizer), refuses_vectors=True)


def _build(factory: Any, settings: Mapping[str, Any]) -> Any:
    def call() -> Any:
        inner = {
            key: _build(value, {})
            for key, value in settings.items()
            if key.endswith("optimizer") and not _is_pair(value)
        }
        built = factory(**complete_settings(factory, {**settings, **inner}))
        is_plain_pair = type(built) is tuple and len(built) == 2
        return SimpleNamespace(init=built[0], update=built[1]) if is_plain_pair else built

    # Constants that a JAX factory computes would otherwise be rounded to float32.
    with jax_in_float64():
        return call()


def _is_pair(thing: Any) -> bool:
    if not all(callable(getattr(thing, method, None)) for method in ("init", "update")):
        return False
    # A class whose functions take an instance is a factory of pairs.
    needed = [name for name in arguments_of(thing.init) if name not in default_settings(thing.init)]
    return not (isinstance(thing, type) and len(needed) > 1)


def _is_from(thing: object, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(thing).__mro__)


def _not_an_optimizer(name: str) -> InputError:
    return InputError(
        f"{name} is not an optimizer: expected a PyTorch optimizer class or factory, an Optax "
        "transformation or factory, or an object with init(params) and update(grad, state, params)"
    )
