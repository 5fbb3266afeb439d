"""Verdicts on matrix identities, their witnesses, and what is refused."""

import numpy as np
import pytest
import sympy
from scipy.linalg import fractional_matrix_power
from sympy import Matrix, Rational

from verify import InputError
from verify.claims import equal, function, unequal
from verify.claims import matrices as M
from verify.kernel.rewriting import Rewriter, Rule
from verify.search.draws import Draws

m, n = sympy.symbols("m n", integer=True, positive=True)
A, B = M.symbol("A", n, n), M.symbol("B", n, n)
U, R = M.symbol("U", n, n, "orthogonal"), M.symbol("R", n, n, "positive-definite")
W, x = M.symbol("W", m, n), M.symbol("x", n)


def verdict(left, right):
    return equal(left, right).verdict


def test_a_witness_can_be_evaluated_by_its_reader():
    witness = equal(U @ A, A @ U).witness
    u, a, left, right = (
        Matrix(sympy.sympify(witness[key])) for key in ("U", "A", "left side", "right side")
    )
    assert u.T * u == sympy.eye(int(witness["n"]))
    assert u * a == left != right == a * u


@pytest.mark.parametrize("seed", range(8))
def test_drawn_matrices_are_of_their_kind(seed):
    def drawn(kind):
        symbol = M.symbol("X", 4, 4, kind)
        return Matrix([x.value for x in Draws(seed, False).value(symbol.term.sort).args]).reshape(
            4, 4
        )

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
    monkeypatch.setattr(Rewriter, "_is", lambda self, factor, kind: kind == "orthogonal")
    assert not Rewriter().expand((A.T @ A - M.eye(n)).term).words
    assert verdict(A.T @ A, M.eye(n)) == "fails"


def test_a_product_that_is_too_long_to_multiply_out_can_still_be_refuted():
    product = A + B
    for _ in range(5):
        product = product @ product
    assert verdict(product, A) == "fails"
    assert verdict(product, product.T.T) == "undecided"


def test_the_largest_written_size():
    big = M.symbol("X", 32, 32, "invertible")
    assert verdict(M.inverse(big), big.T) == "fails"


def test_exact_powers_agree_with_scipy():
    rows = [[5, 2], [2, 3]]
    found = M.in_floats(M.worked_out(M.power(M.explicit(rows), Rational(-1, 4))))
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
        (lambda: verdict(M.symbol("U", n, n), U), "two different symbols"),
    ],
)
def test_bad_input_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_printing_keeps_the_structure():
    eta = sympy.Symbol("eta")
    term = W - eta * W @ M.inverse(A + B).T / (1 - eta)
    assert str(term) == "W - 1/(1 - eta) eta W ((A + B)⁻¹)ᵀ"
    assert str(A - (B - U)) == "A - (B - U)"


def test_a_check_names_its_rules_and_its_evidence():
    check, root = equal(U.T @ U, M.eye(n)), M.explicit([[sympy.sqrt(2)]])
    assert (check.evidence, check.relies_on) == ("symbolic", (Rule.RING, Rule.ORTHOGONAL))
    assert equal([U.T @ U, U], [M.eye(n), U.T]).evidence == "certified"
    two = M.explicit([[2]])
    assert [unequal(left, two).verdict for left in (root, root @ root)] == ["holds", "fails"]


def test_a_function_of_each_entry_depends_on_the_entry():
    f, (u, v) = function("f"), (M.symbol(name, 2) for name in "uv")
    assert verdict(M.entrywise(f, u), M.entrywise(f, v)) == "fails"
