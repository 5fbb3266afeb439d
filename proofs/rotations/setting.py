"""The notation of Section 5 and Appendices B.2 and C, with matrices of any size."""

import sympy

from verify.claims import matrices
from verify.exact.matrices.terms import Term

# The inputs, the first layer's width, and the number of parameters after W₁.
d, m, r = sympy.symbols("d m r", integer=True, positive=True)
p = m * d + r

U = matrices.symbol("U", d, d, "orthogonal")
x = matrices.symbol("x", d)
theta = matrices.symbol("theta", p)
loss = matrices.Loss("L")

# One layer's weights and their gradient.
W, G = (matrices.symbol(name, m, d) for name in "WG")
# The eigenbasis for the data as they are.
V = matrices.symbol("V", p, p, "orthogonal")

INDUCTION = "induction over the steps"
NETWORK_FORM = "in Definition 2, x and W₁ enter only through W₁x"
NOTATION = (
    "top(θ) is vec(W₁), and bottom(θ) holds the later layers and all biases. F stands for the rest "
    "of the network, whatever its depth and activations."
)


def eq51(rotation: Term) -> Term:
    first = matrices.kron(rotation.T, matrices.eye(m))
    return matrices.block_diagonal(first, matrices.eye(r))


Q = eq51(U).named("Q")
# Eq. 55: the loss on the rotated data.
rotated_loss = loss.after(Q)
# What Section B.2.3 takes the eigenbasis for the rotated data to be.
V_U = (Q.T @ V).named("V_U")


def first_weights(parameters: Term) -> Term:
    return matrices.mat(matrices.split(parameters, m * d)[0], m, d)


def other_parameters(parameters: Term) -> Term:
    return matrices.split(parameters, m * d)[1]


def forward(parameters: Term, inputs: Term) -> Term:
    """f(θ; x), for every network of Definition 2 at once."""
    rest = matrices.function("F", 1)
    return rest(first_weights(parameters) @ inputs, other_parameters(parameters))
