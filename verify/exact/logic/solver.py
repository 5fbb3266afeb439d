"""Asks Z3 whether a goal follows, offering the most relevant hypotheses first."""

import time
from collections.abc import Iterator, Sequence

import sympy
import z3

from verify.exact.logic.abstraction import Abstraction, Smt, fill, unknowns_in

# Z3's own count of work, so that an answer does not depend on how busy the machine is.
EFFORTS = (10_000, 100_000, 1_000_000)
# Backstops for the few routines that do not count their work: for one try, and for all of them.
BACKSTOP_MILLISECONDS = 5_000
GIVE_UP_CPU_SECONDS = 5.0
# Gröbner bases are off because they ignore both limits.
_ENGINES: dict[str, dict[str, bool]] = {"qfnra-nlsat": {}, "smt": {"arith.nl.grobner": False}}


def follows(
    goal: Smt,
    cited: Sequence[Smt],
    known: Sequence[Smt],
    abstraction: Abstraction,
    efforts: Sequence[int] = EFFORTS,
) -> bool:
    """Whether Z3 shows that the goal follows. False only means "not shown"."""
    core = [*cited, fill("(not {0})", goal)]
    open_problems = list(dict.fromkeys(_widening_problems(core, known, abstraction)))
    deadline = time.process_time() + GIVE_UP_CPU_SECONDS
    for effort in efforts:
        for problem in list(open_problems):
            if time.process_time() > deadline:
                return False
            for engine in _ENGINES:
                answer = _solver(problem, engine, effort).check()
                if answer == z3.unsat:
                    return True
                if answer == z3.sat:
                    # Every narrower problem has a model too.
                    del open_problems[: open_problems.index(problem) + 1]
                    break
    return False


def suggest_values(
    formulas: Sequence[Smt], wanted: Sequence[Smt], abstraction: Abstraction
) -> list[sympy.Expr] | None:
    """Values of the wanted unknowns in a model of the abstraction: a guess, to be confirmed."""
    *_, problem = _widening_problems(formulas, [], abstraction)
    solver = _solver(problem, "qfnra-nlsat", EFFORTS[1])
    if solver.check() != z3.sat:
        return None
    model = solver.model()
    unknowns = (z3.Real(unknown.text, solver.ctx) for unknown in wanted)
    return [_number(model.eval(unknown, model_completion=True)) for unknown in unknowns]


def _widening_problems(
    core: Sequence[Smt], known: Sequence[Smt], abstraction: Abstraction
) -> Iterator[tuple[Smt, ...]]:
    """The core with what is known of its unknowns, then of their ingredients, then with all."""

    def problem(unknowns: frozenset[str]) -> tuple[Smt, ...]:
        meanings = [m for name in sorted(unknowns) for m in abstraction.meanings[name]]
        return (*(f for f in (*meanings, *known) if f.unknowns <= unknowns), *core)

    def widened(unknowns: frozenset[str]) -> Iterator[frozenset[str]]:
        while True:
            yield unknowns
            # Abbreviations are opened last, because they are what keeps a step small.
            for opened in (unknowns - abstraction.abbreviations, unknowns):
                wider = unknowns.union(*(abstraction.ingredients[name] for name in opened))
                if wider != unknowns:
                    break
            else:
                return
            unknowns = wider

    yield from map(problem, widened(unknowns_in(core)))
    *_, everything = widened(unknowns_in([*core, *known]))
    yield problem(everything)


def _solver(problem: Sequence[Smt], engine: str, effort: int) -> z3.Solver:
    # A fresh context keeps one question from steering the search in the next.
    context = z3.Context()
    multiply_out = z3.With(z3.Tactic("simplify", context), som=True)
    solver = z3.Then(multiply_out, z3.With(z3.Tactic(engine, context), **_ENGINES[engine])).solver()
    solver.set(rlimit=effort, timeout=BACKSTOP_MILLISECONDS, ctrl_c=False)
    declarations = (f"(declare-const {name} Real)" for name in sorted(unknowns_in(problem)))
    solver.from_string("".join([*declarations, *(f"(assert {f.text})" for f in problem)]))
    return solver


def _number(value: z3.ExprRef) -> sympy.Expr:
    if z3.is_rational_value(value):
        return sympy.Rational(value.numerator_as_long(), value.denominator_as_long())
    near = _number(value.approx(20))
    polynomial = sympy.Poly([_number(c) for c in reversed(value.poly())], sympy.Dummy())
    if polynomial.degree() > 2:
        return near
    return min(sympy.roots(polynomial), key=lambda root: abs((root - near).evalf(20)))
