"""What matrix claims are written in. A claims file knows this module as `matrices`."""

from verify.exact.matrices.terms import (
    Loss,
    block_diagonal,
    entrywise,
    explicit,
    eye,
    function,
    inverse,
    kron,
    mat,
    power,
    split,
    stack,
    symbol,
    unsigned,
    vec,
    zeros,
)

__all__ = [
    "Loss",
    "block_diagonal",
    "entrywise",
    "explicit",
    "eye",
    "function",
    "inverse",
    "kron",
    "mat",
    "power",
    "split",
    "stack",
    "symbol",
    "unsigned",
    "vec",
    "zeros",
]
