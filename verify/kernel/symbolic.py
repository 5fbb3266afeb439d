"""Terms to SymPy and back, for the questions that only exact algebra can answer."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, ctx

from verify.errors import InputError
from verify.kernel import constants
from verify.kernel.balls import ALGEBRA_CALLS, is_identically_zero
from verify.terms.deadline import TooHard, call_limit
from verify.terms.intervals import Interval, evaluate, is_bounded, magnitude
from verify.terms.kinks import KINKS, switch
from verify.terms.normal import Phi, phi
from verify.terms.term import (
    LARGEST,
    MAX_EXPONENT,
    ONE,
    PI,
    TWO,
    ZERO,
    Term,
    height,
    make,
    number,
    steps,
    variable,
)

_MOST_BITS = 4 * LARGEST.bit_length()
_MOST_BITS_IN_A_PRIME_POWER = 2_000_000
# SymPy tests what is under a root or a logarithm for primality, and factors polynomials, in
# single steps that no limit can interrupt.
_MOST_BITS_UNDER_A_ROOT = 1200
_HIGHEST_DEGREE = 100
# To round a constant, SymPy writes out the power of ten of its size, again in a single step.
_LARGEST_SIZE = arb(2) ** 200_000
_WELL_CONDITIONED = 2**50

_FUNCTIONS: dict[str, Any] = {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "Phi": Phi,
    "phi": phi,
    **{
        name: getattr(sympy, name)
        for name in ("exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
    },
    "erf": sympy.erf,
    "erfc": sympy.erfc,
}
_ARITHMETIC: dict[str, Callable[..., sympy.Expr]] = {
    "pi": lambda: sympy.pi,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "neg": lambda a: -a,
    "mul": lambda a, b: a * b,
    "inv": lambda a: 1 / a,
    # SymPy's Min and Max drop an argument on a floating-point comparison.
    "min": lambda a, b: (a + b - abs(a - b)) / 2,
    "max": lambda a, b: (a + b + abs(a - b)) / 2,
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_RECIPROCALS = {sympy.sec: "cos", sympy.csc: "sin", sympy.coth: "tanh"}


def to_sympy(term: Term) -> sympy.Expr:
    """The same value wherever the term is defined. Call it inside a `call_limit`."""
    done: dict[Term, sympy.Expr] = {}
    sizes: dict[Term, Interval] = {}
    for part in steps(term):
        if part.args and not part.variables:
            _check_size(part, sizes)
        done[part] = expr = _convert(part, [done[arg] for arg in part.args])
        if not part.variables and _bits(expr) > _MOST_BITS:
            raise TooHard
        if part in sizes and not expr.is_Rational:
            _check_sign(part, sizes[part], expr)
        for factor in sympy.Mul.make_args(expr) if part.op == "mul" else ():
            if factor.is_Pow and factor.base.is_Rational:  # roots merge in a product
                _check_power(*factor.args)
    return done[term]


def _convert(part: Term, args: list[sympy.Expr]) -> sympy.Expr:
    if part.op == "number":
        return sympy.Rational(part.value.numerator, part.value.denominator)
    if part.op == "variable":
        return sympy.Symbol(part.value, real=True)
    if part.op in KINKS and not part.variables:
        # SymPy would choose the branch by a floating-point guess.
        side = constants.sign(switch(part))
        if side is None:
            raise TooHard
        return args[0] if side >= 0 else -args[0] if part.op == "abs" else args[1]
    if part.op in ("power", "pow", "sqrt"):
        exponent = (
            args[1]
            if part.op == "pow"
            else sympy.Rational(part.value if part.op == "power" else "1/2")
        )
        _check_power(args[0], exponent)
        return args[0] ** exponent
    if part.op == "log" and _bits(args[0]) > _MOST_BITS_UNDER_A_ROOT and args[0].is_Rational:
        raise TooHard
    if part.op == "exp" and args[0].has(sympy.log):
        _check_power(args[0], args[0])  # SymPy turns exp(n·log(a)) into a^n
    return (_ARITHMETIC.get(part.op) or _FUNCTIONS[part.op])(*args)


def _check_size(constant: Term, known: dict[Term, Interval]) -> None:
    with ctx.workprec(constants.PRECISIONS[0]):
        low, high = magnitude(evaluate(constant, known))
    overflows = constant.op in ("exp", "sinh", "cosh", "pow") and not high.is_finite()
    if overflows and all(is_bounded(known[arg]) for arg in constant.args):
        raise TooHard
    if low > _LARGEST_SIZE or 0 < high < 1 / _LARGEST_SIZE:
        raise TooHard


def _check_sign(constant: Term, rough: Interval, expr: sympy.Expr) -> None:
    """SymPy guesses a constant's sign in floating point, and takes log(Φ(30)) for zero."""
    low, high = rough
    if (high - low) * _WELL_CONDITIONED < magnitude(rough)[0]:
        return
    for bits in constants.PRECISIONS[1:]:
        if not low <= 0 <= high:
            break
        with ctx.workprec(bits):
            low, high = evaluate(constant, {})
    if low > 0:
        misjudged = expr.is_positive is False or expr.is_nonpositive
    elif high < 0:
        misjudged = expr.is_negative is False or expr.is_nonnegative
    else:
        misjudged = expr.is_positive or expr.is_negative
    if misjudged:
        raise TooHard


