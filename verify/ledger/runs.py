"""Sequences given by an update rule: induction over their steps, and their limits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.formulas import (
    check_formula,
    compare,
    domain_conditions,
    exact_term,
    substitute,
    symbols_in,
)
from verify.ledger.argument import Argument, Citations, all_of
from verify.ledger.knowledge import Hints, Known
from verify.ledger.printing import plain
from verify.ledger.records import Check, Step, weakest

UNROLLED_STEPS = 10


class Run:
    """Made by `Proof.run`. Its symbols stand for their values at an arbitrary step `time`."""

    def __init__(
        self,
        argument: Argument,
        start: Mapping[Symbol, Any],
        update: Mapping[Symbol, Any],
        inputs: Sequence[Symbol],
        always: Sequence[Boolean],
        why: str,
    ) -> None:
        self.time = Symbol("t", integer=True, nonnegative=True)
        if self.time in (*start, *update, *inputs):
            raise InputError("the run counts its own steps in t; give the symbol another name")
        self._argument = argument
        self._inputs = set(inputs)
        self._start = {self.time: sympy.S.Zero, **{v: exact_term(x) for v, x in start.items()}}
        self._update = {self.time: self.time + 1, **{v: exact_term(x) for v, x in update.items()}}
        self._limits: dict[Symbol, Expr] = {}
        self._reserve_symbols()
        self._record_rule(why)
        self._assume_always(always)
        for term in (*self._start.values(), *self._update.values()):
            if gap := argument.gap_in_domain(term, Hints()):
                argument.record(Step("run", plain(term), verdict="undecided", detail=gap))
            elif (evidence := argument.knowledge.evidence_of_domain(term)) != "symbolic":
                text = f"{plain(term)} is defined"
                argument.record(Step("show", text, "", "holds", evidence, "the steps above"))

    @contextmanager
    def induction(self, *invariant: Boolean, why: str = "") -> Iterator[None]:
        """Show the invariant at every step. In the block it is known for step t.

        At the block's end it is checked for step t + 1, and for step 0.
        """
        argument = self._argument
        argument.begin_step(top_level="an induction")
        hypothesis = all_of(invariant)
        if not self._inputs.isdisjoint(argument.knowledge.variables_in(hypothesis)):
            raise InputError("an invariant cannot mention an input, whose next value is unknown")
        with argument.supposing("induction", hypothesis, why):
            yield
            argument.begin_step()
            onward = argument.derive("next step", self._at(hypothesis, self._update), Hints())
        first = argument.derive("first step", self._at(hypothesis, self._start), Hints())
        if onward.verdict == first.verdict == "holds":
            evidence = weakest([onward.evidence, first.evidence])
            argument.knowledge.known.append(Known(hypothesis, evidence))

    def squeeze(
        self, symbol: Symbol, limit: Any, within: Any, using: Citations = (), why: str = ""
    ) -> Check:
        """Show that the symbol tends to `limit`, by |symbol − limit| ≤ within/(t + 1)."""
        argument = self._argument
        argument.begin_step(top_level="a limit")
        limit, within = self._fixed(limit), self._fixed(within)
        distance = (self.time + 1) * (symbol - limit)
        close = sympy.And(compare(distance, "<=", within), compare(-distance, "<=", within))
        step = argument.derive("show", close, argument.hints(using), why)
        return self._limit_check(symbol, limit, [step])

    def limit(self, term: Expr, limit: Any, using: Citations = (), why: str = "") -> Check:
        """Show that a continuous function of symbols with known limits tends to `limit`.

        The term may be a symbol that an earlier step, cited in `using`, equates to that function.
        """
        argument = self._argument
        argument.begin_step(top_level="a limit")
        hints = argument.hints(using)
        equations = (k.formula for k in hints.statements if isinstance(k.formula, sympy.Eq))
        function = next((e.rhs for e in equations if e.lhs == term), exact_term(term))
        if function.has(sympy.sign):
            raise InputError("sign is not continuous, so a limit cannot pass through it")
        # Each symbol is looked at alone: a factor that tends to 0 would hide an unbounded one.
        for symbol in symbols_in(function):
            self._fixed(self._limits.get(symbol, symbol))
        at_limit = substitute(function, self._limits)
        goals = [substitute(c, self._limits) for c in domain_conditions(function, interior=True)]
        goals.append(compare(at_limit, "==", self._fixed(limit)))
        if gap := argument.gap_in_domain(function, hints):
            argument.record(Step("limit", plain(function), verdict="undecided", detail=gap))
        steps = [argument.derive("at the limit", g, hints, why) for g in dict.fromkeys(goals)]
        return self._limit_check(term, limit, steps)

    def _limit_check(self, term: Expr, limit: Expr, steps: Sequence[Step]) -> Check:
        shown = all(step.verdict == "holds" for step in steps)
        if shown and isinstance(term, Symbol):
            self._limits[term] = limit
        return Check(
            f"{plain(term)} tends to {plain(limit)}",
            "holds" if shown else "undecided",
            weakest(step.evidence for step in steps),
            "the steps above",
            latex=rf"\lim_{{t \to \infty}} {sympy.latex(term)} = {sympy.latex(limit)}",
        )

    def _fixed(self, value: Any) -> Expr:
        term = exact_term(value)
        if self._argument.is_moving(term):
            raise InputError(f"{plain(term)} changes along the run, and has no known limit")
        return term

    def _at(self, formula: Boolean, state: Mapping[Symbol, Expr]) -> Boolean:
        """The formula with another step's state in place of this one's."""
        values = dict(state)
        for name, term in self._argument.knowledge.abbreviations_in(formula).items():
            if self._argument.is_moving(term):
                values[name] = substitute(term, values)
        return substitute(formula, values)

    def _reserve_symbols(self) -> None:
        argument = self._argument
        if argument.moving:
            raise InputError("a proof can follow one run only")
        if self._start.keys() != self._update.keys() or self._inputs & self._start.keys():
            raise InputError("each symbol of a run needs a start and an update, or is an input")
        used = argument.knowledge.variables_in(*(k.formula for k in argument.knowledge.known))
        for symbol in (*self._start, *self._inputs):
            plain = (Symbol(symbol.name), Symbol(symbol.name, real=True), self.time)
            if symbol in used or symbol not in plain or argument.knowledge.abbreviations_in(symbol):
                raise InputError(f"a run needs new symbols without assumptions, unlike {symbol}")
        argument.moving = {*self._start, *self._inputs}
        for term in self._start.values():
            self._fixed(term)

    def _record_rule(self, why: str) -> None:
        for index, symbol in enumerate(s for s in self._start if s != self.time):
            first, then = self._start[symbol], self._update[symbol]
            name, first_tex, then_tex = map(sympy.latex, (symbol, first, then))
            typeset = rf"{name}(0) = {first_tex}, \quad {name}(t + 1) = {then_tex}"
            text = f"{symbol} starts at {plain(first)} and becomes {plain(then)}"
            self._argument.record(Step("run", text, "" if index else why, typeset=typeset))

    def _assume_always(self, conditions: Sequence[Boolean]) -> None:
        for condition in conditions:
            check_formula(condition)
            self._argument.constrained_time = self.time
            self._argument.record(Step("at every step", formula=condition))
            self._argument.knowledge.known.append(Known(condition))
            # The example that meets the assumptions must meet this at the start.
            self._argument.assumptions.append(self._at(condition, self._start))
        if conditions:
            self._argument.first_steps = list(self._unrolled(conditions))

    def _unrolled(self, conditions: Sequence[Boolean]) -> Iterator[Boolean]:
        """The rule and the conditions at the first steps, with new symbols for each step."""
        values = self._start
        for _ in range(UNROLLED_STEPS + 1):
            state = {v: sympy.Dummy(real=True) for v in (*values, *self._inputs)}
            yield from (compare(state[v], "==", value) for v, value in values.items())
            yield from (self._at(condition, state) for condition in conditions)
            values = {v: self._at(term, state) for v, term in self._update.items()}
