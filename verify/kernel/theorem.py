"""A theorem: hypotheses, a conclusion, and the rule and the theorems that it came from."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from verify.terms.term import Term


class NotShown(Exception):
    """A rule does not apply. That says nothing about truth."""


class Ground(NamedTuple):
    """Something that a theorem rests on. `claim` is where an unchecked step stands."""

    kind: Literal["axiom", "certified", "sampled", "unchecked"]
    text: str = ""
    claim: str = ""


CERTIFIED = Ground("certified")


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Theorem:
    """For all values of its free symbols at which the hypotheses are true, so is the conclusion.

    `grounds` are those of the whole derivation. `query` is what an SMT solver was asked.
    """

    hypotheses: tuple[Term, ...]
    conclusion: Term
    rule: str
    premises: tuple["Theorem", ...]
    grounds: tuple[Ground, ...]
    query: str

    def __init__(self) -> None:
        raise TypeError("only the kernel's rules make a Theorem")

    @property
    def own_grounds(self) -> list[Ground]:
        inherited = {ground for premise in self.premises for ground in premise.grounds}
        return [ground for ground in self.grounds if ground not in inherited]

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process gets what was proved and what that rests on, but not each step.
        return _received, (self.hypotheses, self.conclusion, self.rule, self.grounds)


def _derived(
    rule: str,
    conclusion: Term,
    *premises: Theorem,
    hypotheses: Iterable[Term] | None = None,
    grounds: Iterable[Ground] = (),
    query: str = "",
) -> Theorem:
    """For the kernel's rules alone. The hypotheses are those of the premises, unless given."""
    require(all(type(premise) is Theorem for premise in premises), "a premise is no theorem")
    require(conclusion.sort.base == "formula", "only a formula can be proved")
    if hypotheses is None:
        hypotheses = (hypothesis for premise in premises for hypothesis in premise.hypotheses)
    inherited = (ground for premise in premises for ground in premise.grounds)
    theorem = object.__new__(Theorem)
    theorem.__dict__.update(
        hypotheses=tuple(dict.fromkeys(hypotheses)),
        conclusion=conclusion,
        rule=rule,
        premises=premises,
        grounds=tuple(dict.fromkeys([*inherited, *grounds])),
        query=query,
    )
    return theorem


def _received(
    hypotheses: tuple[Term, ...], conclusion: Term, rule: str, grounds: tuple[Ground, ...]
) -> Theorem:
    return _derived(rule, conclusion, hypotheses=hypotheses, grounds=grounds)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise NotShown(complaint)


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
