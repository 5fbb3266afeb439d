"""Each method's invariance, and a counterexample for the next larger group."""

from dataclasses import dataclass

import sympy

from proofs.invariance import methods
from proofs.invariance.methods import RECONSTRUCTED
from verify.claims import Flow, Proof, claim, equal, invariant, matrices, trajectories_agree
from verify.exact.matrices.terms import Loss, Term
from verify.ledger.symmetries import on_engine
from verify.symmetry.flows import DIMENSION, group_element, invariance, state_of


def decide_invariance(proof: Proof, flow: Flow, group: str, engine: str, why: str) -> None:
    """The verdict comes from the algebra. SciPy tests the flow, and Hypothesis the optimizer."""
    proof.conclude(invariant(flow, group), why=why)
    proof.cross_check(trajectories_agree(flow, group))
    proof.cross_check(on_engine(engine, group))


@claim("newton-linear", source="The essay")
def newton_is_invariant(proof: Proof) -> None:
    """Newton's flow is invariant to every invertible linear map, wherever it is defined."""
    why = "The Hessian's inverse brings A⁻¹ and A⁻ᵀ, and the second cancels the gradient's Aᵀ."
    decide_invariance(proof, methods.NEWTON, "linear", "newton", why)


@dataclass(frozen=True)
class OfOneVariable(Loss):
    """The loss that is this formula of `variable`."""

    formula: sympy.Expr = sympy.S.Zero
    variable = sympy.Symbol("x", real=True)

    def gradient(self, point: Term) -> Term:
        return matrices.entrywise(sympy.Lambda(self.variable, self._diff(1)), point)

    def hessian(self, point: Term) -> Term:
        return matrices.entrywise(sympy.Lambda(self.variable, self._diff(2)), point)

    def _diff(self, order: int) -> sympy.Expr:
        return self.formula.diff(self.variable, order)


@claim("newton-nonlinear", source="Beyond the essay", expected="fails")
def newton_is_not_invariant_to_curves(proof: Proof) -> None:
    """Newton's flow is invariant to every smooth invertible map, such as f(x) = x + x³."""
    x = OfOneVariable.variable
    curve, point = x + x**3, matrices.symbol("x", 1)
    image, slope = (matrices.entrywise(sympy.Lambda(x, f), point) for f in (curve, curve.diff(x)))
    (composed,) = methods.NEWTON(OfOneVariable(formula=curve**2 / 2), point)
    proof.conclude(
        equal([slope @ composed], methods.NEWTON(OfOneVariable(formula=x**2 / 2), image)),
        why="Take l(x) = x²/2. A curved map carries a velocity by its derivative. It also adds a "
        "term to the Hessian, which nothing cancels.",
    )


@dataclass(frozen=True)
class Shifted(Loss):
    """x ↦ l(Ax + b), which is l∘A at x + A⁻¹b."""

    def gradient(self, point: Term) -> Term:
        return super().gradient(point + self._offset())

    def hessian(self, point: Term) -> Term:
        return super().hessian(point + self._offset())

    def _offset(self) -> Term:
        return matrices.inverse(self.inner[0]) @ matrices.symbol("b", DIMENSION)


@claim("newton-affine", source="Beyond the essay")
def newton_is_invariant_to_affine_maps(proof: Proof) -> None:
    """Newton's flow is invariant to every invertible affine map f(x) = Ax + b."""
    a, b = group_element("linear"), matrices.symbol("b", DIMENSION)
    (x,) = state_of(methods.NEWTON)
    (composed,) = methods.NEWTON(Shifted(inner=(a,)), x)
    proof.conclude(
        equal([a @ composed], methods.NEWTON(Loss(), a @ x + b)),
        why="A shift moves the point, and leaves velocities and derivatives as they are.",
    )
    proof.cross_check(on_engine("newton", "translation"))


@claim("gd-orthogonal", source="The essay")
def gd_is_invariant(proof: Proof) -> None:
    """Gradient flow is invariant to every orthogonal map."""
    why = "The chain rule gives Aᵀ where invariance needs A⁻¹. For an orthogonal A they are equal."
    decide_invariance(proof, methods.GD, "orthogonal", "gd", why)


@claim("gd-linear", source="The essay denies it", expected="fails")
def gd_is_not_invariant(proof: Proof) -> None:
    """Gradient flow is invariant to every invertible linear map."""
    decide_invariance(proof, methods.GD, "linear", "gd", "In general Aᵀ is not A⁻¹.")


@claim("momentum-orthogonal", source="The essay")
def momentum_is_invariant(proof: Proof) -> None:
    """Momentum's flow is invariant to every orthogonal map."""
    why = "The velocity y is moved like x, and it is fed with gradients, which move by Aᵀ = A⁻¹."
    decide_invariance(proof, methods.MOMENTUM, "orthogonal", "momentum", why)


@claim("momentum-linear", source="The essay denies it", expected="fails")
def momentum_is_not_invariant(proof: Proof) -> None:
    """Momentum's flow is invariant to every invertible linear map."""
    why = "The velocity y is moved by A⁻¹, but the gradients that feed it by Aᵀ."
    decide_invariance(proof, methods.MOMENTUM, "linear", "momentum", why)


@claim("adagrad-permutation", source=RECONSTRUCTED)
def adagrad_is_invariant(proof: Proof) -> None:
    """For y > 0, Adagrad's flow is invariant to every permutation."""
    why = "Adagrad treats each entry alone and all alike, so their order does not matter."
    decide_invariance(proof, methods.ADAGRAD, "permutation", "adagrad", why)


@claim("adagrad-signed-permutation", source="Beyond the essay", expected="fails")
def adagrad_cannot_flip_its_squares(proof: Proof) -> None:
    """By the essay's definition, which moves y as it moves x, Adagrad is invariant to signs too."""
    _, accumulator = invariance(methods.ADAGRAD, group_element("signed-permutation"))
    proof.conclude(
        equal(*accumulator), why="A square cannot change its sign, so the equation for y fails."
    )


@claim("adagrad-unsigned-squares", source="Beyond the essay")
def adagrad_is_invariant_to_signs(proof: Proof) -> None:
    """Adagrad's flow is invariant to every signed permutation A, if y is moved by |A|."""
    flow = Flow(methods.ADAGRAD.rule, {"y": "squares"})
    why = (
        "The step is odd in the gradient, so it takes the signs. The square is even: it drops them."
    )
    decide_invariance(proof, flow, "signed-permutation", "adagrad", why)


@claim("adagrad-orthogonal", source="The essay denies it", expected="fails")
def adagrad_is_not_invariant(proof: Proof) -> None:
    """For y > 0, Adagrad's flow is invariant to every orthogonal map."""
    why = "A rotation mixes entries, and the square of a sum is not the sum of the squares."
    decide_invariance(proof, methods.ADAGRAD, "orthogonal", "adagrad", why)
