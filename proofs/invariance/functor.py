"""Invariance as functoriality: a method sends the map f between losses to f between flows."""

from collections.abc import Callable

from proofs.invariance import methods
from verify.claims import Flow, Proof, claim, equal, matrices
from verify.exact.matrices.terms import Loss, Term
from verify.ledger.matrices import all_equal
from verify.symmetry.flows import DIMENSION, GROUPS, invariance, state_of

Field = Callable[[Term], Term]

x = matrices.symbol("x", DIMENSION)
identity = matrices.eye(DIMENSION)
FUNCTORS = (
    ("adagrad-permutation", methods.ADAGRAD, "permutation"),
    ("gd-orthogonal", methods.GD, "orthogonal"),
    ("momentum-orthogonal", methods.MOMENTUM, "orthogonal"),
    ("newton-linear", methods.NEWTON, "linear"),
)


def two_maps(group: str) -> tuple[Term, Term]:
    first, second = (matrices.symbol(name, DIMENSION, DIMENSION, GROUPS[group]) for name in "AB")
    return first, second


def along(field: Field, matrix: Term) -> Field:
    """The flow at the other end of the morphism `matrix` of Opt."""
    return lambda point: matrices.inverse(matrix) @ field(matrix @ point)


@claim("categories", source="The essay")
def fun_and_opt_are_categories(proof: Proof) -> None:
    """With invertible linear maps as morphisms, Fun and Opt are categories. The orthogonal maps
    form a subcategory.
    """
    loss, field, (a, b) = Loss(), matrices.function("d", DIMENSION), two_maps("linear")
    proof.show(
        equal(loss.after(identity).value(x), loss.value(x)),
        equal(loss.after(a).after(b).value(x), loss.after(a @ b).value(x)),
        why="In Fun the identity is a morphism, and A followed by B is the morphism AB.",
    )
    proof.show(
        equal(along(field, identity)(x), field(x)),
        equal(along(along(field, a), b)(x), along(field, a @ b)(x)),
        why="The same is true in Opt, for any flow d. Composition is associative, as products are.",
    )
    u, v = two_maps("orthogonal")
    proof.conclude(equal((u @ v).T @ (u @ v), identity), why="Orthogonal maps compose to one.")


@claim("functor", source="The essay")
def methods_are_functors(proof: Proof) -> None:
    """Every method is a functor on identities, Adagrad on permutations, gradient descent and
    momentum on orthogonal maps, and Newton's method on invertible linear maps.
    """
    proof.cite("categories")
    proof.by_hand("a product of permutations is a permutation")
    rule = matrices.function("u", DIMENSION)
    any_method = Flow(lambda loss, z: rule(z, loss.value(z), loss.gradient(z), loss.hessian(z)))
    laws = []
    for claim_id, flow, group in FUNCTORS:
        a, b = two_maps(group)
        proof.cite(claim_id, why="So each morphism of Fun is a morphism between the two flows.")
        back = [matrices.inverse(b) @ (matrices.inverse(a) @ part) for part in state_of(flow)]
        step_by_step = flow(Loss().after(a).after(b), *back)
        at_once = [matrices.inverse(a @ b) @ rate for rate in flow(Loss(), *state_of(flow))]
        laws += [all_equal(invariance(flow, identity)), equal(step_by_step, at_once)]
    proof.conclude(
        all_equal(invariance(any_method, identity)),
        *laws,
        why="First any method u on the identity, for l∘I is l. Then each method's two laws: the "
        "identity goes to the identity, and A followed by B goes to AB.",
    )
