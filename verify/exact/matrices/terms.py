"""Matrix expressions. Building one checks its shapes and simplifies nothing.

SymPy's own matrix expressions rewrite themselves as they are built, so a proof could not name
the rules that it used.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Symbol

from verify.errors import InputError
from verify.exact.logic.formulas import exact_term

Shape = tuple[Expr, Expr]

ORTHOGONAL_KINDS = ("permutation", "signed-permutation", "orthogonal")
SYMMETRIC_KINDS = ("symmetric", "positive-definite")
SQUARE_KINDS = (*ORTHOGONAL_KINDS, *SYMMETRIC_KINDS, "invertible")
KINDS = ("general", "positive", *SQUARE_KINDS)
# Every identity is also evaluated, so a size that is written out must be small.
LARGEST_SIZE = 32


@dataclass(frozen=True, repr=False)
class Term:
    """An operation on `args`. `data` is whatever else it needs, such as a name or a factor."""

    op: str
    shape: Shape
    args: tuple["Term", ...] = ()
    data: Any = None

    # Keeps SymPy and NumPy from taking over `scalar * term`.
    _op_priority = 100.0
    __array_ufunc__ = None

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.shape, self.args, self.data))

    def __repr__(self) -> str:
        from verify.exact.matrices.printing import as_text

        return as_text(self)

    def __add__(self, other: "Term") -> "Term":
        return Term("sum", common_shape("add", self, other), (self, other))

    def __radd__(self, other: "Term") -> "Term":
        return checked(other) + self

    def __neg__(self) -> "Term":
        return -1 * self

    def __sub__(self, other: "Term") -> "Term":
        return self + -checked(other)

    def __rsub__(self, other: "Term") -> "Term":
        return checked(other) - self

    def __mul__(self, factor: Any) -> "Term":
        return Term("scale", self.shape, (self,), _scalar(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "Term":
        return self.__mul__(1 / _scalar(divisor))

    def __matmul__(self, other: "Term") -> "Term":
        if self.shape[1] != checked(other).shape[0]:
            raise InputError(f"cannot multiply {_described(self)} by {_described(other)}")
        return Term("product", (self.shape[0], other.shape[1]), (self, other))

    @property
    def T(self) -> "Term":
        return Term("transpose", (self.shape[1], self.shape[0]), (self,))

    def named(self, name: str) -> "Term":
        """The same matrix, printed under a name."""
        return Term("named", self.shape, (self,), name)


def symbol(name: str, rows: Any, columns: Any = 1, kind: str = "general") -> Term:
    """Any real matrix of that kind. A size is a whole number, or made of integer symbols."""
    if kind not in KINDS:
        raise InputError(f"a matrix's kind is one of {', '.join(KINDS)}, not {kind!r}")
    term = Term("symbol", _shape(rows, columns), data=(name, kind))
    return _square(term, f"be {kind}") if kind in SQUARE_KINDS else term


def explicit(rows: Sequence[Sequence[Any]]) -> Term:
    """A matrix with the given exact entries."""
    nested = all(isinstance(row, Sequence) for row in rows)
    if not nested or len({len(row) for row in rows}) != 1:
        raise InputError("an explicit matrix needs rows of one length")
    entries = tuple(tuple(map(_scalar, row)) for row in rows)
    return Term("explicit", _shape(len(rows), len(rows[0])), data=entries)


def eye(size: Any) -> Term:
    return Term("eye", _shape(size, size))


def zeros(rows: Any, columns: Any = 1) -> Term:
    return Term("zeros", _shape(rows, columns))


def inverse(matrix: Term) -> Term:
    return Term("inverse", _square(matrix, "be inverted").shape, (matrix,))


def power(matrix: Term, exponent: Any) -> Term:
    """A power taken on the eigenvalues. It is defined for a positive definite matrix."""
    return Term("power", _square(matrix, "have a power").shape, (matrix,), _scalar(exponent))


def kron(left: Term, right: Term) -> Term:
    rows, columns = (a * b for a, b in zip(checked(left).shape, checked(right).shape, strict=True))
    return Term("kron", (sympy.expand(rows), sympy.expand(columns)), (left, right))


def vec(matrix: Term) -> Term:
    """The columns, one below the other."""
    rows, columns = checked(matrix).shape
    return Term("vec", (sympy.expand(rows * columns), sympy.S.One), (matrix,))


def mat(vector: Term, rows: Any, columns: Any) -> Term:
    """Undoes `vec`."""
    term = Term("mat", _shape(rows, columns), (vector,))
    if checked(vector).shape != vec(term).shape:
        raise InputError(f"{_described(vector)} does not fill a {rows}×{columns} matrix")
    return term


def stack(top: Term, bottom: Term) -> Term:
    if checked(top).shape[1] != checked(bottom).shape[1]:
        raise InputError(f"cannot stack {_described(top)} on {_described(bottom)}")
    return Term("stack", (top.shape[0] + bottom.shape[0], top.shape[1]), (top, bottom))


def split(matrix: Term, rows: Any) -> tuple[Term, Term]:
    """The first so many rows, and the others."""
    total, columns = checked(matrix).shape
    sizes = _shape(rows, total - _size(rows))
    top, bottom = (Term("rows", (sizes[i], columns), (matrix,), (i, sizes)) for i in (0, 1))
    return top, bottom


def block_diagonal(first: Term, second: Term) -> Term:
    rows, columns = (
        a + b for a, b in zip(checked(first).shape, checked(second).shape, strict=True)
    )
    return Term("blocks", (rows, columns), (first, second))


def entrywise(formula: Callable[..., Any], *matrices: Term) -> Term:
    """A SymPy formula of one entry from each matrix, such as `lambda g, y: g / sqrt(y)`."""
    shape = common_shape("pair the entries of", *matrices)
    return Term("entrywise", shape, matrices, _scalar(formula(*entry_symbols(len(matrices)))))


def unsigned(matrix: Term) -> Term:
    """Each entry's absolute value. It takes the signs off a signed permutation."""
    return Term("unsigned", checked(matrix).shape, (matrix,))


