"""`numpy.polyfit`, on the core."""

from typing import Any

import numpy as np
from numpy import polyfit as numpy_polyfit  # bound now: a user may swap NumPy's for ours
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Array


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Any:
    """A faster `numpy.polyfit`, with its conventions, results, exceptions and warnings.

    NumPy itself is given whatever the core does not cover (`rcond`, `full`, complex numbers, other
    libraries' arrays) or refuses (NaN, too few distinct x), and x on which rounded coefficients
    could not hold the curve. For those, `fit_polynomial` is the better tool.

    Parameters
    ----------
    x : array_like, shape (n,)
    y : array_like, shape (n,) or (n, k)
        One series, or one in each column.
    deg : int
        The degree.
    rcond, full
        As in `numpy.polyfit`.
    w : array_like, shape (n,), optional
        They multiply the residuals *before* squaring: ``1 / sigma``, not ``1 / sigma**2``.
    cov : bool or "unscaled"
        Also return the covariance, scaled by the residuals unless "unscaled".

    Returns
    -------
    coef : ndarray, shape (deg + 1,) or (deg + 1, k)
        The *highest* power first.
    cov : ndarray, shape (deg + 1, deg + 1) or (deg + 1, deg + 1, k)
        Only if asked for.

    Examples
    --------
    >>> polyfit([0, 1, 2, 3], [2, 6, 16, 32], 2).round(9)
    array([3., 1., 2.])
    """
    if rcond is None and not full and isinstance(deg, int | np.integer):
        try:
            return _fit(_plain(x), _plain(y), int(deg), None if w is None else _plain(w), cov)
        except (TypeError, ValueError, FloatingPointError):
            pass  # NumPy has its own answer or error for this input
    return numpy_polyfit(x, y, deg, rcond, full, w, cov)  # type: ignore[call-overload, misc]


def _plain(values: Any) -> Array:
    """Return an array, unless the values' own library may want to take the call."""
    if type(values) is np.ndarray:
        return values
    ordinary = np.ndarray.__array_function__
    if getattr(type(values), "__array_function__", ordinary) is not ordinary:
        raise TypeError("these values override NumPy's functions")
    return np.asarray(values)


def _fit(x: Array, y: Array, degree: int, w: Array | None, cov: bool | str) -> Any:
    coef, rss, unscaled = _core.polyfit(x, y, w, degree, bool(cov))
    if not cov:
        return coef.T
    if y.ndim == 2:
        unscaled = unscaled[:, :, None]
    if cov == "unscaled":
        return coef.T, unscaled
    with np.errstate(all="raise"):  # rows of weight zero count, as they do in NumPy
        return coef.T, unscaled * (rss / (len(x) - degree - 1))