def _check_power(base: sympy.Expr, exponent: sympy.Expr) -> None:
    """SymPy raises the base's prime factors to powers up to the exponent's p or q."""
    size = _bits(base)
    for rational in exponent.atoms(sympy.Rational):
        if size * abs(rational) > _MOST_BITS or size * rational.q > _MOST_BITS_IN_A_PRIME_POWER:
            raise TooHard
        if rational.q > 1 and size > _MOST_BITS_UNDER_A_ROOT:
            raise TooHard


def _bits(expr: sympy.Expr) -> int:
    sizes = (max(abs(r.p), r.q).bit_length() - 1 for r in expr.atoms(sympy.Rational))
    return int(max(sizes, default=0))


def from_sympy(expr: sympy.Expr, names: Mapping[sympy.Symbol, str]) -> Term:
    """The expression as a term, with each symbol under its name in `names`."""
    if expr.is_Rational or expr.is_Float:
        value = Fraction(*map(int, sympy.Rational(expr).as_numer_denom()))
        if height(value).bit_length() > _MOST_BITS:
            raise InputError("a number in the claim is too large")
        return number(value)
    if expr.is_Symbol:
        if expr not in names:
            raise InputError(f"the variable {expr} has no range")
        return variable(names[expr])
    if expr in (sympy.pi, sympy.E):
        return PI if expr == sympy.pi else make("exp", ONE)
    args = [from_sympy(arg, names) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return reduce(Term.__add__ if expr.is_Add else Term.__mul__, args)
    if expr.is_Pow:
        if expr.exp.is_Rational and abs(expr.exp) > MAX_EXPONENT:
            raise InputError(f"the limit on an exponent is {MAX_EXPONENT:,}")
        if expr.exp.is_Rational and expr.exp.q == 2:
            return make("sqrt", args[0]) ** number(expr.exp.p)
        return args[0] ** args[1]
    if expr.func in (sympy.Min, sympy.Max):
        return reduce(lambda a, b: make(_NAMES[expr.func], a, b), args)
    if expr.func in _NAMES:
        return make(_NAMES[expr.func], *args)
    if expr.func in _RECIPROCALS:
        return ONE / make(_RECIPROCALS[expr.func], *args)
    if expr.func == sympy.cot:
        return make("cos", *args) / make("sin", *args)
    if expr.func in (sympy.asin, sympy.acos):
        angle = TWO * make("atan", args[0] / (ONE + make("sqrt", ONE - args[0] * args[0])))
        return angle if expr.func == sympy.asin else PI / TWO - angle
    raise InputError(f"the prover does not know {expr.func.__name__ if args else expr}")


@lru_cache(maxsize=256)
def vanishes(term: Term) -> bool:
    """Whether algebra shows that the term is 0 wherever it is defined."""
    try:
        with call_limit(ALGEBRA_CALLS):
            return is_identically_zero(to_sympy(term))
    except TooHard:
        return False


def _degree(expr: sympy.Expr) -> int:
    """Roughly its degree as a polynomial. SymPy takes exp(9x) for the ninth power of exp(x)."""
    if expr.is_Pow or expr.func == sympy.exp:
        base, exponent = expr.as_base_exp()
        numerators = (abs(r.p) for r in sympy.expand(exponent).atoms(sympy.Rational))
        return max(_degree(base), 1) * int(max(numerators, default=1))
    inner = [_degree(arg) for arg in expr.args]
    return sum(inner) if expr.is_Mul else max([int(not expr.is_Rational), *inner])


@lru_cache(maxsize=256)
def factored(term: Term, calls: int) -> Term | None:
    """An equal term whose sign may be plain to see, or None if `calls` are not enough."""
    try:
        with call_limit(calls):
            expr = to_sympy(term)
            if is_identically_zero(expr):
                return ZERO
            if _degree(expr) > _HIGHEST_DEGREE:
                return None
            product = sympy.factor(expr)
            return from_sympy(product, {symbol: symbol.name for symbol in expr.free_symbols})
    except (TooHard, InputError):
        return None
