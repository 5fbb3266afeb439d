"""The only module that touches the global precision of mpmath, which no proof trusts."""

from collections.abc import Iterator
from contextlib import contextmanager

from verify.terms.precision import precision


@contextmanager
def mpmath_precision(bits: int = 53) -> Iterator[None]:
    """`precision` for mpmath too, under one lock. SymPy changes it, so SymPy runs in here."""
    from mpmath import mp  # slow to import, and seldom needed

    with precision(bits), mp.workprec(bits):
        yield
