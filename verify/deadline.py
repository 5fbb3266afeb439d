"""Time limits for work that has no bound of its own."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(BaseException):
    """The time limit has passed. Not an Exception, so that no library swallows it."""


class TooHard(BaseException):
    """One piece of exact algebra is too large, or defeats SymPy. Other methods may still work."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Make `check_time` raise OutOfTime once this long has passed."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """Until the innermost limit passes. Infinite if there is none."""
    return max(0.0, _deadline.get() - time.monotonic())


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime
