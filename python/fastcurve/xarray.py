"""A polynomial along one dimension of an `xarray.DataArray`, for every series in it."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

import numpy as np

from . import _core
from ._batch import fit_polynomial_batch
from ._extras import needs
from ._input.arrays import Array, Floats
from ._input.axis import NUMBERS, Axis, TimeAxis
from ._input.dates import read_x
from ._input.options import whole_number
from ._input.rows import NanPolicy, refuse_both

with needs("xarray"):
    import xarray as xr

__all__ = ["evaluate", "fit_polynomial"]

_NEWTON = ("newton_coef", "newton_node", "newton_scale")
_OVER_DEGREE = ("coef", "stderr", *_NEWTON)
_OUTPUTS = ("coef", "stderr", "n", "rss", *_NEWTON)


def fit_polynomial(
    data: "xr.DataArray",
    dim: Hashable,
    degree: int,
    *,
    ridge: float = 0.0,
    weights: Any = None,
    sigma: Any = None,
    nan_policy: NanPolicy = "omit",
    time_unit: Any = None,
) -> "xr.Dataset":
    """Fit a polynomial to each series along `dim`, skipping NaN. Dask-backed data stays lazy.

    Parameters
    ----------
    data : xarray.DataArray
    dim : hashable
        A dimension, or a one-dimensional coordinate. Its values are x, and may be dates.
    weights, sigma : xarray.DataArray, array_like or float, optional
        Over any of the dimensions of `data`. A plain array runs along `dim`, or has data's shape.
    degree, ridge, nan_policy, time_unit
        As for `fastcurve.fit_polynomial_batch`.

    Returns
    -------
    xarray.Dataset
        ``coef`` and ``stderr`` over ``degree``, in ascending powers, with ``n`` and ``rss``. The
        ``newton_*`` variables hold the curves for `evaluate`. For dates, the coordinates ``origin``
        (the earliest along `dim`) and ``time_unit`` say what x is.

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
    refuse_both(weights, sigma)
    coordinate = _coordinate(data, dim)
    (along,), x = coordinate.dims, _values(coordinate)
    scalars: dict[str, Any] = {}
    if x.dtype.kind in "mM":
        axis = TimeAxis.spanning(x, time_unit)
        scalars = {"origin": axis.origin, "time_unit": axis.time_unit}
        x, time_unit = axis.numbers(x), None
    taken = {*data.dims, *data.coords} - {along}
    for name in ("degree", *scalars, *_OUTPUTS):
        if name in taken:
            raise ValueError(f"the result needs the name {name!r}; rename that part of data")

    options = {"degree": degree, "ridge": ridge, "nan_policy": nan_policy, "time_unit": time_unit}
    spread_name, spread = ("weights", weights) if sigma is None else ("sigma", sigma)
    parts, coords = [data.variable], data.coords.to_dataset()
    if spread is not None:
        spread = _labelled(spread, spread_name, data, along)
        parts, coords = [*parts, spread.variable], coords.coords.merge(spread.coords)
    outputs = _apply(partial(_fit_block, x, options, spread_name), parts, along, degree)

    # Each merge or assignment in xarray would outlast a small fit, so only this one is made.
    coords = coords.drop_dims(along, errors="ignore").expand_dims(degree=_degree_index(degree))
    variables = {**dict(zip(_OUTPUTS, outputs, strict=True)), **scalars}
    result = xr.Dataset(variables, coords.coords, {"fitted_along": dim, "fitted_degree": degree})
    return result.set_coords(list(scalars)) if scalars else result


def evaluate(result: "xr.Dataset", coord: Any) -> "xr.DataArray":
    """Return the curves of `fit_polynomial`'s result, or of a selection from it, at `coord`.

    `coord` is a DataArray, whose dimensions follow those of the result, a single value, or a
    sequence, which takes the name of the fitted dimension. A lazy result gives lazy values.
    """
    if not isinstance(result, xr.Dataset) or not all(name in result for name in _NEWTON):
        raise TypeError("result must be a Dataset from fit_polynomial, with its newton_* variables")
    terms = result.attrs.get("fitted_degree", result["degree"].size - 1) + 1
    if not np.array_equal(result["degree"], np.arange(terms)):
        raise ValueError(f"result must keep every degree, in order, got {result['degree'].values}")
    if not isinstance(coord, xr.DataArray):
        values, name = read_x(coord, "coord")[0], result.attrs.get("fitted_along", "x")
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
        partial(_evaluate_block, axis.numbers(_values(coord), "coord")),
        *(result[name] for name in _NEWTON),
        input_core_dims=[["degree"]] * len(_NEWTON),
        output_core_dims=[coord.dims],
        dask="parallelized",
        output_dtypes=[float],
        dask_gufunc_kwargs={"output_sizes": dict(coord.sizes)},
    )
    return curves.rename(None).assign_coords(coord.coords)


