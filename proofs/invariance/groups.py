"""Each method's invariance, and a counterexample for the next larger group."""

from dataclasses import dataclass

import sympy

from proofs.invariance import methods
from proofs.invariance.methods import RECONSTRUCTED, A, n, x
from verify.claims import Flow, Matrix, Proof, claim, equal, invariant, matrices


@claim("newton-linear", source="The essay")
def newton_is_invariant(proof: Proof) -> None:
    """Newton's flow is invariant to every invertible linear map, wherever it is defined."""
    why = "The Hessian's inverse brings A⁻¹ and A⁻ᵀ, and the second cancels the gradient's Aᵀ."
    proof.conclude(invariant(methods.NEWTON, "linear"), why=why)


@dataclass(frozen=True)
class OfOneVariable(matrices.Loss):
    """The loss that is this formula of `variable`."""

    formula: sympy.Expr = sympy.S.Zero
    variable = sympy.Symbol("x", real=True)

    def gradient(self, point: Matrix) -> Matrix:
        return matrices.entrywise(sympy.Lambda(self.variable, self._diff(1)), point)

    def hessian(self, point: Matrix) -> Matrix:
        return matrices.entrywise(sympy.Lambda(self.variable, self._diff(2)), point)

    def _diff(self, order: int) -> sympy.Expr:
        return self.formula.diff(self.variable, order)


@claim("newton-nonlinear", source="Beyond the essay", expected="fails")
def newton_is_not_invariant_to_curves(proof: Proof) -> None:
    """Newton's flow is invariant to every smooth invertible map, such as f(x) = x + x³."""
    z = OfOneVariable.variable
    curve, point = z + z**3, matrices.symbol("x", 1)
    image, slope = (matrices.entrywise(sympy.Lambda(z, f), point) for f in (curve, curve.diff(z)))
    (composed,) = methods.NEWTON(OfOneVariable(formula=curve**2 / 2), point)
    proof.conclude(
        equal([slope @ composed], methods.NEWTON(OfOneVariable(formula=z**2 / 2), image)),
        why="Take l(x) = x²/2. A curved map carries a velocity by its derivative. It also adds a "
        "term to the Hessian, which nothing cancels.",
    )


@dataclass(frozen=True)
class Shifted(matrices.Loss):
    """x ↦ l(Ax + b), which is l∘A at x + A⁻¹b."""

    def gradient(self, point: Matrix) -> Matrix:
        return super().gradient(point + self._offset())

    def hessian(self, point: Matrix) -> Matrix:
        return super().hessian(point + self._offset())

    def _offset(self) -> Matrix:
        return matrices.inverse(self.inner[0]) @ matrices.symbol("b", n)


@claim("newton-affine", source="Beyond the essay")
def newton_is_invariant_to_affine_maps(proof: Proof) -> None:
    """Newton's flow is invariant to every invertible affine map f(x) = Ax + b."""
    b = matrices.symbol("b", n)
    (composed,) = methods.NEWTON(Shifted(inner=(A,)), x)
    proof.conclude(
        equal([A @ composed], methods.NEWTON(matrices.Loss(), A @ x + b)),
        why="A shift moves the point, and leaves velocities and derivatives as they are.",
    )


@claim("gd-orthogonal", source="The essay")
def gd_is_invariant(proof: Proof) -> None:
    """Gradient flow is invariant to every orthogonal map."""
    why = "The chain rule gives Aᵀ where invariance needs A⁻¹. For an orthogonal A they are equal."
    proof.conclude(invariant(methods.GD, "orthogonal"), why=why)


@claim("gd-linear", source="The essay denies it", expected="fails")
def gd_is_not_invariant(proof: Proof) -> None:
    """Gradient flow is invariant to every invertible linear map."""
    proof.conclude(invariant(methods.GD, "linear"), why="In general Aᵀ is not A⁻¹.")


@claim("momentum-orthogonal", source="The essay")
def momentum_is_invariant(proof: Proof) -> None:
    """Momentum's flow is invariant to every orthogonal map."""
    why = "The velocity y is moved like x, and it is fed with gradients, which move by Aᵀ = A⁻¹."
    proof.conclude(invariant(methods.MOMENTUM, "orthogonal"), why=why)


@claim("momentum-linear", source="The essay denies it", expected="fails")
def momentum_is_not_invariant(proof: Proof) -> None:
    """Momentum's flow is invariant to every invertible linear map."""
    why = "The velocity y is moved by A⁻¹, but the gradients that feed it by Aᵀ."
    proof.conclude(invariant(methods.MOMENTUM, "linear"), why=why)


@claim("adagrad-permutation", source=RECONSTRUCTED)
def adagrad_is_invariant(proof: Proof) -> None:
    """For y > 0, Adagrad's flow is invariant to every permutation."""
    why = "Adagrad treats each entry alone and all alike, so their order does not matter."
    proof.conclude(invariant(methods.ADAGRAD, "permutation"), why=why)


@claim("adagrad-signed-permutation", source="Beyond the essay", expected="fails")
def adagrad_cannot_flip_its_squares(proof: Proof) -> None:
    """By the essay's definition, which moves y as it moves x, Adagrad is invariant to signs too."""
    signs, loss = matrices.symbol("A", n, n, "signed-permutation"), matrices.Loss()
    moved = methods.squared_gradient(loss.after(signs), signs.T @ x)
    proof.conclude(
        equal(moved, signs.T @ methods.squared_gradient(loss, x)),
        why="A square cannot change its sign, so the equation for y fails.",
    )


@claim("adagrad-unsigned-squares", source="Beyond the essay")
def adagrad_is_invariant_to_signs(proof: Proof) -> None:
    """Adagrad's flow is invariant to every signed permutation A, if y is moved by |A|."""
    flow = Flow(methods.ADAGRAD.rule, {"y": "squares"})
    why = (
        "The step is odd in the gradient, so it takes the signs. The square is even: it drops them."
    )
    proof.conclude(invariant(flow, "signed-permutation"), why=why)


@claim("adagrad-orthogonal", source="The essay denies it", expected="fails")
def adagrad_is_not_invariant(proof: Proof) -> None:
    """For y > 0, Adagrad's flow is invariant to every orthogonal map."""
    why = "A rotation mixes entries, and the square of a sum is not the sum of the squares."
    proof.conclude(invariant(methods.ADAGRAD, "orthogonal"), why=why)
