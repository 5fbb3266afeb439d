"""What matrix claims are written in. A claims file knows this module as `matrices`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from verify.errors import InputError
from verify.kernel.arithmetic import Exact, NoValueError
from verify.kernel.evaluation import Evaluation
from verify.ledger.values import Function, Matrix, as_symbol, as_term, for_author, matrix_term
from verify.search.floats import Floating
from verify.terms import analysis
from verify.terms import matrices as terms
from verify.terms.binding import (
    SMOOTH,
    applied,
    fresh_name,
    function_of,
    function_symbol,
    substitute,
)
from verify.terms.polynomials import canonical
from verify.terms.term import FIRST_ARGUMENT, ONE, Sort, Term, variable

__all__ = [
    "Loss", "block_diagonal", "empirical", "entry", "entrywise", "every", "explicit", "eye",
    "function", "gradient", "image", "in_floats", "inverse", "is_kind", "kron", "law", "mat",
    "mean", "power", "split", "stack", "symbol", "unsigned", "vec", "worked_out", "zeros",
]  # fmt: skip


def symbol(name: str, rows: Any, columns: Any = 1, kind: str = "general") -> Matrix:
    """Any real matrix of that kind. A size is a whole number, or made of integer symbols."""
    return Matrix(variable(str(name), terms.matrix_sort(as_term(rows), as_term(columns), kind)))


def explicit(rows: Sequence[Sequence[Any]]) -> Matrix:
    """A matrix with the given exact entries."""
    if not all(isinstance(row, Sequence) for row in rows):
        raise InputError("an explicit matrix needs rows of one length")
    return Matrix(terms.explicit([[as_term(entry) for entry in row] for row in rows]))


def eye(size: Any) -> Matrix:
    return Matrix(terms.eye(_size(size)))


def zeros(rows: Any, columns: Any = 1) -> Matrix:
    return Matrix(terms.shaped("zeros", _size(rows), _size(columns)))


def inverse(matrix: Matrix) -> Matrix:
    return Matrix(terms.inverse(matrix_term(matrix)))


def power(matrix: Matrix, exponent: Any) -> Matrix:
    """A power taken on the eigenvalues. It is defined for a positive definite matrix."""
    return Matrix(terms.power(matrix_term(matrix), as_term(exponent)))


def kron(left: Matrix, right: Matrix) -> Matrix:
    return Matrix(terms.kron(matrix_term(left), matrix_term(right)))


def vec(matrix: Matrix) -> Matrix:
    """The columns, one below the other."""
    return Matrix(terms.vec(matrix_term(matrix)))


def mat(vector: Matrix, rows: Any, columns: Any) -> Matrix:
    """Undoes `vec`."""
    return Matrix(terms.mat(matrix_term(vector), _size(rows), _size(columns)))


def stack(top: Matrix, bottom: Matrix) -> Matrix:
    return Matrix(terms.stack(matrix_term(top), matrix_term(bottom)))


def split(matrix: Matrix, rows: Any) -> tuple[Matrix, Matrix]:
    """The first so many rows, and the others."""
    top, bottom = terms.split(matrix_term(matrix), as_term(rows))
    return Matrix(top), Matrix(bottom)


def block_diagonal(first: Matrix, second: Matrix) -> Matrix:
    return Matrix(terms.block_diagonal(matrix_term(first), matrix_term(second)))


def entrywise(formula: Callable[..., Any], *matrices: Matrix) -> Matrix:
    """A SymPy formula of one entry from each matrix, such as `lambda g, y: g / sqrt(y)`."""
    term = _at_each_place(formula, matrices)
    terms.shape_of(term)
    return Matrix(term)


def every(condition: Callable[..., Any], *matrices: Matrix) -> Any:
    """The formula that the entries meet a condition at each place, such as `lambda v: v >= 0`."""
    return for_author(_at_each_place(condition, matrices))


def _at_each_place(formula: Callable[..., Any], matrices: Sequence[Matrix]) -> Term:
    marks = [variable(f"#{index}") for index in range(len(matrices))]
    body = as_term(formula(*map(for_author, marks)))
    entries = [variable(fresh_name(f"z{i + 1}", set(body.variables))) for i in range(len(marks))]
    function = function_of(entries, substitute(body, dict(zip(marks, entries, strict=True))))
    return terms.entrywise(function, *map(matrix_term, matrices))


def unsigned(matrix: Matrix) -> Matrix:
    """Each entry's absolute value. It takes the signs off a signed permutation."""
    return Matrix(terms.unsigned(matrix_term(matrix)))


