"""Real terms and formulas in mpmath. It shares no code with the kernel's evaluator."""

import operator

import mpmath
from mpmath import mp, mpf

OPERATIONS = {
    "add": operator.add, "sub": operator.sub, "neg": operator.neg, "mul": operator.mul,
    "inv": lambda x: 1 / x, "pow": operator.pow, "abs": abs, "min": min, "max": max,
    "Phi": mpmath.ncdf, "phi": mpmath.npdf, "pi": lambda: +mp.pi, "named": lambda x, *_: x,
    **{name: getattr(mpmath, name) for name in ("sqrt", "exp", "log", "sin", "cos", "sign")},
}  # fmt: skip
SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
GRID = [mpf(k) / 8 for k in range(-40, 41)]
TIMES = [0, 1, 2, 3, 5, 10, 100, 10**4, 10**6]


class Reference:
    """`names` has a number or a Python function for each name. Quantifiers range over `points`."""

    def __init__(self, names, points=(), tolerance=1e-40, edges=()):
        self.names, self.points, self.tolerance, self.edges = names, points, tolerance, edges

    def function(self, term):
        parameters, body = term.value

        def at(*values):
            bound = {p.value: x for p, x in zip(parameters, values, strict=True)}
            return Reference({**self.names, **bound}, self.points, self.tolerance, self.edges)(body)

        return at

    def __call__(self, term):
        op, args = term.op, term.args
        if op in ("variable", "function"):
            return self.names[term.value]
        if op == "number":
            return mpf(term.value.numerator) / term.value.denominator
        if op == "lambda":
            return self.function(term)
        if op == "implies":
            return not self(args[0]) or self(args[1])
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self, args))
        first, *others = [self(arg) for arg in args] or [None]
        if op in SIGNS:
            gap = first - others[0]
            return (0 if abs(gap) <= self.tolerance else mpmath.sign(gap)) in SIGNS[op]
        match op:
            case "not":
                return not first
            case "iff":
                return first == others[0]
            case "forall":
                whole = args[0].value[0][0].sort.integer
                return all(map(first, TIMES if whole else [*GRID, *self.points]))
            case "call":
                return first(*others)
            case "power":
                return first**term.value
            case "tends":
                return all(abs(first(10**k) - others[0]) < 1e-9 for k in (12, 15))
            case "continuous":
                return all(
                    abs(first(others[0] + h) - first(others[0])) < 1e-9 for h in (-1e-12, 1e-12)
                )
            case "differentiable":
                sides = [mpmath.diff(first, others[0], direction=side) for side in (-1, 1)]
                return abs(sides[0] - sides[1]) < 1e-9
            case "derivative":
                return mpmath.diff(first, others[0])
            case "normal mean" | "integrable":
                mean = self.normal_mean(first, len(args[0].value[0]))
                return mean if op == "normal mean" else mpmath.isfinite(mean)
        return OPERATIONS[op](*([first, *others] if args else []))

    def normal_mean(self, function, count):
        """Gauss and Legendre's rule, on pieces that end where the first number's function jumps."""
        import numpy as np

        nodes, weights = np.polynomial.legendre.leggauss(24)
        ends = sorted([-9, -3, 3, 9, *map(float, self.edges)])
        pieces = [((b - a) / 2, (a + b) / 2) for a, b in zip(ends, ends[1:], strict=False)]  # noqa: RUF007
        first = [
            (h * x + c, h * w * mpmath.fp.npdf(h * x + c))
            for h, c in pieces
            for x, w in zip(nodes, weights, strict=True)
        ]
        nodes, weights = np.polynomial.hermite_e.hermegauss(5)
        second = [((x,), w / weights.sum()) for x, w in zip(nodes, weights, strict=True)]
        others = second if count == 2 else [((), 1)]
        return sum(w * k * function(x, *y) for x, w in first for y, k in others)
