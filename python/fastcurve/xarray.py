"""A fit along one dimension of an `xarray.DataArray`, for every series in it."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._extras import needs
from ._fits import polynomial
from ._fits.fit import Fit
from ._input.arrays import Floats
from ._input.axis import NUMBERS, Axis, TimeAxis
from ._input.dates import read_x
from ._input.options import whole_number

with needs("xarray"):
    import xarray as xr

    from ._batch.labelled import CURVE_PARTS, fit_along

__all__ = ["evaluate", "fit", "fit_polynomial"]

_STATISTICS = ("ok", "n", "edf", "rss", "residual_std", "r_squared")
_CURVE_OF_VERSION_1 = ("newton_coef", "newton_node", "newton_scale")


def fit(
    method: Callable[..., Fit], data: "xr.DataArray", dim: Hashable, *args: Any, **options: Any
) -> "xr.Dataset":
    """Fit each series along `dim` by any method, skipping NaN. Dask-backed data stays lazy.

    Parameters
    ----------
    method : callable
        One of the fitting functions, such as `fastcurve.fit_spline`.
    data : xarray.DataArray
    dim : hashable
        A dimension, or a one-dimensional coordinate. Its values are x, and may be dates.
    *args, **options
        The method's own, and `progress` for data in memory. `weights` and `sigma` may be over any
        of the dimensions of `data`; a plain array runs along `dim`, or has data's shape.

    Returns
    -------
    xarray.Dataset
        ``fitted``, shaped like `data`, with ``ok``, ``n``, ``edf``, ``rss``, ``residual_std`` and
        ``r_squared``. If the options fix the parameters, also ``coef``, ``stderr`` and ``pvalues``,
        over ``parameter`` or a polynomial's ``degree``. For dates, the coordinates ``origin`` (the
        earliest along `dim`) and ``time_unit`` say what x is.

    Examples
    --------
    >>> import fastcurve as fc
    >>> data = xr.DataArray([[1, np.nan, 5, 7], [5, 4, 3, 2]], dims=("site", "t"))
    >>> fit(fc.fit_spline, data, "t", edf=2.5).fitted.values.round(9)
    array([[1., 3., 5., 7.],
           [5., 4., 3., 2.]])
    """
    wanted = ("fitted", *_STATISTICS, "coef", "stderr", "pvalues")
    return fit_along(method, data, dim, args, options, wanted)


def fit_polynomial(
    data: "xr.DataArray", dim: Hashable, degree: int, **options: Any
) -> "xr.Dataset":
    """Like `fit` with `fastcurve.fit_polynomial`, but keep the curves and not their values.

    Returns
    -------
    xarray.Dataset
        ``coef`` and ``stderr`` over ``degree``, in ascending powers, with ``n`` and ``rss``.
        ``curve`` holds the curves for `evaluate`.

    Examples
    --------
    >>> data = xr.DataArray([[1, 3, 5], [5, 4, 3]], dims=("site", "t"), coords={"t": [0, 1, 2]})
    >>> result = fit_polynomial(data, "t", 1)
    >>> result.coef.sel(degree=1).values
    array([ 2., -1.])
    >>> evaluate(result, [10]).values
    array([[21.],
           [-5.]])
    """
    degree = whole_number(degree, "degree", 0, _core.MAX_DEGREE)
    wanted = ("coef", "stderr", "n", "rss", "curve")
    result = fit_along(polynomial.fit_polynomial, data, dim, (degree,), options, wanted)
    result.attrs["fitted_degree"] = degree
    return result


def evaluate(result: "xr.Dataset", coord: Any) -> "xr.DataArray":
    """Return the curves of `fit_polynomial`'s result, or of a selection from it, at `coord`.

    `coord` is a DataArray, whose dimensions follow those of the result, a single value, or a
    sequence, which takes the name of the fitted dimension. A lazy result gives lazy values.
    """
    if isinstance(result, xr.Dataset) and all(name in result for name in _CURVE_OF_VERSION_1):
        parts = result[list(_CURVE_OF_VERSION_1)].to_dataarray("curve_part")
        result = result.assign(curve=parts.drop_vars("curve_part"))
    if not isinstance(result, xr.Dataset) or "curve" not in result:
        raise TypeError("result must be a Dataset from fit_polynomial, with its curve variable")
    if result.sizes.get("curve_part") != CURVE_PARTS:
        raise ValueError("result must keep the whole of its dimension curve_part")
    terms = result.attrs.get("fitted_degree", result["degree"].size - 1) + 1
    if not np.array_equal(result["degree"], np.arange(terms)):
        raise ValueError(f"result must keep every degree, in order, got {result['degree'].values}")
    if not isinstance(coord, xr.DataArray):
        (values, mask), name = read_x(coord, "coord"), result.attrs.get("fitted_along", "x")
        if mask is not None:
            values = np.where(
                mask, values.dtype.type("NaT") if values.dtype.kind in "mM" else np.nan, values
            )
        if values.ndim > 1:
            raise ValueError(f"coord of shape {values.shape} must be a DataArray, to name its axes")
        coord = xr.DataArray(values, {name: values}, [name] * values.ndim)
    if common := set(coord.dims) & set(result.dims):
        raise ValueError(f"coord must not share a dimension with the result, but has {common}")

    axis: Axis = NUMBERS
    if "origin" in result.coords and "time_unit" in result.coords:
        axis = TimeAxis.spanning(result["origin"].values.reshape(1), result["time_unit"].values)
        result = result.drop_vars(["origin", "time_unit"])
    curves = xr.apply_ufunc(
        partial(_evaluate_block, axis.numbers(coord, "coord")),
        result["curve"],
        input_core_dims=[["curve_part", "degree"]],
        output_core_dims=[coord.dims],
        dask="parallelized",
        output_dtypes=[float],
        dask_gufunc_kwargs={"output_sizes": dict(coord.sizes), "allow_rechunk": True},
    )
    return curves.rename(None).assign_coords(coord.coords)


def _evaluate_block(x: Floats, forms: Floats) -> Floats:
    values = _core.evaluate_forms(forms.reshape(-1, *forms.shape[-2:]), x)
    return values.reshape(forms.shape[:-2] + x.shape)
