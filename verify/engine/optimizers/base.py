"""What every optimizer is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from verify.engine.arrays import Array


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
