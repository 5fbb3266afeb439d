"""What an optimizer is tested on: single layers, the built-in networks, or a user's model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from verify.symmetry.comparison import BothRuns
from verify.symmetry.milestones import FURTHEST, STEPS_PAST, furthest_step
from verify.symmetry.problems import Pair
from verify.symmetry.runs import OptimizerUnderTest
from verify.symmetry.trials import Trial, TrialSpace

# Both runs, one of them transformed, a disturbed run, and room to work.
KEPT_RUNS = 7


@dataclass(frozen=True)
class Length:
    """How many steps a trial takes."""

    usual: int
    # What the user gave, or else what memory allows.
    most: int
    is_given: bool

    def past_settings(self, tested: OptimizerUnderTest) -> int:
        """The steps that pass every period and warm-up within reach, or 0 if there is none."""
        reach = self.most - 1 if self.is_given else min(FURTHEST, self.most - 1)
        furthest = furthest_step(tested.milestones, reach)
        return furthest and min(furthest + STEPS_PAST, self.most)


@dataclass(frozen=True)
class Testbed(ABC):
    """The trials of one group."""

    length: Length

    @abstractmethod
    def space(self, tested: OptimizerUnderTest) -> TrialSpace:
        """The trials that are swept, drawn and shrunk."""

    @abstractmethod
    def pair(self, tested: OptimizerUnderTest, trial: Trial) -> Pair: ...

    def nothing_to_test(self, tested: OptimizerUnderTest) -> str | None:
        if self.space(tested).shapes:
            return None
        return "at this shape the group has only one coordinate to act on"

    def further_trials(self, tested: OptimizerUnderTest, seed: int) -> list[Trial]:
        """Those that are run once each, after the others."""
        space, steps = self.space(tested), self.length.past_settings(tested)
        if steps <= space.steps:
            return []
        return [replace(space.ordinary(space.shapes[-1], seed), steps=steps)]

    def obstacle(self, tested: OptimizerUnderTest, trial: Trial) -> str | None:
        """Why this trial would cost too much, if it would."""
        return None

    def confirm(self, runs: BothRuns, steps: int) -> None:  # noqa: B027
        """Raise InputError if it is the problem that breaks the symmetry within these steps."""

    def notes(self, tested: OptimizerUnderTest) -> list[str]:
        return []
