"""The panels that show whether residuals, in order of x, look like independent, even noise."""

from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from .._fits.curve import Curve
from .._input.arrays import Floats
from .drawing import MANY_POINTS, OVER_POINTS, drawable, labelled, scatter, shorten_dates

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GUIDE: dict[str, Any] = {"color": "0.3", "linewidth": 1, "zorder": OVER_POINTS}

_MOST_GROUPS = 20
_MOST_LAGS = 30
_Z = NormalDist().inv_cdf(0.975)


def spread(ax: "Axes", fit: Curve, x: Floats, residuals: Floats) -> None:
    """Draw the root mean square of groups of neighbours, each with its 95% interval."""
    count = int(np.clip(np.sqrt(len(x)) / 2, 2, _MOST_GROUPS))
    groups = np.array_split(np.arange(len(x)), count)
    centres = np.array([np.median(x[rows]) for rows in groups])
    sizes = np.array([np.sqrt(np.mean(residuals[rows] ** 2)) for rows in groups])
    factor = np.exp(_Z / np.sqrt(2 * len(x) / count))  # its logarithm has the variance 1 / 2m
    reach = [sizes - sizes / factor, sizes * factor - sizes]
    ax.errorbar(drawable(fit, centres), sizes, reach, fmt="o", markersize=4, linewidth=1)
    ax.axhline(np.sqrt(np.mean(residuals**2)), **GUIDE)
    ax.set_ylim(0, 1.2 * factor * sizes.max() or 1)
    shorten_dates(ax)


def correlation(ax: "Axes", residuals: Floats) -> None:
    """Draw the correlation at each lag, over the range that holds 95% of independent noise's."""
    centred = residuals - residuals.mean()
    lags = np.arange(1, min(_MOST_LAGS, len(centred) // 3) + 1)
    products = np.array([centred[lag:] @ centred[:-lag] for lag in lags])
    labelled(ax, "lag, in points", "correlation")
    ax.bar(lags, products / (centred @ centred or 1), width=0.5)
    reach = _Z / np.sqrt(len(centred))
    ax.axhspan(-reach, reach, color="0.9", zorder=0)
    ax.axhline(0, **GUIDE)
    ax.locator_params("x", integer=True)


def normal_quantiles(ax: "Axes", residuals: Floats, label: str) -> None:
    """Draw sorted residuals against the normal's, and the line through their quartiles."""
    n, normal = len(residuals), NormalDist()
    # Of many points, keep all of the tails and fewer toward the middle.
    low = np.unique(np.geomspace(1, (n + 1) / 2, MANY_POINTS // 2).round().astype(int) - 1)
    ranks = np.arange(n) if n <= MANY_POINTS else np.union1d(low, n - 1 - low)
    expected = np.array([normal.inv_cdf((rank + 0.5) / n) for rank in ranks])
    scatter(labelled(ax, "normal quantile", label), expected, np.sort(residuals)[ranks])
    first, third = np.quantile(residuals, [0.25, 0.75])
    ends = expected[[0, -1]]
    ax.plot(ends, (first + third + (third - first) * ends / normal.inv_cdf(0.75)) / 2, **GUIDE)
