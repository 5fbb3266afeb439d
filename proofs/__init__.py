"""The claims that `rotaverify prove` checks."""

_ROTATIONS = (
    "mixture", "parameters", "gradient_steps", "gradient", "bounds", "lemma1", "convergence",
    "theorem1", "exact_condition", "arc", "cone", "cusp", "error_rates",
)  # fmt: skip

# The order of the table. A module that is not listed is still found, and comes last.
READING_ORDER = tuple(f"proofs.rotations.{name}" for name in _ROTATIONS)
