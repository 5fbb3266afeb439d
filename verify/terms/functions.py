"""The real functions that terms are made of."""

FUNCTIONS = (
    "sqrt", "exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh",
    "abs", "min", "max", "erf", "erfc", "Phi", "phi",
)  # fmt: skip
