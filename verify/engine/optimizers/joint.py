"""The built-in rules, on a whole list of arrays."""

from dataclasses import dataclass
from typing import Any

from verify.engine import checks
from verify.engine.arrays import Params, flatten, unflatten
from verify.engine.objectives import Objective
from verify.engine.optimizers.base import JointOptimizer, Optimizer, Task
from verify.engine.optimizers.newton import Newton


def jointly(rule: Optimizer) -> JointOptimizer:
    return _AllAtOnce(rule) if isinstance(rule, Newton) else _ArrayByArray(rule)


@dataclass(frozen=True)
class _ArrayByArray(JointOptimizer):
    """Each array has a rule and a state of its own."""

    rule: Optimizer

    def init(self, params: Params, task: Task) -> Any:
        rules = [self.rule.for_array(position, array) for position, array in enumerate(params)]
        return rules, [rule.init(array) for rule, array in zip(rules, params, strict=True)]

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        rules, states = state
        steps = []
        for index, grad in enumerate(grads):
            step, states[index] = rules[index].update(grad, states[index], params[index])
            steps.append(step)
        return steps, state


@dataclass(frozen=True)
class _AllAtOnce(JointOptimizer):
    newton: Newton

    def init(self, params: Params, task: Task) -> None:
        size = sum(array.size for array in params)
        checks.fits_in_memory(
            5 * size**2, f"newton on {size:,} parameters", "use a smaller network"
        )

    def update(
        self, grads: Params, state: None, params: Params, objective: Objective
    ) -> tuple[Params, None]:
        hessian, rule = objective.hessian, self.newton
        if hessian is not None:
            rule = rule.with_hessian(lambda _: hessian(params))
        step, _ = rule.update(flatten(grads), None, flatten(params))
        return unflatten(step, params), None
