"""Reading off a theorem how it was derived."""

from collections.abc import Container, Iterator

from verify.kernel.theorem import Ground, Theorem


def derivation(last: Theorem, known: Container[Theorem] = ()) -> Iterator[Theorem]:
    """Each theorem that led to this one, apart from those behind another claim or a known one."""
    seen: set[Theorem] = set()
    waiting = [last]
    while waiting:
        theorem = waiting.pop()
        if theorem not in seen and theorem not in known and theorem.rule != "claim":
            seen.add(theorem)
            yield theorem
            waiting += reversed(theorem.premises)


def own_grounds(theorem: Theorem) -> list[Ground]:
    """Those that its last rule added."""
    inherited = {ground for premise in theorem.premises for ground in premise.grounds}
    return [ground for ground in theorem.grounds if ground not in inherited]
