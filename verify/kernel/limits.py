"""The limit of a matrix as a positive symbol tends to 0, by l'Hôpital's rule."""

from verify.kernel.algebra import is_zero
from verify.kernel.calculus import smoothness
from verify.kernel.rewriting import Rewriter
from verify.kernel.theorem import NotShown, Theorem, _derived, require
from verify.kernel.words import Combination, single
from verify.terms.binding import substitute
from verify.terms.definedness import operations_defined
from verify.terms.derivatives import derivative
from verify.terms.formulas import compare, equation
from verify.terms.polynomials import RING
from verify.terms.term import ONE, ZERO, Term, Where, free, make, rewrite, steps, unnamed, variable

HIGHEST_ORDER = 8

_LINEAR = ("sum", "scale", "product", "transpose", "stack", "top", "bottom", "blocks", "vec", "mat")
# The symbol is the square of this one, if its root occurs.
_SMALL = variable("#small")


def take_limit(term: Term) -> Theorem:
    """Its hypotheses keep each divisor away from 0 for all small values of the symbol."""
    require(term.op == "right limit" and _SMALL not in free(term), "this is no limit at 0")
    (symbol,), body = term.args[0].value
    body, root = unnamed(body), make("sqrt", symbol)
    moving = steps(body, Where(lambda part: symbol not in free(part)))
    linear = all(part.op in _LINEAR for part in moving if part.sort.base != "real")
    require(linear, f"{symbol.value} stands inside a function")
    values = {root: _SMALL, symbol: _SMALL * _SMALL} if root in moving else {symbol: _SMALL}
    needed = [each for each in operations_defined(body) if symbol not in free(each)]

    def fraction(factor: Term) -> tuple[Term, Term]:
        return _fraction(rewrite(factor, lambda part, _: values.get(part)), needed)

    for part in (part for part in moving if part.op == "scale"):
        fraction(part.args[0])
    rewriter, limit = Rewriter(), Combination(body.shape, {})
    for word, coefficient in rewriter.expand(body).words.items():
        above, below = fraction(coefficient)
        order, leading = _leading(below, needed)
        *lower, highest = _derivatives(above, order)
        require(all(map(is_zero, lower)), "a coefficient has no finite limit")
        limit += single(*word, size=body.shape[0]).scaled(highest / leading)
    formula = equation(term, limit.term())
    return _derived("a limit at 0", formula, hypotheses=needed, grounds=rewriter.axioms)


def _fraction(term: Term, needed: list[Term]) -> tuple[Term, Term]:
    """A numerator and a denominator that are smooth at 0, given what is added to `needed`."""
    if _SMALL not in free(term) or term.op not in (*RING, "inv"):
        needed += [substitute(each, {_SMALL: ZERO}) for each in smoothness(term, _SMALL)]
        return term, ONE
    (a, b), (c, d) = (_fraction(term.args[end], needed) for end in (0, -1))
    if term.op == "inv" or term.value == 0:
        _leading(a, needed)
    match term.op:
        case "add" | "sub":
            return make(term.op, a * d, c * b), b * d
        case "mul":
            return a * c, b * d
        case "power":
            return make("power", a, value=term.value), make("power", b, value=term.value)
    return (-a, b) if term.op == "neg" else (b, a)


def _leading(term: Term, needed: list[Term]) -> tuple[int, Term]:
    """The first derivative that may not be 0 at 0, with its order. That it is not is needed."""
    for order in range(HIGHEST_ORDER + 1):
        if not is_zero(value := _derivatives(term, order)[-1]):
            needed.append(compare(value, "!=", ZERO))
            return order, value
    raise NotShown("a divisor vanishes to too high an order")


def _derivatives(term: Term, order: int) -> list[Term]:
    found = [term]
    while len(found) <= order:
        found.append(derivative(found[-1], _SMALL))
    return [substitute(each, {_SMALL: ZERO}) for each in found]
