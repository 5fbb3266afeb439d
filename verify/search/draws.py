"""Small exact values for the matrices, functions and laws that a formula leaves open."""

import random
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from verify.search.matching import Values
from verify.terms import matrices
from verify.terms.analysis import empirical
from verify.terms.binding import SMOOTH, function_of, substitute
from verify.terms.term import (
    ONE,
    Sort,
    Term,
    everywhere_in,
    number,
    plain_sort,
    symbols_in,
    variable,
)

_ENTRIES = (1, 2, 3, -1, -2)
# Cosines and sines that are rational.
_TURNS = ((Fraction(3, 5), Fraction(4, 5)), (Fraction(12, 13), Fraction(-5, 13)))
_V = variable("v")


def size_symbols(formulas: Sequence[Term]) -> list[Term]:
    """The variables and functions that sizes are made of."""
    sizes = (size for part in everywhere_in(*formulas) for size in part.shape)
    open_symbols = symbols_in(*formulas)
    return [s for s in symbols_in(*sizes) if s in open_symbols and s.sort.kind == "positive"]


class Draws:
    """With `simple`, a loss is quadratic and any other function is affine."""

    def __init__(self, seed: int, simple: bool) -> None:
        self.random, self._simple = random.Random(seed), simple

    def completed(
        self, formulas: Sequence[Term], given: Mapping[Term, Term], sizes: Sequence[int]
    ) -> Values:
        """The given values, and one for each other symbol."""
        values = dict(given)
        counted = size_symbols(formulas)
        for index, symbol in enumerate(counted):
            size = number(sizes[index % len(sizes)])
            values.setdefault(symbol, size if symbol.op == "variable" else function_of([_V], size))
        fixed = {symbol: values[symbol] for symbol in counted}
        drawn = {symbol: size for symbol, size in fixed.items() if symbol not in given}
        values = {symbol: substitute(value, drawn) for symbol, value in values.items()}
        calls = {p.args[0]: p for p in everywhere_in(*formulas) if p.op == "call"}
        for symbol in (symbol for symbol in symbols_in(*formulas) if symbol not in values):
            if symbol.op == "function":
                values[symbol] = self._function(symbol.sort, substitute(calls[symbol], fixed))
            else:
                values[symbol] = self.value(substitute(symbol, fixed).sort)
        return values

    def value(self, sort: Sort) -> Term:
        if sort.base == "real":
            sign = -1 if sort.kind in ("negative", "nonpositive") else 1
            entry = self.random.choice(_ENTRIES)
            return number(entry if sort.kind in ("general", "nonzero") else sign * abs(entry))
        rows, columns = (int(size.value) for size in sort.shape)
        if sort.base == "law":
            return empirical(_explicit(self._integers(rows, 2)))
        return _explicit(self._matrix(sort.kind, rows, columns))

    def _function(self, sort: Sort, call: Term) -> Term:
        inputs = [variable(f"z{i + 1}", plain_sort(arg)) for i, arg in enumerate(call.args[1:])]
        if sort.kind == SMOOTH:
            return function_of(inputs, self._loss(inputs[0]))
        result = self.value(sort._replace(shape=call.shape))
        if sort.kind != "general" or sort.integer or sort.base == "law":
            return function_of(inputs, result)
        if sort.base == "real":
            reals = (z for z in inputs if z.sort.base == "real" and not self._simple)
            return function_of(
                inputs, reduce(lambda sum, z: sum + self.value(sort) * z, reals, result)
            )
        count = int(matrices.vec(result).shape[0].value)
        for z in (z for z in inputs if z.sort.base == "matrix"):
            column = z if z.shape[1] is ONE else matrices.vec(z)
            if not self._simple:
                column = matrices.entrywise(function_of([_V], _V + _V ** number(3)), column)
            mixed = matrices.product(
                _explicit(self._integers(count, int(column.shape[0].value))), column
            )
            result = matrices.plus(
                result, mixed if call.shape[1] is ONE else matrices.mat(mixed, *call.shape)
            )
        return function_of(inputs, result)

    def _loss(self, point: Term) -> Term:
        """The convex loss Σₖ (xₖ + sₖ)²/2 + (r·x + s)ᵈ/d."""
        size, terms = int(point.shape[0].value), []
        for directions, degree in (
            (np.eye(size, dtype=int), 2),
            (self._integers(1, size), 2 if self._simple else 4),
        ):
            offsets, ones = self._integers(len(directions), 1), np.ones((1, len(directions)), int)
            ridges = matrices.plus(
                matrices.product(_explicit(directions), point), _explicit(offsets)
            )
            powers = matrices.entrywise(
                function_of([_V], _V ** number(degree) / number(degree)), ridges
            )
            terms.append(matrices.product(_explicit(ones), powers))
        return matrices.plus(*terms)

    def _integers(self, rows: int, columns: int) -> Any:
        return np.reshape(self.random.choices(_ENTRIES, k=rows * columns), (rows, columns))

    def _matrix(self, kind: str, rows: int, columns: int) -> Any:
        if kind in ("permutation", "signed-permutation"):
            order = np.eye(rows, dtype=int)[self.random.sample(range(rows), rows)]
            return order if kind == "permutation" else order * np.sign(self._integers(rows, 1))
        if kind == "orthogonal":
            return self._orthogonal(rows)
        free = self._integers(rows, columns)
        if kind in matrices.SYMMETRIC_KINDS:
            definite = np.eye(rows, dtype=int) * (kind == "positive-definite")
            return free + free.T if kind == "symmetric" else free @ free.T + definite
        if kind == "invertible":
            # Triangular factors with no 0 on their diagonals.
            upper = np.triu(np.sign(free), 1) + np.diag(np.clip(np.diag(free), -1, 2))
            free = upper @ (np.tril(free == 1, -1) + np.eye(rows, dtype=int))
        drawn = np.abs(free) if kind in ("positive", "nonnegative") else free
        # A matrix that is symmetric by luck would have a power, which others of its kind lack.
        lucky = rows == columns > 1 and np.array_equal(drawn, drawn.T)
        return self._matrix(kind, rows, columns) if lucky else drawn

    def _orthogonal(self, size: int) -> Any:
        """Turns of neighbouring axes, after a reflection one time in three."""
        matrix = np.eye(size, dtype=int).astype(object)
        matrix[0] *= self.random.choice((1, 1, -1))
        for axis in range(size - 1):
            cos, sin = self.random.choice(_TURNS)
            matrix[axis : axis + 2] = np.array([[cos, -sin], [sin, cos]]) @ matrix[axis : axis + 2]
        return matrix


def _explicit(array: Any) -> Term:
    return matrices.explicit([[number(x) for x in row] for row in array.tolist()])
