"""A spline over Dask partitions: one pass for the ranges and quantiles, one for the cell sums."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats
from ._input import Data, NanPolicy
from ._partitions import Partitions
from ._spline import Smoothing, SplineFit, spline_options

# The survey of some rows; ascending x that stand for those rows; and for how many each stands.
Sketch = tuple[Floats, Floats, Floats]

# More than a first search for default knots takes, should one partition hold all the data.
_QUANTILES = 4096
# A merged sketch may be this many times longer, as partitions may each cover their own range.
_ROOM = 8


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
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> SplineFit:
    """Compute the fit that `fastcurve.fit_spline` would give on all the data.

    It reads the data twice: once more if x holds dates, and again each time that the default knots
    prove too few. Unless `knots` is an array, the knots may differ from a local fit's.

    Parameters
    ----------
    x, y : dask.array.Array or dask.dataframe.Series
        One-dimensional, and paired by position. Data in memory may be mixed in.
    weights, sigma : dask.array.Array, dask.dataframe.Series or float, optional
    knots, degree, smoothing, edf, nan_policy, time_unit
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
    options = spline_options(knots, degree, smoothing, edf, partitions.axis)
    wanted = 4 * (options.knot_count or min(options.edf or 0, _core.MOST_KNOTS))
    size = 0 if knots is not None and np.ndim(knots) > 0 else max(_QUANTILES, int(wanted))
    whole, *spread = partitions.reduce(partial(_sketch, size), partial(_merge, _ROOM * size))

    def factors(edges: Floats) -> Floats:
        return partitions.reduce(
            partial(_factors, whole, edges, options.degree), partial(_merge_factors, options.degree)
        )

    weighting = "sigma" if sigma is not None else "none" if weights is None else "weights"
    sample = _sample(_ROOM * size, *spread)
    fit = _core.fit_spline_parts(whole, weighting, sample, factors, options)
    return SplineFit(fit, partitions.axis)


def _sketch(size: int, data: Data) -> Sketch:
    survey = _core.survey_part(data)
    x = _core.distinct_quantiles(data, size) if size else np.empty(0)
    rows = survey[0]
    return survey, x, np.full(len(x), rows / max(len(x), 1))


def _merge(size: int, parts: list[Sketch]) -> Sketch:
    surveys, places, masses = zip(*parts, strict=True)
    x, inverse = np.unique(np.concatenate(places), return_inverse=True)
    mass = np.bincount(inverse, np.concatenate(masses)).astype(np.float64)
    if len(x) > size:
        through = np.cumsum(mass)
        kept = np.unique(np.searchsorted(through, np.linspace(0, through[-1], size)))
        x, mass = x[kept], np.diff(through[kept], prepend=0)
    return _core.merge_surveys(surveys), x, mass


def _sample(size: int, x: Floats, mass: Floats) -> Floats:
    """Return every x, repeated in proportion to the rows that it stands for."""
    rows_each = max(1.0, mass.sum() / max(_ROOM * size, 1))
    return np.repeat(x, np.maximum(1, np.rint(mass / rows_each)).astype(np.intp))


# The core's own functions do not pickle.
def _factors(whole: Floats, edges: Floats, degree: int, data: Data) -> Floats:
    return _core.factor_part(data, whole, edges, degree)


def _merge_factors(degree: int, parts: list[Floats]) -> Floats:
    return _core.merge_factors(parts, degree)
