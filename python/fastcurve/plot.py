"""Matplotlib pictures of fits. Each function draws on `ax`, or on a new figure, and returns it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._extras import needs
from ._fits.answers import ParametricFit
from ._fits.curve import Curve
from ._fits.fit import Fit
from ._fits.least_squares import BandedCurve, LeastSquaresFit
from ._fits.piecewise_linear import PiecewiseLinearFit
from ._input.arrays import floats
from ._input.options import flag, real_number, whole_number
from ._output import diagnostics as panels
from ._output.drawing import (
    OVER_POINTS,
    abscissae,
    drawable,
    labelled,
    legend,
    name_of,
    scatter,
    shorten_dates,
    trace,
    x_label,
)
from ._output.weighting import outliers_of, spread_along, standardised

with needs("plot"):
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patheffects import withStroke
    from matplotlib.ticker import MaxNLocator

__all__ = ["curve", "diagnostics", "residuals", "segment_errors"]

_LEAST_DIAGNOSED = 4
_CLOUD_POINTS = 300
_LONG_EQUATION = 32  # characters, after which r² takes a line of its own


def curve(
    fit: Curve,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    level: float | None = 0.95,
    prediction: bool = False,
    within: tuple[Any, Any] | None = None,
    equation: bool = False,
    label: str | None = None,
    ax: Axes | None = None,
    **line: Any,
) -> Axes:
    """Draw a curve, its confidence band, and the points (x, y) if given, all in one colour.

    Parameters
    ----------
    fit : Curve
        A fit, or its derivative. A robust fit's outliers are marked.
    x, y : array_like, optional
    weights, sigma : array_like, optional
        Those of the points, which a weighted fit needs for its outliers and its prediction band.
    level : float or None
        That of the bands; None draws none.
    prediction : bool
        Whether to add the prediction band.
    within : (a, b), optional
        The range of x to draw, as for a forecast; by default the fit's `domain`.
    equation : bool
        Whether the legend gives r², and the equation if the fit has one.
    label : str, optional
        The legend's entry; by default the kind of fit.
    ax : Axes, optional
    **line
        Matplotlib's options for the line. Without a `color`, it takes the next of the axes.

    Examples
    --------
    >>> import fastcurve as fc
    >>> x, y = [0, 1, 2, 3], [1, 2, 4, 4]
    >>> ax = curve(fc.fit_polynomial(x, y, 1), x, y, equation=True, within=(0, 5))
    >>> ax = curve(fc.fit_polynomial(x, y, 2), level=None, label="parabola", ls="--", ax=ax)
    """
    _require(fit, Curve, "a fit or its derivative")
    if (x is None) != (y is None):
        raise TypeError("give both x and y, or neither")
    if flag(prediction, "prediction"):
        _require(fit, LeastSquaresFit, "a least-squares fit to have a prediction band")
        if level is None:
            raise ValueError("prediction=True needs a level, got level=None")
    if flag(equation, "equation"):
        _require(fit, Fit, "a fit to have an equation and r²")
    lower, upper = fit._range(within) or fit._curve.domain
    if not -np.inf < lower <= upper < np.inf:
        raise ValueError(f"within must be a finite (a, b) with a <= b, got {within!r}")

    at = np.empty(0) if x is None else fit._axis.numbers(x).ravel()
    places, gaps = trace(fit, lower, upper, at, ax is not None and ax.get_xscale() == "log")
    bands = []
    if level is not None and isinstance(fit, LeastSquaresFit | BandedCurve):
        core = (fit._estimate if isinstance(fit, BandedCurve) else fit)._fit
        level = real_number(level, "level")
        bands.append((core.confidence_band(places, level), 0.25))
        if prediction:
            spread = spread_along(places, at, weights, sigma)
            bands.append((core.prediction_band(places, level, *spread), 0.12))

    ax = labelled(ax, x_label(fit, x), name_of(y, "y"))
    line = {"zorder": OVER_POINTS, **normalize_kwargs(line, Line2D)}
    if y is not None:
        outliers = outliers_of(fit, x, y, weights, sigma)
        line["color"] = scatter(
            ax, drawable(fit, at), floats(y, "y").ravel(), outliers, line.get("color")
        )
    across, values = drawable(fit, places), np.where(gaps, np.nan, fit._curve.evaluate(places))
    (drawn,) = ax.plot(across, values, label=_entry(fit, label, equation), **line)
    if (
        len(at) > _CLOUD_POINTS and "path_effects" not in line
    ):  # a cloud of its colour would hide it
        drawn.set_path_effects(
            [withStroke(linewidth=drawn.get_linewidth() + 2, foreground="white")]
        )
    area: dict[str, Any] = {
        "color": drawn.get_color(),
        "linewidth": 0,
        "zorder": OVER_POINTS - 0.05,
    }
    for (below, above), alpha in bands:
        if np.isfinite(below).any():
            ax.fill_between(across, np.where(gaps, np.nan, below), above, alpha=alpha, **area)
    shorten_dates(ax)
    legend(ax)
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
    """Draw ``y - fit(x)`` against x, with outliers marked as by `curve`.

    Give a weighted fit's `weights` or `sigma`: each residual is then divided by the standard
    deviation that they imply, so that right weights show an even spread.
    """
    _require(fit, Fit, "a fit")
    values, name = standardised(fit, x, y, weights, sigma)
    ax = labelled(ax, x_label(fit, x), name)
    ax.axhline(0.0, **panels.GUIDE)
    scatter(ax, abscissae(fit, x), values, outliers_of(fit, x, y, weights, sigma))
    legend(ax)
    return ax


def diagnostics(
    fit: Fit,
    x: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
) -> Figure:
    """Return a figure of `residuals`, their spread along x, correlation and normal quantiles.

    The last three leave out a robust fit's outliers.
    """
    _require(fit, Fit, "a fit")
    values, name = standardised(fit, x, y, weights, sigma)
    outliers = outliers_of(fit, x, y, weights, sigma)
    rows = np.flatnonzero(np.isfinite(values) & (True if outliers is None else ~outliers))
    if len(rows) < _LEAST_DIAGNOSED:
        raise ValueError(f"diagnostics need at least {_LEAST_DIAGNOSED} points, got {len(rows)}")
    at = fit._axis.numbers(x).ravel()
    rows = rows[np.argsort(at[rows], kind="stable")]
    figure, axes = plt.subplots(2, 2, figsize=(7.5, 5), layout="constrained")
    residuals(fit, x, y, weights=weights, sigma=sigma, ax=axes[0, 0])
    panels.spread(labelled(axes[0, 1], x_label(fit, x), "spread"), fit, at[rows], values[rows])
    panels.correlation(axes[1, 0], values[rows])
    panels.normal_quantiles(axes[1, 1], values[rows], name)
    return figure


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
        ax = labelled(ax, "segment", "summed absolute error")
        ax.bar(np.arange(len(errors)), errors)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        return ax
    segment = whole_number(segment, "segment", 0, len(fit.slopes) - 1)
    inside = fit._segment_of(x).ravel() == segment
    errors = np.abs(fit.residuals(x, y)).ravel()[inside]
    across = abscissae(fit, x)[inside]
    ax = labelled(ax, x_label(fit, x), f"absolute error in segment {segment}")
    ax.vlines(across, 0.0, errors, linewidth=1)
    scatter(ax, across, errors, color="C0")
    ax.set_ylim(bottom=0.0)
    return ax


def _require(fit: object, kind: type, described: str) -> None:
    if not isinstance(fit, kind):
        raise TypeError(f"fit must be {described}, got {type(fit).__name__}")


def _entry(fit: Curve, label: str | None, equation: bool) -> str:
    """Return the text of the legend."""
    kind = fit._kind.replace("_", " ") if isinstance(fit, Fit) else "curve"
    if not (equation and isinstance(fit, Fit)):
        return kind if label is None else label
    text = fit.equation() if isinstance(fit, ParametricFit) else "" if label else kind
    between = "\n" if len(text) > _LONG_EQUATION else ", "
    return between.join(filter(None, [label, text, f"r² = {fit.r_squared:.4f}"]))
