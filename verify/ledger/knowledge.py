"""What a proof knows at one point, and what follows from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.exact.logic.abstraction import Abstraction, Smt
from verify.exact.logic.facts import Fact, calls_in
from verify.exact.logic.formulas import conjuncts, domain_conditions, substitute, symbols_in
from verify.exact.logic.identities import expands_to_zero
from verify.exact.logic.solver import EFFORTS, follows
from verify.exact.logic.truth import truth_at
from verify.ledger.records import Evidence, strongest, weakest


@dataclass(frozen=True)
class Known:
    formula: Boolean
    evidence: Evidence = "symbolic"


@dataclass(frozen=True)
class Grounds:
    """Why a statement is accepted."""

    evidence: Evidence
    checker: str


@dataclass(frozen=True)
class Hints:
    """What a step cites: textbook facts, and earlier statements to look at first."""

    facts: Sequence[Fact] = ()
    statements: Sequence[Known] = ()


class Knowledge:
    def __init__(self) -> None:
        self.known: list[Known] = []
        self._definitions: dict[Symbol, Expr] = {}
        self._unfolded: dict[Symbol, Expr] = {}
        self._written_out: dict[Basic, Basic] = {}
        self.abstraction = Abstraction(self._definitions, self._unfolded)

    def define(self, name: Symbol, term: Expr) -> None:
        self._unfolded[name] = self.unfold(term)
        self._definitions[name] = term

    @property
    def abbreviations(self) -> list[Symbol]:
        return list(self._definitions)

    def unfold(self, node: Basic) -> Basic:
        """The same with every abbreviation written out."""
        # Each abbreviation is a new symbol, so no later one changes an earlier answer.
        if node not in self._written_out:
            self._written_out[node] = substitute(node, self._unfolded)
        return self._written_out[node]

    def abbreviations_in(self, *nodes: Basic) -> dict[Symbol, Expr]:
        """The abbreviations that these use, however indirectly, in the order of definition."""
        wanted = set(symbols_in(*nodes))
        for name, term in reversed(self._definitions.items()):
            if name in wanted:
                wanted |= term.free_symbols
        return {name: term for name, term in self._definitions.items() if name in wanted}

    def variables_in(self, *nodes: Basic) -> list[Symbol]:
        """The symbols, other than abbreviations, that these depend on."""
        used = symbols_in(*nodes, *self.abbreviations_in(*nodes).values())
        return [symbol for symbol in used if symbol not in self._definitions]

    def domain(self, node: Basic) -> list[Relational]:
        """Where it is defined. Unfolding could cancel a division, so each abbreviation counts."""
        parts = (*self.abbreviations_in(node).values(), node)
        return list(dict.fromkeys(c for part in parts for c in domain_conditions(part)))

    def evidence_of_domain(self, node: Basic) -> Evidence:
        """How strongly it is known to be defined, once each of its conditions is known."""
        weak = {known.formula for known in self.known if known.evidence != "symbolic"}
        return weakest(
            strongest(known.evidence for known in self.known if known.formula == condition)
            for condition in (self.domain(node) if weak else ())
            if condition in weak
        )

    def grounds_for(self, goal: Boolean, hints: Hints) -> Grounds | None:
        """The strongest grounds found for a goal that is defined, or None."""
        found = []
        for part in conjuncts(goal):
            grounds = next(self._attempts(part, hints), None)
            if grounds is None:
                return None
            found.append(grounds)
        checkers = ", ".join(dict.fromkeys(grounds.checker for grounds in found))
        return Grounds(weakest(grounds.evidence for grounds in found), checkers)

    def is_contradictory(self, facts: Sequence[Fact]) -> bool:
        return self._follows(sympy.false, Hints(facts), self.known)

    def plainly_implies(self, goal: Boolean, tries: int = 1) -> bool:
        """A quick look, for a goal that is not expected to follow."""
        translate = self.abstraction.translate
        known = [translate(part) for known in self.known for part in conjuncts(known.formula)]
        return follows(translate(goal), [], known, self.abstraction, EFFORTS[:tries])

    def _attempts(self, goal: Boolean, hints: Hints) -> Iterator[Grounds]:
        unfolded = self.unfold(goal)
        if isinstance(unfolded, sympy.Eq) and expands_to_zero(unfolded.lhs - unfolded.rhs):
            yield Grounds("symbolic", "SymPy")
        symbolic = [known for known in self.known if known.evidence == "symbolic"]
        for usable in (symbolic, self.known)[: 1 + (len(symbolic) < len(self.known))]:
            evidence = weakest(known.evidence for known in usable)
            cited = Hints(hints.facts, [known for known in hints.statements if known in usable])
            if self._is_restated(unfolded, cited.statements, usable):
                yield Grounds(evidence, "SymPy")
            if self._follows(goal, cited, usable):
                yield Grounds(evidence, "Z3")
        if not unfolded.free_symbols and truth_at(unfolded, {}):
            yield Grounds("certified", "Arb")

    def _is_restated(self, goal: Boolean, cited: Sequence[Known], usable: Sequence[Known]) -> bool:
        def parts(statements: Sequence[Known]) -> Iterator[Boolean]:
            return (part for s in statements for part in conjuncts(self.unfold(s.formula)))

        return goal in parts(usable) or any(_same_relation(goal, part) for part in parts(cited))

    def _follows(self, goal: Boolean, hints: Hints, usable: Sequence[Known]) -> bool:
        translate = self.abstraction.translate
        cited = [part for known in hints.statements for part in conjuncts(known.formula)]
        known = [part for known in usable for part in conjuncts(known.formula)]
        # Facts are applied to what the step mentions, or else the pairs would swamp Z3.
        subjects = [goal, *cited] if goal is not sympy.false else known
        translated = [translate(formula) for formula in known]
        return follows(
            translate(goal),
            [translate(formula) for formula in cited],
            [*translated, *self._instances(hints.facts, subjects)],
            self.abstraction,
        )

    def _instances(self, facts: Sequence[Fact], subjects: Sequence[Boolean]) -> list[Smt]:
        nodes = [*subjects, *self.abbreviations_in(*subjects).values()]
        instances: list[Boolean] = []
        # Facts of one variable go first, so that Φ(−x) is there to be compared.
        for fact in sorted(facts, key=lambda fact: len(fact.formula.free_symbols)):
            for instance in fact.instances(calls_in([*nodes, *instances])):
                instances.extend(conjuncts(instance))
                if len(fact.formula.free_symbols) == 1:
                    self.abstraction.relate(calls_in([instance]), instance)
        return [self.abstraction.translate(instance) for instance in instances]


def _same_relation(left: Boolean, right: Boolean) -> bool:
    if not (isinstance(left, Relational) and isinstance(right, Relational)):
        return False
    return any(
        left.rel_op == form.rel_op
        and expands_to_zero((left.lhs - left.rhs) - (form.lhs - form.rhs))
        for form in (right, right.reversed)
    )
