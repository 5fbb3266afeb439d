"""The check of one optimizer under one group, or under all of them. It never raises a verdict."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from verify.engine.checks import fits_in_memory
from verify.errors import InputError
from verify.results import OnProgress, ignore_progress
from verify.symmetry import search, trials
from verify.symmetry.calibration import FLOAT32
from verify.symmetry.comparison import Comparison, Finding, calibrated, compare
from verify.symmetry.evidence import counterexample_of, network_agreement, trace_of
from verify.symmetry.groups import GROUPS, Group, Shape, find_group
from verify.symmetry.narrow_floats import is_float32_rounding
from verify.symmetry.networks import Training, network_pair
from verify.symmetry.problems import Pair, live_problem, random_gradients, transform, with_gradients
from verify.symmetry.results import GroupResult, Profile
from verify.symmetry.runs import Subject, run
from verify.symmetry.targets import load_subject
from verify.symmetry.trials import Trial, TrialSpace
from verify.symmetry.verdicts import decide

DEFAULT_STEPS = 30
DEFAULT_TRIALS = 20
MOST_TRIALS = 10_000
# The groups that are a change of the data.
NETWORK_GROUPS = ("input-rotation", "permutation", "signed-permutation")
NETWORK_EXPONENTS = (0, -1, 1, -2, 2, -3)
# A simpler trial may take this many steps more to fail.
SHRINKING_SLACK = 2


@dataclass(frozen=True)
class Plan:
    """How to test. With `training` it is the network form, and `replay` runs one stored trial."""

    steps: int = DEFAULT_STEPS
    trials: int = DEFAULT_TRIALS
    seed: int = 0
    shape: Shape | None = None
    training: Training | None = None
    replay: str | None = None
    # Also keep one trial step by step, for drawing.
    traced: bool = False
    # From a group's name and a trial's code to the line that replays it.
    replay_line: Callable[[str, str], str] = field(default=lambda group, code: code)


def check(
    target: object,
    group: str = "input-rotation",
    settings: Mapping[str, Any] | None = None,
    plan: Plan | None = None,
) -> GroupResult:
    return profile(target, [group], settings, plan).groups[group]


def profile(
    target: object,
    groups: Iterable[str] = GROUPS,
    settings: Mapping[str, Any] | None = None,
    plan: Plan | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Profile:
    plan = _checked(plan or Plan())
    chosen = list(dict.fromkeys(map(find_group, groups)))
    if plan.training is not None and any(group.name not in NETWORK_GROUPS for group in chosen):
        raise InputError(f"with a network the group must be one of {', '.join(NETWORK_GROUPS)}")
    subject = load_subject(target, settings or {}, max(plan.steps, DEFAULT_STEPS), plan.shape)
    results: dict[str, GroupResult] = {}

    def advance(share: float) -> None:
        on_progress((len(results) + share) / len(chosen))

    for group in chosen:
        results[group.name] = _Check(subject, group, plan, advance).result()
    return Profile(subject.name, plan.seed, results)


def _checked(plan: Plan) -> Plan:
    if plan.replay is not None:
        trial = trials.parse_token(plan.replay)
        if (trial.source == trials.NETWORK_SOURCE) != (plan.training is not None):
            needs = "without" if plan.training else "with"
            raise InputError(f"{plan.replay} can only be replayed {needs} a network")
        if plan.training is not None and trial.shape not in plan.training.shapes:
            raise InputError(f"{plan.replay} was found with another network or other data")
        plan = replace(plan, steps=trial.steps, shape=None if plan.training else trial.shape)
    if plan.shape is not None and plan.training is not None:
        raise InputError("give a shape or a network, not both")
    plan = replace(
        plan,
        steps=trials.checked_count("steps", plan.steps, 1, trials.MOST_STEPS),
        trials=trials.checked_count("trials", plan.trials, 1, MOST_TRIALS),
        seed=trials.checked_count("seed", plan.seed, 0, 2**64 - 1),
        shape=None if plan.shape is None else trials.checked_shape(plan.shape),
    )
    rows, columns = plan.shape or trials.MATRIX_SHAPES[-1]
    # Every trial keeps both of its runs.
    floats = (3 * plan.trials + 10) * plan.steps * rows * columns
    fits_in_memory(floats, "this check", "use fewer steps or trials, or a smaller shape")
    return plan


class _Check:
    def __init__(self, subject: Subject, group: Group, plan: Plan, advance: OnProgress) -> None:
        self.subject, self.group, self.plan, self.advance = subject, group, plan, advance
        self.space = self._space()
        self.done: dict[Trial, Comparison] = {}

    def result(self) -> GroupResult:
        if not self.space.shapes:
            reason = "at this shape the group has only one coordinate to act on"
            return GroupResult("vacuous", None, None, self.plan.steps, None, 0, 0, reason)
        self._try_trials()
        tried = list(self.done.values())
        agreed = [comparison for comparison in tried if comparison.finding is Finding.AGREED]
        if violation := self._violation():
            shown = self._shrunk(violation)
            if is_float32_rounding(self.subject, shown):
                narrower = replace(self.subject, precision=FLOAT32)
                return _Check(narrower, self.group, self.plan, self.advance).result()
            example, residual, floor = counterexample_of(
                shown, lambda code: self.plan.replay_line(self.group.name, code)
            )
            reason = f"the runs differ in their {example.differs} at step {example.step}"
            result = GroupResult(
                "fails", residual, floor, self.plan.steps, example, len(tried), len(agreed), reason
            )
        else:
            decision = decide(self.subject, tried)
            shown = calibrated(self.subject, decision.shown)
            measured = shown.moved > 0 and shown.finding not in (Finding.NAN, Finding.STILL)
            result = GroupResult(
                decision.verdict,
                shown.residual if measured else None,
                shown.relative(shown.floors) if measured else None,
                self.plan.steps,
                None,
                len(tried),
                len(agreed),
                decision.reason,
                network_agreement(agreed),
            )
        if not self.plan.traced:
            return result
        whole = self._compare(replace(shown.trial, steps=self.plan.steps))
        return replace(result, trace=trace_of(calibrated(self.subject, whole)))

    def _space(self) -> TrialSpace:
        plan = self.plan
        if plan.training is not None:
            space = TrialSpace(
                (trials.NETWORK_SOURCE,), plan.training.shapes, plan.steps, NETWORK_EXPONENTS, (0,)
            )
        else:
            sources = ("live",) if self.subject.live_only else trials.MATRIX_SOURCES
            shapes = trials.MATRIX_SHAPES if plan.shape is None else (plan.shape,)
            space = TrialSpace(sources, shapes, plan.steps)
        return replace(space, shapes=tuple(s for s in space.shapes if self.group.mixes(s) > 1))

    def _try_trials(self) -> None:
        """Stops at the first violation."""
        plan = self.plan
        if plan.replay is not None:
            trial = trials.parse_token(plan.replay)
            if trial.source not in self.space.sources:
                raise InputError(f"{self.subject.name} is tested on live losses only")
            self._fails(trial)
            return
        # Hypothesis draws what the sweep leaves over, and a share of even a few trials.
        share = min(plan.trials // 3, DEFAULT_TRIALS - len(trials.SWEEP))
        drawn = max(plan.trials - len(trials.SWEEP), share)
        if drawn and search.can_use_hypothesis():
            search.explore(self.space, drawn, plan.seed, self._fails)
        if self._violation():
            return
        for trial in self.space.sweep(plan.trials - len(self.done), plan.seed):
            if self._fails(trial):
                return
        for trial in self._trials_at_thresholds():
            # They only look for a violation, and have no vote in any other verdict.
            if (comparison := self._compare(trial)).finding is Finding.VIOLATED:
                self.done[trial] = comparison
                return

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
        return self.space.at_sizes(sorted(between), self.plan.seed)

    def _violation(self) -> Comparison | None:
        return next((c for c in self.done.values() if c.finding is Finding.VIOLATED), None)

    def _fails(self, trial: Trial) -> bool:
        if trial not in self.done:
            self.done[trial] = self._compare(trial)
            self.advance(min(len(self.done) / self.plan.trials, 1))
        return self.done[trial].finding is Finding.VIOLATED

    def _shrunk(self, culprit: Comparison) -> Comparison:
        if self.plan.replay is None and search.can_use_hypothesis():
            steps = min(culprit.first_violation + SHRINKING_SLACK, self.plan.steps)
            simplest = search.shrink(
                self.space, replace(culprit.trial, steps=steps), self.plan.seed, self._fails
            )
            if self._fails(simplest):
                culprit = self.done[simplest]
        shortest = replace(culprit.trial, steps=culprit.first_violation)
        return self.done[shortest] if self._fails(shortest) else culprit

    def _compare(self, trial: Trial) -> Comparison:
        return compare(self.subject, trial, self._pair(trial))

    def _pair(self, trial: Trial) -> Pair:
        element = self.group.element(trial.shape, trial.element, trial.start_scale)
        if self.plan.training is not None:
            return network_pair(self.plan.training, trial, element)
        problem = live_problem(trial)
        if trial.source in trials.PRESCRIBED_SOURCES:
            problem = with_gradients(problem, random_gradients(trial))
        elif trial.source == "replayed":
            visited = run(self.subject, problem, trial.steps, trial.seed).iterates
            # A run that ended early is continued with its last gradient.
            steps = [min(step, len(visited) - 1) for step in range(trial.steps)]
            gradients = [problem.loss_at(step).gradient(visited[step]) for step in steps]
            problem = with_gradients(problem, gradients)
        return Pair(problem, transform(problem, element), element)
