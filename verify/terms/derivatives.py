"""Derivatives of terms."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from verify.terms.deadline import check_time
from verify.terms.term import ONE, PI, TWO, ZERO, Term, make, number, steps

_HALF = number(Fraction(1, 2))


def _erf_slope(u: Term) -> Term:
    return TWO / make("sqrt", PI) * make("exp", -(u * u))


# Each function's derivative, from its argument u and its own value f.
_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "inv": lambda u, f: -(f * f),
    "sqrt": lambda u, f: _HALF / f,
    "exp": lambda u, f: f,
    "log": lambda u, f: make("inv", u),
    "sin": lambda u, f: make("cos", u),
    "cos": lambda u, f: -make("sin", u),
    "tan": lambda u, f: ONE + f * f,
    "atan": lambda u, f: make("inv", ONE + u * u),
    "sinh": lambda u, f: make("cosh", u),
    "cosh": lambda u, f: make("sinh", u),
    "tanh": lambda u, f: make("inv", make("cosh", u)) ** TWO,
    "erf": lambda u, f: _erf_slope(u),
    "erfc": lambda u, f: -_erf_slope(u),
    "Phi": lambda u, f: make("phi", u),
    "phi": lambda u, f: -(u * f),
}


@lru_cache(maxsize=4096)
def derivative(term: Term, by: Term) -> Term:
    """The derivative by a variable, or by any part as if it were one.

    At a kink it is `either` of two values. Its range over a box therefore encloses the slope
    almost everywhere, which is enough to bound the differences of a continuous function.
    """
    slopes = {by: ONE}
    for part in steps(term, done=(by,)):
        check_time()
        inner = [slopes[arg] for arg in part.args]
        slopes[part] = ZERO if all(d is ZERO for d in inner) else _chain_rule(part, *inner)
    return slopes[term]


@lru_cache(maxsize=4096)
def has_jumps(slope: Term) -> bool:
    return any(part.op == "either" for part in steps(slope))


def _chain_rule(f: Term, du: Term, dv: Term = ZERO) -> Term:
    u, v = f.args[0], f.args[-1]
    match f.op:
        case "add":
            return _plus(du, dv)
        case "sub":
            return du if dv is ZERO else -dv if du is ZERO else du - dv
        case "neg":
            return -du
        case "mul":
            return _plus(_times(du, v), _times(u, dv))
        case "power":
            lower = ONE if f.value < 2 else u if f.value == 2 else u ** number(f.value - 1)
            return _times(_times(number(f.value), lower), du)
        case "pow":
            return _plus(_times(v * u ** (v - ONE), du), _times(f * make("log", u), dv))
        case "abs":
            return make("either", du, -du)
        case "min" | "max":
            return make("either", du, dv)
    return _times(_SLOPES[f.op](u, f), du)


def _plus(a: Term, b: Term) -> Term:
    return b if a is ZERO else a if b is ZERO else a + b


def _times(a: Term, b: Term) -> Term:
    if a is ZERO or b is ZERO:
        return ZERO
    return b if a is ONE else a if b is ONE else a * b
