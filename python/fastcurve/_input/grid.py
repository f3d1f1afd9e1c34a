"""The input of a batch whose series run along an axis: `Data` with its rows along the last axis."""

from typing import Any, cast

import numpy as np

from .arrays import Array, Mask, numbers, split_mask
from .axis import NUMBERS, Axis, TimeAxis
from .dates import read_x
from .options import whole_number
from .rows import Data, NanPolicy, omits_nan, refuse_both, used_rows


def prepare_grid(
    x: Any, y: Any, axis: int, weights: Any, sigma: Any, nan_policy: NanPolicy, time_unit: Any
) -> tuple[Data, Axis]:
    """Like `prepare`. The arrays come back as views with `axis` last, which broadcast against y."""
    omit = omits_nan(nan_policy)
    refuse_both(weights, sigma)
    y, y_mask = split_mask(y, "y", omit)
    if y.ndim == 0:
        raise ValueError("y must have at least one dimension, got a single value")
    grid = _Grid(y.shape, whole_number(axis, "axis", -y.ndim, y.ndim - 1) % y.ndim)
    y = grid.add(numbers(y, "y"), y_mask, "y")

    x, x_mask = read_x(x, "x", omit)
    timed = x.dtype.kind in "mM"
    if time_unit is not None and not timed:
        raise TypeError(f"time_unit is for dates and durations, but x holds numbers ({x.dtype})")
    x = grid.add(x if timed else numbers(x, "x"), x_mask, "x")
    if weights is not None:
        weights = grid.add_spread(weights, "weights", omit)
    if sigma is not None:
        sigma = grid.add_spread(sigma, "sigma", omit)
    data = (x, y, weights, sigma, grid.mask, omit)

    if not timed:
        return data, NUMBERS
    time_axis = TimeAxis.spanning(_used_times(data), time_unit)
    return (time_axis.offsets(x), *data[1:]), time_axis


def select(data: Data, index: Any) -> Data:
    """Return the same part of every array."""
    return cast(Data, (*(None if part is None else part[index] for part in data[:5]), data[5]))


def filled(data: Data) -> Data:
    """Return every array in the shape of y."""
    parts = (None if part is None else np.broadcast_to(part, data[1].shape) for part in data[:5])
    return cast(Data, (*parts, data[5]))


class _Grid:
    """Collects arrays that broadcast against y, and the union of their masks."""

    def __init__(self, shape: tuple[int, ...], axis: int) -> None:
        self._shape = shape
        self._order = (*range(axis), *range(axis + 1, len(shape)), axis)
        self._rows = shape[axis]
        self._shared_shape = (1,) * (len(shape) - 1) + (self._rows,)
        self.mask: Mask | None = None

    def add(self, array: Array, mask: Mask | None, name: str) -> Array:
        if mask is not None:
            mask = self._align(mask, name)
            self.mask = mask if self.mask is None else self.mask | mask
        return self._align(array, name)

    def add_spread(self, values: Any, name: str, omit: bool) -> Array:
        array, mask = split_mask(values, name, omit)
        array = numbers(array, name)
        if array.ndim == 0 and mask is None:
            return np.broadcast_to(array, self._shared_shape)
        return self.add(array, mask, name)

    def _align(self, array: Array, name: str) -> Array:
        if array.shape == self._shape:
            return array.transpose(self._order)
        if array.ndim == len(self._shape):
            moved = array.transpose(self._order)
            sizes = zip(array.shape, self._shape, strict=True)
            if moved.shape[-1] == self._rows and all(size in (1, full) for size, full in sizes):
                return moved
        if array.shape in ((self._rows,), (self._rows, 1)):
            return array.reshape(self._shared_shape)
        raise ValueError(
            f"{name} must have length {self._rows}, as y has along axis {self._order[-1]}, or "
            f"y's shape {self._shape}; got shape {array.shape}"
        )


def _used_times(data: Data) -> Array:
    """Return the earliest and the latest time that any series uses, and perhaps others."""
    x, y, weights, _, mask, omit = data
    if y.size == 0:
        return x.ravel()[:0]
    if weights is None and mask is None and not omit:
        return x
    data = filled(data)
    if x.size != x.shape[-1]:
        return data[0][used_rows(data)].ravel()
    # Row by row from each end, because flags for all of y would take as much memory as y may.
    x = x.ravel()
    order = np.argsort(x)[: np.count_nonzero(~np.isnat(x))]

    def is_used(row: int) -> bool:
        used = used_rows(select(data, (..., slice(row, row + 1))))
        return isinstance(used, slice) or bool(used.any())

    first = next(filter(is_used, order), None)
    return x[:0] if first is None else x[[first, next(filter(is_used, order[::-1]))]]