def function(name: str, rows: Any, columns: Any = 1) -> Callable[..., Term]:
    """Any function of matrices with values of that shape."""
    shape = _shape(rows, columns)
    return lambda *matrices: Term("call", shape, tuple(map(checked, matrices)), name)


@dataclass(frozen=True)
class Loss:
    """Any smooth function of a vector, after the linear maps in `inner`."""

    name: str = "l"
    inner: tuple[Term, ...] = ()

    def after(self, matrix: Term) -> "Loss":
        """x ↦ this loss at `matrix @ x`."""
        return Loss(self.name, (*self.inner, checked(matrix)))

    def value(self, point: Term) -> Term:
        return self._derivative(0, point)

    def gradient(self, point: Term) -> Term:
        return self._derivative(1, point)

    def hessian(self, point: Term) -> Term:
        return self._derivative(2, point)

    def _derivative(self, order: int, point: Term) -> Term:
        image = checked(point)
        for matrix in reversed(self.inner):
            image = matrix @ image
        if point.shape[1] != 1:
            raise InputError(f"a loss takes a column vector, not {_described(point)}")
        rows, columns = (point.shape[0] if order > axis else sympy.S.One for axis in (0, 1))
        return Term("loss", (rows, columns), (point, *self.inner), (self.name, order))


def entry_symbols(count: int) -> list[Symbol]:
    """What stands for the entries in an entrywise formula."""
    return [Symbol(f"#{index}", real=True) for index in range(count)]


def parts_of(*terms: Term) -> Iterator[Term]:
    """Each distinct part once, a part before whatever contains it."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)


def scalars_in(*terms: Term) -> set[Symbol]:
    """The scalar symbols, apart from those that are only sizes."""
    formulas = []
    for part in parts_of(*terms):
        if part.op in ("scale", "power", "entrywise"):
            formulas.append(part.data)
        elif part.op == "explicit":
            formulas += [entry for row in part.data for entry in row]
    return {s for formula in formulas for s in formula.free_symbols if s.name[0] != "#"}


def checked(value: Any) -> Term:
    if not isinstance(value, Term):
        raise InputError(f"{value!r} is not a matrix term; make one with the names in `matrices`")
    return value


def common_shape(action: str, *terms: Term) -> Shape:
    if len({checked(term).shape for term in terms}) != 1:
        raise InputError(f"cannot {action} {' and '.join(map(_described, terms)) or 'nothing'}")
    return terms[0].shape


def _scalar(value: Any) -> Expr:
    if isinstance(value, Term):
        raise InputError("a scalar must stand here: multiply matrices with @, or use entrywise()")
    return exact_term(value)


def _size(value: Any) -> Expr:
    size = sympy.expand(_scalar(value))
    whole = size.is_integer and all(s.is_integer and s.is_positive for s in size.free_symbols)
    if not whole or size.is_nonpositive or (size.is_Integer and size > LARGEST_SIZE):
        raise InputError(
            f"a size is a whole number from 1 to {LARGEST_SIZE}, or made of symbols with "
            f"integer=True and positive=True; {value} is neither"
        )
    return size


def _shape(rows: Any, columns: Any) -> Shape:
    return _size(rows), _size(columns)


def _square(matrix: Term, action: str) -> Term:
    if checked(matrix).shape[0] != matrix.shape[1]:
        raise InputError(f"{_described(matrix)} is not square, so it cannot {action}")
    return matrix


def _described(term: Term) -> str:
    return f"{term} ({term.shape[0]} by {term.shape[1]})"
