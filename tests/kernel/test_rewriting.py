"""The rewriting rules, against NumPy and SciPy."""

import random

import numpy as np
import pytest
import sympy
from scipy.linalg import block_diag, fractional_matrix_power
from scipy.stats import ortho_group

from verify.claims import Matrix, equal, put
from verify.claims import matrices as M
from verify.kernel.arithmetic import NoValueError
from verify.kernel.evaluation import Evaluation
from verify.kernel.rewriting import Rewriter, Rule
from verify.search.draws import Draws
from verify.search.floats import Floating
from verify.terms.binding import substitute

m, n = sympy.symbols("m n", integer=True, positive=True)
A, B = (M.symbol(name, n, n, "invertible") for name in "AB")
U = M.symbol("U", n, n, "orthogonal")
P = M.symbol("P", n, n, "permutation")
S = M.symbol("S", n, n, "signed-permutation")
R = M.symbol("R", n, n, "positive-definite")
C, W, x = M.symbol("C", m, m), M.symbol("W", m, n), M.symbol("x", n)
loss, quarter = M.Loss(), sympy.Rational(-1, 4)

rng = np.random.default_rng(0)
a, b, c, w, v = (rng.standard_normal(s) for s in [(4, 4), (4, 4), (3, 3), (3, 4), (4, 1)])
u, p, r = ortho_group.rvs(4, random_state=0), np.eye(4)[[2, 0, 3, 1]], a @ a.T + np.eye(4)
s = p * [1, -1, -1, 1]
VALUES = {A: a, B: b, C: c, W: w, x: v, U: u, P: p, S: s, R: r}


def each(formula):
    return lambda matrix: M.entrywise(formula, matrix)


cube, square, exp = each(lambda z: z**3), each(lambda z: z**2), each(sympy.exp)

# A rule, an identity that needs it, its value by NumPy, and a right side that is subtly wrong.
CASES = [
    (Rule.RING, (A @ (B + U)).T, B.T @ A.T + U.T @ A.T, (a @ (b + u)).T, A.T @ B.T + U.T @ A.T),
    (Rule.ORTHOGONAL, U.T @ U @ x, x, v, U @ U @ x),
    (Rule.ORTHOGONAL, M.inverse(S), S.T, np.linalg.inv(s), S),
    (Rule.SYMMETRIC, (R @ A).T, A.T @ R, (r @ a).T, A @ R),
    (
        Rule.INVERSE,
        M.inverse(A @ B).T,
        M.inverse(A.T) @ M.inverse(B.T),
        np.linalg.inv(a @ b).T,
        M.inverse(B.T) @ M.inverse(A.T),
    ),
    (
        Rule.INVERSE,
        M.inverse(A.T @ R @ A + A.T @ A),
        M.inverse(A) @ M.inverse(R + M.eye(n)) @ M.inverse(A.T),
        np.linalg.inv(a.T @ r @ a + a.T @ a),
        M.inverse(A.T) @ M.inverse(R + M.eye(n)) @ M.inverse(A),
    ),
    (
        Rule.POWER,
        M.power(U @ R @ U.T + M.eye(n), quarter),
        U @ M.power(R + M.eye(n), quarter) @ U.T,
        fractional_matrix_power(u @ r @ u.T + np.eye(4), -0.25),
        U.T @ M.power(R + M.eye(n), quarter) @ U,
    ),
    (
        Rule.KRONECKER,
        M.kron(A, C).T @ M.kron(B + U, C),
        M.kron(A.T @ B, C.T @ C) + M.kron(A.T @ U, C.T @ C),
        np.kron(a, c).T @ np.kron(b + u, c),
        M.kron(C.T @ C, A.T @ (B + U)),
    ),
    (
        Rule.VEC,
        M.kron(A, C) @ M.vec(W),
        M.vec(C @ W @ A.T),
        np.kron(a, c) @ w.T.reshape(-1, 1),
        M.vec(C @ W @ A),
    ),
    (
        Rule.BLOCKS,
        M.block_diagonal(C, A) @ M.stack(W, B),
        M.stack(C @ W, A @ B),
        block_diag(c, a) @ np.vstack([w, b]),
        M.stack(C @ W, B @ A),
    ),
    (Rule.BLOCKS, M.stack(*M.split(x, 1)), x, v, -x),
    (Rule.REORDERING, exp(W @ P).T, P.T @ exp(W.T), np.exp(w @ p).T, exp(W.T)),
    (Rule.SIGNS, cube(S @ x), S @ cube(x), (s @ v) ** 3, M.unsigned(S) @ cube(x)),
    (Rule.SIGNS, square(W @ S), square(W) @ M.unsigned(S), (w @ s) ** 2, square(W) @ S),
    (Rule.CHAIN, loss.after(W).gradient(x), W.T @ loss.gradient(W @ x), None, loss.gradient(x)),
    (
        Rule.CHAIN,
        loss.after(A).after(B).hessian(x),
        (A @ B).T @ loss.hessian(A @ B @ x) @ A @ B,
        None,
        (B @ A).T @ loss.hessian(B @ A @ x) @ B @ A,
    ),
]


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == set(Rule)


