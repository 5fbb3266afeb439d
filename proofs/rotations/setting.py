"""The networks, data and losses of Section 5 and Appendices B.2 and C, of any size."""

from collections.abc import Callable
from typing import Any

import sympy

from verify.claims import Matrix, define, function, matrices, put, sequence

# The inputs, the first layer's width, and the number of parameters after W₁.
d, m, r = sympy.symbols("d m r", integer=True, positive=True)
p = m * d + r
# The network has `depth` + 1 hidden layers, and `layer` counts up to `depth`.
depth, layer = sympy.symbols("K k", integer=True, nonnegative=True)

U = matrices.symbol("U", d, d, "orthogonal")
x = matrices.symbol("x", d)
theta = matrices.symbol("theta", p)
# The law of a sample, which is x with its label y below it.
D = matrices.law("D", d + 1)
sample = matrices.symbol("z", d + 1)

# One layer's weights and their gradient.
W, G = (matrices.symbol(name, m, d) for name in "WG")
# The eigenbasis for the data as they are.
V = matrices.symbol("V", p, p, "orthogonal")

# Layer j ≥ 2 has n(j) outputs. Its weights and biases are any functions of the entries after
# vec(W₁), so every way of laying them out in θ is covered. An activation is any map.
width = function("n", integer=True, positive=True)
first_bias = matrices.function("b_1", m)
first_activation = matrices.function("sigma_1", m)
second_weights = matrices.function("W_2", width(2), m)
weights = matrices.function("W", width, lambda j: width(j - 1))
bias = matrices.function("b", width)
activation = matrices.function("sigma", width)
sample_loss = matrices.function("ell", 1)

NOTATION = (
    "top(θ) is vec(W₁), and bottom(θ) holds the later layers and all biases. The network has K + 1 "
    "hidden layers, layer j ≥ 2 has n(j) outputs, and σ is a layer's activation."
)


def eq51(rotation: Matrix) -> Matrix:
    first = matrices.kron(rotation.T, matrices.eye(m))
    return matrices.block_diagonal(first, matrices.eye(r))


Q = eq51(U).named("Q")
# What Section B.2.3 takes the eigenbasis for the rotated data to be.
V_U = (Q.T @ V).named("V_U")


def first_weights(parameters: Matrix) -> Matrix:
    return matrices.mat(matrices.split(parameters, m * d)[0], m, d)


def other_parameters(parameters: Matrix) -> Matrix:
    return matrices.split(parameters, m * d)[1]


def layer_output(parameters: Matrix, inputs: Matrix) -> Matrix:
    """What layer `layer` + 2 computes, before its activation (Eq. 15)."""
    rest, j = other_parameters(parameters), layer + 2
    hidden = first_activation(first_weights(parameters) @ inputs + first_bias(rest))
    # The later parameters are handed from layer to layer, so that equations can rewrite them.
    output, later = matrices.symbol("a", width(j)), matrices.symbol("c", r)
    following = weights(j + 1, later) @ activation(j, output) + bias(j + 1, later)
    found: Matrix = sequence(
        {output: second_weights(rest) @ hidden + bias(2, rest), later: rest},
        {output: following, later: later},
        counter=layer,
    )[output]
    return found


# f(θ; x), for every network of Definition 2 at once. There the last layer's width is 1.
forward: Callable[[Matrix, Matrix], Matrix] = define(
    "f", [theta, x], put(layer_output(theta, x), {layer: depth})
)


def rotated(law: Matrix, rotation: Matrix = U) -> Matrix:
    """Eq. 3: the law of (Ux; y)."""
    return matrices.image(matrices.block_diagonal(rotation, matrices.eye(1)), law)


def loss_at(parameters: Matrix, point: Matrix) -> Matrix:
    """ℓ(y; f(θ; x)) for the sample (x; y)."""
    inputs, label = matrices.split(point, d)
    found: Matrix = sample_loss(label, forward(parameters, inputs))
    return found


D_U = rotated(D).named("D_U")
_LOSS = define("L", [theta, D], matrices.mean(loss_at(theta, sample), sample, D))
_POINT = matrices.symbol("u", p)
_GRADIENT = define("∇L", [theta, D], matrices.gradient(_LOSS(_POINT, D), _POINT, theta))


def loss_on(law: Any) -> Callable[[Matrix], Matrix]:
    """Eq. 8: the mean loss, as a function of the parameters."""
    return lambda parameters: _LOSS(parameters, law)


def gradient_on(law: Any) -> Callable[[Matrix], Matrix]:
    return lambda parameters: _GRADIENT(parameters, law)
