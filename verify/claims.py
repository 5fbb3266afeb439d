"""What a claims file needs."""

from types import SimpleNamespace

from verify.kernel.axioms import AXIOMS
from verify.ledger import matrices
from verify.ledger.checks import Check, equal, on_box, sampled, unequal
from verify.ledger.discovery import claim
from verify.ledger.proof import Proof
from verify.ledger.records import Step
from verify.ledger.runs import Run
from verify.ledger.values import Matrix
from verify.ledger.vocabulary import (
    continuous,
    define,
    derivative,
    differentiable,
    exists,
    for_all,
    function,
    integrable,
    normal_mean,
    put,
    sequence,
    tends_to,
    time,
    total,
)
from verify.terms.normal import Phi, phi

__all__ = [
    "Check",
    "Matrix",
    "Phi",
    "Proof",
    "Run",
    "Step",
    "claim",
    "continuous",
    "define",
    "derivative",
    "differentiable",
    "equal",
    "exists",
    "facts",
    "for_all",
    "function",
    "integrable",
    "matrices",
    "normal_mean",
    "on_box",
    "phi",
    "put",
    "sampled",
    "sequence",
    "tends_to",
    "time",
    "total",
    "unequal",
]

facts = SimpleNamespace(**AXIOMS)
