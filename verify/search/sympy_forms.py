"""Terms as SymPy expressions. SymPy guesses signs in floating point, so it only ever proposes."""

import inspect
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import sympy
from flint import arb

from verify.deadline import TooHard, check_time, seconds_left
from verify.errors import InputError
from verify.kernel import constants
from verify.search.precision import mpmath_precision
from verify.search.to_sympy import to_sympy
from verify.terms.door import MOST_BITS, from_sympy
from verify.terms.intervals import Interval, evaluate, is_bounded, magnitude
from verify.terms.precision import precision
from verify.terms.term import Term, plug_in, variable

_MOST_BITS_IN_A_PRIME_POWER = 2_000_000
# SymPy tests what is under a root or a logarithm for primality, and factors polynomials, in
# single steps that nothing can interrupt.
_MOST_BITS_UNDER_A_ROOT = 1200
_HIGHEST_DEGREE = 100
_MOST_TERMS = 600
# To round a constant, SymPy writes out the power of ten of its size, again in a single step.
_LARGEST_SIZE = arb(2) ** 200_000


@contextmanager
def sympy_at_work() -> Iterator[None]:
    """SymPy has no time limit, so look at the deadline as it calls. Its errors become TooHard."""

    def look(frame: FrameType, event: str, argument: object) -> None:
        # Python would ignore an exception raised while it closes a generator.
        in_sympy = frame.f_globals.get("__name__", "").startswith("sympy")
        if in_sympy and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            check_time()

    with mpmath_precision():
        previous = sys.gettrace()
        sys.settrace(look if seconds_left() < math.inf else previous)
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            # Where SymPy cannot compare two constants it raises errors of many types.
            raise TooHard from error
        finally:
            sys.settrace(previous)


def simplified(term: Term) -> sympy.Expr:
    """`to_sympy`, which here raises TooHard before any step that is too large for SymPy."""
    sizes: dict[Term, Interval] = {}

    def check(part: Term, args: list[sympy.Expr]) -> None:
        if part.args and not part.variables:
            _check_size(part, sizes)
        for arg, expr in zip(part.args, args, strict=True):
            if not arg.variables and _bits(expr) > MOST_BITS:
                raise TooHard
        if part.op in ("power", "pow", "sqrt"):
            exponent = {"pow": args[-1], "sqrt": sympy.S.Half}.get(part.op, part.value)
            _check_power(args[0], sympy.S(exponent))
        elif part.op == "mul":  # roots merge in a product
            factors = (factor for arg in args for factor in sympy.Mul.make_args(arg))
            roots = [factor for factor in factors if factor.is_Pow and factor.base.is_Rational]
            for root in roots:
                _check_power(sympy.Mul(*(other.base for other in roots)), root.exp)
        elif part.op == "log" and args[0].is_Rational and _bits(args[0]) > _MOST_BITS_UNDER_A_ROOT:
            raise TooHard
        elif part.op == "exp" and args[0].has(sympy.log):
            _check_power(args[0], args[0])  # SymPy turns exp(n·log(a)) into a^n

    with sympy_at_work():
        return to_sympy(term, check)


def _check_size(constant: Term, known: dict[Term, Interval]) -> None:
    with precision(constants.PRECISIONS[0]):
        low, high = magnitude(evaluate(constant, known))
    overflows = constant.op in ("exp", "sinh", "cosh", "pow") and not high.is_finite()
    if overflows and all(is_bounded(known[arg]) for arg in constant.args):
        raise TooHard
    if low > _LARGEST_SIZE or 0 < high < 1 / _LARGEST_SIZE:
        raise TooHard


def _check_power(base: sympy.Expr, exponent: sympy.Expr) -> None:
    """SymPy raises the base's prime factors to powers up to the exponent's p or q."""
    size = _bits(base)
    for rational in exponent.atoms(sympy.Rational):
        if size * abs(rational) > MOST_BITS or size * rational.q > _MOST_BITS_IN_A_PRIME_POWER:
            raise TooHard
        if rational.q > 1 and size > _MOST_BITS_UNDER_A_ROOT:
            raise TooHard


def _bits(expr: sympy.Expr) -> int:
    sizes = (max(abs(r.p), r.q).bit_length() - 1 for r in expr.atoms(sympy.Rational))
    return int(max(sizes, default=0))


def _degree(expr: sympy.Expr) -> int:
    """Roughly its degree as a polynomial. SymPy takes exp(9x) for the ninth power of exp(x)."""
    if expr.is_Pow or expr.func == sympy.exp:
        base, exponent = expr.as_base_exp()
        numerators = (abs(r.p) for r in sympy.expand(exponent).atoms(sympy.Rational))
        return max(_degree(base), 1) * int(max(numerators, default=1))
    inner = [_degree(arg) for arg in expr.args]
    return sum(inner) if expr.is_Mul else max([int(not expr.is_Rational), *inner])


def _length(expr: sympy.Expr) -> int:
    """At most how many terms multiplying out makes, over a common denominator."""
    inner = [min(_length(arg), _MOST_TERMS + 1) for arg in expr.args]
    if expr.is_Pow and expr.exp.is_Rational:
        degree = min(abs(int(expr.exp)) or 1, _MOST_TERMS)
        return math.comb(inner[0] + degree - 1, degree)
    if expr.is_Add:
        divisors = {power for power in expr.atoms(sympy.Pow) if power.exp.is_negative}
        return sum(inner) * math.prod(map(_length, divisors))
    if expr.is_Mul:
        return math.prod(inner)
    return 1 if max(inner, default=0) <= _MOST_TERMS else _MOST_TERMS + 1


def factored(term: Term) -> Term | None:
    """A term that should be equal, and whose sign may be plain to see. None if it is too large."""
    try:
        with sympy_at_work():
            expr = simplified(term)
            if _length(expr) > _MOST_TERMS or _degree(expr) > _HIGHEST_DEGREE:
                return None
            product = from_sympy(sympy.factor(expr))
    except (TooHard, InputError):
        return None
    return plug_in(product, {name: variable(name) for name in product.variables})
