"""Continuous optimizers and their discrete updates, as matrix terms of any dimension n."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy

from verify.errors import InputError
from verify.kernel.calculus import take_limit
from verify.kernel.theorem import NotShown, Theorem
from verify.ledger.checks import Check, MatrixCheck, equal
from verify.ledger.matrices import Loss, eye, inverse, symbol, unsigned
from verify.ledger.values import Matrix, as_term, matrix_term
from verify.search.knowledge import Knowledge
from verify.search.prover import Prover
from verify.symmetry.groups import vector_groups
from verify.terms.analysis import right_limit
from verify.terms.definedness import defined
from verify.terms.matrices import common_shape
from verify.terms.notation import written
from verify.terms.term import symbols_in

DIMENSION = sympy.Symbol("n", integer=True, positive=True)
STEP_SIZE = sympy.Symbol("alpha", positive=True)

GROUPS = vector_groups()

State = tuple[Matrix, ...]


@dataclass(frozen=True)
class _Role:
    size: sympy.Expr
    kind: str
    # From the matrix that moves the parameters to the one that moves the placeholder.
    mover: Callable[[Matrix], Matrix]


ROLES = {
    "point": _Role(DIMENSION, "general", lambda matrix: matrix),
    "positive": _Role(DIMENSION, "positive", lambda matrix: matrix),
    "gradient": _Role(DIMENSION, "general", lambda matrix: inverse(matrix.T)),
    "squares": _Role(DIMENSION, "positive", unsigned),
    "number": _Role(sympy.S.One, "positive", lambda matrix: eye(1)),
}


@dataclass(frozen=True)
class _Method:
    rule: Callable[..., Matrix | Sequence[Matrix]]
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
            common_shape("update", part.term, matrix_term(result))
        return results


class Flow(_Method):
    """`rule(loss, x, *placeholders)` gives the rate of change of x and of each placeholder."""

    def __call__(self, loss: Loss, *state: Matrix) -> State:
        return self._apply({"loss": loss}, state)

    def euler(self) -> "Update":
        """Euler's method for this flow."""

        def step(loss: Loss, alpha: sympy.Symbol, *state: Matrix) -> State:
            return tuple(z + alpha * v for z, v in zip(state, self(loss, *state), strict=True))

        return Update(step, self.placeholders)


class Update(_Method):
    """`rule(loss, alpha, x, *placeholders)` gives their values after a step of size alpha."""

    def __call__(self, loss: Loss, *state: Matrix) -> State:
        return self._apply({"loss": loss, "alpha": STEP_SIZE}, state)

    def limit(self) -> Flow:
        """The continuous limit: the change in one step over its size, as that tends to 0."""
        _check_own_symbols(self, _roles(self))

        def velocity(loss: Loss, *state: Matrix) -> State:
            return tuple(map(_worked_out, _limits(self, loss, state)))

        return Flow(velocity, self.placeholders)


def state_of(method: Flow | Update) -> State:
    """Symbols for x and the placeholders."""
    roles = _roles(method)
    _check_own_symbols(method, roles)
    return tuple(symbol(name, role.size, kind=role.kind) for name, role in roles.items())


def group_element(group: str) -> Matrix:
    if group not in GROUPS:
        raise InputError(f"the group is one of {', '.join(GROUPS)}, not {group!r}")
    return symbol("A", DIMENSION, DIMENSION, GROUPS[group])


def movers(method: Flow | Update, matrix: Matrix) -> State:
    """The matrices that move x and each placeholder, if `matrix` moves x."""
    return tuple(role.mover(matrix) for role in _roles(method).values())


def invariant(method: Flow | Update, group: str) -> Check:
    """Whether u(l∘A)(A⁻¹z) = A⁻¹u(l)(z) for every A of the group, every loss and every state z."""
    loss, state, matrix = Loss(), state_of(method), group_element(group)

    def moved_back(parts: State) -> State:
        maps = movers(method, matrix)
        return tuple(inverse(move) @ part for move, part in zip(maps, parts, strict=True))

    composed = method(loss.after(matrix), *moved_back(state))
    formula = equal(composed, moved_back(method(loss, *state))).formula
    return MatrixCheck(formula, f"for every {group} map A, {written(formula)}")


def has_limit(update: Update, flow: Flow) -> Check:
    """Whether the change in one step over its size tends to the flow, as that size tends to 0."""
    if not (isinstance(update, Update) and isinstance(flow, Flow)):
        raise InputError("give an Update, and then a Flow")
    if (state := state_of(update)) != state_of(flow):
        raise InputError("the update and the flow must have the same placeholders")
    limits = _limits(update, Loss(), state)
    for limit in limits:
        _taken(limit)
    return equal(limits, flow(Loss(), *state))


def _roles(method: Flow | Update) -> dict[str, _Role]:
    if not isinstance(method, Flow | Update):
        raise InputError(f"{method!r} is neither a Flow nor an Update")
    return {name: ROLES[role] for name, role in {"x": "point", **method.placeholders}.items()}


def _check_own_symbols(method: Flow | Update, roles: Mapping[str, _Role]) -> None:
    """A rule's own matrix A or scalar alpha would be taken for the map or the step size."""
    stand_ins = tuple(symbol(f"{name}'", role.size, kind=role.kind) for name, role in roles.items())
    step = {"alpha": sympy.Symbol("h'", positive=True)} if isinstance(method, Update) else {}
    results = method._apply({"loss": Loss(), **step}, stand_ins)
    names = {s.value for s in symbols_in(*(r.term for r in results)) if s.op == "variable"}
    if taken := sorted(names & {"A", STEP_SIZE.name, *roles}):
        raise InputError(f"the name {taken[0]} is taken: give the rule's own symbol another")


def _limits(update: Update, loss: Loss, state: State) -> State:
    changes = (new - old for new, old in zip(update(loss, *state), state, strict=True))
    return tuple(Matrix(right_limit(as_term(STEP_SIZE), (c / STEP_SIZE).term)) for c in changes)


def _taken(limit: Matrix) -> Theorem:
    try:
        return take_limit(limit.term)
    except NotShown as cause:
        raise InputError(f"no continuous limit was found, as {cause}: state the Flow") from None


def _worked_out(limit: Matrix) -> Matrix:
    theorem, knowledge = _taken(limit), Knowledge()
    for condition in defined(limit.term):
        knowledge.suppose(condition)
    try:
        return Matrix(Prover(knowledge).closed(theorem).conclusion.args[1])
    except NotShown:
        raise InputError(
            "the limit may differ at some values of the update's symbols: "
            "declare their signs, as in positive=True"
        ) from None
