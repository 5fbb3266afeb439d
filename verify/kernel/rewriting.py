"""Equations of matrices of any size, by multiplying out. Each change is an instance of a `Rule`.

The rules are not complete: terms that end up different may still be equal.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import reduce

from verify.kernel.algebra import is_zero
from verify.kernel.theorem import Ground, Theorem, _derived, require
from verify.kernel.words import Combination, Shape, Word, single, word_term
from verify.terms import matrices
from verify.terms.analysis import gradient
from verify.terms.binding import SMOOTH, applied, substitute
from verify.terms.definedness import operations_defined
from verify.terms.formulas import declared_sort, equation
from verify.terms.matrices import WIDER_KINDS, entrywise, kron, product, shaped, transpose
from verify.terms.polynomials import canonical
from verify.terms.term import ONE, ZERO, Sort, Term, free, number, rebuilt, steps, unnamed, variable


class Rule(StrEnum):
    RING = "matrix products associate and distribute, and (AB)ᵀ = BᵀAᵀ"
    ORTHOGONAL = "UᵀU = UUᵀ = I for an orthogonal U, which a signed permutation is"
    SYMMETRIC = "a Hessian, a symmetric matrix and its powers equal their transposes"
    INVERSE = "A⁻¹A = AA⁻¹ = I, (Aᵀ)⁻¹ = (A⁻¹)ᵀ, and (AB)⁻¹ = B⁻¹A⁻¹ for square A and B"
    POWER = "(UAUᵀ)ʳ = UAʳUᵀ for an orthogonal U and a positive definite A"
    KRONECKER = "A ⊗ B is bilinear, (A ⊗ B)ᵀ = Aᵀ ⊗ Bᵀ and (A ⊗ B)(C ⊗ D) = AC ⊗ BD"
    VEC = "vec is linear, mat undoes it, and (A ⊗ B) vec(X) = vec(BXAᵀ)"
    BLOCKS = "block matrices multiply block by block"
    REORDERING = "an entrywise formula commutes with reordering and transposing the entries"
    SIGNS = "an odd entrywise formula passes changes of sign on, and an even one drops them"
    CHAIN = "the chain rule: ∇(l∘A)(x) = Aᵀ∇l(Ax) and ∇²(l∘A)(x) = Aᵀ∇²l(Ax)A"


def by_matrix_rules(formula: Term, premises: Sequence[Theorem]) -> Theorem:
    """An equation of matrices, from premises that are such equations or give a matrix's kind.

    Its hypotheses say that the operations are defined, and that the coefficients that are left
    in the difference of its sides are 0.
    """
    require(formula.op == "=" and formula.args[0].sort.base == "matrix", "no equation of matrices")
    rewriter = Rewriter([premise.conclusion for premise in premises])
    left_over = rewriter.expand(matrices.minus(*formula.args)).words.values()
    require(all(c.op != "number" for c in left_over), "the rules do not make the sides equal")
    needed = [hypothesis for premise in premises for hypothesis in premise.hypotheses]
    for each in (*(premise.conclusion for premise in premises), formula):
        needed += operations_defined(each)
    needed += [equation(coefficient, ZERO) for coefficient in left_over]
    return _derived("matrix rules", formula, *premises, hypotheses=needed, grounds=rewriter.axioms)


class Rewriter:
    """Each fact that is an equation rewrites the longest word of its left side from then on."""

    def __init__(self, facts: Sequence[Term] = ()) -> None:
        self.used: set[Rule] = {Rule.RING}
        self._known: dict[Term, Combination] = {}
        self._kinds: dict[Term, set[str]] = {}
        self._equations: dict[Word, Combination] = {}
        for fact in facts:
            if fact.op == "is":
                wider = WIDER_KINDS.get(fact.value, [fact.value])
                self._kinds.setdefault(self.expand(fact.args[0]).term(), set()).update(wider)
            elif fact.op == "=" and fact.args[0].sort.base == "matrix":
                self._learn(*fact.args)
            self._known = {}

    @property
    def axioms(self) -> list[Ground]:
        return [Ground("axiom", str(rule)) for rule in Rule if rule in self.used]

    def _learn(self, left: Term, right: Term) -> None:
        gap = self.expand(matrices.minus(left, right))
        words = sorted(self.expand(left).words, key=len, reverse=True)
        for word in (*words, *sorted(gap.words, key=len, reverse=True)):
            if word and gap.words.get(word, left).op == "number":
                rest = gap.scaled(-ONE / gap.words[word]) + single(*word)
                # A word that came back in its own replacement would be rewritten without end.
                again = (w[i : i + len(word)] for w in rest.words for i in range(len(w)))
                if word not in again and (len(word) > 1 or word[0] not in steps(rest.term())):
                    self._equations[word] = rest
                    return

    def expand(self, term: Term) -> Combination:
        if term not in self._known:
            self._known[term] = self._expand(term)
        return self._known[term]

    def _normal(self, term: Term) -> Term:
        return self.expand(term).term() if term.sort.base == "matrix" else canonical(term)

    def _factor(self, factor: Term) -> Combination:
        if (factor,) not in self._equations:
            return single(factor)
        return self.expand(self._equations[factor,].term())

    def _is(self, factor: Term, kind: str) -> bool:
        if factor.op == "transpose":
            return self._is(factor.args[0], kind)
        if factor.op == "unsigned" and self._is(factor.args[0], "signed-permutation"):
            return kind in WIDER_KINDS["permutation"]
        declared = declared_sort(factor).kind
        return kind in WIDER_KINDS.get(declared, [declared]) or kind in self._kinds.get(factor, ())

    def _expand(self, term: Term) -> Combination:
        if term.op == "named":
            return self.expand(term.args[0])
        args = [self.expand(a) for a in term.args if a.sort.base == "matrix" and a.op != "function"]
        match term.op:
            case "eye":
                return single(size=term.shape[0])
            case "zeros":
                return Combination(term.shape, {})
            case "sum":
                return args[0] + args[1]
            case "scale":
                return args[0].scaled(term.args[0])
            case "product":
                return self._product(*args)
            case "transpose":
                return self._transpose(args[0])
            case "inverse":
                return self._inverse(args[0])
            case "matrix power":
                return self._power(args[0], canonical(term.args[1]))
            case "kron":
                return self._kron(args[0], args[1], term.shape)
            case "vec":
                return args[0].mapped(term.shape, lambda word: self._vec(word, args[0].shape))
            case "mat":
                return args[0].mapped(term.shape, lambda word: self._mat(word, term.shape))
            case "stack" | "top" | "bottom" | "blocks":
                self.used.add(Rule.BLOCKS)
                return self.expand(_by_embeddings(term))
            case "entrywise":
                return self._entrywise(canonical(term.args[0]), args)
            case "unsigned":
                return self._unsigned(args[0])
            case "gradient" if chained := _by_chain_rule(term):
                self.used.add(Rule.CHAIN)
                return self.expand(chained)
        normal = [arg if arg.op == "function" else self._normal(arg) for arg in term.args]
        return self._factor(rebuilt(term, normal))

    def _product(self, *factors: Combination) -> Combination:
        return reduce(self._times, factors)

    def _times(self, left: Combination, right: Combination) -> Combination:
        shape = (left.shape[0], right.shape[1])
        return left.mapped(shape, lambda a: right.mapped(shape, lambda b: self._join(a, b, shape)))

    def _join(self, first: Word, last: Word, shape: Shape) -> Combination:
        word, seam = (*first, *last), len(first)
        start, end = seam - 1, seam + 1
        middle = self._merge(first[-1], last[0]) if first and last else None
        for known, value in self._equations.items() if middle is None else ():
            for place in range(max(0, seam - len(known) + 1), seam):
                if word[place : place + len(known)] == known:
                    start, end, middle = place, place + len(known), value
        if middle is None:
            return single(*word, size=shape[0])
        before, after = single(*word[:start], size=shape[0]), single(*word[end:], size=shape[1])
        return self._product(before, middle, after)

    def _merge(self, left: Term, right: Term) -> Combination | None:
        """The product of two neighbouring factors, if a rule applies."""
        one, turned = single(size=left.shape[0]), _flipped(left)
        is_orthogonal = self._is(left, "orthogonal")
        if is_orthogonal and (right is turned or single(right) == self._turned(left)):
            self.used.add(Rule.ORTHOGONAL)
            return one
        if any(a.op == "inverse" and a.args == (b,) for a, b in ((left, right), (right, left))):
            self.used.add(Rule.INVERSE)
            return one
        if left.op == "kron":
            a, b = left.args
            if right.op == "kron" and a.shape[1] is right.args[0].shape[0]:
                return self.expand(kron(product(a, right.args[0]), product(b, right.args[1])))
            if right.op == "vec" and right.args[0].shape == (b.shape[1], a.shape[1]):
                return self.expand(matrices.vec(product(b, right.args[0], transpose(a))))
        if turned.op == right.op == "embedding":
            if turned is right:
                return one
            if turned is _other_embedding(right):
                return Combination((left.shape[0], right.shape[1]), {})
        if left.op == "embedding" and left.value == 1 and right is turned:
            other = _other_embedding(left)
            return one + single(other, transpose(other)).scaled(-ONE)
        return None

    def _transpose(self, matrix: Combination) -> Combination:
        one, shape = single(size=matrix.shape[1]), matrix.shape[::-1]
        return matrix.mapped(shape, lambda word: self._product(one, *map(self._turned, word[::-1])))

    def _turned(self, factor: Term) -> Combination:
        is_hessian = factor.op == "gradient" and factor.value == 2 and _smooth_call(factor)
        if is_hessian or factor.op == "matrix power" or self._is(factor, "symmetric"):
            self.used.add(Rule.SYMMETRIC)
            return single(factor)
        if factor.op == "entrywise":
            self.used.add(Rule.REORDERING)
            return self.expand(entrywise(factor.args[0], *map(transpose, factor.args[1:])))
        if factor.op in ("inverse", "kron"):
            return self.expand(shaped(factor.op, *factor.shape[::-1], *map(transpose, factor.args)))
        return self._factor(_flipped(factor))

    def _inverse(self, matrix: Combination) -> Combination:
        self.used.add(Rule.INVERSE)
        if len(matrix.words) == 1:
            ((word, coefficient),) = matrix.words.items()
            if all(factor.shape == matrix.shape for factor in word):
                inverses = map(self._invert_factor, reversed(word))
                whole = self._product(single(size=matrix.shape[0]), *inverses)
                return whole.scaled(ONE / coefficient)
        # Only a factor that is certainly invertible may be taken out of a sum.
        firsts, lasts = (self._units_at(matrix, end) for end in (0, -1))
        for left in firsts:
            for right in lasts:
                core = self._product(left, matrix, right)
                if core.length < matrix.length:
                    return self._product(right, self._inverse(core), left)
        return self._factor(matrices.inverse(matrix.term()))

    def _units_at(self, matrix: Combination, end: int) -> list[Combination]:
        """The inverses of the invertible factors at that end of the words, then the identity."""
        units = [f for f in matrix.ends(end) if self._is(f, "invertible") or f.op == "inverse"]
        return [*map(self._invert_factor, units), single(size=matrix.shape[0])]

    def _invert_factor(self, factor: Term) -> Combination:
        if self._is(factor, "orthogonal"):
            self.used.add(Rule.ORTHOGONAL)
            return self._turned(factor)
        if factor.op == "inverse":
            return self.expand(factor.args[0])
        return self._factor(matrices.inverse(factor))

    def _power(self, matrix: Combination, exponent: Term) -> Combination:
        for factor in (each for each in matrix.ends(0) if self._is(each, "orthogonal")):
            turn, back = single(factor), self._turned(factor)
            core = self._product(back, matrix, turn)
            if core.length < matrix.length:
                self.used.add(Rule.POWER)
                return self._product(turn, self._power(core, exponent), back)
        return self._factor(matrices.power(matrix.term(), exponent))

    def _kron(self, left: Combination, right: Combination, shape: Shape) -> Combination:
        def of_words(a: Word, b: Word) -> Combination:
            if not a and not b:
                return single(size=shape[0])
            return self._factor(kron(word_term(a, left.shape[0]), word_term(b, right.shape[0])))

        self.used.add(Rule.KRONECKER)
        return left.mapped(shape, lambda a: right.mapped(shape, lambda b: of_words(a, b)))

    def _vec(self, word: Word, shape: Shape) -> Combination:
        self.used.add(Rule.VEC)
        for index, factor in enumerate(word):
            if factor.op == "mat":
                before = word_term(word[:index], shape[0])
                after = word_term(word[index + 1 :], shape[1])
                return self.expand(product(kron(transpose(after), before), factor.args[0]))
        return self._factor(matrices.vec(word_term(word, shape[0])))

    def _mat(self, word: Word, shape: Shape) -> Combination:
        self.used.add(Rule.VEC)
        if len(word) == 1 and word[0].op == "vec" and word[0].args[0].shape == shape:
            return self.expand(word[0].args[0])
        if word and word[0].op == "kron" and word[0].args[1].shape[0] is shape[0]:
            a, b = word[0].args
            inner = matrices.mat(word_term(word[1:], ONE), b.shape[1], a.shape[1])
            return self.expand(product(b, inner, transpose(a)))
        return self._factor(matrices.mat(word_term(word, ONE), *shape))

    def _unsigned(self, matrix: Combination) -> Combination:
        term = matrix.term()
        if self._is(term, "permutation"):
            return matrix
        if term.op == "transpose":
            return single(transpose(matrices.unsigned(term.args[0])))
        return self._factor(matrices.unsigned(term))

    def _entrywise(self, function: Term, args: Sequence[Combination]) -> Combination:
        for end in (0, -1):
            for outer, cores in self._reorderings(function, args, end):
                self.used.add(Rule.REORDERING)
                return self._product_at(end, outer, self._entrywise(function, cores))
        return self._factor(entrywise(function, *(arg.term() for arg in args)))

    def _reorderings(
        self, function: Term, args: Sequence[Combination], end: int
    ) -> Iterator[tuple[Combination, list[Combination]]]:
        """A signed permutation to take out at that end, and the arguments without it."""
        entries, formula = function.value
        for factor in (factor for arg in args for factor in arg.ends(end)):
            if not self._is(factor, "signed-permutation"):
                continue
            signed = single(factor)
            plain = self._unsigned(signed)
            cores, flips = [], {}
            for arg, entry in zip(args, entries, strict=True):
                core = self._product_at(end, self._transpose(plain), arg)
                if core.length >= arg.length and signed != plain:
                    core = self._product_at(end, self._transpose(signed), arg)
                    flips[entry] = -entry
                cores.append(core)
            if sum(core.length for core in cores) >= sum(arg.length for arg in args):
                continue
            flipped = substitute(formula, flips)
            for outer, parity in ((plain, 1), (signed, -1)):
                if _same_everywhere(flipped, number(parity) * formula):
                    self.used.update([Rule.SIGNS] if flips else [])
                    yield outer, cores

    def _product_at(self, end: int, factor: Combination, matrix: Combination) -> Combination:
        return self._product(matrix, factor) if end else self._product(factor, matrix)


def _same_everywhere(first: Term, second: Term) -> bool:
    """Whether two real terms are defined at the same values, and equal there."""
    domains = ({*map(canonical, operations_defined(side))} for side in (first, second))
    return next(domains) == next(domains) and is_zero(first - second)


def _flipped(factor: Term) -> Term:
    return factor.args[0] if factor.op == "transpose" else transpose(factor)


def _embedding(index: int, total: Term, size: Term) -> Term:
    """The identity's first or last columns: E₀E₀ᵀ + E₁E₁ᵀ = I, EᵢᵀEᵢ = I and E₀ᵀE₁ = 0."""
    return shaped("embedding", total, size, value=index)


