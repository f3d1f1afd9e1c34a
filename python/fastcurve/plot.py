"""Matplotlib pictures of fits. Each function draws on `ax`, or on a new figure, and returns it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, Mask, floats
from ._curve import Curve
from ._extras import needs
from ._fit import Fit
from ._least_squares import LeastSquaresFit
from ._options import real_number, whole_number
from ._piecewise_linear import PiecewiseLinearFit

with needs("plot"):
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator

__all__ = ["curve", "residuals", "segment_errors"]

_CURVE_POINTS = 2000  # more than a figure has pixels across
_MANY_POINTS = 2000  # beyond this, markers are small, and rasterised in vector formats


def curve(
    fit: Curve,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    level: float | None = 0.95,
    label: str = "fit",
    ax: Axes | None = None,
) -> Axes:
    """Draw the curve over its domain, and the points (x, y) if they are given.

    A least-squares fit gets its confidence band at `level`, unless that is None. A robust
    fit's outliers are marked; if it was weighted, that takes the points' `weights` or `sigma`.
    """
    if (x is None) != (y is None):
        raise TypeError("give both x and y, or neither")
    ax = _axes(ax, "x", "y")
    if x is not None and y is not None:
        outliers = _outliers(fit, x, y, weights, sigma)
        _scatter(ax, _abscissae(fit, x), floats(y, "y").ravel(), outliers, label="data")
    grid = np.linspace(*fit._curve.domain, _CURVE_POINTS)
    if isinstance(fit, PiecewiseLinearFit):
        grid = np.union1d(grid, fit._knots)
    across = _drawable(fit, grid)
    ax.plot(across, fit._curve.evaluate(grid), color="C3", label=label)
    if level is not None and isinstance(fit, LeastSquaresFit):
        lower, upper = fit._fit.confidence_band(grid, real_number(level, "level"))
        if np.isfinite(lower).any():
            name = f"{100 * level:g}% confidence band"
            ax.fill_between(across, lower, upper, color="C3", alpha=0.2, linewidth=0, label=name)
    ax.legend()
    return ax


def residuals(
    fit: Fit,
    x: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw ``y - fit(x)`` against x, with outliers marked as by `curve`."""
    values = fit.residuals(x, y).ravel()
    ax = _axes(ax, "x", "residual")
    ax.axhline(0.0, color="C3", linewidth=1)
    outliers = _outliers(fit, x, y, weights, sigma)
    _scatter(ax, _abscissae(fit, x), values, outliers)
    if outliers is not None and outliers.any():
        ax.legend()
    return ax


def segment_errors(
    fit: PiecewiseLinearFit,
    x: ArrayLike,
    y: ArrayLike,
    segment: int | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw each segment's summed absolute error as a bar.

    With ``segment=k``, counted from 0, draw the absolute error of each point under that segment.
    """
    if not isinstance(fit, PiecewiseLinearFit):
        raise TypeError(f"segment_errors needs a piecewise-linear fit, got {type(fit).__name__}")
    if segment is None:
        errors = fit.segment_errors(x, y)
        ax = _axes(ax, "segment", "summed absolute error")
        ax.bar(np.arange(len(errors)), errors)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        return ax
    segment = whole_number(segment, "segment", 0, len(fit.slopes) - 1)
    errors = np.abs(fit.residuals(x, y)).ravel()
    inside = fit._segment_of(x).ravel() == segment
    ax = _axes(ax, "x", f"absolute error in segment {segment}")
    ax.vlines(_abscissae(fit, x)[inside], 0.0, errors[inside], linewidth=1)
    _scatter(ax, _abscissae(fit, x)[inside], errors[inside])
    ax.set_ylim(bottom=0.0)
    return ax


def _axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    ax.set_xlabel(ax.get_xlabel() or xlabel)
    ax.set_ylabel(ax.get_ylabel() or ylabel)
    return ax


def _abscissae(fit: Curve, x: ArrayLike) -> Array:
    return _drawable(fit, fit._axis.numbers(x).ravel())


def _drawable(fit: Curve, numbers: Floats) -> Array:
    """Return dates as dates, and durations, which Matplotlib cannot label, in the fit's unit."""
    return fit._axis.values(numbers) if isinstance(fit.origin, np.datetime64) else numbers


def _outliers(fit: Curve, x: Any, y: Any, weights: Any, sigma: Any) -> Mask | None:
    """Return None for a fit that has none, or that cannot tell without weights."""
    if not (isinstance(fit, LeastSquaresFit) and fit.robust):
        return None
    if fit._fit.weighting != "none" and weights is None and sigma is None:
        return None
    return fit.is_outlier(x, y, weights=weights, sigma=sigma)


def _scatter(
    ax: Axes, x: Array, y: Array, outliers: Mask | None = None, label: str | None = None
) -> None:
    many = len(x) > _MANY_POINTS
    style: dict[str, Any] = {"markersize": 1 if many else 4, "rasterized": many}
    kept = slice(None) if outliers is None else ~outliers
    ax.plot(x[kept], y[kept], "o", color="C0", label=label, **style)
    if outliers is not None and outliers.any():
        ax.plot(x[outliers], y[outliers], "x", color="C1", label="outliers", **style)