@pytest.mark.parametrize(("rule", "left", "right", "expected", "wrong"), CASES)
def test_a_rule_is_named_true_and_not_too_eager(rule, left, right, expected, wrong):
    check = equal(left, right)
    assert check.verdict == "holds"
    assert rule in check.relies_on
    assert equal(left, wrong).verdict == "fails"
    if expected is not None:
        for term in (left, right, rewritten(left)):
            found = M.in_floats(term, {**VALUES, m: 3, n: 4})
            np.testing.assert_allclose(found, expected, atol=1e-9)


def rewritten(matrix):
    return Matrix(Rewriter().expand(matrix.term).term())


def test_the_chain_rule_is_what_differentiating_gives():
    inner, z = sympy.Matrix([[1, 2, -1], [3, 0, 1]]), sympy.Matrix(sympy.symbols("z:3"))
    a, b = inner * z
    composed, point = a**3 - 2 * b**3 + a**2 + b**2, dict(zip(z, (1, -2, 2), strict=True))
    loss = M.Loss().after(M.explicit(inner.tolist()))
    at = M.explicit([[1], [-2], [2]])
    for term, expected in (
        (loss.gradient(at), composed.diff(z)),
        (loss.hessian(at), sympy.hessian(composed, z)),
    ):
        for form in (term, rewritten(term)):
            found = M.in_floats(
                put(
                    form,
                    {
                        "l": lambda v: (
                            M.explicit([[1, -2]]) @ cube(v) + M.explicit([[1, 1]]) @ square(v)
                        )
                    },
                )
            )
            assert sympy.Matrix(found.astype(int)) == expected.subs(point)


def random_term(draw, depth):
    """An n×n term in which the rules often apply, and often only nearly."""
    if depth == 0:
        leaf = draw.choice([A, B, U, U, P, S, S, R, M.unsigned(S), M.eye(n), W.T @ W])
        return leaf.T if draw.random() < 0.4 else leaf
    f, g, h = (random_term(draw, draw.randrange(depth)) for _ in range(3))
    formula = draw.choice([lambda y, z: y * z, lambda y, z: y / (1 + z**2), lambda y, z: y + z**2])
    outer = draw.choice([U, S, P, A])
    return draw.choice(
        [
            lambda: f @ g,
            lambda: f - 2 * g,
            lambda: (f @ g).T,
            lambda: M.inverse(outer @ f + outer @ g @ h),
            lambda: M.inverse(f @ g),
            lambda: M.power(outer @ f @ f.T @ outer.T + M.eye(n), quarter),
            lambda: M.entrywise(formula, outer @ f, draw.choice([outer, M.unsigned(S)]) @ g),
            lambda: M.entrywise(formula, f @ outer, g),
            lambda: M.unsigned(f),
            lambda: M.mat(M.kron(f, g).T @ M.kron(outer, h) @ M.vec(h), n, n),
            lambda: M.mat(M.vec(f @ M.mat(M.symbol("v", n * n), n, n) @ g), n, n),
            lambda: M.split(M.block_diagonal(f, g).T @ M.stack(h, outer), n)[draw.randrange(2)],
            lambda: M.stack(*M.split(f, 1)) @ g,
            lambda: loss.after(f).hessian(g @ x).T + loss.after(g).gradient(x) @ x.T,
        ]
    )()


def test_rewriting_keeps_the_value_of_random_terms():
    draw, compared, used = random.Random(0), 0, set()
    for seed in range(200):
        term, rewriter = random_term(draw, 2).term, Rewriter()
        values, value = Draws(seed, False).completed([term], {}, [3]), Evaluation(Floating())
        try:
            expected = value(substitute(term, values))
        except NoValueError:
            continue
        found = value(substitute(rewriter.expand(term).term(), values))
        scale = max(np.abs(part).max() for part in value.known.values())
        assert np.abs(found - expected).max() <= 1e-7 * scale, Matrix(term)
        compared, used = compared + 1, used | rewriter.used
    assert compared > 140
    assert used == set(Rule)
