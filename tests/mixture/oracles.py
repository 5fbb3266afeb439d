"""Independent answers for the feasibility tests, from the derived formula and by brute force."""

import json
from decimal import Decimal
from functools import cache
from pathlib import Path

import mpmath
import numpy as np
import sympy
from scipy import optimize, special

from verify.mixture import derivation, model
from verify.search.exact_numbers import parse_number

PAPER = {"omega": "2(1+sqrt(2))", "snr": "1.15"}
# Computed by separate programs; the gradients by quadrature.
REFERENCE = json.loads(Path(__file__).with_name("feasibility_reference.json").read_text())

_SYMBOLS = (model.gamma, model.omega, model.snr, model.w1, model.w2)


@cache
def _derived(library):
    if library == "mpmath":
        names = {"Phi": mpmath.ncdf, "phi": mpmath.npdf}
    else:
        names = {"Phi": special.ndtr, "phi": lambda x: np.exp(-x * x / 2) / np.sqrt(2 * np.pi)}
    return sympy.lambdify(_SYMBOLS, list(derivation.field()), [names, library], cse=True)


def float_field(gamma, omega, snr, w1, w2):
    return np.array(_derived("numpy")(gamma, omega, snr, w1, w2))


def exact_field(*texts, digits=80):
    """h at (γ, ω, S, w₁, w₂), each given as a user would type it."""
    with mpmath.workdps(digits):
        values = [mpmath.mpf(parse_number(text, "value").evalf(digits)) for text in texts]
        return _derived("mpmath")(*values)


def least_over_circle(function):
    """The minimum of a function of the angle: a dense scan, refined around each dip."""
    angles, step = np.linspace(-np.pi, np.pi, 4000, endpoint=False, retstep=True)
    values = function(angles)
    dips = np.flatnonzero((values <= np.roll(values, 1)) & (values < np.roll(values, -1)))
    refined = (
        optimize.minimize_scalar(
            function, bounds=(angles[n] - step, angles[n] + step), options={"xatol": 1e-10}
        ).fun
        for n in sorted(dips, key=lambda n: values[n])[:4]
    )
    return min(values.min(), *refined)


def scanned_margin(gamma, omega, snr):
    return least_over_circle(
        lambda t: float_field(gamma, omega, snr, np.cos(t), np.sin(t)).min(axis=0)
    )


def scanned_critical_angle(omega, snr):
    def minus_angle(t):
        h1, h2 = float_field(0.0, omega, snr, np.cos(t), np.sin(t))
        return -abs(np.arctan2(h2, h1))

    return -least_over_circle(minus_angle)


def agrees(printed, reference, digits=30):
    """Whether `printed` has that many digits and is off by at most one unit in the last."""
    value = Decimal(printed)
    unit = Decimal(1).scaleb(value.adjusted() - digits + 1)
    return len(value.as_tuple().digits) == digits and abs(value - Decimal(reference)) <= unit
