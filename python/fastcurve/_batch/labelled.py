"""Batches along one dimension of an `xarray.DataArray`."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from .._fits.fit import Fit
from .._input.arrays import Array, floats
from .._input.axis import Axis, TimeAxis
from .._input.dates import read_x
from .._input.rows import refuse_both
from .._input.units import without_unit
from .batch import Batch
from .fitting import bound_options, fit_bound
from .polynomials import PolynomialBatch

CURVE_PARTS = 3  # as a saved polynomial has: its coef, nodes and scales

_PARAMETERS = ("coef", "stderr", "pvalues")


def fit_along(
    method: Callable[..., Fit],
    data: xr.DataArray,
    dim: Hashable,
    args: tuple[Any, ...],
    options: dict[str, Any],
    wanted: tuple[str, ...],
) -> xr.Dataset:
    """Return the `wanted` members of the batch, leaving out parameters that the data decide."""
    progress = options.pop("progress", False)
    own = bound_options(method, args, {"nan_policy": "omit", **options})
    refuse_both(own.get("weights"), own.get("sigma"))
    coordinate = coordinate_of(data, dim)
    (along,), x = coordinate.dims, read_x(coordinate, "x")[0]
    axis, scalars = None, {}
    if x.dtype.kind in "mM":  # every chunk must have the same origin
        axis = TimeAxis.spanning(x, own["time_unit"])
        scalars = {"origin": axis.origin, "time_unit": axis.time_unit}
        x, own["time_unit"] = axis.numbers(x), None
    spread = "weights" if own.get("sigma") is None else "sigma"
    parts, coords = [data.variable], data.coords.to_dataset()
    if own.get(spread) is not None:
        given = _labelled(own.pop(spread), spread, data, along)
        parts, coords = [*parts, given.variable], coords.coords.merge(given.coords)
    for part, name in zip(parts, ("data", spread), strict=False):
        without_unit(part.data, name)
    fit = partial(_fit_block, method, x, axis, own, spread)

    # A batch of no series refuses bad options now, and knows the parameters.
    empty = fit(False, np.empty((0, len(x))))
    names = empty.parameter_names
    over = "degree" if isinstance(empty, PolynomialBatch) else "parameter"
    own_dims = {"fitted": [along], "curve": ["curve_part", over]} | {n: [over] for n in _PARAMETERS}
    outputs = {name: own_dims.get(name, []) for name in wanted if names or name not in _PARAMETERS}
    indexes = (
        {over: _index(tuple(range(len(names))) if over == "degree" else names)} if names else {}
    )
    sizes = {name: len(index) for name, index in indexes.items()}
    if "curve" in outputs:
        sizes["curve_part"] = CURVE_PARTS
    taken = {*data.dims, *data.coords} - (set() if "fitted" in outputs else {along})
    for name in (*sizes, *scalars, *outputs):
        if name in taken:
            raise ValueError(f"the result needs the name {name!r}; rename that part of data")

    others = [other for other in data.dims if other != along]
    arrays = [part.set_dims([*others, along]).data for part in parts]
    in_memory = all(isinstance(array, np.ndarray) for array in arrays)
    members = partial(_members, partial(fit, progress and in_memory), x, tuple(outputs))
    if in_memory:
        found = zip(outputs.values(), members(*arrays), strict=True)
        results = [xr.Variable([*others, *dims], values) for dims, values in found]
    else:
        results = xr.apply_ufunc(
            members,
            *(part if part.chunks is None else part.chunk({along: -1}) for part in parts),
            input_core_dims=[[along]] * len(parts),
            output_core_dims=list(outputs.values()),
            keep_attrs=False,
            dask="parallelized",
            output_dtypes=[{"n": np.int64, "ok": bool}.get(name, float) for name in outputs],
            dask_gufunc_kwargs={"output_sizes": sizes},
        )
    variables: dict[str, Any] = dict(zip(outputs, results, strict=True))
    if "fitted" in outputs:
        variables["fitted"] = variables["fitted"].transpose(*data.dims)
    else:
        coords = coords.drop_dims(along, errors="ignore")

    # Each merge or assignment in xarray would outlast a small fit, so only this one is made.
    coords = coords.expand_dims(indexes)
    result = xr.Dataset({**variables, **scalars}, coords.coords, {"fitted_along": dim})
    return result.set_coords(list(scalars)) if scalars else result


def coordinate_of(data: xr.DataArray, dim: Hashable) -> xr.DataArray:
    if not isinstance(data, xr.DataArray):
        raise TypeError(f"data must be an xarray.DataArray, got {type(data).__name__}")
    if (dim in data.dims or dim in data.coords) and (coordinate := data[dim]).ndim == 1:
        return coordinate
    raise ValueError(
        f"dim must be one of the dimensions {data.dims} or a one-dimensional coordinate, "
        f"got {dim!r}"
    )


def _labelled(values: Any, name: str, data: xr.DataArray, along: Hashable) -> xr.DataArray:
    """Return weights or sigma over `along`, and perhaps over other dimensions of `data`."""
    if not isinstance(values, xr.DataArray):
        values = floats(values, name)
        dims = {data.shape: data.dims, (data.sizes[along],): (along,), (): ()}.get(values.shape)
        if dims is None:
            raise ValueError(
                f"{name} must have length {data.sizes[along]} or data's shape {data.shape}, "
                f"got shape {values.shape}"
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
def _index(labels: tuple[Any, ...]) -> Any:
    return xr.IndexVariable("label", list(labels)).to_index().rename(None)


def _fit_block(
    method: Callable[..., Fit],
    x: Array,
    axis: Axis | None,
    own: dict[str, Any],
    spread: str,
    progress: bool,
    y: Array,
    given: Array | None = None,
) -> Batch:
    own = own | ({} if given is None else {spread: np.broadcast_to(given, y.shape)})
    return fit_bound(method, x, y, own, -1, None, progress, axis)


def _members(
    fit: Callable[..., Batch], x: Array, names: tuple[str, ...], *arrays: Array
) -> tuple[Array, ...]:
    batch = fit(*arrays)

    def member(name: str) -> Array:
        if name == "fitted":
            return batch._layout.values(batch._core, np.asarray(x, float), None)
        if name == "curve":
            forms = batch._core.newton_forms(len(batch.parameter_names) - 1)
            return forms.reshape(batch.shape + forms.shape[1:])
        return np.array(getattr(batch, name))

    return tuple(map(member, names))
