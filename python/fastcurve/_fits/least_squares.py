"""The class of every fit that has bands, and the answers that follow from them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Array, floats
from .._input.axis import NUMBERS, Axis
from .._input.new_points import new_points
from .._input.options import real_number, whole_number
from .._output.storage import State
from .curve import Curve, derivative_order
from .losses import ReweightedFit


class LeastSquaresFit(ReweightedFit):
    """A fit with a model of its noise.

    Bands use Student's t on ``n - edf`` degrees of freedom, or the normal distribution if `sigma`
    was given; under a penalty they are Bayesian. They are NaN if no degree of freedom is left.
    """

    __slots__ = ()

    def derivative(self, order: int = 1) -> "BandedCurve":
        """Return the derivative, a curve with a `confidence_band` of its own.

        At a breakpoint it takes the value on the right.

        Examples
        --------
        >>> import fastcurve as fc
        >>> slope = fc.fit_polynomial([0, 1, 2, 3], [1, 2, 4, 4], 1).derivative()
        >>> [round(end, 3) for end in slope.confidence_band(2)]
        [-0.038, 2.238]
        """
        return BandedCurve(_core.derivative(self._fit, derivative_order(order)), self._axis)

    def inverse_interval(
        self,
        y: ArrayLike,
        level: float = 0.95,
        *,
        replicates: int = 1,
        weights: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
        within: tuple[Any, Any] | None = None,
    ) -> tuple[Any, Any]:
        """Return ``(lower, upper)``: the least and greatest x whose prediction band holds each y.

        An end is infinite if the band holds y all the way outward; both are NaN if it holds y
        nowhere. For dates, either is NaT.

        Parameters
        ----------
        y : array_like
            Readings of unknowns.
        level : float
            The probability that the interval holds the unknown's x.
        replicates : int
            How many independent readings each y is the mean of.
        weights, sigma : array_like, optional
            Those of a single reading, for all y or for each. A weighted fit needs one of them.
        within : (a, b), optional
            Where to search, as for `inverse`.

        Examples
        --------
        >>> import fastcurve as fc
        >>> fit = fc.fit_polynomial([0, 1, 2, 3, 4], [0.1, 1.9, 4.1, 5.9, 8.0], 1)
        >>> [round(end, 2) for end in fit.inverse_interval(5.0, replicates=3)]
        [2.37, 2.64]
        """
        readings = floats(y, "y")
        ends = _core.inverse_interval(
            self._fit,
            readings,
            real_number(level, "level"),
            real_number(whole_number(replicates, "replicates", 1), "replicates"),
            self._range(within),
            *new_points(readings.shape, weights, sigma, "y"),
        )
        if self._axis is NUMBERS:
            return ends
        lower, upper = (self._axis.values(np.where(np.isinf(e), np.nan, e))[()] for e in ends)
        return lower, upper

    def peaks(self, level: float = 0.95) -> Array:
        """Return the x of the maxima that stand out from the noise, ascending.

        The curve must fall clearly on both sides, so an end of the data is no peak. Where the true
        curve has none, the result is empty with about the probability `level`, or more.

        Examples
        --------
        >>> import fastcurve as fc
        >>> x = np.arange(200.0)
        >>> y = 20 * np.exp(-(((x - 80) / 8) ** 2)) + np.random.default_rng(0).normal(size=200)
        >>> fc.fit_spline(x, y).peaks().round(-1)
        array([80.])
        """
        return self._axis.values(_core.peaks(self._fit, real_number(level, "level")))

    def troughs(self, level: float = 0.95) -> Array:
        """Return the x of the minima that stand out from the noise, as `peaks` does of maxima."""
        return self._axis.values(_core.troughs(self._fit, real_number(level, "level")))


class BandedCurve(Curve, kind="banded_curve"):
    """A derivative or a part of a fit, with the uncertainty that it has from the fit."""

    __slots__ = ("_estimate",)

    def __init__(self, fit: _core.Fit, axis: Axis) -> None:
        super().__init__(fit.curve, axis)
        self._estimate = LeastSquaresFit(fit, axis)

    def derivative(self, order: int = 1) -> "BandedCurve":
        """Return the derivative, with its band."""
        return self._estimate.derivative(order)

    def confidence_band(self, x: ArrayLike, level: float = 0.95) -> tuple[Any, Any]:
        """Return ``(lower, upper)``, which hold the truth at each x with probability `level`."""
        return self._estimate.confidence_band(x, level)

    def peaks(self, level: float = 0.95) -> Array:
        """Return the x of the maxima that stand out from the noise: a slope's steepest rises."""
        return self._estimate.peaks(level)

    def troughs(self, level: float = 0.95) -> Array:
        """Return the x of the minima that stand out from the noise."""
        return self._estimate.troughs(level)

    def _state(self) -> State:
        return self._estimate._state()

    @classmethod
    def _from_state(cls, state: State) -> "BandedCurve":
        return cls(*LeastSquaresFit._load(state, LeastSquaresFit._load_uncertainty(state, 0, 0)))
