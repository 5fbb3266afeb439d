from fractions import Fraction

import pytest
import sympy
from flint import arb, arb_series

import verify
from verify.search.to_sympy import to_sympy
from verify.terms.derivatives import derivative, has_jumps
from verify.terms.functions import FUNCTIONS
from verify.terms.intervals import EVERYTHING, evaluate
from verify.terms.precision import precision
from verify.terms.term import ONE, TWO, Sort, make, named, number, plug_in, variable

x = variable("x")


def value(term, at):
    with precision(100):
        return float(evaluate(plug_in(term, {"x": number(Fraction(at))}), {})[0])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_part_of_a_record_agrees_with_sympy(name):
    function = FUNCTIONS[name]
    term = make(name, x, ONE) if name in ("min", "max") else make(name, x)
    expr = to_sympy(term)
    (symbol,) = expr.free_symbols
    expected = [float(expr.diff(symbol, n).subs(symbol, sympy.Rational(3, 8))) for n in (0, 1)]
    assert value(term, 0.375) == pytest.approx(expected[0])
    if function.definition:
        assert value(function.definition(*term.args), 0.375) == pytest.approx(expected[0])
    if function.odd:
        assert value(term, -0.375) == pytest.approx(-expected[0])
    if function.series:
        assert value(derivative(term, x), 0.375) == pytest.approx(expected[1])
        with precision(100):
            series = function.series(arb_series([0.375, 1]))
        assert [float(series[0]), float(series[1])] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ends", "signs"), [((-2, 3), (-1, 1)), ((0, 3), (0, 1)), ((0, 0), (0, 0))]
)
def test_sign_is_enclosed_and_jumps(ends, signs):
    with precision(64):
        assert evaluate(make("sign", x), {x: tuple(map(arb, ends))}) == signs
    assert has_jumps(derivative(make("sign", x), x))
    with pytest.raises(verify.InputError, match="unknown function"):
        verify.certify("sign(x) < 2", x=(0, 1))


def test_what_is_unknown_may_be_anything():
    matrix = variable("A", Sort("matrix", (TWO, TWO)))
    entry = make("entry", make("mul", matrix, matrix, matrix, sort=matrix.sort), ONE, ONE)
    mean = make("mean", make("lambda", value=((variable("y"),), x), sort=Sort("lambda")))
    with precision(64):
        assert evaluate(entry, {}) == evaluate(mean, {}) == EVERYTHING
        assert evaluate(make("sin", entry), {}) == (-1, 1)
        assert evaluate(named("two", TWO, matrix), {}) == (2, 2)
        assert evaluate(derivative(mean, x), {}) == EVERYTHING
