"""Running an optimizer on a trial's problem."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.engine.arrays import flatten
from verify.engine.optimizers import JointOptimizer, Task
from verify.errors import InputError
from verify.symmetry.groups import Array
from verify.symmetry.milestones import Milestone
from verify.symmetry.problems import WHOLE_LOSS, Disturbance, TrialProblem

FLOAT64 = float(np.finfo(np.float64).eps)
# A run is stopped here, well before a deep network's gradient overflows.
RUNAWAY = 1e30
# Squares of numbers this large can still be summed.
LARGEST_COMPARED = 1e150
LONGEST_REASON = 400

# From a seed to a library's global settings, for the length of one run.
Scope = Callable[[int], AbstractContextManager[Any]]
# A problem on which to watch an unknown optimizer, and for how many steps.
Probe = tuple[TrialProblem, int]


@dataclass(frozen=True)
class OptimizerUnderTest:
    """An optimizer of any library, and what is known of how to test it."""

    name: str
    optimizer: JointOptimizer
    scope: Scope = nullcontext
    # The relative rounding error of its arithmetic.
    precision: float = FLOAT64
    # Which of its ways of asking for narrower floats are being run in float64.
    promotions: frozenset[type] = frozenset()
    # Watches a run, and returns the optimizer with any further promotion that the run needs.
    promote: Callable[["OptimizerUnderTest", Probe], "OptimizerUnderTest"] | None = None
    # Scopes without promotion, to be tried in turn.
    as_shipped: tuple[Scope, ...] = ()
    # It looks at the loss away from the current point, so fixed gradients would mislead it.
    live_only: bool = False
    # It inverts or diagonalizes a matrix that is singular if the gradients are degenerate.
    needs_full_rank: bool = False
    # Its run depends on the seed.
    draws_random: bool = False
    # The same problem and seed give the same run.
    repeatable: bool = True
    # It raised an error on vectors, and so is given columns.
    refuses_vectors: bool = False
    milestones: tuple[Milestone, ...] = ()


@dataclass(frozen=True)
class Trajectory:
    """Row t holds the parameters after t steps. A run ends early at NaN or if it runs away."""

    # The last row may be where a runaway step landed, which can break a symmetry like any other.
    visited: Array
    completed_steps: int
    gave_nan: bool
    # The optimizer's state at the end, and the processor time of its quickest step.
    state: Any
    step_seconds: float

    @property
    def iterates(self) -> Array:
        return self.visited[: self.completed_steps + 1]


def run(
    tested: OptimizerUnderTest,
    problem: TrialProblem,
    steps: int,
    seed: int = 0,
    disturb: Disturbance | None = None,
) -> Trajectory:
    """`disturb` changes the parameters at the start and before each step, and a model's data."""
    disturbed = disturb or np.asarray
    visited = np.empty((steps + 1, problem.start.size))
    visited[0] = problem.start
    rows, completed, gave_nan, seconds = 1, 0, False, np.inf
    with blamed_on(tested.name), seeded(seed), np.errstate(all="ignore"), tested.scope(seed):
        start = disturbed(problem.start)
        task = Task(
            problem.objective(WHOLE_LOSS),
            seed,
            lambda count: [problem.split(row) for row in problem.samples(count)],
            problem.copy_model and problem.copy_model(start, disturb),
        )
        state = tested.optimizer.init(problem.split(start), task)
        for step in range(steps):
            theta, objective = disturbed(visited[step]), problem.objective(step)
            params, began = problem.split(theta), time.process_time()
            moves, state = tested.optimizer.update(
                objective.gradient(params), state, params, objective
            )
            seconds = min(seconds, time.process_time() - began)
            largest = np.abs(np.add(theta, flatten(moves), out=visited[rows])).max()
            rows += bool(largest < LARGEST_COMPARED)
            if not largest < RUNAWAY:
                gave_nan = not np.isfinite(largest)
                break
            completed += 1
    return Trajectory(visited[:rows], completed, gave_nan, state, seconds)


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Whatever a user's code raises is bad input, and never a verdict."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        detail = " ".join(str(error).split())
        if len(detail) > LONGEST_REASON:
            detail = f"{detail[:LONGEST_REASON]}…"
        reason = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
        raise InputError(f"cannot run {name}: {reason}") from error


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
