"""Continuous optimizers and their discrete updates, as matrix terms of any dimension n."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy

from verify.errors import InputError
from verify.exact.matrices.identities import Equation
from verify.exact.matrices.rewriting import Rewriter
from verify.exact.matrices.terms import (
    Loss,
    Term,
    common_shape,
    eye,
    inverse,
    parts_of,
    scalars_in,
    symbol,
    unsigned,
)
from verify.exact.matrices.words import Combination, single
from verify.symmetry.groups import vector_groups

DIMENSION = sympy.Symbol("n", integer=True, positive=True)
STEP_SIZE = sympy.Symbol("alpha", positive=True)

GROUPS = vector_groups()

State = tuple[Term, ...]


@dataclass(frozen=True)
class _Role:
    size: sympy.Expr
    kind: str
    # From the matrix that moves the parameters to the one that moves the placeholder.
    mover: Callable[[Term], Term]


ROLES = {
    "point": _Role(DIMENSION, "general", lambda matrix: matrix),
    "positive": _Role(DIMENSION, "positive", lambda matrix: matrix),
    "gradient": _Role(DIMENSION, "general", lambda matrix: inverse(matrix.T)),
    "squares": _Role(DIMENSION, "positive", unsigned),
    "number": _Role(sympy.S.One, "positive", lambda matrix: eye(1)),
}


@dataclass(frozen=True)
class _Method:
    rule: Callable[..., Term | Sequence[Term]]
    placeholders: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not callable(self.rule):
            raise InputError(f"the rule must be a function, not {self.rule!r}")
        if not isinstance(self.placeholders, Mapping):
            raise InputError('placeholders map each name to its role, as in {"y": "point"}')
        for name, role in self.placeholders.items():
            if role not in ROLES:
                raise InputError(f"a placeholder's role is one of {', '.join(ROLES)}, not {role!r}")
            if name in ("x", "A"):
                raise InputError(f"the name {name} is taken: give the placeholder another")

    def _apply(self, leading: Mapping[str, object], state: State) -> State:
        arguments = (*leading.values(), *state)
        try:
            inspect.signature(self.rule).bind(*arguments)
        except TypeError:
            names = ", ".join([*leading, "x", *self.placeholders])
            raise InputError(f"the rule must take ({names})") from None
        values = self.rule(*arguments)
        results = tuple(values) if isinstance(values, tuple | list) else (values,)
        if len(results) != len(state):
            raise InputError(
                f"the rule must return {len(state)} terms, for x and each placeholder, "
                f"not {len(results)}"
            )
        for result, part in zip(results, state, strict=True):
            common_shape("update", part, result)
        return results


class Flow(_Method):
    """`rule(loss, x, *placeholders)` gives the rate of change of x and of each placeholder."""

    def __call__(self, loss: Loss, *state: Term) -> State:
        return self._apply({"loss": loss}, state)

    def euler(self) -> "Update":
        """Euler's method for this flow."""

        def step(loss: Loss, alpha: sympy.Symbol, *state: Term) -> State:
            return tuple(z + alpha * v for z, v in zip(state, self(loss, *state), strict=True))

        return Update(step, self.placeholders)


class Update(_Method):
    """`rule(loss, alpha, x, *placeholders)` gives their values after a step of size alpha."""

    def __call__(self, loss: Loss, *state: Term) -> State:
        return self._apply({"loss": loss, "alpha": STEP_SIZE}, state)

    def limit(self) -> Flow:
        """The continuous limit: the change in one step over its size, as that tends to 0."""
        _check_own_symbols(self, _roles(self))

        def velocity(loss: Loss, *state: Term) -> State:
            changes = (new - old for new, old in zip(self(loss, *state), state, strict=True))
            return tuple(_at_zero(Rewriter().expand(change / STEP_SIZE)) for change in changes)

        return Flow(velocity, self.placeholders)


