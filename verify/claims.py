"""What a claims file needs."""

from types import SimpleNamespace

from verify.exact.logic.facts import ALL_FACTS
from verify.exact.normal import Phi, phi
from verify.ledger.checks import on_box, sampled
from verify.ledger.discovery import claim
from verify.ledger.proof import Proof

__all__ = ["Phi", "Proof", "claim", "facts", "on_box", "phi", "sampled"]

facts = SimpleNamespace(**ALL_FACTS)
