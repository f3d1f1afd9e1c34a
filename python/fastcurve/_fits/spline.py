"""Regression and smoothing splines."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._extras import needs
from .._input.arrays import Array, column, is_single
from .._input.axis import Axis
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.storage import State, stored_array
from .method import NoiseMode, Shared, method, shared_options
from .shapes import Bounds, Shape, ShapedFit, known_shape
from .smoothing import from_core, smoothing_state, stored_smoothing, to_core

Smoothing = float | Literal["auto"]

_MOST_DEGREE = 5


class SplineFit(ShapedFit, kind="spline"):
    """The result of `fit_spline`. Beyond the data it continues straight, or repeats."""

    __slots__ = ()
    _fit: _core.SplineFit

    @property
    def degree(self) -> int:
        """The degree of the pieces."""
        return self._fit.degree

    @property
    def knots(self) -> Array:
        """The x at which the pieces meet, and the two ends of the data."""
        return self._axis.values(self._fit.knots)

    @property
    def smoothing(self) -> float:
        """The factor on the penalty, given or chosen. With `knots`, it reproduces the fit.

        Where the data chose another penalty than the plain one, this float carries it along.
        """
        return from_core(self._fit.smoothing)

    def to_scipy(self) -> Any:
        """Return a `scipy.interpolate.BSpline` that equals the curve within `domain`.

        For dates, its variable is ``(x - origin) / time_unit``.
        """
        with needs("scipy"):
            from scipy.interpolate import BSpline

        if "season" in self._cycle():
            raise ValueError("no one BSpline holds both a trend and a season; call the fit itself")
        knots = np.pad(self._fit.knots, self.degree, mode="edge")
        return BSpline(knots, self._fit.coef, self.degree, "periodic" if self._cycle() else True)

    def _traits(self) -> dict[str, Any]:
        knots = len(self._fit.knots)
        own = {"degree": self.degree, "knots": knots, "smoothing": self.smoothing, "edf": self.edf}
        return own | self._cycle()

    def _state(self) -> State:
        own = {"knots": self._fit.knots.tolist(), "coef": self._fit.coef.tolist()}
        own["bounds"] = list(self._fit.bounds)
        return {**super()._state(), **own, **smoothing_state(self.smoothing)}

    @classmethod
    def _from_state(cls, state: State) -> "SplineFit":
        fit, axis = cls._load(state, cls._load_uncertainty(state, 0, 0))
        knots, coef = stored_array(state, "knots"), stored_array(state, "coef")
        lower, upper = map(float, state.get("bounds", (-np.inf, np.inf)))
        smoothing = to_core(stored_smoothing(state))
        return cls(_core.SplineFit(fit, knots, coef, smoothing, (lower, upper)), axis)


def spline_model(
    axis: Axis,
    shared: Shared,
    knots: int | ArrayLike | None,
    degree: int,
    smoothing: Smoothing,
    edf: float | None,
    shape: Shape | None = None,
    bounds: Bounds | None = None,
    period: Any = None,
    season: Any = None,
) -> _core.SplineModel:
    places = count = None
    if knots is not None and is_single(knots, "knots"):
        count = whole_number(knots, "knots", 0, _core.MOST_KNOTS)
    elif knots is not None:
        places = column(axis.numbers(knots, "knots"), "knots")
    if isinstance(smoothing, str) and smoothing != "auto":
        raise TypeError(f'smoothing must be a number or "auto", got {smoothing!r}')
    return _core.SplineModel(
        shared,
        known_shape(axis, shape, bounds, period, season),
        whole_number(degree, "degree", 1, _MOST_DEGREE),
        places,
        count,
        None if isinstance(smoothing, str) else to_core(smoothing),
        None if edf is None else real_number(edf, "edf"),
    )


@method(spline_model, SplineFit)
def fit_spline(
    x: ArrayLike,
    y: ArrayLike,
    *,
    knots: int | ArrayLike | None = None,
    degree: int = 3,
    smoothing: Smoothing = "auto",
    edf: float | None = None,
    shape: Shape | None = None,
    bounds: Bounds | None = None,
    period: Any = None,
    season: Any = None,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    robust: bool = False,
    quantile: float | None = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> SplineFit:
    """Fit a spline, minimising ``sum(w * (y - f(x))**2) + smoothing * integral(f''**2)``.

    Parameters
    ----------
    x, y : array_like
        The points, in any order, ties allowed. x may hold dates or durations.
    knots : int or array_like, optional
        Where the pieces meet, within the range of x; or how many such places to put near quantiles
        of x, at most one at each distinct x. By default every distinct x up to 50 of them, and
        beyond that as many as the data's detail needs.
    degree : int
        From 1 to 5. At degree 1 the penalty is on ``f'``.
    smoothing : float or "auto"
        "auto" chooses by restricted maximum likelihood, alike in any units of x and y. Zero gives
        the plain regression spline, and needs `knots`.
    edf : float, optional
        Instead of `smoothing`, the effective degrees of freedom wanted: 2 is a straight line.
    shape : {"increasing", "decreasing", "convex", "concave"} or a pair of them, optional
        Holds at every x. With `season`, it is the trend's.
    bounds : (lower, upper), optional
        The curve and its confidence band stay within these at every x. Either may be None.
    period : float or duration, optional
        The curve repeats after so much x, and is as smooth across the wrap as elsewhere.
    season : float or duration, optional
        The curve is a trend plus a cycle of this period, which the fit gives as ``trend`` and
        ``season``. `knots`, `smoothing` and `edf` are the trend's.
    weights, sigma, robust, quantile, noise, nan_policy, time_unit
        As for `fit_polynomial`.

    Returns
    -------
    SplineFit

    Examples
    --------
    >>> fit = fit_spline([0, 1, 2, 3, 4, 5], [0, 1, 3, 2, 5, 4], smoothing=1)
    >>> fit
    SplineFit(degree=3, knots=6, smoothing=1, edf=3.02848, n=6, domain=(0, 5), rss=3.191)
    >>> fit([5, 10]).round(3)
    array([4.461, 6.776])
    """
    data, axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(axis, robust, quantile, noise)
    model = spline_model(axis, shared, knots, degree, smoothing, edf, shape, bounds, period, season)
    return SplineFit(model.fit(data), axis)