def state_of(method: Flow | Update) -> State:
    """Symbols for x and the placeholders."""
    roles = _roles(method)
    _check_own_symbols(method, roles)
    return tuple(symbol(name, role.size, kind=role.kind) for name, role in roles.items())


def group_element(group: str) -> Term:
    if group not in GROUPS:
        raise InputError(f"the group is one of {', '.join(GROUPS)}, not {group!r}")
    return symbol("A", DIMENSION, DIMENSION, GROUPS[group])


def movers(method: Flow | Update, matrix: Term) -> State:
    """The matrices that move x and each placeholder, if `matrix` moves x."""
    return tuple(role.mover(matrix) for role in _roles(method).values())


def invariance(method: Flow | Update, matrix: Term) -> list[Equation]:
    """u(l∘f) ∘ f⁻¹ = f⁻¹ ∘ u(l) for f(x) = `matrix @ x`, with one equation for each part."""
    loss, state = Loss(), state_of(method)

    def moved_back(parts: State) -> State:
        maps = movers(method, matrix)
        return tuple(inverse(move) @ part for move, part in zip(maps, parts, strict=True))

    composed = method(loss.after(matrix), *moved_back(state))
    return list(zip(composed, moved_back(method(loss, *state)), strict=True))


def _roles(method: Flow | Update) -> dict[str, _Role]:
    if not isinstance(method, Flow | Update):
        raise InputError(f"{method!r} is neither a Flow nor an Update")
    return {name: ROLES[role] for name, role in {"x": "point", **method.placeholders}.items()}


def _check_own_symbols(method: Flow | Update, roles: Mapping[str, _Role]) -> None:
    """A rule's own matrix A or scalar alpha would be taken for the map or the step size."""
    stand_ins = tuple(symbol(f"{name}'", role.size, kind=role.kind) for name, role in roles.items())
    step = {"alpha": sympy.Symbol("h'", positive=True)} if isinstance(method, Update) else {}
    results = method._apply({"loss": Loss(), **step}, stand_ins)
    names = {part.data[0] for part in parts_of(*results) if part.op == "symbol"}
    names |= {scalar.name for scalar in scalars_in(*results)}
    if taken := sorted(names & {"A", STEP_SIZE.name, *roles}):
        raise InputError(f"the name {taken[0]} is taken: give the rule's own symbol another")


def _at_zero(quotient: Combination) -> Term:
    total = Combination(quotient.shape, {})
    for word, coefficient in quotient.words.items():
        if STEP_SIZE in scalars_in(*word):
            raise InputError("the step size stands inside a function, so state the Flow yourself")
        if not all(map(_has_one_limit_formula, sympy.Mul.make_args(sympy.factor(coefficient)))):
            raise InputError(
                f"the limit of {coefficient} may differ at some values of its symbols: "
                "declare their signs, as in positive=True"
            )
        limit = sympy.limit(coefficient, STEP_SIZE, 0, "+")
        if limit.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.AccumBounds, sympy.Limit):
            raise InputError(f"no continuous limit was found: {coefficient} has none at alpha = 0")
        total += single(*word, size=quotient.shape[0]).scaled(limit)
    return total.term()


def _has_one_limit_formula(factor: sympy.Expr) -> bool:
    """SymPy's limit is that for most values of the other symbols: c/(c + α) has another at 0."""
    return bool(factor.free_symbols <= {STEP_SIZE}) or _is_analytic_at_zero(factor)


def _is_analytic_at_zero(term: sympy.Expr) -> bool:
    if term == STEP_SIZE or not term.has(STEP_SIZE):
        return True
    if not all(map(_is_analytic_at_zero, term.args)):
        return False
    if term.is_Pow or isinstance(term, sympy.log):
        base = term.args[0].subs(STEP_SIZE, 0)
        whole = term.is_Pow and term.exp.is_Integer
        return bool(base.is_positive or (whole and (term.exp > 0 or base.is_nonzero)))
    return not isinstance(term, sympy.Abs | sympy.sign | sympy.Min | sympy.Max | sympy.tan)
