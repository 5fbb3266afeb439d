"""Sums of products of matrices that cannot be multiplied out any further."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from operator import add, matmul

import sympy
from sympy import Expr

from verify.errors import InputError
from verify.exact.matrices.terms import ORTHOGONAL_KINDS, Shape, Term

# The factors of a product. With none it is the identity.
Word = tuple[Term, ...]
MOST_WORDS = 2000


class TooManyWordsError(InputError):
    """Each factor that is a sum can double the number of words."""


@dataclass(frozen=True)
class Combination:
    """Words with their coefficients, none of which is 0."""

    shape: Shape
    words: Mapping[Word, Expr]

    def __add__(self, other: "Combination") -> "Combination":
        return _collected(self.shape, [*self.words.items(), *other.words.items()])

    def scaled(self, factor: Expr) -> "Combination":
        return _collected(self.shape, ((word, c * factor) for word, c in self.words.items()))

    def mapped(self, shape: Shape, linear: Callable[[Word], "Combination"]) -> "Combination":
        """The image under a linear map that is given on words."""
        images = ((linear(word), c) for word, c in self.words.items())
        return _collected(
            shape, ((w, c * k) for image, c in images for w, k in image.words.items())
        )

    @property
    def length(self) -> int:
        return sum(map(len, self.words))

    def ends(self, end: int) -> list[Term]:
        """The words' first (0) or last (−1) factors."""
        return sorted({word[end] for word in self.words if word}, key=_sort_key)

    def term(self) -> Term:
        """Equal combinations give equal terms."""
        summands = []
        for word in sorted(self.words, key=lambda word: tuple(map(_sort_key, word))):
            product = word_term(word, self.shape[0])
            factor = self.words[word]
            summands.append(
                product if factor == 1 else Term("scale", self.shape, (product,), factor)
            )
        return reduce(add, summands) if summands else Term("zeros", self.shape)


def single(*word: Term, size: Expr | None = None) -> Combination:
    """One word. `size` is that of the identity, should it be empty."""
    shape = (word[0].shape[0], word[-1].shape[1]) if word else (size, size)
    return Combination(shape, {word: sympy.S.One})


def word_term(word: Word, size: Expr) -> Term:
    return reduce(matmul, word) if word else Term("eye", (size, size))


def kind_of(factor: Term) -> str | None:
    """The kind of a symbol, which its transpose shares."""
    if factor.op == "transpose":
        return kind_of(factor.args[0])
    if factor.op == "unsigned" and kind_of(factor.args[0]) == "signed-permutation":
        return "permutation"
    return factor.data[1] if factor.op == "symbol" else None


def is_orthogonal(factor: Term) -> bool:
    return kind_of(factor) in ORTHOGONAL_KINDS


def _collected(shape: Shape, summands: Iterable[tuple[Word, Expr]]) -> Combination:
    totals: dict[Word, Expr] = {}
    for word, coefficient in summands:
        totals[word] = totals.get(word, sympy.S.Zero) + coefficient
        if len(totals) > MOST_WORDS:
            raise TooManyWordsError(f"multiplied out, it has more than {MOST_WORDS} products")
    tidy = {word: _tidy(total) for word, total in totals.items()}
    return Combination(shape, {word: total for word, total in tidy.items() if total != 0})


def _tidy(coefficient: Expr) -> Expr:
    expanded = coefficient if coefficient.is_Atom else sympy.expand(coefficient)
    has_fractions = expanded.is_Add and any(p.exp.is_negative for p in expanded.atoms(sympy.Pow))
    return sympy.cancel(expanded) if has_fractions else expanded


@cache
def _sort_key(factor: Term) -> str:
    return f"{factor.op} {factor.data} {factor.shape} ({', '.join(map(_sort_key, factor.args))})"
