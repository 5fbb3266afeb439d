"""Finding an EGOP basis in blocks, for the engine's networks and for PyTorch's.

A sampled parameter is (θ₀ + noise)/√2, with normal noise as large as θ₀. All that is random is
either the same on rotated data, or turns with it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array, Params, squared_norm
from verify.engine.bases import DenseRotation, completed
from verify.engine.blocks import Block, Layout, Side, as_row
from verify.engine.frames import InputMixtures, NormalRows
from verify.engine.spectra import (
    decompose,
    repetition_doubts,
    rounding_share,
    sample_count,
)
from verify.results import OnProgress, ignore_progress

BASES = ("kronecker", "layer", "full")
KRONECKER_SAMPLES = 50
MOST_KRONECKER_SAMPLES = 1000
# A side keeps its gradients whole up to this many numbers, and random mixtures of their rows after.
_EXACT_FLOATS = 2**19
_LEAST_ROWS_PER_DIRECTION = 3


@dataclass(frozen=True, eq=False)
class Member:
    """An array that gets a basis."""

    layout: Layout
    start: Array
    layer: str  # a weight and its bias share one
    group: int = 0  # a full basis stays within a group, as an optimizer's settings do
    channels: int | None = None  # of its inputs, if those are the data

    @property
    def precision(self) -> float:
        return float(np.finfo(self.start.dtype).eps)


@dataclass(frozen=True, eq=False)
class FoundBlocks:
    blocks: list[Block]
    spectra: list[Array]  # each side's eigenvalues, largest first
    mean_squares: dict[str, float]  # of each array's sampled gradients
    warnings: list[str]


class BlockSearch:
    """Making it refuses a basis past the memory limit. Give the data to `inputs`, then `run`."""

    def __init__(
        self,
        members: Sequence[Member],
        basis: str,
        rank: int | None,
        samples: int | None,
        seed: int,
    ) -> None:
        self._members, self._rank = members, rank
        self._rng = np.random.default_rng(seed)
        self._two_sided = basis == "kronecker"
        self._blocks = _partition(members, basis)
        self.samples = samples or max(map(self._default_samples, self._blocks))
        self._check_size(basis)
        self.inputs = {
            member.layout.name: InputMixtures(member.channels, self._rng)
            for member in members
            if member.channels
        }

    def run(
        self,
        gradient: Callable[[Params], Params],
        scale: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> FoundBlocks:
        """`gradient` takes and gives an array for each member.

        With a `scale`, the samples are normal noise of that size alone.
        """
        members, warnings = self._members, list[str]()
        frames = {member: self._frame(member, warnings) for member in members}
        normal = {
            each: NormalRows(each.layout.sides[1], frames[each], each.start.dtype, self._rng)
            for each in members
        }
        sizes = {member: _size_of(member) for member in members}
        stacks = [[np.empty(shape) for shape in self._stack_shapes(b)] for b in self._blocks]
        squares = dict.fromkeys(members, 0.0)
        for sample in range(self.samples):
            on_progress(sample / self.samples)
            point = [_sample(each, normal[each], scale, sizes[each]) for each in members]
            with np.errstate(all="ignore"):
                grads = dict(zip(members, gradient(point), strict=True))
                for member, grad in grads.items():
                    squares[member] += float(squared_norm(grad)) / self.samples
                for block, sides in zip(self._blocks, stacks, strict=True):
                    counts = [len(stack) // self.samples for stack in sides]
                    added = self._rows(block, counts, grads, frames, normal)
                    for stack, count, rows in zip(sides, counts, added, strict=True):
                        stack[sample * count : (sample + 1) * count] = rows
        found = FoundBlocks(
            [], [], {m.layout.name: total / m.layout.size for m, total in squares.items()}, warnings
        )
        for block in self._blocks:
            layers = {member.layer for member in block}
            size = math.sqrt(sum(total for m, total in squares.items() if m.layer in layers))
            self._add_block(found, block, stacks.pop(0), [frames[m] for m in block], size)
        return found

    def _widths(self, block: list[Member]) -> list[int]:
        """Of the inputs' side, and of the outputs' if there is one."""
        if self._two_sided and len(block[0].layout.shape) > 1:
            return list(block[0].layout.sides[::-1])
        return [sum(member.layout.size for member in block)]

    def _wanted(self, width: int) -> int:
        return min(self._rank or width, width)

    def _default_samples(self, block: list[Member]) -> int:
        widths = self._widths(block)
        if not self._two_sided:
            return sample_count(widths[0], self._rank)
        # A thin matrix gives its long side only a few rows a sample.
        needed = 2 * self._wanted(max(widths)) // min(widths) if len(widths) == 2 else 0
        return min(max(needed, KRONECKER_SAMPLES), MOST_KRONECKER_SAMPLES)

    def _stack_shapes(self, block: list[Member]) -> list[tuple[int, int]]:
        widths = self._widths(block)
        if len(widths) == 1:
            return [(self.samples, widths[0])]
        shapes = []
        for width, other in (widths, widths[::-1]):
            rows = max(_LEAST_ROWS_PER_DIRECTION * self._wanted(width), _EXACT_FLOATS // width)
            shapes.append((self.samples * min(other, math.ceil(rows / self.samples)), width))
        return shapes

    def _check_size(self, basis: str) -> None:
        shapes = [shape for block in self._blocks for shape in self._stack_shapes(block)]
        # The gradients and the bases, the solver's work on the largest, and the frames.
        floats = sum(
            rows * width + 3 * width * min(rows, self._wanted(width)) for rows, width in shapes
        )
        floats += max(2 * rows * width + 4 * min(rows, width) * width for rows, width in shapes)
        floats += sum(10 * each.layout.sides[1] ** 2 for each in self._members if each.channels)
        total = sum(member.layout.size for member in self._members)
        checks.fits_in_memory(
            floats,
            f"the {basis} basis of {total:,} parameters from {self.samples:,} samples",
            "give it a rank or fewer samples"
            + (", or fewer inputs" if self._two_sided else ", or take the kronecker basis"),
        )

    def _frame(self, member: Member, warnings: list[str]) -> Array | None:
        if not member.channels:
            return None
        mixtures, channels = self.inputs[member.layout.name], member.channels
        kernel = member.layout.sides[1] // channels
        weights = member.layout.as_matrix(member.start).reshape(-1, channels, kernel)
        rows = weights.swapaxes(1, 2).reshape(-1, channels).astype(float)
        frame, decided = mixtures.frame(rows, member.precision)
        if decided < channels and mixtures.rows < channels:
            warnings.append(
                f"the data has {mixtures.rows} rows for the {channels} inputs of "
                f"{member.layout.name}, so equivariance is not promised on any other rows"
            )
        return frame if kernel == 1 else np.kron(frame, np.eye(kernel))

    def _rows(
        self,
        block: list[Member],
        counts: list[int],
        grads: dict[Member, Array],
        frames: dict[Member, Array | None],
        normal: dict[Member, NormalRows],
    ) -> Params:
        """What one gradient adds to each side. Mixing its rows keeps the EGOP's expectation."""
        if len(counts) == 1:
            layouts = [member.layout for member in block]
            return [as_row(layouts, [frames[m] for m in block], [grads[m] for m in block])]
        (member,), (of_inputs, of_outputs) = block, counts
        rows = matrix = member.layout.as_matrix(grads[member])
        columns = matrix.T
        if of_inputs < len(rows):
            mixing = self._rng.standard_normal((of_inputs, len(rows)), matrix.dtype)
            rows = mixing @ rows / math.sqrt(of_inputs)
        if of_outputs < len(columns):
            columns = normal[member].draw(of_outputs) @ columns / math.sqrt(of_outputs)
        return [rows, columns]

    def _add_block(
        self,
        found: FoundBlocks,
        block: list[Member],
        stacks: Params,
        frames: list[Array | None],
        size: float,
    ) -> None:
        name = block[0].layout.name if len(block) == 1 else "the parameters"
        precision = max(member.precision for member in block)
        plans: list[tuple[str, Array | None]] = [(name, None)]
        if len(stacks) == 2:
            plans = [(f"the inputs of {name}", frames[0]), (f"the outputs of {name}", None)]
            frames = [None]
        sides = []
        for stack, (subject, frame) in zip(stacks, plans, strict=True):
            width = stack.shape[1]
            singular, vectors = decompose(stack, precision)
            floor = rounding_share(precision) * size * math.sqrt(self.samples / width)
            rank, wanted = int(np.sum(singular > floor)), self._wanted(width)
            sides.append(self._side(vectors[:, : min(rank, wanted)], frame))
            found.spectra.append(singular**2 / self.samples)
            kept = singular[: min(rank, wanted + 1)]
            found.warnings.extend(repetition_doubts(kept, f"the EGOP of {subject}", precision))
        layouts = [member.layout for member in block]
        found.blocks.append(Block(layouts, frames, sides[0], (*sides, None)[1], size))

    def _side(self, vectors: Array, frame: Array | None) -> Side:
        """Signs, and the directions that the gradients leave open, are fixed in the frame."""
        width, count = vectors.shape
        if count == width:
            probe = self._rng.standard_normal(width)
            signs = np.where((probe if frame is None else frame @ probe) @ vectors < 0, -1, 1)
            return Side(DenseRotation(vectors * signs), count)
        if frame is None and 3 * count < width:
            return Side(completed(vectors), count)
        if frame is None:
            return Side(DenseRotation(np.linalg.qr(vectors, mode="complete")[0]), count)
        return Side(
            DenseRotation(frame @ np.linalg.qr(frame.T @ vectors, mode="complete")[0]), count
        )


def _partition(members: Sequence[Member], basis: str) -> list[list[Member]]:
    if basis != "full":
        return [[member] for member in members]
    blocks: dict[tuple[int, np.dtype], list[Member]] = {}
    # Directions that the data lacks must come last, where completing a basis leaves them alone.
    for member in sorted(members, key=lambda each: each.channels is not None):
        blocks.setdefault((member.group, member.start.dtype), []).append(member)
    return list(blocks.values())


def _sample(member: Member, normal: NormalRows, scale: float | None, size: float) -> Array:
    noise = member.layout.as_array(normal.draw(member.layout.sides[0]))
    return (member.start + size * noise) * math.sqrt(0.5) if scale is None else scale * noise


def _size_of(member: Member) -> float:
    """The root mean square of its start, or for zeros that of a usual initialization."""
    start = member.start.astype(float)
    return math.sqrt(squared_norm(start) / start.size) or (3 * member.layout.sides[1]) ** -0.5
