"""Spares the kernel the questions that have a model, which are most of those that the search asks.

The kernel pays for a fresh Z3 context each time. Here one context serves every question, so its
answers may depend on earlier ones. Only "sat" is used: no context proves what has a model, so
whether the screen notices one changes the time that a step takes, and nothing else.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from verify.deadline import check_time, seconds_left
from verify.kernel.smt import Engine, HasModel, by_smt, meaning, script
from verify.kernel.theorem import Theorem
from verify.terms.formulas import negation
from verify.terms.term import Term

# Nearly every model is found with less work than this.
_EFFORT = 4_000
# A context must not be used by two threads at once.
_thread = threading.local()


def by_screened_smt(
    goal: Term, premises: Sequence[Theorem], opened: Sequence[Term], engine: Engine, effort: int
) -> Theorem:
    """`by_smt`, which is not asked where a model is quickly found."""
    if _is_refuted(goal, tuple(each.conclusion for each in premises), tuple(opened), engine):
        raise HasModel
    return by_smt(goal, premises, opened, engine, effort)


@lru_cache(maxsize=4096)
def _is_refuted(
    goal: Term, premises: tuple[Term, ...], opened: tuple[Term, ...], engine: Engine
) -> bool:
    meanings = [each for part in opened for each in meaning(part)]
    query, _ = script([*meanings, *premises, negation(goal)], integers=engine == "smt")
    return _has_model(query)


@lru_cache(maxsize=4096)
def _has_model(query: str) -> bool:
    import z3

    if not hasattr(_thread, "tactics"):
        _thread.tactics = _tactics()
    for_reals, for_integers = _thread.tactics
    solver = (for_integers if " Int)" in query else for_reals).solver()
    solver.set(rlimit=_EFFORT, timeout=int(min(1000 * seconds_left() + 50, 2**31)), ctrl_c=False)
    solver.from_string(query)
    found = bool(solver.check() == z3.sat)
    check_time()
    return found


def _tactics() -> tuple[Any, Any]:
    """With less preparation than the kernel's, since that pays only for hard questions."""
    import z3

    context = z3.Context()
    simplify, clauses, nlsat, smt = (
        z3.Tactic(name, context) for name in ("simplify", "tseitin-cnf-core", "nlsat", "smt")
    )
    return (
        z3.Then(z3.With(simplify, blast_distinct=True, elim_and=True), clauses, nlsat),
        z3.Then(
            z3.With(simplify, som=True, elim_to_real=True),
            z3.With(smt, **{"arith.nl.grobner": False}),
        ),
    )
