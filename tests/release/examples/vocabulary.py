"""Every step, keyword, fact and matrix name that the first release documents."""

from sympy import (
    Abs,
    And,
    Eq,
    Equivalent,
    Ge,
    Implies,
    Not,
    Or,
    Rational,
    Symbol,
    cos,
    exp,
    log,
    pi,
    sin,
    sqrt,
    symbols,
)

from verify.claims import (
    Flow,
    Phi,
    Update,
    claim,
    equal,
    facts,
    has_limit,
    invariant,
    matrices,
    on_box,
    phi,
    sampled,
    trajectories_agree,
)

x, y, s, u = symbols("x y s u", real=True)


@claim("means", source="Any textbook", expected="holds")
def means(proof):
    """For x > 0, x + 1/x ≥ 2."""
    proof.assume(x > 0, example={x: "3/2"}, why="or the sum is negative")
    gap = proof.let("g", (x - 1) ** 2, shown_as="a square", why="it is never negative")
    step = proof.show(gap >= 0, Eq(x + 1 / x - 2, gap / x), why="multiply out")
    proof.conclude(x + 1 / x >= 2, using=[step], why="divide by x")


@claim("use")
def use(proof):
    lifted = proof.let("v", y**2 + 1)
    step = proof.use("means", lifted + 1 / lifted >= 2, where={x: y**2 + 1}, why="v is positive")
    proof.conclude(lifted + 1 / lifted > 1, using=[step])


@claim("use-unmet", expected="undecided")
def use_unmet(proof):
    proof.use("means", where={x: y})
    proof.conclude(y**2 + 1 > y)


@claim("cases")
def cases(proof):
    with proof.case(x >= 0, why="the size is x"):
        proof.show(Eq(Abs(x), x))
    with proof.case(x < 0):
        proof.show(Eq(Abs(x), -x))
    proof.conclude(Abs(x) >= x, Abs(x) >= -x)


@claim("cases-with-a-gap", expected="undecided")
def cases_with_a_gap(proof):
    with proof.case(x > 0):
        proof.show(Eq(Abs(x), x))
    with proof.case(x < 0):
        proof.show(Eq(Abs(x), -x))
    proof.conclude(Abs(x) >= x)


@claim("connectives")
def connectives(proof):
    proof.conclude(
        Implies(And(x > 0, y > 0), x * y > 0),
        Or(x > 0, x < 1),
        Not(And(x > y, y > x + 1)),
        Equivalent(x**3 > 0, x > 0),
        Ge(x**2, 0, evaluate=False),
    )


@claim("cite")
def cite(proof):
    proof.cite("means", why="one of this file")
    proof.cite("gd-orthogonal", why="a built-in one")
    proof.conclude(x**2 + 1 > x)


@claim("by-hand")
def by_hand(proof):
    proof.by_hand("the same goes for y")
    proof.conclude(x**2 + 1 > x)


@claim("over")
def over(proof):
    proof.assume(x >= 1, x <= 2)
    proof.show(exp(x) > 1 + x, over={x: (1, 2)})
    proof.conclude(sin(x) > Rational(4, 5), over={x: ("1/2 + 1/2", 2)})


@claim("over-too-little", expected="undecided")
def over_too_little(proof):
    proof.assume(x >= 1, x <= 3)
    proof.show(sin(x) > Rational(4, 5), over={x: (1, 2)})
    proof.conclude(x**2 + 1 > x)


@claim("test-at", expected="fails")
def at_a_suspect(proof):
    proof.assume(x > 0)
    proof.conclude(x**2 < 40, test_at={x: 7})


@claim("undefined", expected="undecided")
def undefined(proof):
    proof.conclude(Eq(proof.let("q", 1 / x) * x, 1))


@claim("contradictory", expected="undecided")
def contradictory(proof):
    proof.assume(x > 1, x < 0)
    proof.conclude(y**2 + 1 > y)


@claim("on-box")
def typed(proof):
    proof.show(on_box("phi(x) < 0.4", x=(-1, 1)))
    proof.conclude(on_box("x*y <= 2", x=(0, 1), y=("0", "2")), on_box("pi > 3"))


@claim("on-box-false", expected="fails")
def typed_and_false(proof):
    proof.conclude(on_box("phi(x) < 0.39", x=(-1, 1)))


@claim("sampled")
def measured(proof):
    proof.conclude(sampled("the gap is small", True, {"gap": 1e-12}))


@claim("cross-check")
def cross_check(proof):
    proof.conclude(x**2 + 1 > x)
    proof.cross_check(sampled("a test agrees", passed=True, measured={"gap": 0.0}), why="to see")


