from sympy import sqrt

from verify.claims import Flow, claim, invariant, matrices, trajectories_agree


def velocity(loss, x):
    g = loss.gradient(x)
    return -g @ matrices.entrywise(lambda s: 1 / sqrt(1 + s), g.T @ g)


limited = Flow(velocity)


@claim("limited-orthogonal")
def rotations_change_nothing(proof):
    """The flow is invariant to every orthogonal map."""
    proof.conclude(invariant(limited, "orthogonal"))
    proof.cross_check(trajectories_agree(limited, "orthogonal"))


@claim("limited-linear", expected="fails")
def stretching_does(proof):
    """The flow is invariant to every invertible linear map."""
    proof.conclude(invariant(limited, "linear"))
