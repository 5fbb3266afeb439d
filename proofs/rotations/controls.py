"""Section 5.2: Adam, SignGD and Adagrad are not equivariant, and with EGOP they are."""

from proofs.rotations.descent import both_runs, theta0
from proofs.rotations.one_neuron import NEURON, SECTION6, TURN, column, correlation_on
from proofs.rotations.reparameterized import assume_settings
from proofs.rotations.setting import Q, U
from proofs.rotations.theorem5 import show_equivariance
from proofs.rotations.updates import Adagrad, Adam, Rule, SignGD
from verify.claims import Matrix, Proof, claim, equal, time

DENIED = "Section 5.2 denies it"


def refute_equivariance(proof: Proof, rule: Rule, turn: Matrix = TURN) -> None:
    assume_settings(proof, rule)
    plain, rotated = both_runs(rule)
    settings = {getattr(rule, name): value for name, value in SECTION6.items()}
    problem = {**NEURON, **correlation_on((1, 0)), U: turn, theta0: column(1, 0, 0)}
    proof.conclude(
        equal(rotated.weights, Q.T @ plain.weights),
        test_at={**problem, **settings, time: 1},
        why="One neuron starts at its one sample, (1, 0), and steps along it. Once both are "
        "rotated, it steps almost along the diagonal instead.",
    )


def prove_with_egop(proof: Proof, rule: Rule) -> None:
    proof.conclude(
        *show_equivariance(proof, rule),
        why="In the eigenbases both runs have the same gradient, so no rule can tell them apart.",
    )


@claim("adam-rotation", source=DENIED, expected="fails")
def adam_is_equivariant(proof: Proof) -> None:
    """On the rotated data, Adam from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, Adam())


@claim("egop-adam", source="Section 5.2")
def egop_adam_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, Adam is equivariant."""
    prove_with_egop(proof, Adam())


@claim("signgd-rotation", source=DENIED, expected="fails")
def signgd_is_equivariant(proof: Proof) -> None:
    """On the rotated data, SignGD from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, SignGD())


@claim("egop-signgd", source="Section 5.2")
def egop_signgd_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, SignGD is equivariant."""
    prove_with_egop(proof, SignGD())


@claim("adagrad-rotation", source=DENIED, expected="fails")
def adagrad_is_equivariant(proof: Proof) -> None:
    """On the rotated data, Adagrad from Qᵀθ₀ has the iterates Qᵀθₜ."""
    refute_equivariance(proof, Adagrad())


@claim("egop-adagrad", source="Section 5.2")
def egop_adagrad_is_equivariant(proof: Proof) -> None:
    """With EGOP reparameterization and V_U = QᵀV, Adagrad is equivariant."""
    prove_with_egop(proof, Adagrad())
