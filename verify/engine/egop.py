"""EGOP reparameterization (Algorithm 4) around any optimizer.

The paper's form is not equivariant on a computer. Three changes make it so: the samples are drawn
in a frame that turns with the problem, the gradients fix each eigenvector's sign, and the run
starts at Vᵀθ₀.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params, flatten, unflatten
from verify.engine.bases import DenseRotation, Rotation, completed, input_frame
from verify.engine.block_search import BlockSearch, Member
from verify.engine.blocks import Block, Layout
from verify.engine.loop import iterates
from verify.engine.networks import turn_first_layer
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Optimizer
from verify.engine.spectra import RESOLUTION, decompose, repetition_doubts, sample_count
from verify.errors import InputError
from verify.results import OnProgress, ignore_progress

_SAMPLE_STREAM = 2


@dataclass(frozen=True)
class Egop:
    samples: int | None = None  # M; by default one a parameter, or four a rank
    scale: float = 1.0  # the standard deviation of ρ
    by_layer: bool = False  # a basis for each array
    rank: int | None = None  # find only this many eigenvectors
    literal: bool = False  # samples in fixed axes, the solver's signs, and θ̃₀ = θ₀
    kronecker: bool = False  # a basis for each side of each array

    def __post_init__(self) -> None:
        checks.positive(self.scale, "the EGOP's scale")
        checks.switch(self.by_layer, "the EGOP's by_layer")
        checks.switch(self.literal, "the EGOP's literal")
        if checks.switch(self.kronecker, "the EGOP's kronecker") and (
            self.by_layer or self.literal
        ):
            raise InputError("the kronecker basis is neither by layer nor the paper's literal form")
        for name in ("samples", "rank"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(
                    self, name, checks.count(value, f"the EGOP's {name}", most=10**7)
                )


@dataclass(frozen=True, eq=False)
class Basis(ABC):
    """The orthogonal V of θ = Vθ̃. Coordinates θ̃ have the shapes of the parameters."""

    spectra: list[Array]  # each block's eigenvalues, largest first
    warnings: tuple[str, ...]

    @abstractmethod
    def to_params(self, coordinates: Params) -> Params: ...

    @abstractmethod
    def to_coordinates(self, params: Params) -> Params: ...

    def matrix(self, like: Params) -> Array:
        """V itself, over `flatten(like)`."""
        axes = np.eye(flatten(like).size)
        return np.array([flatten(self.to_params(unflatten(axis, like))) for axis in axes]).T


@dataclass(frozen=True, eq=False)
class _FlatBasis(Basis):
    blocks: list[tuple[slice, Rotation]]
    frame: Array | None  # the blocks act on parameters whose inputs are in this frame

    def to_params(self, coordinates: Params) -> Params:
        vector = flatten(coordinates)
        parts = [rotation.apply(vector[part]) for part, rotation in self.blocks]
        params = unflatten(np.concatenate(parts), coordinates)
        return params if self.frame is None else turn_first_layer(params, self.frame)

    def to_coordinates(self, params: Params) -> Params:
        vector = flatten(params if self.frame is None else turn_first_layer(params, self.frame.T))
        parts = [rotation.undo(vector[part]) for part, rotation in self.blocks]
        return unflatten(np.concatenate(parts), params)


@dataclass(frozen=True, eq=False)
class _KroneckerBasis(Basis):
    blocks: list[Block]  # one for each array

    def to_params(self, coordinates: Params) -> Params:
        pairs = zip(self.blocks, coordinates, strict=True)
        return [block.to_params(block.join([array]))[0] for block, array in pairs]

    def to_coordinates(self, params: Params) -> Params:
        pairs = zip(self.blocks, params, strict=True)
        return [block.split(block.to_coordinates([array]))[0] for block, array in pairs]


def find_basis(
    objective: Objective,
    start: Params,
    egop: Egop,
    seed: int = 0,
    points: Sequence[Params] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Basis:
    """The eigenbasis of the EGOP at the given points, or at points drawn from the seed."""
    if egop.kronecker:
        return _kronecker_basis(objective, start, egop, seed, on_progress)
    sizes = [array.size for array in start]
    widths = sizes if egop.by_layer else [sum(sizes)]
    count = len(points or ()) or egop.samples or sample_count(max(widths), egop.rank)
    checks.fits_in_memory(
        _floats_needed(egop, widths, count, start[0].shape[-1]),
        f"an EGOP of {sum(widths):,} parameters from {count:,} samples",
        "take it by layer, of low rank, from fewer samples, or in the kronecker basis",
    )
    frame, warnings = (None, []) if egop.literal else _frame_of(objective, start)
    drawn = _draw(start, frame, egop.scale, count, seed) if points is None else points
    gradients = _gradients(objective, drawn, frame, (count, sum(sizes)), on_progress)

    blocks, spectra = [], []
    for index, ends in enumerate(pairwise(accumulate(widths, initial=0))):
        part = slice(*ends)
        rotation, singular = _eigenbasis(gradients[:, part], egop)
        blocks.append((part, rotation))
        spectra.append(singular**2 / count)
        name = f"the EGOP of array {index + 1}" if egop.by_layer else "the EGOP"
        warnings += _doubts(singular, _wanted(egop, widths[index]), name)
    return _FlatBasis(spectra, tuple(warnings), blocks, frame)


def full_basis_fits(egop: Egop, parameters: int, inputs: int) -> bool:
    count = egop.samples or sample_count(parameters, egop.rank)
    return 8 * _floats_needed(egop, [parameters], count, inputs) <= checks.MEMORY_LIMIT


def _kronecker_basis(
    objective: Objective, start: Params, egop: Egop, seed: int, on_progress: OnProgress
) -> Basis:
    members = [
        Member(Layout(f"array {n + 1}", a.shape), a, str(n), channels=None if n else a.shape[-1])
        for n, a in enumerate(start)
    ]
    search = BlockSearch(members, "kronecker", egop.rank, egop.samples, seed)
    if objective.inputs is not None:
        search.inputs["array 1"].add(objective.inputs)
    found = search.run(objective.gradient, egop.scale, on_progress)
    return _KroneckerBasis(found.spectra, tuple(found.warnings), found.blocks)


def reparameterized(objective: Objective, basis: Basis) -> Objective:
    """θ̃ ↦ L(Vθ̃)."""

    def gradient(coordinates: Params) -> Params:
        return basis.to_coordinates(objective.gradient(basis.to_params(coordinates)))

    def hessian(coordinates: Params) -> Array:
        assert objective.hessian is not None
        matrix = basis.matrix(coordinates)
        return np.asarray(matrix.T @ objective.hessian(basis.to_params(coordinates)) @ matrix)

    def value(coordinates: Params) -> float:
        assert objective.value is not None
        return objective.value(basis.to_params(coordinates))

    def batches() -> Iterator[Objective]:
        return (reparameterized(batch, basis) for batch in objective.each_step())

    return Objective(
        gradient,
        objective.hessian and hessian,
        objective.batches and batches,
        value=objective.value and value,
    )


def egop_iterates(
    optimizer: Optimizer | JointOptimizer,
    objective: Objective,
    start: Params,
    steps: int,
    basis: Basis,
    literal: bool = False,
    seed: int = 0,
) -> Iterator[Params]:
    """The iterates θₜ = Vθ̃ₜ. The literal form takes `start` for θ̃₀, as Theorem 5 does."""
    first = start if literal else basis.to_coordinates(start)
    return map(
        basis.to_params, iterates(optimizer, reparameterized(objective, basis), first, steps, seed)
    )


def _wanted(egop: Egop, width: int) -> int:
    return min(egop.rank or width, width)


def _floats_needed(egop: Egop, widths: list[int], count: int, inputs: int) -> int:
    # The gradients, the solver's work on the widest block, the frame, and all the bases.
    floats = count * sum(widths) + 6 * max(widths) * count + 3 * inputs**2
    return floats + sum(width * _wanted(egop, width) for width in widths)


def _frame_of(objective: Objective, start: Params) -> tuple[Array, list[str]]:
    """The first layer's rows decide the frame. Where they are too few, the data helps."""
    rows = np.atleast_2d(start[0])
    frame, decided = input_frame(rows)
    if decided < len(frame):
        more = objective.gradient(start)[0] if objective.inputs is None else objective.inputs
        frame, decided = input_frame(np.vstack([rows, more]))
    if decided == len(frame):
        return frame, []
    return frame, [
        f"the initial weights and the data have rank {decided} of {len(frame)}, so they fix no "
        "input frame, and the run may not be equivariant"
    ]


