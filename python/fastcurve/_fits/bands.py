"""The bands that every least-squares fit has."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.new_points import new_points
from .._input.options import real_number
from .._output.storage import State, stored_array
from .fit import Fit
from .forms import curve_from_state
from .noise import Noise, load_noise, noise_notes, noise_state


class BandedFit(Fit):
    """A fit with a model of its noise."""

    __slots__ = ()

    @property
    def noise(self) -> Noise:
        """What the errors and bands take the noise to be."""
        return Noise(self._fit, self._axis)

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
        at = self._axis.numbers(x)
        name, spread = new_points(at.shape, weights, sigma)
        return self._fit.prediction_band(at, real_number(level, "level"), name, spread)

    def _notes(self) -> list[str]:
        found = noise_notes(self._fit)
        if self._fit.weighting == "sigma":
            given = "Errors come from the given sigma; residual_std is near 1 if that is right."
            return [given, *found]
        if np.isnan(self.residual_std):
            return ["No degree of freedom is left to estimate the noise, so errors are undefined."]
        return found

    def _state(self) -> State:
        uncertainty = {
            "components": [curve.state() for curve in self._fit.components],
            "stderr": self._fit.standard_errors.tolist(),
            "cov": self._fit.covariance.tolist(),
            "noise": noise_state(self._fit.noise),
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
            load_noise(saved.get("noise")),
        )
