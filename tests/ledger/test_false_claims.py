"""Routes by which the first release proved false statements."""

import pytest
from sympy import Abs, Eq, Max, Min, Rational, Symbol, exp, log, sign, sqrt, symbols, tanh

from verify.claims import Flow, Phi, Update, claim, has_limit

x, y, z = symbols("x y z", real=True)
# Both are negative, and so close to 0 that floating point gets their signs wrong.
TINY = log(Phi(30))
TINY_SUM = log(tanh(20)) + exp(-50)


def one_is_two(proof):
    c = proof.let("c", TINY)
    steps = [proof.show(Eq(Abs(c), c)), proof.show(c < 0)]
    proof.conclude(Eq(1, 2, evaluate=False), using=steps)


def wrong_size(proof):
    c = proof.let("c", TINY)
    proof.conclude(Eq(Abs(c), c))


def wrong_root(proof):
    c = proof.let("c", TINY)
    proof.conclude(Eq(sqrt(c**2), c))


def wrong_sign(proof):
    proof.conclude(sign(proof.let("c", TINY_SUM)) >= 0)


def wrong_maximum(proof):
    c = proof.let("c", TINY_SUM)
    proof.conclude(Eq(Max(c, 0), c))


def wrong_minimum(proof):
    proof.conclude(Min(proof.let("c", TINY_SUM), 0) >= 0)


def sign_guessed_in_a_used_claim(proof):
    proof.use("size", where={x: TINY_SUM})
    proof.conclude(proof.let("u", TINY_SUM) >= 0)


def root_split_in_a_used_claim(proof):
    """y = 0 and z = −1 meet the assumption."""
    proof.assume(y**2 * z >= 0)
    proof.use("means", where={x: y**2 * z})
    proof.conclude(z >= 0)


def root_split_in_an_abbreviation(proof):
    proof.assume(y**2 * z >= 0)
    proof.use("means-abbreviated")
    proof.conclude(z >= 0)


def damped_limit(c):
    damped = Update(lambda loss, alpha, w: w - alpha * c / (c + alpha) * loss.gradient(w))
    return has_limit(damped, Flow(lambda loss, w: -loss.gradient(w)))


def limit_for_most_parameters(proof):
    """At c = 0 the update stands still."""
    proof.conclude(damped_limit(Symbol("c", nonnegative=True)))


def bound_that_no_run_keeps(proof):
    """The run is 1, −2, 4, −8, 16."""
    proof.run(start={x: 1}, update={x: -2 * x}, always=[Abs(x) <= 10])
    proof.conclude(x**2 <= 100)


def bound_that_no_input_keeps(proof):
    proof.run({x: 1}, {x: -2 * x + y}, inputs=[y], always=[Abs(x) <= 10, Abs(y) <= Rational(1, 9)])
    proof.conclude(x**2 <= 100)


FALSE = [
    one_is_two,
    wrong_size,
    wrong_root,
    wrong_sign,
    wrong_maximum,
    wrong_minimum,
    sign_guessed_in_a_used_claim,
    root_split_in_a_used_claim,
    root_split_in_an_abbreviation,
    limit_for_most_parameters,
    bound_that_no_run_keeps,
    bound_that_no_input_keeps,
]
for write_proof in FALSE:
    claim(write_proof.__name__)(write_proof)


@claim("size")
def size(proof):
    proof.conclude(x + Abs(x) >= 0)


@claim("means")
def means(proof):
    proof.assume(x >= 0)
    proof.conclude(2 * sqrt(x) <= 1 + x)


def means_abbreviated(proof):
    product = proof.let("p", y**2 * z)
    proof.assume(product >= 0)
    proof.conclude(2 * sqrt(product) <= 1 + product)


def right_size(proof):
    c = proof.let("c", TINY)
    proof.conclude(Eq(Abs(c), -c))


claim("means-abbreviated")(means_abbreviated)
claim("right-size")(right_size)


@claim("right-limit")
def right_limit(proof):
    proof.conclude(damped_limit(Symbol("c", positive=True)))


@claim("right-bound")
def right_bound(proof):
    proof.run(start={x: 1}, update={x: -x / 2}, always=[Abs(x) <= 10])
    proof.conclude(x**2 <= 100)


@pytest.mark.parametrize("claim_id", [write_proof.__name__ for write_proof in FALSE])
def test_a_false_claim_does_not_hold(cli, claim_id):
    (found,) = cli("prove", claim_id, "--from", __file__, "--json").json["claims"]
    assert found["verdict"] in ("fails", "undecided")


def test_the_true_size_holds(cli):
    (found,) = cli("prove", "right-size", "--from", __file__, "--json").json["claims"]
    assert found["verdict"] == "holds"
