"""The bands that every least-squares fit has."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Mask, floats
from .._input.options import real_number
from .._input.rows import prepare, refuse_both
from .._output.storage import State, stored_array
from .curve import curve_from_state, curve_state
from .fit import Fit

_NO_SPREAD = np.empty(0)


class LeastSquaresFit(Fit):
    """A fit with a model of its noise.

    Bands use Student's t on ``n - edf`` degrees of freedom, or the normal distribution if `sigma`
    was given; under a penalty they are Bayesian. They are NaN if no degree of freedom is left.
    """

    __slots__ = ()

    def confidence_band(self, x: ArrayLike, level: float = 0.95) -> tuple[Any, Any]:
        """Return ``(lower, upper)``, which hold the true curve at each x with probability `level`.

        Examples
        --------
        >>> import fastcurve as fc
        >>> fit = fc.fit_polynomial([0, 1, 2, 3], [1, 2, 4, 4], 1)
        >>> [round(end, 3) for end in fit.confidence_band(1.5)]
        [1.477, 4.023]
        """
        return self._fit.confidence_band(self._axis.numbers(x), real_number(level, "level"))

    def prediction_band(
        self,
        x: ArrayLike,
        level: float = 0.95,
        *,
        weights: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
    ) -> tuple[Any, Any]:
        """Return ``(lower, upper)``, which hold a new point at each x with probability `level`.

        A weighted fit needs the new points' `weights` or `sigma`: one for all, or one for each x.
        """
        refuse_both(weights, sigma)
        at = self._axis.numbers(x)
        name, spread = "none", _NO_SPREAD
        if weights is not None or sigma is not None:
            name, given = ("weights", weights) if sigma is None else ("sigma", sigma)
            spread = floats(given, name)
            try:
                spread = np.broadcast_to(spread, at.shape).reshape(-1)
            except ValueError:
                raise ValueError(
                    f"{name} must be one value or have the shape of x, {at.shape}, "
                    f"got {spread.shape}"
                ) from None
        return self._fit.prediction_band(at, real_number(level, "level"), name, spread)

    @property
    def robust(self) -> bool:
        """Whether the fit was made with ``robust=True``."""
        return self._fit.robustness is not None

    def is_outlier(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
    ) -> Mask:
        """Return, for each point, whether a robust fit gives it no weight.

        The points may be those fitted or new ones. A weighted fit needs their `weights` or `sigma`.
        A point that is missing, masked or of weight zero is no outlier.

        Examples
        --------
        >>> import fastcurve as fc
        >>> x, y = range(8), [0, 1, 2, 30, 4, 5, 6, 7]
        >>> fc.fit_polynomial(x, y, 1, robust=True).is_outlier(x, y).nonzero()
        (array([3]),)
        """
        if not self.robust:
            raise ValueError("is_outlier needs a fit made with robust=True")
        data, _ = prepare(x, y, weights, sigma, "omit", axis=self._axis)
        return self._fit.is_outlier(data)

    def _notes(self) -> list[str]:
        if self._fit.weighting == "sigma":
            return ["Errors come from the given sigma; residual_std is near 1 if that is right."]
        if np.isnan(self.residual_std):
            return ["No degree of freedom is left to estimate the noise, so errors are undefined."]
        return []

    def _state(self) -> State:
        uncertainty = {
            "components": [curve_state(curve) for curve in self._fit.components],
            "stderr": self._fit.standard_errors.tolist(),
            "cov": self._fit.covariance.tolist(),
        }
        return {**super()._state(), "uncertainty": uncertainty}

    @staticmethod
    def _load_uncertainty(state: State, errors: int, covariances: int) -> _core.Uncertainty:
        """Return the saved uncertainty, which must have these numbers of entries."""
        saved = state["uncertainty"]
        return _core.Uncertainty(
            [curve_from_state(component) for component in saved["components"]],
            stored_array(saved, "stderr", errors),
            stored_array(saved, "cov", covariances),
        )
