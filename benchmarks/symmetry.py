"""The symmetry check: how often it is wrong, what it can see, and how long it takes.

Needs the `torch` extra. `python benchmarks/symmetry.py 10` uses 10 seeds in place of 100.
"""

import sys
from collections import Counter
from functools import partial
from types import SimpleNamespace

import numpy as np
import torch
from joblib import Parallel, delayed
from timing import best_seconds, print_table

from verify.engine.optimizers import OPTIMIZERS
from verify.symmetry.check import CheckPlan, check

TARGET_SECONDS = 2
EQUIVARIANT = ("gd", "momentum", "shampoo")
NOT_EQUIVARIANT = ("adam", "signgd", "adagrad")
# A check is slowest where it holds, as it then runs every trial. Nearly all hold under the second.
TIMED_GROUPS = ("input-rotation", "permutation")


def tainted(size: float) -> SimpleNamespace:
    def update(grad, state, params):
        return -0.01 * (grad + size * np.sign(grad) * np.sqrt(np.mean(grad**2))), state

    return SimpleNamespace(init=lambda params: None, update=update)


def switching(after: int) -> SimpleNamespace:
    def update(grad, taken, params):
        return -0.01 * (grad if taken < after else np.sign(grad)), taken + 1

    return SimpleNamespace(init=lambda params: 0, update=update)


def verdict_of(target: object, seed: int) -> str:
    return check(target, plan=CheckPlan(seed=seed)).verdict


def study(seeds: int) -> None:
    cases = [(name, name, "holds") for name in EQUIVARIANT]
    cases += [(name, name, "fails") for name in NOT_EQUIVARIANT]
    cases += [
        ("GD with a coordinate-wise term of relative size 1e-6", tainted(1e-6), "fails"),
        ("GD that turns into SignGD after 20 steps", switching(20), "fails"),
    ]

    def row(label: str, target: object, wanted: str) -> tuple[str, str, str]:
        verdicts = Parallel(n_jobs=-1)(delayed(verdict_of)(target, seed) for seed in range(seeds))
        counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).items())
        return label, counts, f"{seeds} {wanted}"

    print_table(
        f"Verdicts under input-rotation over {seeds} seeds",
        ("optimizer", "measured", "target"),
        [row(*case) for case in cases],
    )


def sensitivity() -> None:
    sizes = [10.0**-exponent for exponent in range(6, 17)]
    caught = [size for size in sizes if verdict_of(tainted(size), seed=0) == "fails"]
    print_table(
        "The smallest coordinate-wise term found in GD",
        ("measured relative size", "target"),
        [(f"{min(caught):.0e}" if caught else "none", "1e-06")],
    )


def speed() -> None:
    dense = [name for name in torch.optim.__all__ if name[0].isupper()]
    dense = [name for name in dense if name not in ("Optimizer", "SparseAdam")]

    def row(target: str) -> tuple[str, ...]:
        check(target)
        seconds = [best_seconds(partial(check, target, group), 1) for group in TIMED_GROUPS]
        return target, *(f"{time:.2f} s" for time in seconds), f"under {TARGET_SECONDS} s"

    targets = [*OPTIMIZERS, "egop:adam", *(f"torch.optim:{name}" for name in dense)]
    print_table(
        "One group, after imports and one warm-up run",
        ("optimizer", *TIMED_GROUPS, "target"),
        [row(target) for target in targets],
    )


if __name__ == "__main__":
    speed()
    sensitivity()
    study(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