@claim("cross-check-false", expected="fails")
def cross_check_refutes(proof):
    proof.conclude(sampled("the gap is small", True, {"gap": 1e-12}))
    proof.cross_check(sampled("a second test agrees", False, {"gap": 0.5}))


@claim("run")
def driven(proof):
    """Inputs between 0 and 1 keep their running sum between 0 and t."""
    run = proof.run({s: 0}, {s: s + u}, inputs=[u], always=[u >= 0, u <= 1], why="a sum")
    with run.induction(s >= 0, s <= run.time, why="each step adds at most 1"):
        proof.show(s + u <= run.time + 1)
    proof.conclude(s <= run.time)


@claim("limit")
def limit(proof):
    run = proof.run(start={s: 0}, update={s: s + 1})
    with run.induction(Eq(s, run.time)):
        pass
    pace = proof.let("v", s / (run.time + 1))
    step = proof.show(pace <= 1)
    proof.show(run.squeeze(pace, 1, within=1, using=[step], why="1 − v = 1/(t + 1)"))
    proof.conclude(run.limit(1 / (pace + 1), Rational(1, 2), using=[step], why="continuity"))


@claim("induction-from-a-wrong-start", expected="undecided")
def wrong_start(proof):
    run = proof.run(start={s: 1}, update={s: s + 1})
    with run.induction(Eq(s, run.time)):
        pass
    proof.conclude(s**2 + 1 > s)


FACTS = {
    "PHI_BOUNDED": ([], And(Phi(x) > 0, Phi(x) < 1)),
    "PHI_SYMMETRIC": ([], Eq(Phi(x) + Phi(-x), 1)),
    "PHI_INCREASING": ([x < y], Phi(x) < Phi(y)),
    "PHI_HALF": ([x > 0], 2 * Phi(x) > 1),
    "DENSITY_BOUNDED": ([], And(phi(x) > 0, phi(x) <= 1 / sqrt(2 * pi))),
    "DENSITY_EVEN": ([], Eq(phi(-x), phi(x))),
    "DENSITY_DECREASING": ([x >= 0, y >= x], phi(y) <= phi(x)),
    "DENSITY_LIPSCHITZ": ([x <= y], phi(x) - phi(y) <= (y - x) / 4),
    "TRUNCATED_MEAN": ([x < y], phi(x) - phi(y) <= y * (Phi(y) - Phi(x))),
    "PYTHAGORAS": ([], sin(x) ** 2 <= 1),
    "SINE_SIGN": ([x > 0, x < pi], sin(x) > 0),
    "COSINE_SIGN": ([x >= 0, x < pi / 2], cos(x) > 0),
    "SINE_BELOW_COSINE": ([x >= 0, x <= pi / 4], sin(x) <= cos(x)),
    "EXP_POSITIVE": ([y > 0], y * exp(x) > 0),
    "EXP_INCREASING": ([x < y], exp(x) < exp(y)),
    "EXP_TANGENT": ([], exp(x) >= 1 + x),
    "EXP_ONE": ([x > 0], exp(x) > 1),
    "HYPERBOLIC_GROWTH": ([x >= 0, x <= y], exp(x) + exp(-x) <= exp(y) + exp(-y)),
    "HYPERBOLIC_LEAST": ([], exp(x) + exp(-x) >= 2),
    "LOG_TANGENT": ([x > 0], log(x) <= x - 1),
}


def declare_fact(name, assumptions, conclusion):
    @claim(f"fact-{name}")
    def from_the_fact(proof):
        proof.assume(*assumptions)
        proof.conclude(conclusion, using=[getattr(facts, name)])


for name, statement in FACTS.items():
    declare_fact(name, *statement)


m, n = symbols("m n", integer=True, positive=True)
c = Symbol("c", positive=True)
G, v, w = matrices.symbol("G", m, n), matrices.symbol("v", n), matrices.symbol("w", m, columns=1)
U, V = matrices.symbol("U", n, n, "orthogonal"), matrices.symbol("V", m, m, kind="orthogonal")
B, S = matrices.symbol("B", n, n, "invertible"), matrices.symbol("S", n, n, "symmetric")
P, R = matrices.symbol("P", n, n, "permutation"), matrices.symbol("R", n, n, "signed-permutation")
D, p = matrices.symbol("D", n, n, "positive-definite"), matrices.symbol("p", n, kind="positive")
f, loss = matrices.function("f", n, columns=1), matrices.Loss(name="h")
root_of_two = matrices.explicit([[sqrt(2), 0], [0, 1]])


def squares(matrix):
    return matrices.entrywise(lambda entry: entry**2, matrix)


def scaled(top, bottom):
    return matrices.entrywise(lambda a, b: a / sqrt(b), top, bottom)


