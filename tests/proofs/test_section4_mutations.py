"""Breaks the text of a proof, and expects the checker to notice."""

import inspect
import sys
from importlib import import_module
from types import ModuleType

import pytest

from verify.ledger.discovery import builtin_ledger
from verify.ledger.ledger import Ledger

pytestmark = pytest.mark.xdist_group("ledger")

HALF = ("* sin(gamma) / 2 - cos(gamma)", "* sin(gamma) - cos(gamma)")
EQ45 = (
    "return 1 / snr <= eq12_right_side(c)",
    "return snr * (c * omega - 2 / omega) * sin(gamma) - cos(gamma) - 2 / sqrt(2 * pi) > 0",
)
NO_EQ12 = ("eq11(c), eq12(c), example", "eq11(c), example")

# The module, the claim, and a change to that module or to the notation that it imports.
MUTATIONS = [
    ("lemma1", "eq12", HALF),
    ("lemma1", "lemma1-field", HALF),
    ("lemma1", "lemma1", HALF),
    ("lemma1", "lemma1", EQ45),
    ("lemma1", "lemma1", NO_EQ12),
    ("lemma1", "lemma1", ("NONZERO_WEIGHT, UNIT_OUTER_WEIGHT)", "UNIT_OUTER_WEIGHT)")),
    ("lemma1", "lemma1", ("Eq(sign(entry), -a)", "Eq(sign(entry), a)")),
    ("lemma1", "lemma1-sharp", ("c = sympy.S.One", "c = sympy.Integer(2)")),
    ("lemma1", "field-bounds", ("*FIRST_OCTANT, neuron.mass >= mass_bound", "*FIRST_OCTANT")),
    ("lemma1", "eq45-repaired", ("2 / omega) / 2 * ahead", "2 / omega) * ahead")),
    ("bounds", "lemma4-sharp", ("proof.assume(omega > 1)", "pass")),
    ("bounds", "lemma4-sharp", ("case(alpha <= 0,", "case(alpha < 0,")),
    ("bounds", "lemma4", ("conclude(neuron.mass >= c,", "conclude(neuron.mass >= 2 * c,")),
    ("bounds", "eq42", ("<= 2 / sqrt(2 * pi)", "<= 1 / sqrt(2 * pi)")),
    ("mixture", "eq10", ("x2 >= -omega * x1", "x2 >= omega * x1")),
    ("gradient", "lemma3", ("(1, 1, -2)", "(1, 1, 2)")),
    ("gradient", "lemma3", ("-sigma * a / 4", "-sigma * a / 2")),
    ("gradient_steps", "eq28", ("printed = centre - sigma", "printed = centre + sigma")),
    ("convergence", "theorem3", HALF),
    ("convergence", "theorem3", ("w2: w2 - eta", "w2: w2 + eta")),
    ("convergence", "theorem3", ("always=[NONZERO_WEIGHT]", "always=[]")),
    ("convergence", "theorem3", ("paces, a / sqrt(2)", "paces, 1 / sqrt(2)")),
    ("convergence", "theorem3-sum-repaired", ("a * run.time", "a * (run.time - 1)")),
    ("convergence", "eq14-repaired", ('"m_+ m_-", positive', '"m_+ m_-", nonnegative')),
    ("theorem1", "theorem1", ("16 / sin(gamma)", "4 / sin(gamma)")),
    ("parameters", "eq19-repaired", ("Rational(23, 20)", "Rational(9, 10)")),
    ("exact_condition", "exact-condition", ("angle < gamma,", "angle <= gamma,")),
    ("arc", "arc-condition", ('"epsilon", positive', '"epsilon", nonnegative')),
    ("cone", "cone", ("(middle > 0) & (lower < 0)", "(middle > 1) & (lower < 0)")),
    ("cone", "cot-bound", ("omega >= (1 + cos(gamma))", "omega >= cos(gamma)")),
    ("error_rates", "error-gd", ("Phi(-_behind)) / 2", "Phi(_behind)) / 2")),
]


def rebuilt(module_name, claim_id, old, new):
    """The claim's result, with one piece of text replaced in its module and the notation."""
    names = [f"proofs.rotations.{name}" for name in ("notation", module_name)]
    sources = [inspect.getsource(import_module(name)) for name in names]
    assert old in "".join(sources)
    builtin_ledger()
    with pytest.MonkeyPatch.context() as patch:
        for name, source in zip(names, sources, strict=True):
            module = ModuleType(name)
            patch.setitem(sys.modules, name, module)
            exec(source.replace(old, new), vars(module))
    (changed,) = (claim for claim in module.__claims__ if claim.id == claim_id)
    return Ledger([changed], builtin_ledger).result(claim_id)


@pytest.mark.parametrize(("module", "claim_id", "change"), MUTATIONS)
def test_a_broken_proof_does_not_hold(module, claim_id, change):
    result = rebuilt(module, claim_id, *change)
    assert result.verdict != "holds"
    assert not result.reason.startswith("it raised")


def test_a_harmless_change_still_holds():
    assert rebuilt("lemma1", "lemma1", 'why="Assumption 2."', "why=''").verdict == "holds"
