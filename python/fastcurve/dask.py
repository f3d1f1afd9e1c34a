"""One fit over Dask arrays or series, on whichever scheduler is active.

Each partition is reduced to a small summary where it lies, and only the summaries travel.
"""

from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._fits.curve_fitting import CurveFitting
from ._fits.method import NoiseMode, shared_options
from ._fits.polynomial import Degree, PolynomialFit, Through, polynomial_model
from ._fits.spline import Smoothing, SplineFit, spline_model
from ._input.arrays import Floats
from ._input.partitions import Partitions
from ._input.rows import Data, NanPolicy

__all__ = ["fit_polynomial", "fit_spline"]


def fit_polynomial(
    x: Any,
    y: Any,
    degree: Degree,
    *,
    ridge: float = 0.0,
    through: Through | None = None,
    weights: Any = None,
    sigma: Any = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> PolynomialFit:
    """Compute the fit that `fastcurve.fit_polynomial` would give on all the data.

    It reads the data once, or twice if x holds dates.

    Parameters
    ----------
    x, y : dask.array.Array or dask.dataframe.Series
        One-dimensional, and paired by position. Data in memory may be mixed in.
    weights, sigma : dask.array.Array, dask.dataframe.Series or float, optional
    degree, ridge, through, noise, nan_policy, time_unit
        As for `fastcurve.fit_polynomial`.

    Returns
    -------
    PolynomialFit

    Examples
    --------
    >>> import dask.array as da
    >>> x = da.arange(1000, chunks=100)
    >>> fit_polynomial(x, 3 + 2 * x, 1).coef
    array([3., 2.])
    """
    partitions = Partitions(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(partitions.axis, False, None, noise)
    model = polynomial_model(partitions.axis, shared, degree, ridge, through)
    fitting = partitions.reduce(partial(_summarise, model.degree, noise), _merge)
    return PolynomialFit(fitting._fitting.solve(model), partitions.axis)


def fit_spline(
    x: Any,
    y: Any,
    *,
    knots: int | ArrayLike | None = None,
    degree: int = 3,
    smoothing: Smoothing = "auto",
    edf: float | None = None,
    weights: Any = None,
    sigma: Any = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> SplineFit:
    """Compute the fit that `fastcurve.fit_spline` would give on all the data.

    It reads the data once if `knots` is an array, or if x is many and spread fairly evenly.
    Dates take one more pass, and so does each set of finer knots that the data proves to need.
    Unless `knots` is an array, the knots may differ from a local fit's.

    Parameters
    ----------
    x, y : dask.array.Array or dask.dataframe.Series
        One-dimensional, and paired by position. Data in memory may be mixed in.
    weights, sigma : dask.array.Array, dask.dataframe.Series or float, optional
    knots, degree, smoothing, edf, noise, nan_policy, time_unit
        As for `fastcurve.fit_spline`.

    Returns
    -------
    SplineFit

    Examples
    --------
    >>> import dask.array as da
    >>> x = da.linspace(0, 3, 1000, chunks=100)
    >>> round(fit_spline(x, da.sin(x))(1.0), 4)
    0.8415
    """
    partitions = Partitions(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(partitions.axis, False, None, noise)
    model = spline_model(partitions.axis, shared, knots, degree, smoothing, edf)

    def run_pass(request: Floats) -> Floats:
        return partitions.reduce(partial(_summarise_part, request), partial(_merge_parts, request))

    weighting = "sigma" if sigma is not None else "none" if weights is None else "weights"
    return SplineFit(_core.fit_spline_parts(run_pass, weighting, model), partitions.axis)


def _summarise(degree: int, noise: NoiseMode, data: Data) -> CurveFitting:
    fitting = CurveFitting(degree, noise=noise)
    fitting._fitting.add(data, "y")
    return fitting


def _merge(parts: list[CurveFitting]) -> CurveFitting:
    total = CurveFitting(parts[0].degree, noise=parts[0]._noise)
    for part in parts:
        total.merge(part)
    return total


# The core's own functions do not pickle.
def _summarise_part(request: Floats, data: Data) -> Floats:
    return _core.summarise_part(request, data)


def _merge_parts(request: Floats, summaries: list[Floats]) -> Floats:
    return _core.merge_parts(request, summaries)
