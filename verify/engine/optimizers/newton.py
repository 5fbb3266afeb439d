"""Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from verify.engine.arrays import Array
from verify.engine.optimizers.base import Optimizer
from verify.errors import InputError


@dataclass(frozen=True)
class Newton(Optimizer):
    """Steps along (H + damping·I)⁻¹g, where `hessian(params)` is H over `params.ravel()`."""

    damping: float = 0.0
    hessian: Callable[[Array], Array] | None = None

    def with_hessian(self, hessian: Callable[[Array], Array]) -> "Newton":
        return replace(self, hessian=hessian)

    def update(self, grad: Array, state: None, params: Array) -> tuple[Array, None]:
        if self.hessian is None:
            raise InputError("newton needs a Hessian, and this objective has none")
        curvature = self.hessian(params) + self.damping * np.eye(grad.size)
        rank = np.linalg.matrix_rank(curvature, hermitian=True)
        if rank < grad.size:
            raise InputError(
                f"newton cannot step: the Hessian is singular (rank {rank} of {grad.size}). "
                "Use a smooth activation with the squared or logistic loss, or set damping"
            )
        return -self.lr * np.linalg.solve(curvature, grad.ravel()).reshape(grad.shape), None
