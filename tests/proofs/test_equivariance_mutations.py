"""Breaks the proofs of Section 5, Appendices A to C and the essay. The algebra must notice."""

import inspect
import sys
from importlib import import_module
from types import ModuleType

import pytest

from verify.claims import sampled
from verify.ledger.claim import check_claim
from verify.ledger.records import ClaimResult

SHARED = {"rotations": ("setting", "updates", "half_turn"), "invariance": ("methods",)}
NUMERICAL = (
    "on_engine",
    "trajectories_agree",
    "approaches",
    "egop_runs_agree",
    "wide_layer_agrees",
)

NO_TRANSPOSE = ("matrices.kron(rotation.T,", "matrices.kron(rotation,")
NOT_ORTHOGONAL = ('symbol("U", d, d, "orthogonal")', 'symbol("U", d, d, "invertible")')
WRONG_BASIS = ("V_U = (Q.T @ V)", "V_U = (Q @ V)")
SIGNS = (
    "return weights - self.eta * gradient,",
    "return weights - self.scaled(gradient, squares(gradient)),",
)
TO_ADAM = ("import GradientDescent, Momentum,", "import GradientDescent, Adam as Momentum,")
DIAGONAL_START = (
    "self.epsilon * right,",
    "matrices.symbol('D', *right.shape, 'positive-definite'),",
)
SQUARED_ENTRIES = ("right + gradient.T @ gradient", "right + squares(gradient.T @ gradient)")

TRUE_CLAIMS = [
    ("rotations.lemma5", "lemma5", NO_TRANSPOSE),
    ("rotations.lemma5", "eq51", NOT_ORTHOGONAL),
    ("rotations.lemma5", "eq52", NO_TRANSPOSE),
    ("rotations.lemma6", "lemma6", NOT_ORTHOGONAL),
    ("rotations.lemma6", "eq55", ("Q.T @ loss.gradient", "Q @ loss.gradient")),
    ("rotations.descent", "forward-map", NO_TRANSPOSE),
    ("rotations.descent", "gd", NOT_ORTHOGONAL),
    ("rotations.descent", "gd", SIGNS),
    ("rotations.descent", "momentum", TO_ADAM),
    ("rotations.descent", "momentum", ("tuple(Q.T @ part for part in state)", "state")),
    ("rotations.descent", "sgd", ("objective.after(Q)", "matrices.Loss('other').after(Q)")),
    ("rotations.lemma7", "lemma7-repaired", WRONG_BASIS),
    ("rotations.lemma7", "egop-eigensolver-repaired", ("c > 0, s * c > 0", "c >= 0, s * c >= 0")),
    ("rotations.egop_spectrum", "egop-spectrum", ("c1 + (k + 1) * g**2", "c1 + k * g**2")),
    ("rotations.lemma8", "lemma8-repaired", WRONG_BASIS),
    ("rotations.lemma8", "lemma9-repaired", NOT_ORTHOGONAL),
    ("rotations.theorem5", "theorem5-repaired", ("V_U = (Q.T @ V)", "V_U = V")),
    ("rotations.theorem5", "theorem5-any-signs", ("g / sqrt(v +", "(g + 1) / sqrt(v +")),
    ("rotations.controls", "egop-adam", WRONG_BASIS),
    ("rotations.shampoo_steps", "eq58", NOT_ORTHOGONAL),
    ("rotations.shampoo_steps", "eq60", DIAGONAL_START),
    ("rotations.shampoo_steps", "eq63", NO_TRANSPOSE),
    ("rotations.theorem6", "eq54", NOT_ORTHOGONAL),
    ("rotations.theorem6", "eq54", SQUARED_ENTRIES),
    ("rotations.theorem6", "eq54", DIAGONAL_START),
    ("rotations.theorem6", "shampoo-periodic", ("U @ right_root @ U.T", "U.T @ right_root @ U")),
    ("rotations.soap", "soap-repaired", ("U @ right @ signs\n", "right @ signs\n")),
    ("rotations.soap", "soap-repaired", ('d, d, "signed-permutation"', 'd, d, "orthogonal"')),
    (
        "rotations.algorithm1",
        "algorithm1-repaired",
        ("adam, k = Adam()", "adam, k = PrintedAdam()"),
    ),
    ("rotations.definition2", "definition2-repaired", ("1), depth + 1)", "1), depth)")),
    ("invariance.groups", "gd-orthogonal", ('GD, "orthogonal"', 'GD, "linear"')),
    ("invariance.groups", "momentum-orthogonal", ("methods.MOMENTUM,", "methods.ADAGRAD,")),
    (
        "invariance.groups",
        "newton-linear",
        ("matrices.inverse(loss.hessian(x))", "loss.hessian(x)"),
    ),
    ("invariance.groups", "adagrad-unsigned-squares", ("g: g**2", "g: g**3")),
    ("invariance.limits", "momentum-limit", ("x + alpha * y", "x + 2 * alpha * y")),
    ("invariance.euler", "euler", ("matrices.inverse(A) @ rate", "A.T @ rate")),
    ("invariance.functor", "categories", ("along(field, a @ b)", "along(field, b @ a)")),
    ("invariance.functor", "functor", ("matrices.inverse(a @ b)", "matrices.inverse(b @ a)")),
]
# With these changes there is nothing left to refute.
FALSE_CLAIMS = [
    ("rotations.algorithm1", "algorithm1", ("(PrintedAdam, Adam)", "(Adam, Adam)")),
    ("rotations.lemma7", "lemma7", ("kron(-matrices.eye(d).T", "kron(matrices.eye(d).T")),
    ("rotations.lemma8", "lemma9", ("loss_at(pi)", "loss_at(2 * pi)")),
    ("rotations.theorem5", "theorem5", ("gradient_at(sympy.pi)", "gradient_at(0)")),
    ("rotations.theorem2", "theorem2", ("import SignGD", "import GradientDescent as SignGD")),
    ("rotations.controls", "adam-rotation", ("[[COS, -SIN], [SIN, COS]]", "[[0, -1], [1, 0]]")),
    ("rotations.soap", "soap", ("[[COS, -SIN], [SIN, COS]]", "[[0, -1], [1, 0]]")),
]


