import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
from flint import ctx

import verify
from verify.deadline import OutOfTime, time_limit
from verify.mixture.grid import check_grid
from verify.mixture.grid_axes import parse_axis
from verify.mixture.region import region
from verify.terms.precision import precision


def answers(digits):
    axes = (parse_axis(text, "omega") for text in ("0.1:0.7:3", "sqrt(2):9:3", "1:3:2"))
    return (
        verify.feasible("pi/7", "2(1+sqrt(2))", "1.15", digits=digits),
        verify.certify("exp(x) >= 1 + x + x^2/2 + x^3/6 - 1e-9", x=("-1", f"sqrt({digits})")),
        verify.certify("x^2 + y^2 >= 2x y", x=(0, digits), y=(0, 1)),
        region(("pi/5", "pi/4"), (5, "4sqrt(2)"), (2, 3)),
        check_grid(*axes, exhaustive=True, digits=digits).conclusion,
    )


@pytest.mark.parametrize("bits", [7, 300])
def test_four_threads_agree_with_one_and_leave_the_callers_precision(bits, monkeypatch):
    jobs = [bits % 5 + digits for digits in (10, 30, 60, 100)]
    interval = sys.getswitchinterval()
    with monkeypatch.context() as patch, mpmath.workprec(bits + 1):
        patch.setattr(ctx, "prec", bits)
        patch.setattr(ctx, "cap", 3)
        sys.setswitchinterval(1e-5)
        try:
            with ThreadPoolExecutor(4) as pool:
                together = list(pool.map(answers, jobs))
        finally:
            sys.setswitchinterval(interval)
        assert (ctx.prec, ctx.cap, mpmath.mp.prec) == (bits, 3, bits + 1)
    assert together == [answers(digits) for digits in jobs]


def test_an_error_leaves_the_precision():
    before = ctx.prec, ctx.cap
    with pytest.raises(KeyError), precision(999, series_length=77):
        raise KeyError
    assert (ctx.prec, ctx.cap) == before


@pytest.fixture
def held_by_another_thread():
    taken, done = threading.Event(), threading.Event()

    def hold():
        with precision(99):
            taken.set()
            done.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    taken.wait()
    yield
    done.set()
    thread.join()


def test_waiting_for_the_lock_keeps_the_time_limit(held_by_another_thread):
    with pytest.raises(OutOfTime), time_limit(0.01), precision(64):
        pass


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_the_lock(held_by_another_thread):
    if (child := os.fork()) == 0:
        try:
            with time_limit(5), precision(64):
                os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