def _values(coord: "xr.DataArray") -> Array:
    zoned = getattr(coord.dtype, "tz", None) is not None  # only pandas converts those quietly
    return read_x(coord.to_index() if zoned else coord.values, "x")[0]


def _coordinate(data: "xr.DataArray", dim: Hashable) -> "xr.DataArray":
    if not isinstance(data, xr.DataArray):
        raise TypeError(f"data must be an xarray.DataArray, got {type(data).__name__}")
    if (dim in data.dims or dim in data.coords) and (coordinate := data[dim]).ndim == 1:
        return coordinate
    raise ValueError(
        f"dim must be one of the dimensions {data.dims} or a one-dimensional coordinate, "
        f"got {dim!r}"
    )


def _labelled(values: Any, name: str, data: "xr.DataArray", along: Hashable) -> "xr.DataArray":
    """Return weights or sigma over `along`, and perhaps over other dimensions of `data`."""
    if not isinstance(values, xr.DataArray):
        dims = {data.shape: data.dims, (data.sizes[along],): (along,), (): ()}.get(np.shape(values))
        if dims is None:
            raise ValueError(
                f"{name} must have length {data.sizes[along]} or data's shape {data.shape}, "
                f"got shape {np.shape(values)}"
            )
        values = xr.DataArray(values, dims=dims)
    if not set(values.dims) <= set(data.dims):
        raise ValueError(f"{name} must be over dimensions among {data.dims}, got {values.dims}")
    try:
        xr.align(data, values, join="exact", copy=False)
    except ValueError as error:
        raise ValueError(f"{name} must have the coordinates of data: {error}") from None
    return values if along in values.dims else values.expand_dims({along: data.sizes[along]})


@cache
def _degree_index(degree: int) -> Any:
    return xr.IndexVariable("degree", np.arange(degree + 1)).to_index()


def _apply(
    fit: Callable[..., tuple[Array, ...]], parts: list["xr.Variable"], along: Hashable, degree: int
) -> Any:
    """Return a Variable for each of `_OUTPUTS`."""
    others = [dim for dim in parts[0].dims if dim != along]
    arrays = [part.set_dims([*others, along]).data for part in parts]
    if all(isinstance(array, np.ndarray) for array in arrays):
        return [xr.Variable([*others, "degree"][: out.ndim], out) for out in fit(*arrays)]
    fit(np.zeros(parts[0].sizes[along]))  # so that a lazy call refuses bad options now
    return xr.apply_ufunc(
        fit,
        *(part if part.chunks is None else part.chunk({along: -1}) for part in parts),
        input_core_dims=[[along]] * len(parts),
        output_core_dims=[["degree"] if name in _OVER_DEGREE else [] for name in _OUTPUTS],
        exclude_dims={along},
        keep_attrs=False,
        dask="parallelized",
        output_dtypes=[np.int64 if name == "n" else float for name in _OUTPUTS],
        dask_gufunc_kwargs={"output_sizes": {"degree": degree + 1}},
    )


def _fit_block(
    x: Array, options: dict[str, Any], spread_name: str, y: Array, spread: Array | None = None
) -> tuple[Array, ...]:
    given: dict[str, Any] = (
        {} if spread is None else {spread_name: np.broadcast_to(spread, y.shape)}
    )
    # The core's own arrays, which the batch would make read-only.
    results = fit_polynomial_batch(x, y, axis=-1, **options, **given)._core
    forms = results.newton_forms()
    newton = (forms[..., part, :] for part in range(len(_NEWTON)))
    return results.coef, results.stderr, results.n, results.rss, *newton


def _evaluate_block(x: Floats, *parts: Floats) -> Floats:
    forms = np.stack(parts, axis=-2)
    values = _core.evaluate_forms(forms.reshape(-1, *forms.shape[-2:]), x)
    return values.reshape(forms.shape[:-2] + x.shape)