def _other_embedding(embedding: Term) -> Term:
    total, size = embedding.shape
    return _embedding(1 - embedding.value, total, total - size)


def _by_embeddings(term: Term) -> Term:
    (rows, columns), first = term.shape, term.args[0]
    if term.op in ("top", "bottom"):
        return product(transpose(_embedding(int(term.op == "bottom"), first.shape[0], rows)), first)
    placed = []
    for index, block in enumerate(term.args):
        across = [transpose(_embedding(index, columns, block.shape[1]))] * (term.op == "blocks")
        placed.append(product(_embedding(index, rows, block.shape[0]), block, *across))
    return matrices.plus(*placed)


def _smooth_call(term: Term) -> Term | None:
    """The body of a gradient's lambda, if that is a smooth function symbol of one vector."""
    symbol, body = term.args[0].value[0][0], unnamed(term.args[0].value[1])
    is_smooth = body.op == "call" and len(body.args) == 2 and body.args[0].sort.kind == SMOOTH
    return body if is_smooth and _linear_map(symbol, body.args[1]) is not None else None


def _linear_map(symbol: Term, image: Term) -> list[Term] | None:
    """The factors of A, if the image is written as A·symbol, or as that plus a constant."""
    if image.op == "sum" and symbol not in free(image.args[1]):
        return _linear_map(symbol, image.args[0])
    if image.op == "product" and symbol not in free(image.args[0]):
        inner = _linear_map(symbol, image.args[1])
        return None if inner is None else [image.args[0], *inner]
    return [] if image is symbol else None


def _by_chain_rule(term: Term) -> Term | None:
    ((symbol,), _), point, call = term.args[0].value, term.args[1], _smooth_call(term)
    if call is None or call.args[1] is symbol:
        return None
    loss, image = call.args
    anywhere, factors = variable("#", Sort("matrix", image.shape)), _linear_map(symbol, image) or []
    at_the_point = substitute(image, {symbol: point})
    outer = gradient(anywhere, applied(loss, anywhere), at_the_point, term.value)
    return product(*map(transpose, reversed(factors)), outer, *factors * (term.value - 1))
