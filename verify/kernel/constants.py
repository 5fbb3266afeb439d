"""Terms without variables: their sign, whether they are defined, and reading them."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx

from verify.errors import InputError
from verify.terms.deadline import OutOfTime, TooHard, check_time, time_limit
from verify.terms.domain import ALLOWED_SIGNS, Condition, conditions
from verify.terms.grammar import Reader
from verify.terms.intervals import Interval, evaluate, is_bounded, magnitude, to_ball
from verify.terms.term import LARGEST, MAX_DIGITS, Term, height, steps
from verify.terms.tokens import TOO_LARGE, Source

PRECISIONS = (64, 256, 1024, 8192)
READING_SECONDS = 10


@lru_cache(maxsize=4096)
def sign(constant: Term) -> int | None:
    """The sign of a constant that is defined, or None if neither Arb nor algebra can tell."""
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            low, high = evaluate(constant, {})
        if low > 0 or high < 0 or low == high:
            return int(low > 0) - int(high < 0)
    if not is_bounded((low, high)):
        return None
    from verify.kernel.symbolic import vanishes  # SymPy is slow to import, and seldom needed

    return 0 if vanishes(constant) else None


def first_unmet(constant: Term) -> tuple[Condition, bool] | None:
    """The first condition not shown to hold, and whether it certainly fails. None if defined."""
    known: dict[Term, Interval] = {}
    for condition in conditions(constant):
        with ctx.workprec(PRECISIONS[0]):
            if evaluate(condition.term, known)[0] > 0:
                continue
        found = sign(condition.term)
        if found not in ALLOWED_SIGNS[condition.sign]:
            return condition, found is not None and not _may_be_whole_power(condition)
    return None


def _may_be_whole_power(condition: Condition) -> bool:
    # A negative number has whole powers, even when the exponent does not look whole.
    if condition.source.op != "pow" or condition.sign != "nonnegative":
        return False
    with ctx.workprec(PRECISIONS[1]):
        exponent = evaluate(condition.source.args[1], {})
        return not is_bounded(exponent) or to_ball(exponent).contains_integer()


def as_text(value: object, name: str) -> str:
    """A number from Python as the user would type it. A float is its shortest decimal form."""
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        exact = Fraction(int(value.numerator), int(value.denominator))
        if height(exact) > LARGEST:
            raise InputError(f"{name}: {TOO_LARGE}")
        return str(exact)
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        return str(value)
    if type(value).__module__.startswith(("sympy.", "verify.terms.normal")):
        return re.sub(r"\bE\b", "exp(1)", str(value))
    raise InputError(f"{name}: expected a real number or text, not {type(value).__name__}")


def read_constant(text: str, name: str) -> Term:
    """The text as a real, defined constant within the limits on size."""
    reader = Reader(Source(text, name))
    constant = reader.sum()
    reader.expect("end")
    if constant.op == "number":
        return constant
    try:
        with time_limit(READING_SECONDS):
            check_constants(reader, constant)
            unmet = first_unmet(constant)
            with ctx.workprec(PRECISIONS[0]):
                size = magnitude(evaluate(constant, {}))[1]
    except (OutOfTime, TooHard):
        check_time()
        raise reader.source.error(0, "this number is too hard to evaluate") from None
    if unmet:
        condition, certain = unmet
        verdict = "this is" if certain else "cannot tell whether this is"
        raise reader.error_in(condition.source, f"{verdict} undefined: {condition.fault}")
    if 0 < size < 1 / arb(LARGEST):
        raise reader.source.error(0, f"this number is too small: the limit is 1e-{MAX_DIGITS}")
    return constant


def check_constants(reader: Reader, term: Term) -> None:
    """Refuse a term with a constant part that is too large."""
    known: dict[Term, Interval] = {}
    with ctx.workprec(PRECISIONS[1]):
        for part in steps(term):
            if part.variables:
                continue
            # Arb gives up on exp of a huge number, so look at the argument too.
            overflows = part.op in ("exp", "sinh", "cosh") and _is_huge_exponent(part, known)
            if overflows or magnitude(evaluate(part, known))[0] > LARGEST:
                raise reader.error_in(part, TOO_LARGE)


def _is_huge_exponent(part: Term, known: dict[Term, Interval]) -> bool:
    argument = known[part.args[0]]
    return bool((argument if part.op == "exp" else magnitude(argument))[0] > 3 * MAX_DIGITS)
