"""What a picture makes of the points' weights or sigma."""

from typing import Any

import numpy as np

from .._fits.curve import Curve
from .._fits.fit import Fit
from .._fits.least_squares import LeastSquaresFit
from .._input.arrays import Floats, Mask, is_single
from .._input.new_points import new_points


def outliers_of(fit: Curve, x: Any, y: Any, weights: Any, sigma: Any) -> Mask | None:
    """Return None for a fit that has none, or that cannot tell without weights."""
    if not (isinstance(fit, LeastSquaresFit) and fit.robust):
        return None
    if fit._fit.weighting != "none" and weights is None and sigma is None:
        return None
    return fit.is_outlier(x, y, weights=weights, sigma=sigma)


def spread_along(places: Floats, x: Floats, weights: Any, sigma: Any) -> tuple[str, Floats]:
    """Return the weights or sigma of new points, between those of the given ones."""
    if all(
        given is None or is_single(given, name)
        for name, given in [("weights", weights), ("sigma", sigma)]
    ):
        return new_points(places.shape, weights, sigma)
    name, given = new_points(x.shape, weights, sigma)
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(given) & (given > 0))
    rows = rows[np.argsort(x[rows])]
    power = 1 if name == "sigma" else -2  # what varies smoothly is the standard deviation
    return name, np.interp(places, x[rows], given[rows] ** (1 / power)) ** power


def standardised(fit: Fit, x: Any, y: Any, weights: Any, sigma: Any) -> tuple[Floats, str]:
    """Return the residuals, over their standard deviations if those are given, and their name."""
    values = fit.residuals(x, y)
    name, given = new_points(np.shape(values), weights, sigma)
    if name == "none":
        needed = fit._fit.weighting
        return np.ravel(values), "residual" + ("" if needed == "none" else f" ({needed} not given)")
    given = np.where(given > 0, given, np.nan)
    unit = fit.residual_std if fit.residual_std > 0 else 1
    return np.ravel(values) / (
        given if name == "sigma" else unit / np.sqrt(given)
    ), "standardised residual"
