"""The value of a term. It shares no rule with the rewriter, so each can test the other."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import sympy

from verify.errors import InputError
from verify.exact.matrices.arithmetic import Arithmetic, Exact, NoValueError, Values
from verify.exact.matrices.instances import Instance
from verify.exact.matrices.terms import Term, entry_symbols, explicit, parts_of, scalars_in


class Evaluation:
    """`given` overrides the instance's values. Raises NoValueError for an undefined term."""

    def __init__(
        self, instance: Instance, arithmetic: Arithmetic, given: Mapping[Term, Values] | None = None
    ) -> None:
        self._instance, self._arithmetic = instance, arithmetic
        self.known: dict[Term, Values] = dict(given or {})

    def __call__(self, term: Term) -> Values:
        if term not in self.known:
            args = [self(arg) for arg in term.args]
            with np.errstate(all="ignore"):
                value = self._apply(term, args)
            if value.dtype != object and not np.isfinite(value).all():
                raise NoValueError
            self.known[term] = value
        return self.known[term]

    def _apply(self, term: Term, args: list[Values]) -> Values:
        instance, arithmetic = self._instance, self._arithmetic
        numbers, array, shape = instance.numbers, arithmetic.array, instance.shape(term)
        match term.op:
            case "symbol":
                return array(instance.matrix(term))
            case "explicit":
                return array([[arithmetic.number(x, numbers) for x in row] for row in term.data])
            case "named":
                return args[0]
            case "eye":
                return array(np.eye(shape[0], dtype=int))
            case "zeros":
                return array(np.zeros(shape, dtype=int))
            case "embedding":
                return array(np.eye(*shape, term.data[0] * (shape[1] - shape[0]), dtype=int))
            case "sum":
                return np.asarray(args[0] + args[1])
            case "scale":
                return np.asarray(args[0] * arithmetic.number(term.data, numbers))
            case "product":
                return args[0] @ args[1]
            case "transpose":
                return args[0].T
            case "inverse":
                return arithmetic.inverse(args[0])
            case "power":
                return arithmetic.power(args[0], arithmetic.number(term.data, numbers))
            case "kron":
                return np.kron(args[0], args[1])
            case "vec" | "mat":
                return args[0].reshape(shape, order="F")
            case "stack":
                return np.vstack(args)
            case "rows":
                return args[0][-shape[0] :] if term.data[0] else args[0][: shape[0]]
            case "blocks":
                whole, (rows, columns) = array(np.zeros(shape, dtype=int)), args[0].shape
                whole[:rows, :columns], whole[rows:, columns:] = args
                return whole
            case "entrywise":
                return arithmetic.entrywise(term.data, numbers, args)
            case "unsigned":
                return arithmetic.entrywise(abs(entry_symbols(1)[0]), numbers, args)
            case "call":
                entries = [arg.ravel(order="F") for arg in args]
                features = np.concatenate([array([1]), *(v + v**3 for v in entries)])
                return np.reshape(array(instance.coefficients(term)) @ features, shape, order="F")
        name, order = term.data
        return self._loss(name, order, args[0], args[1:])

    def _loss(self, name: str, order: int, point: Values, maps: list[Values]) -> Values:
        """A ridge function after a linear map is a ridge function with other directions."""
        array = self._arithmetic.array
        loss = self._instance.loss(name, len(maps[0]) if maps else len(point))
        directions = reduce(np.matmul, maps, array(loss.directions))
        ridges, degrees = directions @ point + array(loss.offsets), array(loss.degrees)[:, None]
        if order == 0:
            return np.asarray((ridges**degrees / degrees).sum(axis=0, keepdims=True))
        if order == 1:
            return np.asarray(directions.T @ ridges ** (degrees - 1))
        return np.asarray(directions.T @ ((degrees - 1) * ridges ** (degrees - 2) * directions))


def is_constant(*terms: Term) -> bool:
    """Whether nothing in the terms is left open."""
    return not scalars_in(*terms) and all(
        part.op not in ("symbol", "call", "loss") and all(size.is_Integer for size in part.shape)
        for part in parts_of(*terms)
    )


def exact_value(term: Term) -> sympy.Matrix:
    if not is_constant(term):
        raise InputError(f"{term} has no value of its own, as it depends on symbols")
    return sympy.Matrix(Evaluation(Instance([term], [1], seed=0), Exact())(term).tolist())


def worked_out(term: Term) -> Term:
    """A constant term as an explicit matrix."""
    return explicit(exact_value(term).tolist())
