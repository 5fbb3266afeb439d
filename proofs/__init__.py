"""The claims that `rotaverify prove` checks."""

_ROTATIONS = (
    "mixture", "parameters", "half_planes", "population", "gradient_steps", "gradient",
    "bounds", "lemma1", "sequences", "signgd", "convergence", "classifier",
    "theorem1", "turning", "circle", "cusp_ratio", "cusp", "exact_condition",
    "directions", "arc", "cone", "error_rates",
    "algorithm1", "definition2", "lemma5", "lemma6", "descent", "lemma7", "egop_spectrum",
    "lemma8", "theorem5", "theorem2", "controls", "shampoo_steps", "theorem6", "soap",
)  # fmt: skip
_INVARIANCE = ("limits", "groups", "euler", "functor")

# The order of the table. A module that is not listed is still found, and comes last.
READING_ORDER = (
    *(f"proofs.rotations.{name}" for name in _ROTATIONS),
    *(f"proofs.invariance.{name}" for name in _INVARIANCE),
)
