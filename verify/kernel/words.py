"""Sums of products of matrices that cannot be multiplied out any further."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce

from verify.deadline import check_time
from verify.kernel.algebra import is_zero
from verify.kernel.theorem import require
from verify.terms import matrices
from verify.terms.polynomials import canonical
from verify.terms.term import ONE, ZERO, Term, digest, steps

# The factors of a product. With none it is the identity.
Word = tuple[Term, ...]
Shape = tuple[Term, ...]
MOST_WORDS = 2000


@dataclass(frozen=True)
class Combination:
    """Words with their coefficients."""

    shape: Shape
    words: Mapping[Word, Term]

    def __add__(self, other: "Combination") -> "Combination":
        return _collected(self.shape, [*self.words.items(), *other.words.items()])

    def scaled(self, factor: Term) -> "Combination":
        return _collected(self.shape, ((word, c * factor) for word, c in self.words.items()))

    def mapped(self, shape: Shape, linear: Callable[[Word], "Combination"]) -> "Combination":
        """The image under a linear map that is given on words."""
        images = ((linear(word), c) for word, c in self.words.items())
        summands = ((word, c * k) for image, c in images for word, k in image.words.items())
        return _collected(shape, summands)

    @property
    def length(self) -> int:
        return sum(map(len, self.words))

    def ends(self, end: int) -> list[Term]:
        """The words' first (0) or last (−1) factors."""
        return sorted({word[end] for word in self.words if word}, key=digest)

    def term(self) -> Term:
        """Equal combinations give equal terms."""
        if not self.words:
            return matrices.shaped("zeros", *self.shape)
        summands = []
        for word in sorted(self.words, key=lambda word: tuple(map(digest, word))):
            product, factor = word_term(word, self.shape[0]), self.words[word]
            summands.append(product if factor is ONE else matrices.scaled(factor, product))
        return reduce(matrices.plus, summands)


def single(*word: Term, size: Term = ONE) -> Combination:
    """One word. `size` is that of the identity, should it be empty."""
    return Combination((word[0].shape[0], word[-1].shape[1]) if word else (size, size), {word: ONE})


def word_term(word: Word, size: Term) -> Term:
    return matrices.product(*word) if word else matrices.eye(size)


def _collected(shape: Shape, summands: Iterable[tuple[Word, Term]]) -> Combination:
    check_time()
    totals: dict[Word, Term] = {}
    for word, coefficient in summands:
        totals[word] = totals[word] + coefficient if word in totals else coefficient
        require(len(totals) <= MOST_WORDS, f"multiplied out, it has over {MOST_WORDS} products")
    tidy = {word: _tidy(canonical(total)) for word, total in totals.items()}
    return Combination(shape, {word: total for word, total in tidy.items() if total is not ZERO})


@lru_cache(maxsize=4096)
def _tidy(coefficient: Term) -> Term:
    if any(part.op in ("inv", "sqrt", "pow") for part in steps(coefficient)):
        return next((x for x in (ZERO, ONE, -ONE) if is_zero(coefficient - x)), coefficient)
    return coefficient
