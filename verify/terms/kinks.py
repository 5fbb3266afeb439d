"""Where abs, min and max change from one branch to the other."""

from functools import lru_cache

from verify.terms.term import Term, rewrite, steps

KINKS = ("abs", "min", "max")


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
