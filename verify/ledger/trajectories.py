"""Follows a flow with SciPy's integrator, in floating point."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp
from scipy.linalg import block_diag
from sympy import Rational

from verify.exact.matrices.arithmetic import Floating, NoValueError, Values
from verify.exact.matrices.evaluation import Evaluation
from verify.exact.matrices.instances import Instance
from verify.exact.matrices.terms import Loss, Term, parts_of
from verify.symmetry.flows import STEP_SIZE, Flow, State, Update, group_element, movers, state_of

SIZE = 3
DURATION = 0.25
TIMES = np.linspace(0, DURATION, 9)
# The error of a run at the first tolerance is measured against one at the second.
TOLERANCES = (1e-7, 1e-9)
# No run is trusted beyond this share of the distance moved.
LEAST_FLOOR = 1e-8
MOST_SEEDS = 60
MOST_EVALUATIONS = 4000
MOST_HARD_PROBLEMS = 3
EULER_STEPS = (64, 128)

_Field = Callable[[Values], Values]


class _TooHardError(NoValueError):
    """At a discontinuity the integrator would shrink its steps without end."""


@dataclass(frozen=True)
class Separation:
    """How far two runs' parameters part, and the integrator's error, over the distance moved."""

    gap: float
    floor: float
    problem: dict[str, str]


def separations(flow: Flow, group: str) -> Iterator[Separation]:
    """Integrates l∘A from z and l from Az, on each drawn problem where both runs are defined."""
    state, matrix = state_of(flow), group_element(group)
    plain, composed = flow(Loss(), *state), flow(Loss().after(matrix), *state)
    hard = 0
    for seed in range(MOST_SEEDS):
        instance = Instance([*plain, *composed, *state], [SIZE], seed)
        value = Evaluation(instance, Floating())
        try:
            move = block_diag(*map(value, movers(flow, matrix)))
            if np.allclose(value(matrix), np.eye(SIZE)):
                continue
            start = _flat(state, value)
            original = _field(plain, state, instance)
            rough, expected = (_integrate(original, move @ start, tol) for tol in TOLERANCES)
            actual = move @ _integrate(_field(composed, state, instance), start, TOLERANCES[1])
        except NoValueError as error:
            hard += isinstance(error, _TooHardError)
            if hard == MOST_HARD_PROBLEMS:
                return
            continue
        if moved := np.abs(expected - expected[:, :1])[:SIZE].max():
            gap, floor = (np.abs(run - expected)[:SIZE].max() / moved for run in (actual, rough))
            yield Separation(float(gap), max(float(floor), LEAST_FLOOR), instance.described())


def step_errors(update: Update, flow: Flow) -> tuple[float, float] | None:
    """How far the update ends from the flow, with one step size and with half of it."""
    state = state_of(flow)
    velocity, stepped = flow(Loss(), *state), update(Loss(), *state)
    for seed in range(MOST_SEEDS):
        instance = Instance([*velocity, *stepped, *state], [SIZE], seed, quadratic=True)
        errors = []
        try:
            start = _flat(state, Evaluation(instance, Floating()))
            end = _integrate(_field(velocity, state, instance), start, TOLERANCES[1])[:, -1]
            for steps in EULER_STEPS:
                instance.numbers[STEP_SIZE] = Rational(DURATION) / steps
                point, step = start, _field(stepped, state, instance)
                for _ in range(steps):
                    point = step(point)
                errors.append(float(np.abs(point - end).max()))
        except _TooHardError:
            break
        except NoValueError:
            continue
        return errors[0], errors[1]
    return None


def _flat(terms: State, value: Callable[[Term], Values]) -> Values:
    return np.concatenate([value(term).ravel() for term in terms])


def _field(terms: State, state: State, instance: Instance) -> _Field:
    """The terms as a function of the state, with both as flat vectors."""
    ends = np.cumsum([instance.shape(part)[0] for part in state])[:-1]
    value = Evaluation(instance, Floating())
    fixed = {part: value(part) for part in parts_of(*terms) if part.op == "symbol"}

    def at(point: Values) -> Values:
        given = fixed | dict(zip(state, np.split(point[:, None], ends), strict=True))
        return _flat(terms, Evaluation(instance, Floating(), given))

    return at


def _integrate(field: _Field, start: Values, tolerance: float) -> Values:
    calls = 0

    def velocity(time: float, point: Values) -> Values:
        nonlocal calls
        calls += 1
        if calls > MOST_EVALUATIONS:
            raise _TooHardError
        return field(point)

    run = solve_ivp(velocity, (0, DURATION), start, "DOP853", TIMES, rtol=tolerance, atol=tolerance)
    if not run.success:
        raise _TooHardError
    return np.asarray(run.y)
