"""Continuity, limits and derivatives of elementary functions."""

from collections.abc import Sequence

from verify.kernel.algebra import OPAQUE
from verify.kernel.theorem import Theorem, _derived, require
from verify.terms.analysis import at_point
from verify.terms.binding import applied, substitute
from verify.terms.derivatives import derivative
from verify.terms.domain import needs
from verify.terms.formulas import all_of, compare, equation
from verify.terms.kinks import KINKS
from verify.terms.polynomials import canonical
from verify.terms.term import ZERO, Term, Where, free, rewrite, steps, unnamed, variable


def is_continuous(formula: Term) -> Theorem:
    """Its hypotheses keep the point inside the function's domain, and off its jumps."""
    require(formula.op == "continuous", "this says nothing of continuity")
    function, point = formula.args
    (symbol,), body = function.value
    needed = (substitute(each, {symbol: point}) for each in _interior(unnamed(body), [symbol]))
    return _derived("continuity", formula, hypotheses=needed)


def differentiate(function: Term, point: Term) -> Theorem:
    """That a lambda is differentiable at the point, and what its derivative is there."""
    (symbol,), body = function.value
    plain = unnamed(body)
    inside = smoothness(plain, symbol)
    slope = substitute(derivative(plain, symbol), {symbol: point})
    exists = at_point("differentiable", symbol, body, point)
    value = equation(at_point("derivative", symbol, body, point), slope)
    needed = (substitute(condition, {symbol: point}) for condition in inside)
    return _derived("differentiating", all_of(exists, value), hypotheses=needed)


def pass_limits(formula: Term, limits: Sequence[Theorem]) -> Theorem:
    """A sequence tends to its continuous formula, taken at the known limits of its parts.

    That this value is the formula's limit becomes a hypothesis, as does the continuity.
    """
    require(formula.op == "tends" and all(k.conclusion.op == "tends" for k in limits), "no limit")
    (time,), body = formula.args[0].value
    marks, values = {}, {}
    for index, known in enumerate(limits):
        require(time not in free(known.conclusion), "a known limit depends on the time")
        mark = variable(f"#{index}" + "".join(sorted(formula.variables)))
        marks[canonical(applied(known.conclusion.args[0], time))] = mark
        values[mark] = known.conclusion.args[1]

    def marked(part: Term, args: list[Term]) -> Term | None:
        return marks.get(canonical(part)) or (args[0] if part.op == "named" else None)

    function = rewrite(body, marked)
    moves = time in free(function)
    require(not moves, "a part of it changes along the run, and has no known limit")
    needed = [*_interior(function, [*values]), equation(function, formula.args[1])]
    inherited = (hypothesis for known in limits for hypothesis in known.hypotheses)
    hypotheses = [*inherited, *(substitute(condition, values) for condition in needed)]
    return _derived("continuity", formula, *limits, hypotheses=hypotheses)


def smoothness(term: Term, symbol: Term) -> list[Term]:
    """What gives the term derivatives of every order, all around the symbol's value."""
    kinks = (part for part in steps(term) if part.op in (*KINKS, "sign"))
    require(all(symbol not in free(kink) for kink in kinks), "it has a kink or a jump")
    return _interior(term, [symbol])


def _interior(term: Term, symbols: Sequence[Term]) -> list[Term]:
    """What makes the term a continuous function of the symbols, all around their values."""
    conditions = []
    for part in steps(term, Where(lambda part: free(part).isdisjoint(symbols))):
        require(part not in OPAQUE, "only an elementary function is known to be continuous")
        for needed, sign, _ in needs(part):
            conditions.append(compare(needed, "!=" if sign == "nonzero" else ">", ZERO))
        if part.op == "sign":
            conditions.append(compare(part.args[0], "!=", ZERO))
    return conditions
