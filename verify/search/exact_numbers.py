"""Turn a typed number into an exact SymPy constant."""

from functools import lru_cache

import sympy

from verify.deadline import TooHard
from verify.errors import InputError
from verify.kernel.constants import PRECISIONS, first_unmet, read_constant, sign
from verify.search.precision import mpmath_precision
from verify.search.sympy_forms import simplified
from verify.search.typed_input import as_text
from verify.terms.door import from_sympy
from verify.terms.grammar import TOO_LARGE, Source
from verify.terms.intervals import evaluate, is_bounded, magnitude
from verify.terms.precision import precision
from verify.terms.term import LARGEST, Term


def parse_number(value: object, name: str) -> sympy.Expr:
    """An exact, real, finite constant from text or a Python number. Messages call it `name`."""
    return _parse_text(as_text(value, name), name)


@lru_cache(maxsize=1024)  # the rows of a table or a sweep repeat their numbers
@mpmath_precision()
def _parse_text(text: str, name: str) -> sympy.Expr:
    source = Source(text, name)
    constant = read_constant(source.text, name)
    if constant.op == "number":
        return sympy.Rational(*constant.value.as_integer_ratio())
    try:
        expr = simplified(constant)
    except TooHard:
        raise source.error(0, "this number is too large or too intricate to hold exactly") from None
    if any(max(abs(part.p), part.q) > LARGEST for part in expr.atoms(sympy.Rational)):
        raise source.error(0, TOO_LARGE)
    if not _agree(expr, constant):
        raise source.error(0, "cannot evaluate this number reliably; write it more simply")
    return expr


def _agree(expr: sympy.Expr, constant: Term) -> bool:
    # SymPy simplifies as it builds, at times on a floating-point guess about a sign.
    try:
        converted = from_sympy(expr)
    except InputError:
        return False
    if first_unmet(converted) or sign(converted - constant) in (-1, 1):
        return False
    for bits in PRECISIONS[2:]:
        with precision(bits):
            values = evaluate(converted, {})
            if is_bounded(values):
                return not magnitude(values)[0] > LARGEST
    return False
