"""Euler's method keeps a flow's invariance."""

from proofs.invariance.methods import A, alpha, n
from verify.claims import Matrix, Proof, claim, equal, for_all, matrices, sequence

x, y, x_0, y_0 = (matrices.symbol(name, n) for name in ("x", "y", "x_0", "y_0"))
# The rates of x and of its placeholder y: d for the loss l, and e for l∘A.
d_x, d_y, e_x, e_y = (matrices.function(name, n) for name in ("d_x", "d_y", "e_x", "e_y"))
back = matrices.inverse(A)


def euler_step(state: Matrix, rate: Matrix) -> Matrix:
    step: Matrix = alpha * rate
    return state + step


@claim("euler", source="The essay")
def euler_keeps_invariance(proof: Proof) -> None:
    """If a flow is invariant to an invertible linear map A, then Euler's iterates for l∘A from
    A⁻¹x₀ are A⁻¹ times those for l from x₀, at every step size, with a placeholder too.
    """
    proof.assume(
        *(
            for_all([x, y], equal(composed(x, y), back @ rate(A @ x, A @ y)))
            for composed, rate in ((e_x, d_x), (e_y, d_y))
        ),
        example={
            d_x: lambda x, y: y,
            e_x: lambda x, y: y,
            d_y: lambda x, y: -x,
            e_y: lambda x, y: -x,
        },
        why="This is the essay's invariance. A flow without a placeholder just ignores y.",
    )
    plain, composed = (
        sequence(start, {x: euler_step(x, of_x(x, y)), y: euler_step(y, of_y(x, y))})
        for start, of_x, of_y in (
            ({x: x_0, y: y_0}, d_x, d_y),
            ({x: back @ x_0, y: back @ y_0}, e_x, e_y),
        )
    )
    correspond = equal([composed[x], composed[y]], [back @ plain[x], back @ plain[y]])
    with proof.induction(
        correspond, why="A step adds a multiple of the velocity, and a linear map respects that."
    ):
        pass
    proof.conclude(correspond)
