"""Running any optimizer on a problem, through one small interface."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Array
from verify.symmetry.problems import Loss, Problem

FLOAT64 = float(np.finfo(np.float64).eps)
# A run is stopped here, well before a deep network's gradient overflows.
RUNAWAY = 1e30
# Squares of numbers this large can still be summed.
LARGEST_COMPARED = 1e150
LONGEST_REASON = 400

# From the flat parameters and this step's loss to the next parameters.
Stepper = Callable[[Array, Loss], Array]


@dataclass(frozen=True)
class Subject:
    """An optimizer under test, whatever library it was written for."""

    name: str
    # A fresh optimizer for the problem. The integer seeds any random numbers that it draws.
    begin: Callable[[Problem, int], Stepper]
    # Its library's global settings, for the length of one run.
    scope: Callable[[], AbstractContextManager[Any]] = nullcontext
    # The relative rounding error of its arithmetic.
    precision: float = FLOAT64
    # Its narrower arithmetic is being run in float64.
    promoted: bool = False
    # It looks at the loss away from the current point, so fixed gradients would mislead it.
    live_only: bool = False
    # Its run depends on the seed.
    draws_random: bool = False
    # The same problem and seed give the same run.
    repeatable: bool = True


@dataclass(frozen=True)
class Run:
    """Row t holds the parameters after t steps. A run ends early at NaN or if it runs away."""

    iterates: Array
    gave_nan: bool
    # Where the step that ran away landed.
    landing: Array | None = None

    @property
    def visited(self) -> Array:
        """The iterates, and then the landing, which can break a symmetry like any other step."""
        return self.iterates if self.landing is None else np.vstack([self.iterates, self.landing])


def run(
    subject: Subject,
    problem: Problem,
    steps: int,
    seed: int = 0,
    disturb: Callable[[Array], Array] | None = None,
) -> Run:
    """`disturb` changes the parameters before each step."""
    iterates = [problem.start]
    gave_nan, landing = False, None
    with blamed_on(subject.name), seeded(seed), np.errstate(all="ignore"), subject.scope():
        advance = subject.begin(problem, seed)
        for step in range(steps):
            theta = iterates[-1] if disturb is None else disturb(iterates[-1])
            theta = advance(theta, problem.loss_at(step))
            largest = np.abs(theta).max()
            if not largest < RUNAWAY:
                gave_nan = not np.isfinite(largest)
                landing = theta if largest < LARGEST_COMPARED else None
                break
            iterates.append(theta)
    return Run(np.array(iterates), gave_nan, landing)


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
