"""Follows a flow with SciPy's integrator, in floating point."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.kernel.arithmetic import NoValueError
from verify.kernel.evaluation import Evaluation
from verify.ledger.checks import Check, numerical_check, sampled
from verify.ledger.flows import Flow, group_element, movers, state_of
from verify.ledger.matrices import Loss
from verify.search.draws import Draws
from verify.search.floats import Floating
from verify.search.refutation import as_witness
from verify.terms.binding import substitute
from verify.terms.polynomials import canonical
from verify.terms.term import Term

SIZE = 3
DURATION = 0.25
TIMES = np.linspace(0, DURATION, 9)
# The error of a run at the first tolerance is measured against one at the second.
TOLERANCES = (1e-7, 1e-9)
# No run is trusted beyond this share of the distance moved.
LEAST_FLOOR = 1e-8
# An integrator's error above this share of the distance moved could hide a real gap.
HIGHEST_FLOOR = 1e-4
# Runs have parted once their gap is this many times the integrator's error.
MARGIN = 100
PROBLEMS = 2
MOST_SEEDS = 60
MOST_EVALUATIONS = 4000
MOST_HARD_PROBLEMS = 3

Field = Callable[[Any], Any]


class _TooHardError(NoValueError):
    """At a discontinuity the integrator would shrink its steps without end."""


@dataclass(frozen=True)
class Separation:
    """How far two runs' parameters part, and the integrator's error, over the distance moved."""

    gap: float
    floor: float
    problem: dict[str, str]


def trajectories_agree(flow: Flow, group: str) -> Check:
    """Whether SciPy finds the same path of the parameters before and after a map of the group."""
    if not isinstance(flow, Flow):
        raise InputError("only a Flow can be integrated: take an Update's limit()")
    text = f"SciPy's trajectories agree under {group} maps"
    runs = list(islice(separations(flow, group), PROBLEMS))
    for run in runs:
        if run.gap > MARGIN * run.floor:
            return sampled(text, False, {**run.problem, "gap": run.gap, "floor": run.floor})
    if not runs or any(run.floor > HIGHEST_FLOOR for run in runs):
        return numerical_check(
            text, "undecided", "no run that moves could be integrated accurately"
        )
    worst = max(runs, key=lambda run: run.gap)
    return sampled(text, True, {"gap": worst.gap, "floor": worst.floor})


def separations(flow: Flow, group: str) -> Iterator[Separation]:
    """Integrates l∘A from z and l from Az, on each drawn problem where both runs are defined."""
    from scipy.linalg import block_diag

    state, matrix = state_of(flow), group_element(group)
    groups = flow(Loss(), *state), flow(Loss().after(matrix), *state), state, movers(flow, matrix)
    plain, composed, symbols, maps = ([part.term for part in parts] for parts in groups)
    hard = 0
    for seed in range(MOST_SEEDS):
        values = Draws(seed, simple=False).completed(
            [*plain, *composed, *symbols, *maps], {}, [SIZE]
        )
        try:
            blocks = [Evaluation(Floating())(substitute(each, values)) for each in maps]
            if np.allclose(blocks[0], np.eye(SIZE)):
                continue
            move, start = (
                block_diag(*blocks),
                _flat([values[symbol] for symbol in symbols], Evaluation(Floating())),
            )
            original, changed = (field_of(terms, symbols, values) for terms in (plain, composed))
            rough, expected = (integrate(original, move @ start, tol) for tol in TOLERANCES)
            actual = move @ integrate(changed, start, TOLERANCES[1])
        except NoValueError as error:
            hard += isinstance(error, _TooHardError)
            if hard == MOST_HARD_PROBLEMS:
                return
            continue
        if moved := np.abs(expected - expected[:, :1])[:SIZE].max():
            gap, floor = (np.abs(run - expected)[:SIZE].max() / moved for run in (actual, rough))
            yield Separation(float(gap), max(float(floor), LEAST_FLOOR), as_witness(values))


def _flat(terms: list[Term], value: Evaluation) -> Any:
    return np.concatenate([value(term).ravel() for term in terms])


def field_of(terms: list[Term], state: list[Term], values: dict[Term, Term]) -> Field:
    """The terms as a function of the state, with both as flat vectors."""
    fixed = {symbol: value for symbol, value in values.items() if symbol not in state}
    terms, state = ([substitute(term, fixed) for term in each] for each in (terms, state))
    ends = np.cumsum([int(part.shape[0].value) for part in state])[:-1]
    slopes: dict[tuple[Term, int], Any] = {}

    class Remembering(Evaluation):
        """A drawn loss is a polynomial, so one formula for its derivatives serves everywhere."""

        def slope_terms(
            self, function: Term, centre: dict[str, Term], shape: Any, order: int
        ) -> Any:
            if function.variables or (function, order) not in slopes:
                slopes[function, order] = [
                    *map(canonical, super().slope_terms(function, centre, shape, order))
                ]
            return slopes[function, order]

    def at(point: Any) -> Any:
        given = dict(zip(state, np.split(point[:, None], ends), strict=True))
        return _flat(terms, Remembering(Floating(), given))

    return at


def integrate(field: Field, start: Any, tolerance: float) -> Any:
    from scipy.integrate import solve_ivp

    calls = 0

    def velocity(time: float, point: Any) -> Any:
        nonlocal calls
        calls += 1
        if calls > MOST_EVALUATIONS:
            raise _TooHardError
        return field(point)

    run = solve_ivp(velocity, (0, DURATION), start, "DOP853", TIMES, rtol=tolerance, atol=tolerance)
    if not run.success:
        raise _TooHardError
    return run.y
