"""Axes, points and legends, as all of `fastcurve.plot` draws them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._extras import needs
from .._fits.curve import Curve
from .._input.arrays import Array, Floats, Mask

with needs("plot"):
    import matplotlib.pyplot as plt
    from matplotlib import dates
    from matplotlib.axes import Axes

MANY_POINTS = 2000  # beyond this, markers are small, and rasterised in vector formats
OVER_POINTS = 2.1  # Matplotlib draws lines and markers at 2, and areas beneath them

_PIXEL_POINTS = 50_000  # beyond this, a marker is one pixel, which is far quicker to draw
_CURVE_POINTS = 1000  # about as many as a figure has pixels across
_STEPS_BETWEEN_TURNS = 4
_LEAST_JUMP = 1e-6  # of the curve's range
_LOG_AXIS_SPAN = 1e4  # how far down a logarithmic axis is drawn if nothing else tells


def name_of(values: object, default: str) -> str:
    """Return the name of a series, if it has one."""
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else default


def x_label(fit: Curve, x: object) -> str:
    is_duration = isinstance(fit.origin, np.timedelta64)
    return name_of(x, "x") + (f", in {fit._x_meaning()}" if is_duration else "")


def labelled(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """Return these axes or new ones, with the labels that they lack, never read as TeX."""
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    for axis, label in ((ax.xaxis, xlabel), (ax.yaxis, ylabel)):
        if not axis.get_label_text():
            axis.set_label_text(label.replace("$", r"\$"))
    return ax


def drawable(fit: Curve, numbers: Floats) -> Array:
    """Return dates as dates, and durations, which Matplotlib cannot label, in the fit's unit."""
    return fit._axis.values(numbers) if isinstance(fit.origin, np.datetime64) else numbers


def abscissae(fit: Curve, x: ArrayLike) -> Array:
    return drawable(fit, fit._axis.numbers(x).ravel())


def shorten_dates(ax: Axes) -> None:
    """Replace Matplotlib's default date labels, which overlap."""
    if isinstance(ax.xaxis.get_major_formatter(), dates.AutoDateFormatter):
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def trace(fit: Curve, lower: float, upper: float, x: Floats, is_log: bool) -> tuple[Floats, Mask]:
    """Return the places at which to draw the curve, and which of them stand for a gap at a jump.

    They suit a logarithmic axis too, as the user may choose one afterwards.
    """
    share = np.linspace(0, 1, _CURVE_POINTS)
    turns = np.union1d(fit._curve.turning_points((lower, upper)), [lower, upper])
    steps = np.arange(0, len(turns) - 1, 1 / _STEPS_BETWEEN_TURNS)
    parts = [lower * (1 - share) + upper * share, turns, np.interp(steps, range(len(turns)), turns)]
    least = lower if lower > 0 else np.min(x, where=x > 0, initial=np.inf)
    if is_log and np.isinf(least):
        least = upper / _LOG_AXIS_SPAN
    if 0 < least < upper:
        parts.append(np.geomspace(least, upper, _CURVE_POINTS))
    places = np.unique(np.concatenate(parts).clip(lower, upper))

    values = fit._curve.evaluate(places)
    finite = values[np.isfinite(values)]
    with np.errstate(invalid="ignore"):
        is_steep = np.abs(np.diff(values)) > _LEAST_JUMP * (np.ptp(finite) if finite.size else 0)
    jumps = 1 + np.flatnonzero(is_steep & (np.nextafter(places[:-1], np.inf) == places[1:]))
    return np.insert(places, jumps, places[jumps]), np.insert(
        np.zeros(len(places), bool), jumps, True
    )


def scatter(ax: Axes, x: Array, y: Array, outliers: Mask | None = None, color: Any = None) -> Any:
    """Draw points, and return their colour, which by default is the axes' next."""
    many = len(x) > MANY_POINTS
    style: dict[str, Any] = {"linestyle": "", "rasterized": many}
    dots: dict[str, Any] = {"markersize": 2 if many else 4.5, "markeredgewidth": 0, "alpha": 0.45}
    kept = slice(None) if outliers is None else ~outliers
    marker = "," if len(x) > _PIXEL_POINTS else "o"
    color = ax.plot(x[kept], y[kept], marker=marker, color=color, **dots, **style)[0].get_color()
    if outliers is not None and outliers.any():
        label = None if any(line.get_label() == "outliers" for line in ax.lines) else "outliers"
        ax.plot(
            x[outliers], y[outliers], marker="x", markersize=4, color=color, label=label, **style
        )
    shorten_dates(ax)
    return color


def legend(ax: Axes) -> None:
    """Draw the legend. Matplotlib's own search for room takes seconds among many points."""
    if not ax.get_legend_handles_labels()[0]:
        return
    lines = [np.asarray(line.get_xydata()) for line in ax.lines]
    if sum(map(len, lines)) <= _PIXEL_POINTS:
        ax.legend()
        return
    some = np.concatenate([points[:: len(points) // MANY_POINTS + 1] for points in lines])
    ax.autoscale_view()
    across, up = (ax.transScale + ax.transLimits).transform(some).T
    crowds = {
        f"{row} {column}": np.sum((abs(up - top) < 0.25) & (abs(across - side) < 0.35))
        for row, top in (("upper", 1), ("lower", 0))
        for column, side in (("right", 1), ("left", 0))
    }
    corner: Any = min(crowds, key=crowds.__getitem__)
    ax.legend(loc=corner)
