"""Sums of products of atoms, and the canonical form of a term that they give.

Only laws that hold for all values are used, with 1/0 read as 0. So nothing cancels here.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce

from verify.deadline import check_time
from verify.terms.term import ZERO, Term, Where, digest, make, number, rebuilt, steps, variable

# An atom is a canonical real term that is no sum or product.
Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, Fraction]

MOST_PRODUCTS = 100_000
HIGHEST_POWER = 200
RING = ("number", "add", "sub", "neg", "mul", "power")

_NOT_RING = Where(lambda part: part.op not in (*RING, "inv"))


class TooLargeError(ArithmeticError):
    """Multiplying out would make too many products."""


def constant(value: int | Fraction) -> Polynomial:
    return {frozenset(): Fraction(value)} if value else {}


def added(summands: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in summands:
        total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    check_time()
    if len(left) * len(right) > MOST_PRODUCTS:
        raise TooLargeError
    return added((_joined(m, n), a * b) for m, a in left.items() for n, b in right.items())


def raised(base: Polynomial, exponent: int) -> Polynomial:
    if exponent > HIGHEST_POWER:
        raise TooLargeError
    return reduce(times, [base] * exponent, constant(1))


def _joined(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    powers = dict(first)
    for atom, exponent in second:
        powers[atom] = powers.get(atom, 0) + exponent
    return frozenset(powers.items())


def polynomial(term: Term) -> Polynomial:
    """A real term, multiplied out."""
    done: dict[Term, Polynomial] = {}

    def of(part: Term) -> Polynomial:
        if part not in done:
            done[part] = _remembered(part.args[0]) if part.op == "named" else _atom(canonical(part))
        return done[part]

    for part in steps(term, _NOT_RING):
        done[part] = _combined(part, *map(of, part.args))
    return of(term)


_remembered = lru_cache(maxsize=4096)(polynomial)


def _atom(term: Term) -> Polynomial:
    return constant(term.value) if term.op == "number" else {frozenset([(term, 1)]): Fraction(1)}


def _combined(part: Term, *args: Polynomial) -> Polynomial:
    match part.op:
        case "number":
            return constant(part.value)
        case "add" | "sub":
            second = args[1] if part.op == "add" else times(constant(-1), args[1])
            return added([*args[0].items(), *second.items()])
        case "neg":
            return times(constant(-1), args[0])
        case "mul":
            return times(*args)
        case "power":
            return raised(args[0], part.value)
    return _reciprocal(args[0])


def _reciprocal(divisor: Polynomial) -> Polynomial:
    if not divisor:
        return _atom(make("inv", ZERO))
    leading = min(divisor, key=_rank)
    result = constant(1 / divisor[leading])
    if len(divisor) > 1:
        return times(result, _atom(make("inv", as_term(times(result, divisor)))))
    for atom, exponent in leading:
        factor = polynomial(atom.args[0]) if atom.op == "inv" else _atom(make("inv", atom))
        result = times(result, raised(factor, exponent))
    return result


def _rank(monomial: Monomial) -> tuple[bool, list[tuple[int, int]]]:
    return not monomial, sorted((digest(atom), exponent) for atom, exponent in monomial)


def as_term(summands: Polynomial) -> Term:
    """Equal polynomials give the same term."""
    terms = []
    for monomial in sorted(summands, key=_rank):
        powers = sorted(monomial, key=lambda power: digest(power[0]))
        factors = [atom if k == 1 else atom ** number(k) for atom, k in powers]
        if summands[monomial] != 1 or not factors:
            factors.insert(0, number(summands[monomial]))
        terms.append(reduce(Term.__mul__, factors))
    return reduce(Term.__add__, terms) if terms else ZERO


def canonical(term: Term) -> Term:
    """An equal term without abbreviations, multiplied out, with standard names for parameters."""
    if "canonical" not in term.__dict__:
        term.__dict__["canonical"] = _canonical(term)
    return term.__dict__["canonical"]  # type: ignore[no-any-return]


def _canonical(term: Term) -> Term:
    try:
        if term not in _NOT_RING:
            return as_term(polynomial(term))
        if term.op in ("<", "<=", ">", ">=", "=", "!=") and term.args[0].sort.base == "real":
            return _relation(term)
    except TooLargeError:
        return term
    if term.op == "named":
        return canonical(term.args[0])
    if term.op == "lambda":
        return _with_standard_names(term)
    return rebuilt(term, [canonical(arg) for arg in term.args])


def _relation(term: Term) -> Term:
    lesser, greater = term.args if "<" in term.op else term.args[::-1]
    excess = polynomial(greater - lesser)
    if excess:
        leading = excess[min(excess, key=_rank)]
        excess = times(excess, constant(1 / (leading if term.op in "!=" else abs(leading))))
    return make(term.op.replace("<", ">"), as_term(excess), ZERO, sort=term.sort)


def _with_standard_names(function: Term) -> Term:
    from verify.terms.binding import function_of, substitute

    (parameters, body), depth = function.value, _depth(function)
    renamed: dict[Term, Term] = {}
    for index, parameter in enumerate(parameters):
        sort = substitute(parameter, renamed).sort._replace(tag=0)
        name = f"#{depth}.{index}"
        while name in function.variables:
            name += "'"
        renamed[parameter] = variable(name, sort)
    return function_of([*renamed.values()], canonical(substitute(body, renamed)))


def _depth(term: Term) -> int:
    """How deeply lambdas are nested in it, apart from those that only give an abbreviation."""
    if term.op in ("lambda", "named"):
        return _depth(term.args[0]) if term.args else 1 + _depth(term.value[1])
    if "depth" not in term.__dict__:
        stops = Where(lambda part: part.op in ("lambda", "named"))
        inner = (_depth(arg) for part in steps(term, stops) for arg in part.args if arg in stops)
        term.__dict__["depth"] = max(inner, default=0)
    return int(term.__dict__["depth"])
