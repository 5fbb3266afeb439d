"""The rules of logic, equality and induction, and what a proof may take without one."""

from collections.abc import Iterable, Mapping, Sequence

from verify.kernel.theorem import Ground, Theorem, _derived, require
from verify.terms import formulas
from verify.terms import term as terms
from verify.terms.analysis import WHOLE, state_at, updates_and_starts
from verify.terms.binding import SMOOTH, applied, function_of, substitute
from verify.terms.formulas import all_of, compare, conjuncts, equation, implies, membership
from verify.terms.matrices import WIDER_KINDS
from verify.terms.polynomials import RING, canonical
from verify.terms.term import ONE, ZERO, Term, everywhere_in, free, plain_sort, rewrite, variable

_MATRIX_RING = ("explicit", "sum", "scale", "product", "entrywise")
_SMOOTH = (*RING, *_MATRIX_RING, "variable", "lambda", "named", "call")


def assume(formula: Term) -> Theorem:
    return _derived("assumption", formula, hypotheses=[formula])


def discharge(theorem: Theorem, hypothesis: Term) -> Theorem:
    """From A ⊢ B, that A implies B."""
    others = (other for other in theorem.hypotheses if other is not hypothesis)
    implication = implies(hypothesis, theorem.conclusion)
    return _derived("discharge", implication, theorem, hypotheses=others)


def detach(implication: Theorem, condition: Theorem) -> Theorem:
    """From A implies B, and A, that B. An equivalence serves from right to left."""
    formula = implication.conclusion
    require(formula.op in ("implies", "iff"), "this is no implication")
    first, second = formula.args if formula.op == "implies" else formula.args[::-1]
    require(canonical(first) is canonical(condition.conclusion), "this is not its condition")
    return _derived("detach", second, implication, condition)


def together(*theorems: Theorem) -> Theorem:
    return _derived("and", all_of(*(theorem.conclusion for theorem in theorems)), *theorems)


def restate(formula: Term, *theorems: Theorem) -> Theorem:
    """A formula each part of which is, in canonical form, a part of one of the theorems."""
    parts = {canonical(part) for theorem in theorems for part in conjuncts(theorem.conclusion)}
    require(all(canonical(part) in parts for part in conjuncts(formula)), "it says something else")
    return _derived("restating", formula, *theorems)


def generalize(theorem: Theorem, symbol: Term) -> Theorem:
    _require_arbitrary([symbol], theorem)
    return _derived("for all", formulas.for_all(symbol, theorem.conclusion), theorem)


def specialize(theorem: Theorem, value: Term) -> Theorem:
    """That the value is of the bound symbol's kind becomes a hypothesis."""
    require(theorem.conclusion.op == "forall", "it is not about all values")
    (function,) = theorem.conclusion.args
    needed = [*theorem.hypotheses, *obligations({function.value[0][0]: value})]
    return _derived("instance", applied(function, value), theorem, hypotheses=needed)


def instantiate(theorem: Theorem, values: Mapping[Term, Term]) -> Theorem:
    """The theorem at other values of its free symbols. Their kinds become hypotheses."""
    needed = [*obligations(values), *(substitute(each, values) for each in theorem.hypotheses)]
    return _derived("instance", substitute(theorem.conclusion, values), theorem, hypotheses=needed)


def obligations(values: Mapping[Term, Term]) -> list[Term]:
    """That each value is of its symbol's kind."""
    needed = []
    for symbol, value in values.items():
        require(symbol.op in ("variable", "function"), "only a symbol can be given a value")
        if value.op == "lambda" and symbol.sort.kind == SMOOTH:
            require(_is_smooth(value), f"the value for {symbol.value} is not plainly smooth")
        elif value.op == "lambda":
            # Whatever the kinds of its parameters, the function may be called anywhere.
            anywhere: dict[Term, Term] = {}
            for index, parameter in enumerate(value.value[0]):
                name = f"#{index}" + "".join(sorted(value.variables))
                anywhere[parameter] = variable(name, plain_sort(substitute(parameter, anywhere)))
            conditions = membership(symbol.sort, applied(value, *anywhere.values()))
            needed += [formulas.for_all_of([*anywhere.values()], each) for each in conditions]
        elif value.op != symbol.op or value.sort[2:4] != symbol.sort[2:4]:
            require(value.op != "function", "a function of another kind cannot stand in")
            needed += membership(symbol.sort, value)
    return needed


