"""The default check: single layers, from the smallest matrices to those of a real network."""

import math
from dataclasses import dataclass, field, replace

from verify.errors import InputError
from verify.symmetry.gradients import degenerate, live_problem, random_gradients
from verify.symmetry.groups import Group, Shape
from verify.symmetry.milestones import FURTHEST, contents
from verify.symmetry.problems import Pair, TrialProblem, transform, with_gradients
from verify.symmetry.runs import OptimizerUnderTest, run
from verify.symmetry.testbed import Testbed
from verify.symmetry.trials import (
    DEGENERATE_SOURCES,
    MATRIX_SHAPES,
    MATRIX_SOURCES,
    Trial,
    TrialSpace,
    shape_text,
)

WITH_BIAS = (6, 5)
# A square matrix has full rank on both sides unless its gradients are degenerate.
SQUARE = (16, 16)
# Libraries merge up to 1,024 entries into one vector, and cut longer sides into blocks.
PAST_MERGING = (33, 34)
MEDIUM = (48, 64)
THIN = (10, 1100)
SHORT_STEPS = 3
# A step this slow just past merging is a factorization over all the entries.
DENSE_STEP_SECONDS = 0.1
# No run at a large shape is lengthened to take more than this.
LONGEST_RUN_SECONDS = 4.0


@dataclass(frozen=True)
class LayerTestbed(Testbed):
    group: Group
    # Only this shape, and no bias.
    shape: Shape | None
    # For each shape that was timed: the seconds of a step, and the numbers in the state.
    costs: dict[Shape, tuple[float, int]] = field(default_factory=dict)

    def space(self, tested: OptimizerUnderTest) -> TrialSpace:
        shapes = MATRIX_SHAPES if self.shape is None else (self.shape,)
        return TrialSpace(
            ("live",) if tested.live_only else MATRIX_SOURCES,
            tuple(shape for shape in shapes if self.group.mixes(shape) > 1),
            self.length.usual,
        )

    def pair(self, tested: OptimizerUnderTest, trial: Trial) -> Pair:
        element = self.group.element(trial.shape, trial.element, trial.start_scale)
        problem, names = _problem(tested, trial), ("weight", "bias")[: len(trial.shapes)]
        return Pair(problem, transform(problem, element), element, names)

    def nothing_to_test(self, tested: OptimizerUnderTest) -> str | None:
        reason = super().nothing_to_test(tested)
        if reason is None and self.shape is not None:
            shape = self.group.element(self.shape, 0, 1.0).new_shape
            try:
                if shape != self.shape:
                    run(tested, live_problem(Trial("live", shape, 0, 0, 0, 0, 1)), 1)
            except InputError as error:
                return f"it does not run at {shape_text(shape)}: {error}"
        return reason

    def further_trials(self, tested: OptimizerUnderTest, seed: int) -> list[Trial]:
        space, past = self.space(tested), self.length.past_settings(tested)
        sources = () if tested.needs_full_rank else DEGENERATE_SOURCES
        trials = [space.ordinary(self.shape or SQUARE, seed, source) for source in sources]
        # One with a dead unit, whose zeros no rotation of the inputs removes, and one without.
        trials += [replace(t, seed=t.seed + 1) for t in trials if t.source == "sparse"]
        trials += super().further_trials(tested, seed)
        if self.shape is not None:
            return trials
        for source in dict.fromkeys((space.sources[0], "live")):
            trial = space.ordinary(WITH_BIAS, seed, source)
            trials.append(replace(trial, bias=True, steps=max(past, space.steps)))
        short = min(SHORT_STEPS, self.length.most)
        large: dict[Shape, int] = {PAST_MERGING: short} if self._is_dense(tested) else {}
        large |= {MEDIUM: space.steps, **dict.fromkeys(self._past_sizes(tested), short)}
        # The long side is one that the group acts on.
        large[max((THIN, THIN[::-1]), key=self.group.mixes)] = short
        for shape, steps in large.items():
            # The shorter trial stands in if the longer one cannot be run.
            lengths = sorted({steps, max(steps, past)}, reverse=True)
            trials += [replace(space.ordinary(shape, seed), steps=length) for length in lengths]
        return trials

    def obstacle(self, tested: OptimizerUnderTest, trial: Trial) -> str | None:
        size = math.prod(trial.shape)
        if self.shape is not None or size < math.prod(PAST_MERGING):
            return None
        if size > math.prod(PAST_MERGING) and self._is_dense(tested):
            return "it works on a full matrix over all the entries"
        usual = self.length.usual if trial.shape == MEDIUM else SHORT_STEPS
        if (
            trial.steps > usual
            and trial.steps * self._cost(tested, trial.shape)[0] > LONGEST_RUN_SECONDS
        ):
            return "its steps are too slow there"
        return None

    def notes(self, tested: OptimizerUnderTest) -> list[str]:
        if tested.needs_full_rank:
            return [
                "gradients of low rank or with exact zeros were not tried, as it needs full rank"
            ]
        return []

    def _past_sizes(self, tested: OptimizerUnderTest) -> list[Shape]:
        sizes = [m.value for m in tested.milestones if m.could_be_size and m.value <= FURTHEST]
        size = max(sizes, default=0)
        return [(size + 1, size + 4)] if size >= min(MEDIUM) else []

    def _is_dense(self, tested: OptimizerUnderTest) -> bool:
        """Whether a larger shape would cost the square of its entries, or more."""
        seconds, numbers = self._cost(tested, PAST_MERGING)
        return numbers > math.prod(PAST_MERGING) ** 2 / 2 or seconds > DENSE_STEP_SECONDS

    def _cost(self, tested: OptimizerUnderTest, shape: Shape) -> tuple[float, int]:
        if shape not in self.costs:
            try:
                done = run(tested, live_problem(Trial("live", shape, 0, 0, 0, 0, 2)), 2)
            except InputError:
                # The trial itself will meet the error, and report it.
                return 0.0, 0
            arrays = (item for _, item in contents(done.state))
            numbers = sum(math.prod(getattr(array, "shape", ())) for array in arrays)
            self.costs[shape] = done.step_seconds, numbers
        return self.costs[shape]


def _problem(tested: OptimizerUnderTest, trial: Trial) -> TrialProblem:
    problem = live_problem(trial)
    if trial.source == "replayed":
        visited = run(tested, problem, trial.steps, trial.seed).iterates
        # A run that ended early is continued with its last gradient.
        steps = [min(step, len(visited) - 1) for step in range(trial.steps)]
        return with_gradients(problem, [problem.loss_at(t).gradient(visited[t]) for t in steps])
    if trial.source != "live" and not tested.live_only:
        problem = with_gradients(problem, random_gradients(trial))
    if trial.source not in DEGENERATE_SOURCES:
        return problem
    # A line search or an estimate of curvature needs the same loss at every step.
    return degenerate(problem, trial, varies=not tested.live_only)
