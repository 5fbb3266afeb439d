"""A mean with Student's interval."""

import math
import statistics
from collections.abc import Sequence

from scipy.special import stdtrit

CONFIDENCE = 0.95


def mean_and_interval(
    values: Sequence[float], least: float = -math.inf, most: float = math.inf
) -> tuple[float | None, float | None, float | None]:
    """The mean needs one value, and the interval two. Its ends stay within the possible range."""
    if len(values) < 2:
        return next(iter(values), None), None, None
    mean, error = statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))
    reach = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * error
    return mean, max(mean - reach, float(least)), min(mean + reach, float(most))
