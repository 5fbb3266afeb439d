"""One optimizer under one group: which trials are run, in what order, and what they add up to."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from verify.errors import InputError
from verify.results import OnProgress
from verify.symmetry import coverage, search, trials
from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import (
    BothRuns,
    Comparison,
    Finding,
    calibrated,
    compare,
    run_both,
)
from verify.symmetry.evidence import counterexample_of, network_agreement, trace_of
from verify.symmetry.layers import SHORT_STEPS
from verify.symmetry.narrow_floats import is_float32_rounding, residual_as_shipped
from verify.symmetry.results import GroupResult
from verify.symmetry.runs import OptimizerUnderTest
from verify.symmetry.testbed import Testbed
from verify.symmetry.trials import Trial
from verify.symmetry.verdicts import decide, follows_gradients, is_fragile

DEFAULT_TRIALS = 20
# A simpler trial may take this many steps more to fail.
SHRINKING_SLACK = 2
# Above this many entries a trial is too slow for Hypothesis to vary.
MOST_SHRUNK_ENTRIES = 1000
# Runs are kept until they hold this many numbers. Those of later trials are made again if needed.
MOST_KEPT_NUMBERS = 2**21
SHIPPED_TRIALS = 3


@dataclass(frozen=True)
class Sampling:
    trials: int
    seed: int
    # Run only this one.
    replay: Trial | None


class GroupCheck:
    def __init__(
        self, tested: OptimizerUnderTest, testbed: Testbed, sampling: Sampling, advance: OnProgress
    ) -> None:
        self.tested, self.testbed, self.sampling, self.advance = tested, testbed, sampling, advance
        self.space = testbed.space(tested)
        self.done: dict[Trial, Comparison] = {}
        self.kept: dict[Trial, BothRuns] = {}
        # The further trials that could not be run, and why.
        self.missed: dict[Trial, str] = {}

    def result(self, replay_line: Callable[[str], str], traced: bool) -> GroupResult:
        if reason := self.testbed.nothing_to_test(self.tested):
            return GroupResult("vacuous", None, None, self.space.steps, None, 0, 0, reason)
        self._look_for_violation()
        tried = list(self.done.values())
        culprit = self._violation()
        shown = culprit and self._shrunk(culprit)
        if shown is not None:
            self.testbed.confirm(self._runs(shown.trial), shown.trial.steps)
            if self.sampling.replay is None:
                self._try_other_shapes(shown.trial)
        if narrower := self._at_its_real_precision(shown):
            again = GroupCheck(narrower, self.testbed, self.sampling, self.advance)
            return again.result(replay_line, traced)
        if shown is None:
            result, shown = self._without_violation(tried)
        else:
            result = self._with_violation(shown, tried, replay_line)
        result = coverage.described(
            result,
            self.tested,
            list(self.done.values()),
            self.missed,
            self.testbed.notes(self.tested),
        )
        if self.tested.promotions:
            result = replace(result, residual_as_shipped=self._as_shipped(shown, tried))
        if not traced:
            return result
        longer = max(self.space.steps, shown.trial.steps)
        trial = replace(shown.trial, steps=longer) if self._is_small(shown.trial) else shown.trial
        whole, runs = compare(self.tested, trial, self.testbed.pair(self.tested, trial))
        return replace(result, trace=trace_of(calibrated(self.tested, whole, runs), runs))

    def _with_violation(
        self, shown: Comparison, tried: list[Comparison], replay_line: Callable[[str], str]
    ) -> GroupResult:
        example, residual, floor = counterexample_of(shown, self._runs(shown.trial), replay_line)
        reason = f"the runs differ in their {example.differs} at step {example.step}"
        if len(shown.names) > 1 and example.differs == "iterates":
            reason += f", first in {example.parameter}"
        steps, agreed = max(self.space.steps, example.step), len(_agreed(tried))
        return GroupResult("fails", residual, floor, steps, example, len(tried), agreed, reason)

    def _without_violation(self, tried: list[Comparison]) -> tuple[GroupResult, Comparison]:
        def follows(comparison: Comparison) -> bool:
            return follows_gradients(self.tested, comparison, self._runs(comparison.trial))

        errors = {t: e for t, e in self.missed.items() if t.source in trials.DEGENERATE_SOURCES}
        decision = decide(self.tested, tried, errors, follows)
        shown = calibrated(self.tested, decision.shown, self._runs(decision.shown.trial))
        measured = shown.moved > 0 and shown.finding not in (Finding.NAN, Finding.STILL)
        result = GroupResult(
            decision.verdict,
            shown.residual if measured else None,
            shown.relative(shown.floors) if measured else None,
            max(comparison.trial.steps for comparison in tried),
            None,
            len(tried),
            len(_agreed(tried)),
            decision.reason,
            network_agreement(_agreed(tried)),
        )
        return result, shown

    def _look_for_violation(self) -> None:
        """Stops at the first."""
        count, seed, replay = self.sampling.trials, self.sampling.seed, self.sampling.replay
        if replay is not None:
            if replay.source not in (*self.space.sources, *trials.DEGENERATE_SOURCES):
                raise InputError(f"{self.tested.name} is tested on live losses only")
            self._fails(replay)
            return
        # Hypothesis draws what the sweep leaves over, and a share of even a few trials.
        share = min(count // 3, DEFAULT_TRIALS - len(trials.SWEEP))
        drawn = max(count - len(trials.SWEEP), share)
        if drawn and search.can_use_hypothesis():
            search.explore(self.space, drawn, seed, self._fails)
        swept = self.space.sweep(count - len(self.done), seed)
        if self._violation() or any(map(self._fails, swept)):
            return
        for trial in self._trials_at_thresholds():
            # They only look for a violation, and have no vote in any other verdict.
            if self._fails(trial):
                return
            del self.done[trial]
        if any(map(self._fails, self._trials_at_silent_shapes())):
            return
        for trial in self.testbed.further_trials(self.tested, seed):
            if (useful := self._useful_part(trial)) and self._fails_if_it_runs(useful):
                return

    def _trials_at_silent_shapes(self) -> list[Trial]:
        """A shape that met only extreme gradients has not shown a verdict of its own yet."""
        agreeing = {comparison.trial.shape for comparison in _agreed(self.done.values())}
        silent = sorted({trial.shape for trial in self.done} - agreeing)
        if len(self.space.shapes) == 1:
            return []
        return [self.space.ordinary(shape, self.sampling.seed) for shape in silent]

    def _useful_part(self, trial: Trial) -> Trial | None:
        """What is left to learn from a further trial, after those that were run."""
        if any(replace(t, steps=trial.steps) == trial and t.steps > trial.steps for t in self.done):
            return None
        fragile = {c.trial.source for c in self.done.values() if is_fragile(c)}
        # Where rounding picks the vectors of a null space, exact zeros leave that choice to a
        # solver's conventions. It is the same defect, and no violation of the rule itself.
        if trial.source == "sparse" and "low-rank" in fragile:
            return None
        # Runs that rounding parts early can show nothing later, and large ones are slow.
        if fragile and not self._is_small(trial):
            return replace(trial, steps=min(trial.steps, SHORT_STEPS))
        return trial

    def _trials_at_thresholds(self) -> list[Trial]:
        """Between a gradient size at which it moves and one at which it stops lies a threshold.

        One on the largest entry breaks a symmetry only for gradients of just that size.
        """

        def exponents(finding: Finding) -> set[int]:
            found = (trial for trial, c in self.done.items() if c.finding is finding)
            return {trial.gradient_exponent for trial in found if trial.source == "gaussian"}

        moving, between = sorted(exponents(Finding.AGREED)), set[int]()
        for still in exponents(Finding.STILL) - set(moving) if moving else ():
            nearest = min(moving, key=lambda exponent: abs(exponent - still))
            between.update(range(min(still, nearest), max(still, nearest) + 1))
        found = self.space.at_sizes(sorted(between), self.sampling.seed)
        return [trial for trial in found if trial not in self.done]

    def _try_other_shapes(self, culprit: Trial) -> None:
        """Each shape meets the trial that failed, and if it survives that, its own trials too."""
        seed = self.sampling.seed
        planned = self.space.sweep(self.sampling.trials, seed)
        planned += self.testbed.further_trials(self.tested, seed)
        for shape in dict.fromkeys(trial.shape for trial in planned):
            own = [trial for trial in planned if trial.shape == shape]
            violated = (c for c in self.done.values() if c.finding is Finding.VIOLATED)
            if any(comparison.trial.shape == shape for comparison in violated):
                continue
            # A simple element leaves most of a large shape alone.
            moved = replace(culprit, shape=shape, bias=own[0].bias, element=own[0].element)
            if self._fails_if_it_runs(moved, hasty=True):
                continue
            if moved in self.done:
                any(self._fails_if_it_runs(trial, hasty=True) for trial in own)

    def _at_its_real_precision(self, violation: Comparison | None) -> OptimizerUnderTest | None:
        """The optimizer anew, if narrow floats that only some trials meet explain what was seen."""
        tested = self.tested
        violated = [c for c in self.done.values() if c.finding is Finding.VIOLATED]
        doubtful = violated or filter(is_fragile, self.done.values())
        # One trial of each shape is watched.
        for comparison in {c.trial.shape: c for c in doubtful}.values():
            if tested.promote is not None:
                problem = self.testbed.pair(tested, comparison.trial).transformed
                with suppress(InputError):
                    tested = tested.promote(tested, (problem, comparison.first_violation))
        if tested is not self.tested:
            return tested
        if violation and is_float32_rounding(tested, violation, self._runs(violation.trial)):
            return replace(tested, precision=FLOAT32)
        return None

    def _as_shipped(self, shown: Comparison, tried: list[Comparison]) -> float | None:
        """At the ordinary gradient size, where narrow floats neither overflow nor vanish."""
        ordinary = [c.trial for c in _agreed(tried) if c.trial.gradient_exponent == 0]
        chosen = sorted(filter(self._is_small, ordinary), key=lambda trial: -math.prod(trial.shape))
        if shown.finding is not Finding.AGREED or not chosen:
            chosen = [shown.trial]
        residuals = [
            residual_as_shipped(self.tested, trial, self.testbed.pair(self.tested, trial))
            for trial in chosen[:SHIPPED_TRIALS]
        ]
        return max((residual for residual in residuals if residual is not None), default=None)

    def _shrunk(self, culprit: Comparison) -> Comparison:
        if self.sampling.replay is None:
            steps = min(culprit.first_violation + SHRINKING_SLACK, culprit.trial.steps)
            simplest = trial = replace(culprit.trial, steps=steps)
            if not self._is_small(trial):
                smaller = (
                    replace(trial, shape=shape)
                    for shape in self.space.shapes
                    if shape != trial.shape
                )
                simplest = next(filter(self._fails, smaller), culprit.trial)
            elif search.can_use_hypothesis():
                simplest = search.shrink(
                    self.space, trial, self.sampling.seed, self._fails_if_it_runs
                )
            if self._fails(simplest):
                culprit = self.done[simplest]
        shortest = culprit.until_violation()
        if runs := self.kept.get(culprit.trial):
            self.kept[shortest.trial] = runs
        return shortest

    def _is_small(self, trial: Trial) -> bool:
        return trial.source == trials.MODEL_SOURCE or math.prod(trial.shape) <= MOST_SHRUNK_ENTRIES

    def _violation(self) -> Comparison | None:
        return next((c for c in self.done.values() if c.finding is Finding.VIOLATED), None)

    def _fails_if_it_runs(self, trial: Trial, hasty: bool = False) -> bool:
        """An optimizer need not run on every shape, but the answer must then say so."""
        if trial not in self.done and (obstacle := self.testbed.obstacle(self.tested, trial)):
            self.missed[trial] = obstacle
            return False
        try:
            return self._fails(trial, hasty)
        except InputError as error:
            is_usual = trial.shape in self.space.shapes and not trial.bias
            if is_usual and trial.source in self.space.sources and not self._violation():
                raise
            self.missed[trial] = str(error)
            return False

    def _fails(self, trial: Trial, hasty: bool = False) -> bool:
        if trial not in self.done:
            pair = self.testbed.pair(self.tested, trial)
            self.done[trial], runs = compare(self.tested, trial, pair, hasty)
            numbers = sum(each.actual.size for each in (runs, *self.kept.values()))
            if numbers <= MOST_KEPT_NUMBERS and len(self.kept) < 10 * DEFAULT_TRIALS:
                self.kept[trial] = runs
            self.advance(min(len(self.done) / (self.sampling.trials + 6), 1))
        return self.done[trial].finding is Finding.VIOLATED

    def _runs(self, trial: Trial) -> BothRuns:
        if trial in self.kept:
            return self.kept[trial]
        return run_both(self.tested, trial, self.testbed.pair(self.tested, trial))[0]


def _agreed(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return [comparison for comparison in comparisons if comparison.finding is Finding.AGREED]
