"""Lambdas, calls and substitution. Substituting never evaluates, and never captures a variable."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from verify.errors import InputError
from verify.terms import term as terms
from verify.terms.polynomials import canonical
from verify.terms.term import Sort, Term, Where, free, make, steps, variable

LAMBDA = Sort("lambda")
# The kind of a function symbol that has derivatives of every order.
SMOOTH = "smooth"


def function_of(parameters: Sequence[Term], body: Term) -> Term:
    """The lambda. A parameter's shape may depend on the parameters before it."""
    if any(p.op != "variable" for p in parameters) or len(set(parameters)) < len(parameters):
        raise InputError("only distinct symbols can be bound")
    for symbol in free(body).union(parameters):
        first = parameters.index(symbol) if symbol in parameters else 0
        if not (free(symbol) - {symbol}).isdisjoint(parameters[first:]):
            raise InputError(f"the size of {symbol.value} depends on a bound symbol")
    return make("lambda", value=(tuple(parameters), body), sort=LAMBDA)


def applied(function: Term, *arguments: Term) -> Term:
    """A lambda's body at the arguments, or a call of a function symbol."""
    if function.op == "lambda":
        parameters, body = function.value
        if len(parameters) != len(arguments):
            raise InputError(f"a function of {len(parameters)} values is given {len(arguments)}")
        return substitute(body, dict(zip(parameters, arguments, strict=True)))
    if function.op != "function" or not arguments:
        raise InputError("a call needs a function and an argument")
    sort = terms.plain_sort(function)
    if any(terms.FIRST_ARGUMENT in free(size) for size in sort.shape):
        sort = _sort_after(sort, {terms.FIRST_ARGUMENT: arguments[0]})
    return make("call", function, *arguments, sort=sort)


def function_symbol(name: str, sort: Sort) -> Term:
    """Any function with values of that sort."""
    return make("function", value=name, sort=sort)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace all at once: variables by terms, and function symbols by lambdas or by others."""
    values = {old: new for old, new in values.items() if old is not new and old in free(term)}
    untouched = Where(lambda part: free(part).isdisjoint(values))
    done: dict[Term, Term] = {}
    for part in steps(term, untouched) if values else ():
        args = [done.get(arg, arg) for arg in part.args]
        if part.op == "lambda":
            inside = tuple(pair for pair in values.items() if pair[0] in free(part))
            done[part] = _lambda_after(part, inside)
            continue
        sort = _sort_after(part.sort, values)
        if part.op == "call":
            new = applied(*args)
        elif part in values:
            new = values[part]
        else:
            new = make(part.op, *args, value=part.value, sort=sort)
        is_function = new.op in ("lambda", "function")
        if is_function != (part.op == "function") or not (is_function or new.sort[:2] == sort[:2]):
            name = (part.args[0] if part.op == "call" else part).value
            raise InputError(f"the value for {name} has another shape or sort than {name}")
        done[part] = new
    return done.get(term, term)


def _sort_after(sort: Sort, values: Mapping[Term, Term]) -> Sort:
    if not sort.shape:
        return sort
    return sort._replace(shape=tuple(canonical(substitute(size, values)) for size in sort.shape))


@lru_cache(maxsize=4096)
def _lambda_after(function: Term, values: tuple[tuple[Term, Term], ...]) -> Term:
    (parameters, body), inner = function.value, dict(values)
    taken = {symbol.value for new in inner.values() for symbol in free(new)}
    taken |= {symbol.value for symbol in free(function) if symbol not in inner}
    for parameter in parameters:
        name = fresh_name(parameter.value, taken)
        taken.add(name)
        inner[parameter] = variable(name, _sort_after(parameter.sort, inner))
    return function_of([inner[parameter] for parameter in parameters], substitute(body, inner))


def fresh_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    return name
