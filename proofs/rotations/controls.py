"""Section 5.2: Adam, SignGD and Adagrad are not equivariant, and with EGOP they are."""

from proofs.rotations.engine_tests import follows_engine
from proofs.rotations.one_neuron import COS, SECTION6, SIN, gradient_on, run, text_of
from proofs.rotations.setting import V_U, V, loss, p, rotated_loss, theta
from proofs.rotations.updates import Adagrad, Adam, Rule, SignGD, t
from verify.claims import Proof, claim, equal, matrices
from verify.ledger.matrices import refuted, unequal
from verify.ledger.symmetries import on_engine

DENIED = "Section 5.2 denies it"
ROTATION = matrices.explicit([[COS, -SIN], [SIN, COS]])
AXIS = matrices.explicit([[1, 0]])


def refute_equivariance(proof: Proof, kind: type[Rule]) -> None:
    rule, turned = kind(**SECTION6), AXIS @ ROTATION.T
    plain = run(rule, gradient_on(AXIS), AXIS, 1)
    found = run(rule, gradient_on(turned), turned, 1)
    apart = proof.show(
        unequal(found.named("wtilde_1"), plain.named("w_1") @ ROTATION.named("U").T),
        why="One neuron starts at its one sample, (1, 0), and steps along it. Once both are "
        "rotated, it steps almost along the diagonal instead.",
    )
    witness = {name: str(value) for name, value in SECTION6.items()}
    witness |= text_of(x=AXIS, w_0=AXIS, U=ROTATION, found=found, expected=plain @ ROTATION.T)
    proof.conclude(refuted("the first iterate turns with the data", [apart], witness))
    proof.cross_check(follows_engine(rule))
    proof.cross_check(on_engine(rule.name, network=True))


def prove_with_egop(proof: Proof, rule: Rule) -> None:
    proof.cite("theorem5-repaired")
    count = len(rule.start(theta))
    # Only squares need to be positive, but no rule of the checker uses that a matrix is.
    state = tuple(matrices.symbol(f"v_{i + 1}", p, kind="positive") for i in range(count))
    rotated_gradient = rotated_loss.after(V_U).gradient(theta).named("gtilde")
    rotated, its_state = rule.step(t, theta, rotated_gradient, state)
    plain, following = rule.step(t, theta, loss.after(V).gradient(theta).named("g"), state)
    proof.conclude(
        *map(equal, (*its_state, rotated), (*following, plain)),
        why="The rule is one case of Eq. 18. In the eigenbases both runs have the same gradient, "
        "so it cannot tell them apart.",
    )
    proof.cross_check(follows_engine(rule))
    proof.cross_check(on_engine(f"egop:{rule.name}", network=True, trials=4))


@claim("adam-rotation", source=DENIED, expected="fails")
def adam_is_equivariant(proof: Proof) -> None:
    """On the rotated data, Adam from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, Adam)


@claim("egop-adam", source="Section 5.2")
def egop_adam_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, Adam is equivariant."""
    prove_with_egop(proof, Adam())


@claim("signgd-rotation", source=DENIED, expected="fails")
def signgd_is_equivariant(proof: Proof) -> None:
    """On the rotated data, SignGD from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, SignGD)


@claim("egop-signgd", source="Section 5.2")
def egop_signgd_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, SignGD is equivariant."""
    prove_with_egop(proof, SignGD())


@claim("adagrad-rotation", source=DENIED, expected="fails")
def adagrad_is_equivariant(proof: Proof) -> None:
    """On the rotated data, Adagrad from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, Adagrad)


@claim("egop-adagrad", source="Section 5.2")
def egop_adagrad_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, Adagrad is equivariant."""
    prove_with_egop(proof, Adagrad())
