"""Time limits for work that has no bound of its own."""

import inspect
import math
import numbers
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from verify.errors import InputError

_FOREVER = 1e12

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(BaseException):
    """The time limit has passed. Not an Exception, so that no library swallows it."""


class TooHard(BaseException):
    """One piece of exact algebra takes too long, or defeats SymPy. Other methods may still work."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Make `check_time` raise OutOfTime once this long has passed."""
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not seconds > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {seconds!r}")
    seconds = float(min(seconds, _FOREVER))
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime


@contextmanager
def call_limit(calls: int) -> Iterator[None]:
    """Interrupt SymPy, which has no time limit, after so many function calls.

    Unlike a signal this works in any thread, and gives the same answer on a busy machine.
    """

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls -= 1
        # Python would ignore an exception raised while it closes a generator.
        if calls % 64 == 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            check_time()
            if calls < 0:
                raise TooHard

    from mpmath import mp

    # The interruption may fall just where mpmath puts its precision back.
    previous, bits = sys.gettrace(), mp.prec
    sys.settrace(count)
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Where SymPy cannot compare two constants it raises errors of many types.
        raise TooHard from error
    finally:
        sys.settrace(previous)
        mp.prec = bits
