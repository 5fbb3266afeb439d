import mpmath
import pytest
import sympy

from verify.mixture import integrals

z = sympy.Symbol("z", real=True)


@pytest.mark.parametrize("polynomial", [sympy.S.One, 2 + z, z**2 - 3 * z])
@pytest.mark.parametrize("ends", [(-1, 2), (1, sympy.oo), (-sympy.oo, 0), (-sympy.oo, sympy.oo)])
def test_agrees_with_quadrature(polynomial, ends):
    found = integrals.normal_integral(polynomial, z, *map(sympy.S, ends))
    weight = sympy.lambdify(z, polynomial)
    expected = mpmath.quad(lambda t: weight(t) * mpmath.npdf(t), [float(end) for end in ends])
    assert float(found) == pytest.approx(float(expected), abs=1e-12)


def test_a_wrong_antiderivative_is_caught(monkeypatch):
    monkeypatch.setattr(sympy, "integrate", lambda integrand, variable: integrand)
    with pytest.raises(ArithmeticError, match="differentiate back"):
        integrals.normal_integral(z**7, z, sympy.S.Zero, sympy.S.One)
