"""Small exact values for everything that a term leaves open."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Rational, Symbol
from sympy.core.assumptions import check_assumptions

from verify.exact.logic.formulas import symbols_in
from verify.exact.matrices.arithmetic import Exact, NoValueError, Values
from verify.exact.matrices.terms import Shape, Term, parts_of, scalars_in

_ENTRIES = (1, 2, 3, -1, -2)
_SCALARS = tuple(map(sympy.S, (Rational(1, 2), Rational(1, 3), 1, 2, 3, -1, Rational(-1, 2), -2)))
# Cosines and sines that are rational.
_TURNS = ((Rational(3, 5), Rational(4, 5)), (Rational(12, 13), Rational(-5, 13)))
MOST_ENTRIES = 10**5


@dataclass(frozen=True)
class Ridges:
    """The convex loss Σₖ (rₖ·x + sₖ)^dₖ / dₖ, with the rₖ as the rows of `directions`."""

    directions: Values
    offsets: Values
    degrees: tuple[int, ...]

    def __str__(self) -> str:
        x = sympy.Matrix(sympy.symbols(f"x1:{self.directions.shape[1] + 1}"))
        ridges = sympy.Matrix(self.directions) * x + sympy.Matrix(self.offsets)
        return " + ".join(f"({r})^{d}/{d}" for r, d in zip(ridges, self.degrees, strict=True))


class Instance:
    """`numbers` gives the sizes and the scalars. The rest is drawn when it is first needed."""

    def __init__(
        self, terms: Sequence[Term], sizes: Sequence[int], seed: int, quadratic: bool = False
    ) -> None:
        self._random = random.Random(seed)
        self._quadratic = quadratic
        dimensions = symbols_in(*(size for part in parts_of(*terms) for size in part.shape))
        self.numbers: dict[Symbol, Expr] = {
            name: sympy.Integer(sizes[index % len(sizes)]) for index, name in enumerate(dimensions)
        }
        for name in symbols_in(*scalars_in(*terms)):
            if name not in self.numbers:
                self.numbers[name] = self._random.choice(_allowed_values(name))
        self._shapes: dict[Shape, tuple[int, int]] = {}
        self._matrices: dict[Term, Values] = {}
        self._functions: dict[tuple[Any, ...], Values] = {}
        self._losses: dict[tuple[str, int], Ridges] = {}

    def shape(self, term: Term) -> tuple[int, int]:
        if term.shape not in self._shapes:
            rows, columns = (int(size.xreplace(self.numbers)) for size in term.shape)
            self._shapes[term.shape] = rows, columns
        rows, columns = self._shapes[term.shape]
        if min(rows, columns) < 1 or rows * columns > MOST_ENTRIES:
            raise NoValueError
        return rows, columns

    def matrix(self, symbol: Term) -> Values:
        if symbol not in self._matrices:
            self._matrices[symbol] = Exact().array(self._draw(symbol.data[1], *self.shape(symbol)))
        return self._matrices[symbol]

    def coefficients(self, call: Term) -> Values:
        """The C for which the function is C·(1, v + v³), with its arguments' entries as v."""
        inputs = sum(rows * columns for rows, columns in map(self.shape, call.args))
        rows, columns = self.shape(call)
        key = (call.data, rows * columns, inputs)
        if key not in self._functions:
            self._functions[key] = self._integers(rows * columns, inputs + 1)
        return self._functions[key]

    def loss(self, name: str, size: int) -> Ridges:
        if (name, size) not in self._losses:
            directions = np.vstack([np.eye(size, dtype=int), self._integers(1, size)])
            degrees = (*[2] * size, 2 if self._quadratic else 4)
            self._losses[name, size] = Ridges(directions, self._integers(size + 1, 1), degrees)
        return self._losses[name, size]

    def described(self) -> dict[str, str]:
        """What was drawn, as exact text."""
        found = {str(name): str(value) for name, value in self.numbers.items()}
        found |= {str(symbol): matrix_text(value) for symbol, value in self._matrices.items()}
        found |= {name: str(loss) for (name, _), loss in self._losses.items()}
        for (name, *_), value in self._functions.items():
            found[name] = f"{matrix_text(value)} times (1, v + v^3), for its arguments' entries v"
        return found

    def _integers(self, rows: int, columns: int) -> Values:
        return np.reshape(self._random.choices(_ENTRIES, k=rows * columns), (rows, columns))

    def _draw(self, kind: str, rows: int, columns: int) -> Values:
        if kind in ("permutation", "signed-permutation"):
            order = np.eye(rows, dtype=int)[self._random.sample(range(rows), rows)]
            return order if kind == "permutation" else order * np.sign(self._integers(rows, 1))
        if kind == "orthogonal":
            return self._orthogonal(rows)
        free = self._integers(rows, columns)
        if kind == "invertible":
            # Triangular factors with no 0 on their diagonals.
            upper = np.triu(np.sign(free), 1) + np.diag(np.clip(np.diag(free), -1, 2))
            return np.array(upper @ (np.tril(free == 1, -1) + np.eye(rows, dtype=int)))
        if kind == "positive-definite":
            return np.array(free @ free.T + np.eye(rows, dtype=int))
        if kind == "symmetric":
            return np.array(free + free.T)
        return np.abs(free) if kind == "positive" else free

    def _orthogonal(self, size: int) -> Values:
        """Turns of neighbouring axes, after a reflection one time in three."""
        matrix = Exact().array(np.eye(size, dtype=int))
        matrix[0] *= self._random.choice((1, 1, -1))
        for axis in range(size - 1):
            cos, sin = self._random.choice(_TURNS)
            matrix[axis : axis + 2] = np.array([[cos, -sin], [sin, cos]]) @ matrix[axis : axis + 2]
        return matrix


def matrix_text(values: Values) -> str:
    """A column is written as a flat list."""
    rows = values[:, 0] if values.shape[1] == 1 else values
    return str(rows.tolist())


def _allowed_values(name: Symbol) -> list[Expr]:
    return [value for value in _SCALARS if check_assumptions(value, name)]
