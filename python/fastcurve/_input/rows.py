"""The one input layer: a fit's arguments become the rows that the core reads.

Types, shapes and lengths are checked here. The core checks the values as it reads them.
"""

from typing import Any, Literal

import numpy as np

from .arrays import FLOAT64, Array, Mask, check_integers, column, numbers, split_mask
from .axis import NUMBERS, Axis, TimeAxis
from .dates import read_x

NanPolicy = Literal["raise", "omit"]

# x, y, weights, sigma, mask, whether to omit NaN. A plain tuple: small fits feel anything more.
Data = tuple[Array, Array, Array | None, Array | None, Mask | None, bool]


def prepare(
    x: Any,
    y: Any,
    weights: Any = None,
    sigma: Any = None,
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
    *,
    y_name: str = "y",
    axis: Axis | None = None,
) -> tuple[Data, Axis]:
    """Check a fit's data arguments, and return views of them wherever the core can read those.

    The axis suits x, unless one is given that x must suit.
    """
    omit = omits_nan(nan_policy)
    if (
        type(x) is type(y) is np.ndarray
        and x.dtype is y.dtype is FLOAT64
        and x.ndim == y.ndim == 1
        and weights is sigma is time_unit is None
        and (axis is None or axis is NUMBERS)
    ):
        return (x, y, None, None, None, omit), NUMBERS
    refuse_both(weights, sigma)

    columns = _Columns(x, omit)
    timed = columns.x.dtype.kind in "mM"
    x = columns.x if timed else numbers(columns.x, "x")
    y = columns.add(y, y_name)
    if weights is not None:
        weights = columns.add(weights, "weights", scalar=True)
    if sigma is not None:
        sigma = columns.add(sigma, "sigma", scalar=True)
    data = x, y, weights, sigma, columns.mask, omit

    if time_unit is not None and not timed:
        raise TypeError(f"time_unit is for dates and durations, but x holds numbers ({x.dtype})")
    if axis is None and timed:
        axis = TimeAxis.spanning(x[used_rows(data)], time_unit)
        data = axis.offsets(x), *data[1:]
    elif axis is not None and (timed or axis is not NUMBERS):
        data = axis.numbers(x), *data[1:]
    for name, values in (("x", x), (y_name, y)):
        if values.dtype.kind in "iu" and values.itemsize == 8:
            _check_used_integers(values, name, data)
    return data, axis or NUMBERS


def omits_nan(nan_policy: NanPolicy) -> bool:
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f'nan_policy must be "raise" or "omit", got {nan_policy!r}')
    return nan_policy == "omit"


def refuse_both(weights: object, sigma: object) -> None:
    if weights is not None and sigma is not None:
        raise ValueError("give weights or sigma, not both: sigma means weights = 1 / sigma**2")


class _Columns:
    """Collects columns as long as x, and the union of their masks."""

    def __init__(self, x: Any, omit: bool) -> None:
        self.mask: Mask | None = None
        self._omit = omit
        self.x = self._unmask(*read_x(x, "x", omit), "x")

    def add(self, values: Any, name: str, *, scalar: bool = False) -> Array:
        array, mask = split_mask(values, name, self._omit)
        array = numbers(array, name)
        if mask is None and array.shape == self.x.shape:
            return array
        if scalar and array.ndim == 0 and mask is None:
            return np.broadcast_to(array, len(self.x))
        if len(column(array, name)) != len(self.x):
            raise ValueError(
                f"x and {name} must have the same length, got {len(self.x)} and {array.size}"
            )
        return self._unmask(array, mask, name)

    def _unmask(self, array: Array, mask: Mask | None, name: str) -> Array:
        array = column(array, name)
        if mask is not None:
            mask = column(mask, name)
            self.mask = mask if self.mask is None else self.mask | mask
        return array


def used_rows(data: Data) -> Mask | slice:
    """Index the rows that the fit will use."""
    x, y, weights, sigma, mask, omit = data
    dropped = [] if mask is None else [mask]
    if weights is not None:
        dropped.append(weights == 0)
    if omit:
        dropped += [np.isnan(values) for values in (x, y, weights, sigma) if values is not None]
    return ~np.logical_or.reduce(dropped) if dropped else slice(None)


def _check_used_integers(values: Array, name: str, data: Data) -> None:
    _, _, weights, _, mask, omit = data
    if weights is not None or mask is not None or omit:
        if values.size == 0 or -(2**52) < values.min() <= values.max() < 2**52:
            return
        values = values[used_rows(data)]
    check_integers(values, name)
