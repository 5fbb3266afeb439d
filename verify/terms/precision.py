"""The only module that touches the global precision of Arb.

It is one setting for the whole process, so a block holds a lock and puts back what it found.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

from verify.deadline import check_time

_lock = threading.RLock()


@contextmanager
def precision(bits: int, series_length: int = 10) -> Iterator[None]:
    """Inside the block Arb works with this many bits, and no other thread can change that."""
    while not _lock.acquire(timeout=0.05):
        check_time()
    found = ctx.prec, ctx.cap
    try:
        ctx.prec, ctx.cap = bits, series_length
        yield
    finally:
        ctx.prec, ctx.cap = found
        _lock.release()


def current_bits() -> int:
    """The precision of the innermost block."""
    return int(ctx.prec)


def _free_in_child() -> None:
    # A thread that held the lock during a fork does not exist in the child.
    global _lock
    if _lock.acquire(blocking=False):
        _lock.release()
    else:
        _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_in_child)
