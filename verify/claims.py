"""What a claims file needs."""

from types import SimpleNamespace

from verify.exact.logic.facts import ALL_FACTS
from verify.exact.matrices import vocabulary as matrices
from verify.ledger.checks import on_box, sampled
from verify.ledger.discovery import claim
from verify.ledger.matrices import equal
from verify.ledger.proof import Proof
from verify.ledger.symmetries import has_limit, invariant, trajectories_agree
from verify.symmetry.flows import Flow, Update
from verify.terms.normal import Phi, phi

__all__ = [
    "Flow",
    "Phi",
    "Proof",
    "Update",
    "claim",
    "equal",
    "facts",
    "has_limit",
    "invariant",
    "matrices",
    "on_box",
    "phi",
    "sampled",
    "trajectories_agree",
]

facts = SimpleNamespace(**ALL_FACTS)
