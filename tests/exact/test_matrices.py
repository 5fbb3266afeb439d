"""Verdicts on matrix identities, their witnesses, and what is refused."""

import numpy as np
import pytest
import sympy
from scipy.linalg import fractional_matrix_power
from sympy import Matrix, Rational

from verify import InputError
from verify.claims import matrices as M
from verify.exact.matrices import rewriting
from verify.exact.matrices.evaluation import exact_value
from verify.exact.matrices.identities import decide
from verify.exact.matrices.instances import Instance
from verify.exact.matrices.printing import as_latex, as_text

m, n = sympy.symbols("m n", integer=True, positive=True)
A, B = M.symbol("A", n, n), M.symbol("B", n, n)
U, R = M.symbol("U", n, n, "orthogonal"), M.symbol("R", n, n, "positive-definite")
W, x = M.symbol("W", m, n), M.symbol("x", n)


def verdict(left, right):
    return decide([(left, right)]).verdict


def test_a_witness_can_be_evaluated_by_its_reader():
    witness = decide([(U @ A, A @ U)]).witness
    u, a, left, right = (
        Matrix(sympy.sympify(witness[key])) for key in ("U", "A", "left side", "right side")
    )
    assert u.T * u == sympy.eye(int(witness["n"]))
    assert u * a == left != right == a * u


@pytest.mark.parametrize("seed", range(8))
def test_drawn_matrices_are_of_their_kind(seed):
    def drawn(kind):
        symbol = M.symbol("X", n, n, kind)
        return Matrix(Instance([symbol], [4], seed).matrix(symbol))

    for kind in ("orthogonal", "signed-permutation", "permutation"):
        assert drawn(kind).T * drawn(kind) == sympy.eye(4)
    assert set(drawn("permutation")) == {0, 1}
    assert drawn("invertible").det() != 0
    assert drawn("symmetric").is_symmetric()
    assert drawn("positive-definite").is_symmetric()
    assert drawn("positive-definite").is_positive_definite
    assert min(drawn("positive")) > 0


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (A, (1 + Rational(1, 10**40)) * A),
        (M.power(A @ R @ A.T, Rational(1, 2)), A @ M.power(R, Rational(1, 2)) @ A.T),
        (M.entrywise(sympy.sign, U @ x), U @ M.entrywise(sympy.sign, x)),
        (M.function("f", n)(A @ x), A @ M.function("f", n)(x)),
        (M.inverse(A + B), M.inverse(A) + M.inverse(B)),
        (n * A, 2 * A),
        (M.stack(M.split(x, 1)[0], M.zeros(n - 1)), x),
    ],
)
def test_false_identities_fail(left, right):
    assert verdict(left, right) == "fails"


def test_an_isometry_need_not_be_onto():
    tall = M.stack(U, M.zeros(m, n))
    assert verdict(tall.T @ tall, M.eye(n)) == "holds"
    assert verdict(tall @ tall.T, M.eye(n + m)) == "fails"


def test_a_true_identity_beyond_the_rules_is_undecided():
    root = M.power(R, Rational(1, 2))
    assert verdict(root @ root, R) == "undecided"


@pytest.mark.parametrize(
    "nowhere",
    [
        M.inverse(A - A),
        M.inverse(M.stack(x, x) @ M.stack(x, x).T),
        M.power(-R, Rational(1, 2)),
        M.entrywise(lambda z: sympy.log(-1 - z**2), x),
        M.entrywise(lambda z: 1 / z, x - x),
        M.inverse(M.explicit([[1, 2], [2, 4]])),
    ],
)
def test_a_term_that_is_defined_nowhere_equals_nothing(nowhere):
    assert verdict(nowhere, nowhere) == "undecided"


def test_a_wrong_rule_is_caught_by_evaluation(monkeypatch):
    monkeypatch.setattr(rewriting, "is_orthogonal", lambda factor: True)
    assert not rewriting.Rewriter().expand(A.T @ A - M.eye(n)).words
    assert verdict(A.T @ A, M.eye(n)) == "fails"


def test_a_product_that_is_too_long_to_multiply_out_can_still_be_refuted():
    product = A + B
    for _ in range(5):
        product = product @ product
    assert verdict(product, A) == "fails"
    assert "more than 2000" in decide([(product, product.T.T)]).reason


def test_the_largest_written_size():
    big = M.symbol("X", 32, 32, "invertible")
    assert verdict(M.inverse(big), big.T) == "fails"


def test_exact_powers_agree_with_scipy():
    rows = [[5, 2], [2, 3]]
    found = exact_value(M.power(M.explicit(rows), Rational(-1, 4)))
    np.testing.assert_allclose(np.array(found, float), fractional_matrix_power(rows, -0.25))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: W @ W, "cannot multiply"),
        (lambda: W + A, "cannot add"),
        (lambda: A + 1, "not a matrix term"),
        (lambda: 1 - A, "not a matrix term"),
        (lambda: A * B, "with @"),
        (lambda: 0.1 * A, "not exact"),
        (lambda: M.inverse(W), "not square"),
        (lambda: M.symbol("X", m, n, "orthogonal"), "not square"),
        (lambda: M.symbol("X", n, n, "unitary"), "kind is one of"),
        (lambda: M.symbol("X", sympy.Symbol("k")), "a size is"),
        (lambda: M.symbol("X", 10**9), "a size is"),
        (lambda: M.symbol("X", 0), "a size is"),
        (lambda: M.mat(x, m, n), "does not fill"),
        (lambda: M.stack(W, x), "cannot stack"),
        (lambda: M.explicit([[1, 2], [3]]), "one length"),
        (lambda: M.explicit([1, 2]), "one length"),
        (lambda: M.Loss().gradient(W), "column vector"),
        (lambda: verdict(W, A), "cannot compare"),
        (lambda: verdict(M.symbol("U", n, n), U), "two different matrices"),
    ],
)
def test_bad_input_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_printing_keeps_the_structure():
    eta = sympy.Symbol("eta")
    term = W - eta * W @ M.inverse(A + B).T / (1 - eta)
    assert as_text(term) == "W - (η W) ((A + B)⁻¹)ᵀ/(1 - η)"
    assert as_text(A - (B - U)) == "A - (B - U)"
    assert as_latex((U @ x).T) == r"{\left(U \, x\right)}^{\mathsf{T}}"
