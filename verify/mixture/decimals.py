"""The digits that a ball makes certain."""

from flint import arb


def certified_decimal(ball: arb, digits: int) -> str | None:
    """The value to `digits` significant digits, off by at most one unit in the last.

    None if the ball is too wide for that. An exact zero is "0".
    """
    if ball.is_zero():
        return "0"
    if not ball.is_finite() or ball.contains(0):
        return None
    middle, radius, exponent = ball.mid_rad_10exp(digits + 5)
    surplus = len(str(abs(middle))) - digits
    if surplus <= 0:
        return None
    unit = 10**surplus
    rounded = (abs(middle) + unit // 2) // unit
    if abs(rounded * unit - abs(middle)) + radius > unit:
        return None
    # Rounding 99…9 up gives one digit more, which is a zero.
    figures = str(rounded)
    leading = int(exponent) + surplus + len(figures) - 1
    return ("-" if middle < 0 else "") + _place_point(figures[:digits], leading)


def _place_point(figures: str, leading: int) -> str:
    """The number whose first figure stands for 10^leading."""
    if -6 <= leading < 0:
        return f"0.{'0' * (-leading - 1)}{figures}"
    if 0 <= leading < len(figures):
        return f"{figures[: leading + 1]}.{figures[leading + 1 :]}".rstrip(".")
    return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{leading:+d}"
