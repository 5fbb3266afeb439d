"""The first release's examples that need PyTorch or Optax. tests/release has the others."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "verdicts"),
    [
        ("torch.optim:AdamW --set betas=0.9,0.99 --set weight_decay=0", {"fails"}),
        ("optax:lars", {"holds", "holds-to-precision"}),
        (
            "pytorch_optimizer:SAM --set base_optimizer=torch.optim:SGD",
            {"holds", "holds-to-precision"},
        ),
    ],
)
def test_optimizers_of_other_libraries(cli, arguments, verdicts):
    quickly = ("--steps", 6, "--trials", 4, "--shape", "2x3")
    outcome = cli("symmetry", *arguments.split(), "--group", "input-rotation", *quickly, "--json")
    assert outcome.json["groups"]["input-rotation"]["verdict"] in verdicts