def _draw(
    like: Params, frame: Array | None, scale: float, count: int, seed: int
) -> Iterator[Params]:
    rng = np.random.default_rng([seed, _SAMPLE_STREAM])
    for _ in range(count):
        point = [scale * rng.standard_normal(array.shape) for array in like]
        yield point if frame is None else turn_first_layer(point, frame)


def _gradients(
    objective: Objective,
    points: Iterable[Params],
    frame: Array | None,
    shape: tuple[int, int],
    on_progress: OnProgress,
) -> Array:
    gradients = np.empty(shape)
    with np.errstate(all="ignore"):
        for row, point in enumerate(points):
            on_progress(row / len(gradients))
            grad = objective.gradient(point)
            gradients[row] = flatten(grad if frame is None else turn_first_layer(grad, frame.T))
    return gradients


def _eigenbasis(gradients: Array, egop: Egop) -> tuple[Rotation, Array]:
    width = gradients.shape[1]
    singular, vectors = decompose(gradients)
    if egop.literal and egop.rank is None:
        return DenseRotation(
            vectors if len(singular) == width else np.linalg.svd(gradients)[2].T
        ), singular
    found = min(_wanted(egop, width), _rank(singular))
    if found < width:
        return completed(vectors[:, :found]), singular
    # Each vector points along the first sampled gradient that is clearly not orthogonal to it.
    products = gradients @ vectors
    sizes = np.abs(products)
    first = np.argmax(sizes > 1e-3 * sizes.max(axis=0), axis=0)
    return DenseRotation(vectors * np.sign(products[first, np.arange(width)])), singular


def _rank(singular: Array) -> int:
    return int(np.sum(singular > RESOLUTION * singular[0]))


def _doubts(singular: Array, wanted: int, name: str) -> list[str]:
    rank, doubts = _rank(singular), []
    if rank < wanted:
        doubts.append(
            f"{name} has rank {rank} of {wanted}: the gradients do not decide the rest of its "
            "basis, so equivariance is not promised"
        )
    return doubts + repetition_doubts(singular[: min(rank, wanted + 1)], name)