def granted(claim_id):
    return ClaimResult(claim_id, "", "", "holds", "holds", "symbolic", (), None, 0.0, "")


def rebuilt(path, claim_id, old, new):
    """The claim after the change, with other claims granted and the slow tests left out."""
    package, name = path.split(".")
    modules = [import_module(f"proofs.{package}.{part}") for part in (*SHARED[package], name)]
    sources = {module.__name__: inspect.getsource(module) for module in modules}
    assert any(old in source for source in sources.values())
    with pytest.MonkeyPatch.context() as patch:
        for module_name, source in sources.items():
            module = ModuleType(module_name)
            patch.setitem(sys.modules, module_name, module)
            patch.setattr(sys.modules[f"proofs.{package}"], module_name.split(".")[-1], module)
            exec(source.replace(old, new), vars(module))
    vars(module).update(dict.fromkeys(NUMERICAL, lambda *_, **__: sampled("left out", True, {})))
    (changed,) = (claim for claim in module.__claims__ if claim.id == claim_id)
    return check_claim(changed, granted)


def proof_verdicts(result):
    assert not result.reason.startswith("it raised"), result.reason
    return {step.verdict for step in result.steps if step.kind != "cross-check"}


@pytest.mark.parametrize(("path", "claim_id", "change"), TRUE_CLAIMS)
def test_a_broken_proof_has_a_step_that_does_not_hold(path, claim_id, change):
    result = rebuilt(path, claim_id, *change)
    assert result.verdict != "holds"
    assert proof_verdicts(result) & {"fails", "undecided"}


@pytest.mark.parametrize(("path", "claim_id", "change"), FALSE_CLAIMS)
def test_a_broken_counterexample_certifies_nothing(path, claim_id, change):
    result = rebuilt(path, claim_id, *change)
    assert "undecided" in proof_verdicts(result)
    assert result.evidence != "certified"


def test_a_proof_about_another_algorithm_is_refuted_by_the_engine():
    result = rebuilt("rotations.theorem6", "eq54", "Rational(-1, 4 if", "Rational(-1, 3 if")
    assert proof_verdicts(result) == {None, "holds"}
    assert (result.verdict, result.evidence) == ("fails", "sampled")


def test_a_harmless_change_still_holds():
    assert rebuilt("rotations.descent", "gd", "The states start", "They start").verdict == "holds"
