"""Turn a typed number into an exact SymPy constant."""

import sympy

from verify.kernel.balls import ALGEBRA_CALLS, enclose, precision
from verify.kernel.constants import PRECISIONS, as_text, read_constant
from verify.kernel.symbolic import to_sympy
from verify.terms.deadline import TooHard, call_limit
from verify.terms.intervals import evaluate, to_ball
from verify.terms.term import LARGEST, Term
from verify.terms.tokens import TOO_LARGE, Source


def parse_number(value: object, name: str) -> sympy.Expr:
    """An exact, real, finite constant from text or a Python number. Messages call it `name`."""
    source = Source(as_text(value, name), name)
    constant = read_constant(source.text, name)
    if constant.op == "number":
        return to_sympy(constant)
    try:
        with call_limit(ALGEBRA_CALLS):
            expr = to_sympy(constant)
    except TooHard:
        raise source.error(0, "this number is too large or too intricate to hold exactly") from None
    if any(max(abs(part.p), part.q) > LARGEST for part in expr.atoms(sympy.Rational)):
        raise source.error(0, TOO_LARGE)
    if not _agree(expr, constant):
        raise source.error(0, "cannot evaluate this number reliably; write it more simply")
    return expr


def _agree(expr: sympy.Expr, constant: Term) -> bool:
    # SymPy simplifies as it builds, at times on a floating-point guess about a sign.
    for bits in PRECISIONS[2:]:
        with precision(bits):
            try:
                simplified, typed = enclose(expr), to_ball(evaluate(constant, {}))
            except ValueError:
                return False
            if simplified.is_finite() and typed.is_finite():
                return bool(simplified.overlaps(typed) and not abs(simplified) > LARGEST)
    return False
