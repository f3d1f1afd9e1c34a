"""Matplotlib pictures of fits. Each function draws on `ax`, or on a new figure, and returns it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._extras import needs
from ._fits.curve import Curve
from ._fits.fit import Fit
from ._fits.least_squares import LeastSquaresFit
from ._fits.piecewise_linear import PiecewiseLinearFit
from ._input.arrays import Array, Floats, Mask, floats
from ._input.options import real_number, whole_number

with needs("plot"):
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator

__all__ = ["curve", "residuals", "segment_errors"]

_CURVE_POINTS = 2000  # more than a figure has pixels across
_MANY_POINTS = 2000  # beyond this, markers are small, and rasterised in vector formats
_FIT_COLOR = "C3"
_OVER_POINTS = 2.1  # Matplotlib draws lines and markers at 2, and areas beneath them


def curve(
    fit: Curve,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    level: float | None = 0.95,
    label: str = "fit",
    color: str = _FIT_COLOR,
    ax: Axes | None = None,
) -> Axes:
    """Draw the curve over its domain, and the points (x, y) if they are given.

    A least-squares fit gets its confidence band at `level`, unless that is None. A robust
    fit's outliers are marked; if it was weighted, that takes the points' `weights` or `sigma`.

    Examples
    --------
    >>> import fastcurve as fc
    >>> x, y = [0, 1, 2, 3], [1, 2, 4, 4]
    >>> ax = curve(fc.fit_polynomial(x, y, 1), x, y, label="line")
    >>> ax = curve(fc.fit_polynomial(x, y, 2), level=None, label="parabola", color="C2", ax=ax)
    """
    _require(fit, Curve, "a fit or its derivative")
    if (x is None) != (y is None):
        raise TypeError("give both x and y, or neither")
    ax = _axes(ax, _x_label(fit, x), _name(y, "y"))
    if x is not None and y is not None:
        outliers = _outliers(fit, x, y, weights, sigma)
        _scatter(ax, _abscissae(fit, x), floats(y, "y").ravel(), outliers, label="data")
    grid = np.linspace(*fit._curve.domain, _CURVE_POINTS)
    if isinstance(fit, PiecewiseLinearFit):
        grid = np.union1d(grid, fit._knots)
    across = _drawable(fit, grid)
    style: dict[str, Any] = {"color": color, "zorder": _OVER_POINTS}
    ax.plot(across, fit._curve.evaluate(grid), label=label, **style)
    if level is not None and isinstance(fit, LeastSquaresFit):
        lower, upper = fit._fit.confidence_band(grid, real_number(level, "level"))
        if np.isfinite(lower).any():
            name = f"{100 * level:g}% confidence band"
            ax.fill_between(across, lower, upper, alpha=0.25, linewidth=0, label=name, **style)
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
    _require(fit, Fit, "a fit")
    values = fit.residuals(x, y).ravel()
    ax = _axes(ax, _x_label(fit, x), "residual")
    ax.axhline(0.0, color=_FIT_COLOR, linewidth=1, zorder=_OVER_POINTS)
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
    _require(fit, PiecewiseLinearFit, "a piecewise-linear fit")
    if segment is None:
        errors = fit.segment_errors(x, y)
        ax = _axes(ax, "segment", "summed absolute error")
        ax.bar(np.arange(len(errors)), errors)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        return ax
    segment = whole_number(segment, "segment", 0, len(fit.slopes) - 1)
    inside = fit._segment_of(x).ravel() == segment
    errors = np.abs(fit.residuals(x, y)).ravel()[inside]
    across = _abscissae(fit, x)[inside]
    ax = _axes(ax, _x_label(fit, x), f"absolute error in segment {segment}")
    ax.vlines(across, 0.0, errors, linewidth=1)
    _scatter(ax, across, errors)
    ax.set_ylim(bottom=0.0)
    return ax


def _require(fit: object, kind: type, described: str) -> None:
    if not isinstance(fit, kind):
        raise TypeError(f"fit must be {described}, got {type(fit).__name__}")


def _name(values: object, default: str) -> str:
    """Return the name of a series, if it has one."""
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else default


def _x_label(fit: Curve, x: object) -> str:
    unit = f", in units of {fit.time_unit}" if isinstance(fit.origin, np.timedelta64) else ""
    return _name(x, "x") + unit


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
