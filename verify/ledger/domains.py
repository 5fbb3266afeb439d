"""Where the kernel's strict idea of "defined" goes beyond what a reader takes a formula to say."""

from verify.terms.definedness import defined
from verify.terms.formulas import declared_sort
from verify.terms.functions import needs
from verify.terms.term import Term, everywhere_in, free, steps


def taken_as_read(formula: Term) -> list[Term]:
    """The conditions that come with assuming the formula.

    To a reader, "x ≤ 0 or log x > 1" does not say that x > 0, nor xⁿ > 0 that x ≥ 0, nor a
    finite sum that its later terms are defined. So no proof is given those.
    """
    evident = _evident(formula, everywhere=False)
    return [condition for condition in defined(formula) if _core(condition) in evident]


def whole_powers(formula: Term) -> list[Term]:
    """The powers whose exponent counts something, which a reader allows any base."""
    powers = (part for part in everywhere_in(formula) if part.op == "pow")
    return [p for p in powers if any(declared_sort(s).integer for s in free(p.args[1]))]


def _evident(formula: Term, everywhere: bool) -> set[Term]:
    op, args = formula.op, formula.args
    if op == "forall":
        return _evident(args[0].value[1], everywhere=True)
    if op in ("named", "implies"):
        return _evident(args[op == "implies"], everywhere)
    if op in ("and", "or") and args:
        join = set.union if op == "and" else set.intersection
        return join(*(_evident(arg, everywhere) for arg in args))
    if op in ("not", "iff") and any(a.op in ("and", "or", "implies", "forall") for a in args):
        return set()
    of_powers = {term for power in whole_powers(formula) for term, _, _ in needs(power)}
    stops_early = not everywhere and any(part.op == "run" for part in steps(formula))
    cores = (_core(c) for c in defined(formula) if not (stops_early and c.op == "forall"))
    return {core for core in cores if core.op not in (">", ">=") or core.args[0] not in of_powers}


def _core(condition: Term) -> Term:
    while condition.op in ("implies", "forall"):
        condition = condition.args[1] if condition.op == "implies" else condition.args[0].value[1]
    return condition
