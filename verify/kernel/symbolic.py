"""The one zero test: exact algebra, under Arb's veto at a point."""

import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb

from verify.kernel import constants
from verify.kernel.expansion import Expansion
from verify.terms.arithmetic import EVERYTHING, Interval, from_ball, magnitude, rational_ball
from verify.terms.deadline import TooHard
from verify.terms.domain import conditions, needs
from verify.terms.functions import FUNCTIONS, is_elementary
from verify.terms.intervals import evaluate
from verify.terms.kinks import KINKS, switch
from verify.terms.precision import mpmath_precision, precision
from verify.terms.term import Term, Where, steps, unnamed

_SQUARINGS = 3
_VETO_BITS = 1024
_VETO_SCALES = (Fraction(1, 7), Fraction(1, 103), Fraction(37, 7), Fraction(-1, 7))
_SIDES = {"positive": 1, "nonnegative": 1, "negative": -1, "nonpositive": -1}


@lru_cache(maxsize=4096)
def vanishes(term: Term) -> bool:
    """Whether the real term is shown to be 0 wherever it is defined. False is "not shown"."""
    term = unnamed(term)
    variables = [part for part in steps(term) if part.op == "variable" and part.sort.base == "real"]
    if term.sort.base != "real" or _is_vetoed(term, variables):
        return False
    halves = {1: (arb(0), EVERYTHING[1]), -1: (EVERYTHING[0], arb(0))}
    ranges = {x: halves[_SIDES[x.sort.kind]] for x in variables if x.sort.kind in _SIDES}
    for part in steps(term, Where(lambda part: not is_elementary(part))):
        for x, sign, _ in needs(part):
            if x.op == "variable" and sign != "nonzero":
                ranges.setdefault(x, halves[1])
    # Writing φ out squares its argument, which is slow and seldom needed.
    for kept in ("phi", "") if any(part.op == "phi" for part in steps(term)) else ("",):
        with suppress(TooHard), precision(constants.PRECISIONS[1]):
            expansion = Expansion(ranges, kept)
            if expansion.is_zero(expansion.of(term), 0 if variables else _SQUARINGS):
                return True
    return False


def _is_vetoed(term: Term, variables: list[Term]) -> bool:
    """Whether the term is certainly not 0 at the first of a few points where it is defined."""
    with precision(_VETO_BITS):
        for scale in _VETO_SCALES:
            known: dict[Term, Interval] = {}
            for index, x in enumerate(variables):
                value = Fraction(index + 3) if x.sort.integer else scale * (index + 3)
                value = abs(value) * _SIDES[x.sort.kind] if x.sort.kind in _SIDES else value
                known[x] = from_ball(rational_ball(value))
            ranges = ((evaluate(c.term, known), c.sign) for c in conditions(term))
            if all((magnitude(r) if sign == "nonzero" else r)[0] > 0 for r, sign in ranges):
                return bool(magnitude(evaluate(term, known))[0] > 0)
    return False


def to_sympy(term: Term, check: Callable[[Term, list[Any]], None] | None = None) -> Any:
    """The real term for SymPy, which may simplify it wrongly: believe nothing that comes of it.

    `check` sees each operation with its converted arguments, and may refuse it.
    """
    import sympy  # slow to import, and seldom needed

    from verify.terms import door, normal

    def convert(part: Term, args: list[Any]) -> Any:
        match part.op:
            case "number" | "pi":
                return sympy.pi if part.op == "pi" else sympy.S(part.value)
            case "variable":
                return door.symbol_of(part)
            case "add" | "sub" | "neg" | "mul" | "pow":
                return getattr(operator, part.op)(*args)
            case "inv" | "power":
                return args[0] ** (-1 if part.op == "inv" else part.value)
            # SymPy would choose a branch by a floating-point comparison.
            case op if op in KINKS and not part.variables:
                if (side := constants.sign(switch(part))) is None:
                    raise TooHard
                return args[0] if side >= 0 else -args[0] if op == "abs" else args[1]
            case "min" | "max":
                return (sum(args) + (1 if part.op == "max" else -1) * abs(args[0] - args[1])) / 2
        name = FUNCTIONS[part.op].sympy
        return getattr(normal if hasattr(normal, name) else sympy, name)(*args)

    term, done = unnamed(term), dict[Term, Any]()
    with mpmath_precision():
        for part in steps(term, Where(lambda part: not is_elementary(part))):
            args = [done[arg] if arg in done else door.held(arg) for arg in part.args]
            if check:
                check(part, args)
            done[part] = convert(part, args)
        return done[term] if term in done else door.held(term)
