"""The essay's four methods, each as an update and as a flow.

The copy of the essay that these claims follow lacks the updates of momentum and Adagrad, and
Adagrad's flow. Those here are reconstructions.
"""

from sympy import Symbol, sqrt

from verify.claims import Flow, Matrix, Update, matrices

RECONSTRUCTED = "The essay (reconstructed)"

n, alpha = Symbol("n", integer=True, positive=True), Symbol("alpha", positive=True)
x = matrices.symbol("x", n)
A = matrices.symbol("A", n, n, "invertible")


def newton_direction(loss: matrices.Loss, x: Matrix) -> Matrix:
    return matrices.inverse(loss.hessian(x)) @ loss.gradient(x)


def adagrad_direction(loss: matrices.Loss, x: Matrix, y: Matrix) -> Matrix:
    return matrices.entrywise(lambda g, total: g / sqrt(total), loss.gradient(x), y)


def squared_gradient(loss: matrices.Loss, x: Matrix) -> Matrix:
    return matrices.entrywise(lambda g: g**2, loss.gradient(x))


GD_UPDATE = Update(lambda loss, alpha, x: x - alpha * loss.gradient(x))
GD = Flow(lambda loss, x: -loss.gradient(x))

NEWTON_UPDATE = Update(lambda loss, alpha, x: x - alpha * newton_direction(loss, x))
NEWTON = Flow(lambda loss, x: -newton_direction(loss, x))

MOMENTUM_UPDATE = Update(
    lambda loss, alpha, x, y: (x + alpha * y, y + alpha * (-y - loss.gradient(x))), {"y": "point"}
)
MOMENTUM = Flow(lambda loss, x, y: (y, -y - loss.gradient(x)), {"y": "point"})

ADAGRAD_UPDATE = Update(
    lambda loss, alpha, x, y: (
        x - alpha * adagrad_direction(loss, x, y),
        y + alpha * squared_gradient(loss, x),
    ),
    {"y": "positive"},
)
ADAGRAD = Flow(
    lambda loss, x, y: (-adagrad_direction(loss, x, y), squared_gradient(loss, x)),
    {"y": "positive"},
)


def state_of(method: Flow | Update) -> tuple[Matrix, ...]:
    """Symbols for x and the placeholders."""
    kinds = {"point": "general", "positive": "positive"}
    return x, *(matrices.symbol(y, n, kind=kinds[role]) for y, role in method.placeholders.items())
