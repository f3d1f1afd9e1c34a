"""One fit over Dask arrays or series, on whichever scheduler is active.

Each partition is reduced to a small summary where it lies, and only the summaries travel.
"""

from functools import partial
from typing import Any

import numpy as np

from . import _polynomial
from ._curve_fitting import CurveFitting
from ._dask_spline import fit_spline
from ._input import Data, NanPolicy
from ._options import real_number
from ._partitions import Partitions
from ._polynomial import Degree, PolynomialFit, Through, highest_degree, through_points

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
    degree, ridge, through, nan_policy, time_unit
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
    highest, choose = highest_degree(degree)
    ridge = real_number(ridge, "ridge")
    partitions = Partitions(x, y, weights, sigma, nan_policy, time_unit)
    points = [] if through is None else through_points(through, partitions.axis)
    # A rehearsal on a few points refuses bad options before the pass, which may take hours.
    few = np.linspace(-1, 1, highest + 1 + len(points))
    _polynomial.fit_polynomial(few, few, degree, ridge=ridge, through=points)

    fitting = partitions.reduce(partial(_summarise, highest), _merge)
    return PolynomialFit(fitting._fitting.solve(ridge, points, choose), partitions.axis)


def _summarise(degree: int, data: Data) -> CurveFitting:
    fitting = CurveFitting(degree)
    fitting._fitting.add(data, "y")
    return fitting


def _merge(parts: list[CurveFitting]) -> CurveFitting:
    total = CurveFitting(parts[0].degree)
    for part in parts:
        total.merge(part)
    return total
