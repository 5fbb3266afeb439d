"""Statements about all entries of matrices, as statements about one entry at any place."""

from verify.kernel.theorem import Theorem, _derived, require
from verify.terms.binding import applied
from verify.terms.formulas import equation, for_all
from verify.terms.matrices import entry
from verify.terms.term import ZERO, Term, free, make, variable

ROW, COLUMN = variable("#i"), variable("#j")


def at_every_entry(formula: Term) -> Theorem:
    """An `each` formula, or an equation of matrices, is equivalent to itself at every place."""
    require(free(formula).isdisjoint([ROW, COLUMN]), "it speaks of the place")
    if formula.op == "each":
        at_a_place = applied(formula.args[0], *map(_entry, formula.args[1:]))
    else:
        require(formula.op == "=" and formula.args[0].sort.base == "matrix", "it is not entrywise")
        at_a_place = equation(*map(_entry, formula.args))
    return _derived("entries", equation(formula, for_all(ROW, for_all(COLUMN, at_a_place))))


def _entry(matrix: Term) -> Term:
    args = matrix.args
    match matrix.op:
        case "named":
            return _entry(args[0])
        case "zeros":
            return ZERO
        case "sum":
            return _entry(args[0]) + _entry(args[1])
        case "scale":
            return args[0] * _entry(args[1])
        case "unsigned":
            return make("abs", _entry(args[0]))
        case "entrywise":
            return applied(args[0], *map(_entry, args[1:]))
    return entry(matrix, ROW, COLUMN)
