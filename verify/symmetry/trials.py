"""A trial: the few numbers that fix one comparison of two runs, and so replay it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Shape

# Every list of choices begins with the simplest, which is where a counterexample shrinks to.
PRESCRIBED_SOURCES = ("gaussian", "spiky")
MATRIX_SOURCES = (*PRESCRIBED_SOURCES, "replayed", "live")
# What small batches and dead units give a real layer. They are tried at the ordinary size only.
DEGENERATE_SOURCES = ("low-rank", "sparse")
NETWORK_SOURCE = "network"
MODEL_SOURCE = "model"
MATRIX_SHAPES = ((2, 2), (2, 3), (3, 2), (1, 4), (4, 1), (4, 4), (7, 3), (4, 10))
# The first layer of a network: its width, and the dimension of the data.
NETWORK_SHAPES = ((2, 2), (3, 2), (2, 3), (4, 4), (5, 3), (3, 7), (4, 10))
GRADIENT_EXPONENTS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, -7, -8, -9, -10)
START_EXPONENTS = (0, -1, 1, -2, 2, -3)
NUMBERS = 2**16

MOST_STEPS = 10_000
LONGEST_SIDE = 4096
MOST_AXES = 32

# What every check tries in this order, whatever Hypothesis draws: source, gradient exponent and
# start exponent. Clipping shows only at the large end, and epsilons only at the small one.
SWEEP = (
    ("gaussian", 0, -2),
    ("live", 0, 0),
    ("gaussian", 6, 0),
    ("gaussian", -10, -1),
    ("spiky", 0, -1),
    ("replayed", 0, -1),
    ("gaussian", 0, -3),
    ("gaussian", 3, 2),
    ("gaussian", -6, -2),
    ("live", 3, 1),
    ("spiky", -3, -2),
    ("live", -3, -1),
    ("spiky", 4, 1),
    ("gaussian", -2, 0),
    ("replayed", 2, -2),
    ("gaussian", 1, -1),
)

_TOKEN = re.compile(
    r"([a-z-]+):(\d{1,9}(?:x\d{1,9})*)(\+b)?:g(-?\d{1,2}):w(-?\d)"
    r":e(\d{1,9}):s(\d{1,9}):t(\d{1,9})",
    re.ASCII,
)


@dataclass(frozen=True)
class Trial:
    source: str
    # Of the weights, of a network's first layer, or of the matrix that moves a user's model.
    shape: Shape
    gradient_exponent: int
    start_exponent: int
    element: int
    seed: int
    steps: int
    # The weights are followed by a vector with an entry for each output.
    bias: bool = False

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return (self.shape, self.shape[:1]) if self.bias else (self.shape,)

    @property
    def gradient_scale(self) -> float:
        return float(f"1e{self.gradient_exponent}")

    @property
    def start_scale(self) -> float:
        # Small gradients get a small start, or its rounding would swamp the steps.
        return float(f"1e{min(self.gradient_exponent, 0) + self.start_exponent}")

    @property
    def token(self) -> str:
        return (
            f"{self.source}:{shape_text(self.shape)}{'+b' * self.bias}:g{self.gradient_exponent}"
            f":w{self.start_exponent}:e{self.element}:s{self.seed}:t{self.steps}"
        )

    def describe(self) -> str:
        size, scale = shape_text(self.shape), self.gradient_scale
        if self.source == MODEL_SOURCE:
            return "your model"
        if self.source == NETWORK_SOURCE:
            scaled = "" if scale == 1 else f" and its loss times {scale:g}"
            return f"a network with a {size} first layer{scaled}"
        array = {1: f"vector of {size}", 2: f"{size} matrix"}.get(len(self.shape), f"{size} array")
        bias = " and its bias," if self.bias else ""
        zeros = ", some exactly 0" if self.source == "sparse" else ""
        return f"a {array}{bias} with {self.source} gradients of size {scale:g}{zeros}"


def shape_text(shape: Shape) -> str:
    return "x".join(map(str, shape)) or "1"


def parse_token(token: str) -> Trial:
    match = _TOKEN.fullmatch(str(token).strip())
    sources = (*MATRIX_SOURCES, *DEGENERATE_SOURCES, NETWORK_SOURCE, MODEL_SOURCE)
    if not match or match[1] not in sources:
        raise InputError(f"cannot replay {token!r}: copy the code from a counterexample")
    gradient, start, element, seed, steps = map(int, match.groups()[3:])
    return Trial(
        match[1],
        checked_shape([int(side) for side in match[2].split("x")]),
        gradient,
        start,
        element,
        seed,
        checked_count("steps", steps, 1, MOST_STEPS),
        bool(match[3]),
    )


def checked_count(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        whole = int(value)
        if least <= whole <= most:
            return whole
    raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")


def checked_shape(shape: object) -> Shape:
    sides = [shape] if isinstance(shape, int) else shape
    if not isinstance(sides, Sequence) or isinstance(sides, str) or not 0 < len(sides) <= MOST_AXES:
        raise InputError(f"a shape is 1 to {MOST_AXES} sides, such as (4, 10), not {shape!r}")
    return tuple(checked_count("each side of a shape", n, 1, LONGEST_SIDE) for n in sides)


@dataclass(frozen=True)
class TrialSpace:
    """The trials that suit one optimizer and one group."""

    sources: tuple[str, ...]
    shapes: tuple[Shape, ...]
    steps: int
    gradient_exponents: tuple[int, ...] = GRADIENT_EXPONENTS
    start_exponents: tuple[int, ...] = START_EXPONENTS

    def fit(self, trial: Trial) -> Trial:
        """Large gradients are left to the prescribed sources, where there are any.

        On a loss they barely change from step to step, which only makes accumulators singular.
        """
        if trial.source in PRESCRIBED_SOURCES or self.sources[0] not in PRESCRIBED_SOURCES:
            return trial
        return replace(trial, gradient_exponent=min(trial.gradient_exponent, 1))

    def at_sizes(self, exponents: Sequence[int], seed: int) -> list[Trial]:
        """Prescribed gradients of each size, on the smallest shape, whose norm varies the most."""
        rng = np.random.default_rng([seed, 1])
        return [
            Trial(source, self.shapes[0], exponent, -2, 0, int(rng.integers(NUMBERS)), self.steps)
            for exponent in exponents
            for source in PRESCRIBED_SOURCES
        ]

    def ordinary(self, shape: Shape, seed: int, source: str | None = None) -> Trial:
        """A trial at this shape with gradients of size 1, and a start small enough to see steps."""
        element, number = np.random.default_rng([seed, 2, *shape]).integers(2, NUMBERS, 2).tolist()
        source = source if source in (*self.sources, *DEGENERATE_SOURCES) else self.sources[0]
        return Trial(source, shape, 0, min(self.start_exponents), element, number, self.steps)

    def sweep(self, count: int, seed: int) -> list[Trial]:
        """Trials that cover the sources, sizes and shapes in turn, largest shapes first."""
        rng = np.random.default_rng(seed)
        trials = []
        for index in range(count):
            source, gradient, start = SWEEP[index % len(SWEEP)]
            # Parity decides between a rotation and a reflection, so both are always tried.
            element = 2 * int(rng.integers(1, NUMBERS // 2)) + index % 2
            trials.append(
                Trial(
                    source if source in self.sources else self.sources[-1],
                    self.shapes[-1 - index % len(self.shapes)],
                    gradient if gradient in self.gradient_exponents else 0,
                    start if start in self.start_exponents else 0,
                    element,
                    int(rng.integers(NUMBERS)),
                    self.steps,
                )
            )
        return [self.fit(trial) for trial in trials]