def _is_smooth(function: Term) -> bool:
    """Whether it is made of sums, products and smooth function symbols alone."""
    return all(p.op in _SMOOTH or p.sort.kind == SMOOTH for p in everywhere_in(function))


def of_its_kind(formula: Term, *narrower: Theorem) -> Theorem:
    """That a matrix is of a kind, as it was declared or shown to be of that or a narrower one."""
    require(formula.op == "is", "this says nothing of a matrix's kind")
    matrix = canonical(formula.args[0])
    while matrix.op == "transpose" and not narrower:
        matrix = matrix.args[0]
    shown = (each.conclusion for each in narrower if each.conclusion.op == "is")
    kinds = [formulas.declared_sort(matrix).kind]
    kinds += [each.value for each in shown if canonical(each.args[0]) is matrix]
    require(any(formula.value in WIDER_KINDS.get(k, [k]) for k in kinds), "it is of another kind")
    return _derived("its kind", formula, *narrower)


def abstract(theorem: Theorem, symbols: Sequence[Term]) -> Theorem:
    """Two lambdas are equal if their bodies are, or are equivalent."""
    require(theorem.conclusion.op in ("=", "iff"), "this is no equation")
    _require_arbitrary(symbols, theorem)
    left, right = (function_of(symbols, side) for side in theorem.conclusion.args)
    return _derived("lambda", compare(left, "=", right), theorem)


def replace(term: Term, *equations: Theorem) -> Theorem:
    """That the term equals itself with each equation's right side in place of its left."""
    require(all(each.conclusion.op in ("=", "iff") for each in equations), "this is no equation")
    sides = {canonical(each.conclusion.args[0]): each.conclusion.args[1] for each in equations}

    def change(part: Term, args: list[Term]) -> Term | None:
        if canonical(part) in sides:
            return sides[canonical(part)]
        return part if _sets_a_shape(part, args) else None

    return _derived("replacing equals", equation(term, rewrite(term, change)), *equations)


def _sets_a_shape(part: Term, args: list[Term]) -> bool:
    """Whether a changed argument is one that the part's shape was computed from."""
    if part.op == "call" and args[1] is not part.args[1]:
        return terms.FIRST_ARGUMENT in frozenset().union(*map(free, part.args[0].shape))
    if part.op == "run" and args[-1] is not part.args[-1]:
        time, *state = part.args[0].value[0]
        return time in free(state[part.value])
    return False


def unfold(value: Term) -> Theorem:
    """A run's value is its start at the time 0, and at any later time the update of the last."""
    require(value.op == "run", "this is no value of a run")
    (updates, starts), before = updates_and_starts(value), canonical(value.args[-1] - ONE)
    if before is -ONE:
        return _derived("run", compare(value, "=", starts[value.value]))
    following = applied(updates[value.value], before, *state_at(value, before))
    return _derived("run", compare(value, "=", following), hypotheses=membership(WHOLE, before))


def induction(formula: Term, time: Term, first: Theorem, onward: Theorem) -> Theorem:
    """The formula at every time, from it at 0 and from "it implies itself at the next time"."""
    require(time.op == "variable" and time.sort[:4] == WHOLE[:4], "this symbol counts no steps")
    _require_arbitrary([time], onward)
    require(all(time not in free(s) for s in free(formula) - {time}), "a size depends on the time")
    restate(substitute(formula, {time: ZERO}), first)
    restate(implies(formula, substitute(formula, {time: time + ONE})), onward)
    return _derived("induction", formula, first, onward)


def _require_arbitrary(symbols: Iterable[Term], theorem: Theorem) -> None:
    for symbol in symbols:
        constrained = any(symbol in free(hypothesis) for hypothesis in theorem.hypotheses)
        require(not constrained, f"something was assumed of {symbol.value}")


def on_trust(formula: Term, hypotheses: Iterable[Term], text: str, claim: str) -> Theorem:
    formula, ground = formulas.checked_formula(formula), Ground("unchecked", text, claim)
    return _derived("trust", formula, hypotheses=hypotheses, grounds=[ground])


def by_sampling(text: str) -> Theorem:
    """That a numerical test passed. It is a statement in words, from which no formula follows."""
    return _derived("a numerical test", formulas.prose(text), grounds=[Ground("sampled")])


def resting_on(theorem: Theorem, grounds: Iterable[Ground]) -> Theorem:
    """Anyone may add to a theorem's grounds. No rule takes one away."""
    return _derived(theorem.rule, theorem.conclusion, theorem, grounds=grounds)
