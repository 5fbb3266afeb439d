"""Multiplies a term out. Each change is an instance of a `Rule`, wherever the term is defined.

The rules are not complete: terms that end up different may still be equal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import matmul

import sympy
from sympy import Expr

from verify.exact.matrices.rules import Rule
from verify.exact.matrices.terms import (
    SYMMETRIC_KINDS,
    Shape,
    Term,
    entry_symbols,
    kron,
    mat,
    vec,
)
from verify.exact.matrices.words import (
    Combination,
    Word,
    is_orthogonal,
    kind_of,
    single,
    word_term,
)


class Rewriter:
    def __init__(self) -> None:
        self.used: set[Rule] = {Rule.RING}
        self._known: dict[Term, Combination] = {}

    def expand(self, term: Term) -> Combination:
        if term not in self._known:
            self._known[term] = self._expand(term, [self.expand(arg) for arg in term.args])
        return self._known[term]

    def _expand(self, term: Term, args: list[Combination]) -> Combination:
        match term.op:
            case "named":
                return args[0]
            case "eye":
                return single(size=term.shape[0])
            case "zeros":
                return Combination(term.shape, {})
            case "sum":
                return args[0] + args[1]
            case "scale":
                return args[0].scaled(term.data)
            case "product":
                return self._product(*args)
            case "transpose":
                return self._transpose(args[0])
            case "inverse":
                return self._inverse(args[0])
            case "power":
                return self._power(args[0], term.data)
            case "kron":
                return self._kron(args[0], args[1], term.shape)
            case "vec":
                return args[0].mapped(term.shape, lambda word: self._vec(word, args[0].shape))
            case "mat":
                return args[0].mapped(term.shape, lambda word: self._mat(word, term.shape))
            case "stack" | "rows" | "blocks":
                self.used.add(Rule.BLOCKS)
                return self.expand(_by_embeddings(term))
            case "entrywise":
                return self._entrywise(term.data, args)
            case "unsigned":
                return self._unsigned(args[0])
            case "loss" if len(args) > 1:
                self.used.add(Rule.CHAIN)
                return self.expand(_by_chain_rule(term))
        return single(replace(term, args=tuple(arg.term() for arg in args)))

    def _product(self, *factors: Combination) -> Combination:
        def times(left: Combination, right: Combination) -> Combination:
            shape = (left.shape[0], right.shape[1])
            return left.mapped(
                shape,
                lambda first: right.mapped(shape, lambda last: self._join(first, last, shape)),
            )

        return reduce(times, factors)

    def _join(self, first: Word, last: Word, shape: Shape) -> Combination:
        middle = self._merge(first[-1], last[0]) if first and last else None
        if middle is None:
            return single(*first, *last, size=shape[0])
        before, after = single(*first[:-1], size=shape[0]), single(*last[1:], size=shape[1])
        return self._product(before, middle, after)

    def _merge(self, left: Term, right: Term) -> Combination | None:
        """The product of two neighbouring factors, if a rule applies."""
        one = single(size=left.shape[0])
        if is_orthogonal(left) and right == _flipped(left):
            self.used.add(Rule.ORTHOGONAL)
            return one
        if any(a.op == "inverse" and a.args == (b,) for a, b in ((left, right), (right, left))):
            self.used.add(Rule.INVERSE)
            return one
        if left.op == "kron":
            a, b = left.args
            if right.op == "kron" and a.shape[1] == right.args[0].shape[0]:
                return self.expand(kron(a @ right.args[0], b @ right.args[1]))
            if right.op == "vec" and right.args[0].shape == (b.shape[1], a.shape[1]):
                return self.expand(vec(b @ right.args[0] @ a.T))
        turned = _flipped(left)
        if turned.op == right.op == "embedding" and turned.data[1] == right.data[1]:
            return one if turned == right else Combination((left.shape[0], right.shape[1]), {})
        if left.op == "embedding" and left.data[0] == 1 and right == turned:
            other = _embedding(0, left.data[1])
            return one + single(other, other.T).scaled(-1)
        return None

    def _transpose(self, matrix: Combination) -> Combination:
        one = single(size=matrix.shape[1])
        return matrix.mapped(
            (matrix.shape[1], matrix.shape[0]),
            lambda word: self._product(one, *map(self._transpose_factor, reversed(word))),
        )

    def _transpose_factor(self, factor: Term) -> Combination:
        is_hessian = factor.op == "loss" and factor.data[1] == 2
        if is_hessian or factor.op == "power" or kind_of(factor) in SYMMETRIC_KINDS:
            self.used.add(Rule.SYMMETRIC)
            return single(factor)
        if factor.op in ("inverse", "kron", "entrywise"):
            if factor.op == "entrywise":
                self.used.add(Rule.REORDERING)
            args = tuple(arg.T for arg in factor.args)
            return self.expand(replace(factor, shape=factor.T.shape, args=args))
        return single(_flipped(factor))

    def _inverse(self, matrix: Combination) -> Combination:
        self.used.add(Rule.INVERSE)
        if len(matrix.words) == 1:
            ((word, coefficient),) = matrix.words.items()
            if all(factor.shape == matrix.shape for factor in word):
                inverses = map(self._invert_factor, reversed(word))
                return self._product(single(size=matrix.shape[0]), *inverses).scaled(
                    1 / coefficient
                )
        # Only a factor that is certainly invertible may be taken out of a sum.
        firsts, lasts = (self._units_at(matrix, end) for end in (0, -1))
        for left in firsts:
            for right in lasts:
                core = self._product(left, matrix, right)
                if core.length < matrix.length:
                    return self._product(right, self._inverse(core), left)
        return single(Term("inverse", matrix.shape, (matrix.term(),)))

    def _units_at(self, matrix: Combination, end: int) -> list[Combination]:
        """The inverses of the invertible factors at that end of the words, then the identity."""
        units = [
            self._invert_factor(factor)
            for factor in matrix.ends(end)
            if is_orthogonal(factor) or kind_of(factor) == "invertible" or factor.op == "inverse"
        ]
        return [*units, single(size=matrix.shape[0])]

    def _invert_factor(self, factor: Term) -> Combination:
        if is_orthogonal(factor):
            self.used.add(Rule.ORTHOGONAL)
            return single(_flipped(factor))
        if factor.op == "inverse":
            return self.expand(factor.args[0])
        return single(Term("inverse", factor.shape, (factor,)))

    def _power(self, matrix: Combination, exponent: Expr) -> Combination:
        for factor in filter(is_orthogonal, matrix.ends(0)):
            turn, back = single(factor), single(_flipped(factor))
            core = self._product(back, matrix, turn)
            if core.length < matrix.length:
                self.used.add(Rule.POWER)
                return self._product(turn, self._power(core, exponent), back)
        return single(Term("power", matrix.shape, (matrix.term(),), exponent))

    def _kron(self, left: Combination, right: Combination, shape: Shape) -> Combination:
        def of_words(a: Word, b: Word) -> Combination:
            if not a and not b:
                return single(size=shape[0])
            return single(kron(word_term(a, left.shape[0]), word_term(b, right.shape[0])))

        self.used.add(Rule.KRONECKER)
        return left.mapped(shape, lambda a: right.mapped(shape, lambda b: of_words(a, b)))

    def _vec(self, word: Word, shape: Shape) -> Combination:
        self.used.add(Rule.VEC)
        for index, factor in enumerate(word):
            if factor.op == "mat":
                before = word_term(word[:index], shape[0])
                after = word_term(word[index + 1 :], shape[1])
                return self.expand(kron(after.T, before) @ factor.args[0])
        return single(vec(word_term(word, shape[0])))

    def _mat(self, word: Word, shape: Shape) -> Combination:
        self.used.add(Rule.VEC)
        one = sympy.S.One
        if len(word) == 1 and word[0].op == "vec" and word[0].args[0].shape == shape:
            return self.expand(word[0].args[0])
        if word and word[0].op == "kron" and word[0].args[1].shape[0] == shape[0]:
            a, b = word[0].args
            return self.expand(b @ mat(word_term(word[1:], one), b.shape[1], a.shape[1]) @ a.T)
        return single(Term("mat", shape, (word_term(word, one),)))

    def _unsigned(self, matrix: Combination) -> Combination:
        term = matrix.term()
        if kind_of(term) == "permutation":
            return matrix
        if term.op == "transpose":
            return single(Term("unsigned", term.args[0].shape, term.args).T)
        return single(Term("unsigned", term.shape, (term,)))

    def _entrywise(self, formula: Expr, args: Sequence[Combination]) -> Combination:
        for end in (0, -1):
            for outer, cores in self._reorderings(formula, args, end):
                self.used.add(Rule.REORDERING)
                return self._product_at(end, outer, self._entrywise(formula, cores))
        return single(Term("entrywise", args[0].shape, tuple(a.term() for a in args), formula))

    def _reorderings(
        self, formula: Expr, args: Sequence[Combination], end: int
    ) -> Iterator[tuple[Combination, list[Combination]]]:
        """A signed permutation to take out at that end, and the arguments without it."""
        for factor in (factor for arg in args for factor in arg.ends(end)):
            if kind_of(factor) not in ("permutation", "signed-permutation"):
                continue
            signed = single(factor)
            plain = self._unsigned(signed)
            cores, flips = [], {}
            for arg, entry in zip(args, entry_symbols(len(args)), strict=True):
                core = self._product_at(end, self._transpose(plain), arg)
                if core.length >= arg.length and signed != plain:
                    core = self._product_at(end, self._transpose(signed), arg)
                    flips[entry] = -entry
                cores.append(core)
            if sum(core.length for core in cores) >= sum(arg.length for arg in args):
                continue
            for outer, parity in ((plain, 1), (signed, -1)):
                if sympy.expand(formula.xreplace(flips) - parity * formula) == 0:
                    self.used.update([Rule.SIGNS] if flips else [])
                    yield outer, cores

    def _product_at(self, end: int, factor: Combination, matrix: Combination) -> Combination:
        return self._product(matrix, factor) if end else self._product(factor, matrix)


def _flipped(factor: Term) -> Term:
    return factor.args[0] if factor.op == "transpose" else factor.T


def _embedding(index: int, sizes: Shape) -> Term:
    """The identity's first or last columns: E₀E₀ᵀ + E₁E₁ᵀ = I, EᵢᵀEᵢ = I and E₀ᵀE₁ = 0."""
    return Term("embedding", (sizes[0] + sizes[1], sizes[index]), data=(index, sizes))


def _by_embeddings(term: Term) -> Term:
    if term.op == "rows":
        return _embedding(*term.data).T @ term.args[0]
    first, second = term.args
    heights, widths = zip(first.shape, second.shape, strict=True)
    top, bottom = _embedding(0, heights) @ first, _embedding(1, heights) @ second
    if term.op == "stack":
        return top + bottom
    return top @ _embedding(0, widths).T + bottom @ _embedding(1, widths).T


def _by_chain_rule(term: Term) -> Term:
    point, *maps = term.args
    inner, order = reduce(matmul, maps), term.data[1]
    rows, columns = (inner.shape[0] if order > axis else sympy.S.One for axis in (0, 1))
    outer = Term("loss", (rows, columns), (inner @ point,), term.data)
    if order == 0:
        return outer
    return inner.T @ outer if order == 1 else inner.T @ outer @ inner
