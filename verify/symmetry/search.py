"""Hypothesis draws trials, and shrinks one that fails.

Every choice here is made of booleans. For integers Hypothesis mixes in constants from whichever
modules are loaded, and caches those in a .hypothesis folder. Without them a seed means the same
everywhere, and nothing is written.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from verify.errors import InputError
from verify.symmetry.trials import NUMBERS, Trial, TrialSpace

T = TypeVar("T")

MOST_SHRINKING_TRIALS = 40
# A value of the failing trial is kept unless this many coins all say otherwise.
_KEEPING_COINS = 5


def can_use_hypothesis() -> bool:
    """Hypothesis refuses to run inside another of its tests."""
    return not hypothesis.currently_in_test_context()


def explore(space: TrialSpace, count: int, seed: int, fails: Callable[[Trial], bool]) -> None:
    """Try this many drawn trials, or fewer if one fails."""
    trials = st.builds(
        Trial,
        _one_of(space.sources),
        _one_of(space.shapes),
        _one_of(space.gradient_exponents),
        _one_of(space.start_exponents),
        _one_of(range(NUMBERS)),
        _one_of(range(NUMBERS)),
        st.just(space.steps),
    ).map(space.fit)
    _find(trials, fails, count, seed, [hypothesis.Phase.generate])


def shrink(space: TrialSpace, culprit: Trial, seed: int, fails: Callable[[Trial], bool]) -> Trial:
    """The simplest trial found that still fails."""
    trials = st.builds(
        lambda **fields: replace(culprit, **fields),
        shape=_simpler(space.shapes, culprit.shape),
        element=_simpler((0, 1), culprit.element),
        source=_simpler(space.sources, culprit.source),
        gradient_exponent=_simpler(space.gradient_exponents, culprit.gradient_exponent),
        start_exponent=_simpler(space.start_exponents, culprit.start_exponent),
        seed=_simpler(range(4), culprit.seed),
    )
    known = {culprit: True}

    def fails_within_budget(trial: Trial) -> bool:
        if trial not in known:
            known[trial] = len(known) <= MOST_SHRINKING_TRIALS and fails(trial)
        return known[trial]

    phases = [hypothesis.Phase.generate, hypothesis.Phase.shrink]
    found = _find(trials, fails_within_budget, 20, seed, phases) or culprit
    # A fault often needs some least size, which Hypothesis jumps over on its way to the simplest.
    shapes = (replace(found, shape=shape) for shape in _earlier(space.shapes, found.shape))
    found = next(filter(fails, shapes), found)
    exponents = _earlier(space.gradient_exponents, found.gradient_exponent)
    return next(filter(fails, (replace(found, gradient_exponent=e) for e in exponents)), found)


def _earlier(choices: Sequence[T], value: T) -> Sequence[T]:
    return choices[: choices.index(value)] if value in choices else choices


def _one_of(choices: Sequence[T]) -> st.SearchStrategy[T]:
    """Shrinks towards the first choice."""

    def choose(bits: tuple[bool, ...]) -> T:
        index = sum(bit << place for place, bit in enumerate(reversed(bits)))
        return choices[index % len(choices)]

    return st.tuples(*[st.booleans()] * (len(choices) - 1).bit_length()).map(choose)


def _simpler(choices: Sequence[T], value: T) -> st.SearchStrategy[T]:
    """Nearly always the value, so that the failure is met at once. Shrinks to earlier choices."""
    earlier = _earlier(choices, value)
    if not earlier:
        return st.just(value)
    keep = st.tuples(*[st.booleans()] * _KEEPING_COINS).map(any)
    return st.builds(lambda kept, other: value if kept else other, keep, _one_of(earlier))


def _find(
    trials: st.SearchStrategy[Trial],
    fails: Callable[[Trial], bool],
    count: int,
    seed: int,
    phases: list[hypothesis.Phase],
) -> Trial | None:
    # Every setting that matters is named, so that the caller's profile changes nothing.
    settings = hypothesis.settings(
        max_examples=count,
        phases=phases,
        database=None,
        derandomize=False,
        deadline=None,
        verbosity=hypothesis.Verbosity.quiet,
        print_blob=False,
        backend="hypothesis",
    )
    errors: list[InputError] = []

    def condition(trial: Trial) -> bool:
        # Hypothesis would take the optimizer's own error for a failure, and shrink that.
        try:
            return bool(errors) or fails(trial)
        except InputError as error:
            errors.append(error)
            return True

    found = None
    with suppress(NoSuchExample):
        found = hypothesis.find(trials, condition, settings=settings, random=Random(seed))
    if errors:
        raise errors[0]
    return found