def entry(matrix: Matrix, row: Any = 0, column: Any = 0) -> Any:
    """One entry as a real number, counted from 0."""
    term = terms.entry(matrix_term(matrix), as_term(row), as_term(column))
    for index, size in zip(term.args[1:], matrix.term.shape, strict=True):
        gaps = (canonical(gap) for gap in (index, size - ONE - index))
        if any(gap.op == "number" and (gap.value < 0 or gap.value % 1) for gap in gaps):
            raise InputError(f"{terms.described(matrix.term)} has no entry there: count from 0")
    return for_author(term)


def is_kind(matrix: Matrix, kind: str) -> Any:
    """The formula that the matrix is of a kind, such as `orthogonal` or `positive-definite`."""
    return for_author(terms.is_of_kind(matrix_term(matrix), kind))


def function(name: str, rows: Any, columns: Any = 1, kind: str = "general") -> Function:
    """Any function with values of that shape. A size may be a function of its first argument."""
    first = for_author(FIRST_ARGUMENT)
    sizes = (
        size(first) if callable(size) and not hasattr(size, "is_Symbol") else size
        for size in (rows, columns)
    )
    return Function(
        function_symbol(
            str(name), terms.matrix_sort(as_term(next(sizes)), as_term(next(sizes)), kind)
        )
    )


def gradient(value: Matrix, symbol: Matrix, at: Matrix) -> Matrix:
    """The gradient of a 1×1 matrix in a column vector, at a point."""
    return Matrix(analysis.gradient(as_symbol(symbol), matrix_term(value), matrix_term(at)))


def law(name: str, rows: Any, varying: bool = False) -> Any:
    """Any probability law of column vectors or, if `varying`, any function that gives one."""
    sort = analysis.law_sort(_size(rows))
    return Function(function_symbol(name, sort)) if varying else Matrix(variable(name, sort))


def empirical(samples: Matrix) -> Matrix:
    """The law that gives each column the same chance."""
    return Matrix(analysis.empirical(matrix_term(samples)))


def image(matrix: Matrix, law: Matrix) -> Matrix:
    """The law of `matrix @ z`, where z has the given law."""
    return Matrix(analysis.image(matrix_term(matrix), matrix_term(law)))


def mean(value: Matrix, symbol: Matrix, law: Matrix) -> Matrix:
    """The mean of the value, where the symbol has the law."""
    return Matrix(analysis.mean(as_symbol(symbol), matrix_term(value), matrix_term(law)))


def worked_out(matrix: Matrix) -> Matrix:
    """A matrix without symbols, with its entries written out exactly."""
    return Matrix(terms.explicit(_value(matrix, Exact(), {}).tolist()))


def in_floats(matrix: Matrix, given: dict[Any, Any] | None = None) -> Any:
    """A NumPy array, for a cross-check. `given` has an array or a number for each symbol."""
    return _value(matrix, Floating(), {as_symbol(s): x for s, x in (given or {}).items()})


def _value(matrix: Matrix, arithmetic: Exact, given: dict[Term, Any]) -> Any:
    try:
        return Evaluation(arithmetic, given)(matrix_term(matrix))
    except NoValueError:
        raise InputError(f"{matrix} is undefined, or a symbol in it has no value") from None


def _size(size: Any) -> Term:
    return terms.size(as_term(size))


@dataclass(frozen=True)
class Loss:
    """Any smooth function of a vector, after the linear maps in `inner`."""

    name: str = "l"
    inner: tuple[Matrix, ...] = ()

    def after(self, matrix: Matrix) -> "Loss":
        """x ↦ this loss at `matrix @ x`."""
        return Loss(self.name, (*self.inner, Matrix(matrix_term(matrix))))

    def value(self, point: Matrix) -> Matrix:
        if terms.shape_of(matrix_term(point))[1] is not ONE:
            raise InputError(f"a loss takes a column vector, not {terms.described(point.term)}")
        for matrix in reversed(self.inner):
            point = matrix @ point
        return Matrix(
            applied(function_symbol(self.name, Sort("matrix", (ONE, ONE), SMOOTH)), point.term)
        )

    def gradient(self, point: Matrix) -> Matrix:
        return self._derivative(1, point)

    def hessian(self, point: Matrix) -> Matrix:
        return self._derivative(2, point)

    def _derivative(self, order: int, point: Matrix) -> Matrix:
        taken = set(self.value(point).term.variables)
        anywhere = variable(fresh_name("z", taken), Sort("matrix", point.term.shape))
        return Matrix(
            analysis.gradient(anywhere, self.value(Matrix(anywhere)).term, point.term, order)
        )
