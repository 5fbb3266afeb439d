"""What every optimizer is: an `init` and an `update`, on one array or on a list of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.engine.arrays import Array, Params
from verify.engine.objectives import Objective


@dataclass(frozen=True)
class Optimizer(ABC):
    """A pure `init` and `update` on one array. The new parameters are `params + step`."""

    lr: float = 0.01

    def init(self, params: Array) -> Any:
        return None

    @abstractmethod
    def update(self, grad: Array, state: Any, params: Array) -> tuple[Array, Any]:
        """The step and the next state. No argument is changed."""

    def for_array(self, position: int, params: Array) -> "Optimizer":
        """The optimizer of one of a network's arrays. Position 0 is the first layer's weights."""
        return self


@dataclass(frozen=True, eq=False)
class Task:
    """What an optimizer may know of the whole problem before its first step."""

    # The loss over all the data.
    objective: Objective
    # Seeds any random numbers that it draws.
    seed: int = 0
    # This many points at which EGOP samples the gradient. By default it draws its own.
    samples: Callable[[int], list[Params]] | None = None
    # The user's own model, in the form that the optimizer's library expects.
    model: Any = None


class JointOptimizer(ABC):
    """The same protocol on all the arrays at once, as clipping and line searches need them."""

    @abstractmethod
    def init(self, params: Params, task: Task) -> Any:
        """The state of a new run."""

    @abstractmethod
    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        """A step for each array, and the next state. No array is changed, but `state` is used up.

        `objective` is this step's loss, for optimizers that ask for its value, its Hessian, or
        its gradient at other points.
        """
