"""Expressions as they were typed. Only arithmetic on plain fractions is carried out.

Nothing cancels, so x/x still divides by x, and `conditions` can tell where a term is defined.
"""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal
from weakref import WeakValueDictionary

MAX_DIGITS = 1000
MAX_EXPONENT = 10**6
LARGEST = 10**MAX_DIGITS

FUNCTIONS = (
    "sqrt", "exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh",
    "abs", "min", "max", "erf", "erfc", "Phi", "phi",
)  # fmt: skip
KINKS = ("abs", "min", "max")


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """One operation. Equal terms are the same object, so shared parts are evaluated once.

    `op` is one of FUNCTIONS, or: number, variable, pi, add, sub, neg, mul, inv,
    power (to the whole exponent `value` ≥ 0), pow (to any real exponent), and
    either (one of two values, for the derivative at a kink).
    """

    op: str
    args: tuple["Term", ...]
    value: Any
    variables: frozenset[str]

    def __add__(self, other: "Term") -> "Term":
        return make("add", self, other)

    def __sub__(self, other: "Term") -> "Term":
        return make("sub", self, other)

    def __neg__(self) -> "Term":
        return make("neg", self)

    def __mul__(self, other: "Term") -> "Term":
        return make("power", self, value=2) if self is other else make("mul", self, other)

    def __truediv__(self, other: "Term") -> "Term":
        return self * make("inv", other)

    def __pow__(self, other: "Term") -> "Term":
        if other.op != "number" or other.value.denominator != 1:
            return make("pow", self, other)
        whole = int(other.value)
        return make("power", make("inv", self) if whole < 0 else self, value=abs(whole))


_known: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def make(op: str, *args: Term, value: Any = None) -> Term:
    if args and all(arg.op == "number" for arg in args):
        folded = _fold(op, value, *(arg.value for arg in args))
        if folded is not None and height(folded) <= LARGEST:
            return number(folded)
    term = _known.get((op, args, value))
    if term is None:
        names = [value] if op == "variable" else [name for a in args for name in a.variables]
        term = _known[op, args, value] = Term(op, args, value, frozenset(names))
    return term


def number(value: int | Fraction) -> Term:
    return make("number", value=Fraction(value))


def variable(name: str) -> Term:
    return make("variable", value=name)


def height(value: Fraction) -> int:
    return max(abs(value.numerator), value.denominator)


def _fold(op: str, exponent: Any, a: Fraction, b: Fraction = Fraction(0)) -> Fraction | None:
    match op:
        case "add":
            return a + b
        case "sub":
            return a - b
        case "neg":
            return -a
        case "mul":
            return a * b
        case "inv" if a:
            return 1 / a
        case "abs":
            return abs(a)
        case "power" if a or exponent:
            small = (height(a).bit_length() - 1) * exponent <= LARGEST.bit_length()
            return a ** int(exponent) if small else None
    return None


ZERO, ONE, TWO, PI = number(0), number(1), number(2), make("pi")


def steps(term: Term, done: Container[Term] = ()) -> list[Term]:
    """The term's parts that are not `done`, from left to right, each after its arguments.

    It does not recurse, because a long sum is a deep tree.
    """
    order: list[Term] = []
    seen: set[Term] = set()
    stack = [(term, False)]
    while stack:
        part, expanded = stack.pop()
        if expanded:
            order.append(part)
        elif part not in seen and part not in done:
            seen.add(part)
            stack.append((part, True))
            for arg in reversed(part.args):
                stack.append((arg, False))
    return order


def rewrite(term: Term, change: Callable[[Term, list[Term]], Term | None]) -> Term:
    """Rebuild the term. `change` sees each part with its new arguments, and may replace it."""
    new: dict[Term, Term] = {}
    for part in steps(term):
        args = [new[arg] for arg in part.args]
        new[part] = change(part, args) or (make(part.op, *args, value=part.value) if args else part)
    return new[term]


def substitute(term: Term, point: Mapping[str, Term]) -> Term:
    return rewrite(term, lambda part, _: point.get(part.value) if part.op == "variable" else None)


@lru_cache(maxsize=1024)
def kinks(term: Term) -> tuple[Term, ...]:
    """Each abs, min and max in the term, inner ones first."""
    return tuple(part for part in steps(term) if part.op in KINKS)


@lru_cache(maxsize=1024)
def choose_branches(term: Term, choices: tuple[tuple[Term, int], ...]) -> Term:
    """The term with each listed kink replaced by its first (0) or second (1) branch."""
    chosen = dict(choices)

    def change(part: Term, args: list[Term]) -> Term | None:
        if part not in chosen:
            return None
        return (args[0], -args[0] if part.op == "abs" else args[1])[chosen[part]]

    return rewrite(term, change)


def switch(kink: Term) -> Term:
    """The kink equals its first branch where this is ≥ 0, and its second where it is ≤ 0."""
    if kink.op == "abs":
        return kink.args[0]
    a, b = kink.args
    return a - b if kink.op == "max" else b - a


Sign = Literal["positive", "nonnegative", "nonzero"]
ALLOWED_SIGNS: dict[Sign, tuple[int, ...]] = {
    "positive": (1,),
    "nonnegative": (0, 1),
    "nonzero": (-1, 1),
}


@dataclass(frozen=True)
class Condition:
    """`term` must have this sign, or else `source` is undefined, for the reason `fault`."""

    term: Term
    sign: Sign
    source: Term
    fault: str


@lru_cache(maxsize=1024)
def conditions(term: Term) -> tuple[Condition, ...]:
    """What makes the term defined. Each condition is itself defined if the earlier ones hold."""
    return tuple(
        Condition(needed, sign, part, fault)
        for part in steps(term)
        for needed, sign, fault in _needs(part)
    )


def _needs(part: Term) -> list[tuple[Term, Sign, str]]:
    match part.op, part.args:
        case "inv", (u,):
            return [(u, "nonzero", "a division by zero")]
        case "sqrt", (u,):
            return [(u, "nonnegative", "the square root of a negative number")]
        case "log", (u,):
            return [(u, "positive", "the logarithm of a number that is not positive")]
        case "tan", (u,):
            return [(make("cos", u), "nonzero", "a pole of tan")]
        case "power", (u,) if part.value == 0:
            return [(u, "nonzero", "zero to the power zero")]
        case "pow", (u, v):
            return [
                (u, "nonnegative", "a fractional power of a negative number"),
                (make("max", u, v), "positive", "zero to a power that is not positive"),
            ]
    return []