TRUE_IDENTITIES = {
    "arithmetic": ((c * G + G * 2 - G / 2).T, (c + Rational(3, 2)) * G.T),
    "named": (U.named("Q").T @ U, matrices.eye(n)),
    "zeros": ((v - v, -S + S.T), (matrices.zeros(n), matrices.zeros(n, columns=n))),
    "inverse": (matrices.inverse(B) @ B @ v, v),
    "power": (
        matrices.power(U @ D @ U.T, Rational(1, 2)),
        U @ matrices.power(D, Rational(1, 2)) @ U.T,
    ),
    "kron": (matrices.kron(U, V) @ matrices.vec(G), matrices.vec(V @ G @ U.T)),
    "mat": (matrices.mat(matrices.vec(G), m, n), G),
    "split": (matrices.split(matrices.stack(v, w), n), (v, w)),
    "blocks": (matrices.block_diagonal(U, V) @ matrices.stack(v, w), matrices.stack(U @ v, V @ w)),
    "entrywise": (scaled(P @ v, P @ p), P @ scaled(v, p)),
    "unsigned": (squares(R @ v), matrices.unsigned(R) @ squares(v)),
    "function": (f(U.T @ U @ v), f(v)),
    "loss": (
        (loss.after(B).value(v), loss.after(B).gradient(v), loss.after(B).hessian(v)),
        (loss.value(B @ v), B.T @ loss.gradient(B @ v), B.T @ loss.hessian(B @ v) @ B),
    ),
    "explicit": (root_of_two @ root_of_two, matrices.explicit([[2, 0], [0, 1]])),
}
FALSE_IDENTITIES = {
    "commuting": (U @ S, S @ U),
    "transpose": (matrices.inverse(B), B.T),
    "kron": (matrices.kron(U, V) @ matrices.vec(G), matrices.vec(V @ G @ U)),
    "entrywise": (squares(R @ v), R @ squares(v)),
    "function": (f(U @ v), U @ f(v)),
    "loss": (loss.after(B).gradient(v), loss.gradient(B @ v)),
    "explicit": (root_of_two, matrices.eye(2)),
}


def declare_check(claim_id, expected, check, *arguments):
    @claim(claim_id, expected=expected)
    def by_the_check(proof):
        proof.conclude(check(*arguments))


for name, sides in TRUE_IDENTITIES.items():
    declare_check(f"matrix-{name}", "holds", equal, *sides)
for name, sides in FALSE_IDENTITIES.items():
    declare_check(f"matrix-{name}-false", "fails", equal, *sides)


def averaged(loss, x, z):
    return -z, loss.gradient(x) - z


def adagrad(loss, x, z):
    return -scaled(loss.gradient(x), z), squares(loss.gradient(x))


def adagrad_norm(loss, x, z):
    g = loss.gradient(x)
    return -g @ matrices.entrywise(lambda total: 1 / sqrt(total), z), g.T @ g


descent = Flow(lambda loss, x: -loss.gradient(x))
newton = Flow(lambda loss, x: -matrices.inverse(loss.hessian(x)) @ loss.gradient(x))
step = Update(lambda loss, alpha, x: x - alpha / (1 + alpha) * loss.gradient(x))
# Each method, a group that it is invariant to, and one that it is not.
METHODS = {
    "point": (Flow(averaged, {"z": "point"}), "orthogonal", "linear"),
    "gradient": (Flow(averaged, placeholders={"z": "gradient"}), "orthogonal", "linear"),
    "positive": (Flow(adagrad, {"z": "positive"}), "permutation", "orthogonal"),
    "squares": (Flow(adagrad, {"z": "squares"}), "signed-permutation", "orthogonal"),
    "number": (Flow(adagrad_norm, {"z": "number"}), "orthogonal", "linear"),
    "euler": (descent.euler(), "orthogonal", "linear"),
    "limit": (step.limit(), "orthogonal", "linear"),
}
for name, (method, kept, broken) in METHODS.items():
    declare_check(f"flow-{name}", "holds", invariant, method, kept)
    declare_check(f"flow-{name}-false", "fails", invariant, method, broken)
declare_check("flow-newton", "holds", invariant, newton, "linear")
declare_check("has-limit", "holds", has_limit, step, descent)
declare_check("has-limit-false", "fails", has_limit, step, newton)
declare_check("trajectories", "holds", trajectories_agree, descent, "orthogonal")
declare_check("trajectories-false", "fails", trajectories_agree, descent, "linear")


@claim("flow-dimension")
def dimension(proof):
    still = Flow(lambda loss, x: matrices.zeros(x.shape[0]))
    proof.show(equal(U.T @ U, matrices.eye(n)))
    proof.conclude(invariant(still, group="linear"))
