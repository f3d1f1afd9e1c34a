"""From whatever the user holds to NumPy arrays that the core can read in place."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from .. import _core

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

FLOAT64 = np.dtype(np.float64)

# Up to this size, a reduction's fixed cost outweighs the copy that argmin may make.
_FEW_ENTRIES = 4096


def split_mask(values: Any, name: str) -> tuple[Array, Mask | None]:
    """Return `values` as an array, and its mask if any entry is masked."""
    if type(values) is ndarray:
        return values, None
    if isinstance(values, ndarray):
        mask: Any = np.ma.getmask(values)
        return np.asarray(values), mask if np.count_nonzero(mask) else None
    if type(values) in (list, tuple) and (items := _core.read_plain_items(values)) is not None:
        return items, None
    # NumPy would spend longer than a small fit takes on probing a series for its protocols.
    library = series_library(values)
    if library == "pandas" and isinstance(values.dtype, np.dtype):
        return values.values, None
    if library == "polars" and values.dtype.is_numeric():
        return values.to_numpy(), None
    try:
        return np.asarray(values), None
    except ValueError as error:
        raise ValueError(f"{name} is not a regular array: {error}") from None


def series_library(values: object) -> str | None:
    """Return the name of the package whose Series this is, if it is one."""
    kind = type(values)
    return kind.__module__.partition(".")[0] if kind.__name__ == "Series" else None


def extremes(integers: Array) -> tuple[int, int]:
    """Return the least and the greatest of at least one integer."""
    if integers.size <= _FEW_ENTRIES:
        return int(integers.item(integers.argmin())), int(integers.item(integers.argmax()))
    return int(integers.min()), int(integers.max())


def is_null(value: object) -> bool:
    """Whether an entry of an object array is None or one of pandas' missing values."""
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def numbers(array: Array, name: str) -> Array:
    """Return real numbers in a type that the core reads, copying only if it cannot read theirs."""
    dtype = array.dtype
    if dtype.kind in "iub":
        return array if dtype.isnative else array.astype(dtype.newbyteorder("="))
    if dtype.kind == "f":
        if dtype.isnative and dtype.itemsize in (4, 8):
            return array
        with np.errstate(over="ignore"):  # the core refuses the infinity, by its index
            return array.astype(np.float64)
    if dtype.kind == "O":
        return _objects_to_numbers(array, name)
    held = {"c": "complex numbers", "M": "dates", "m": "durations"}.get(dtype.kind, "text")
    raise TypeError(f"{name} must hold real numbers, got {held} (dtype {dtype})")


def _objects_to_numbers(array: Array, name: str) -> Array:
    entries = array.ravel().tolist()
    for value in dict(zip(map(type, entries), entries, strict=True)).values():
        is_number = isinstance(value, Real | Decimal | np.bool_)
        if isinstance(value, np.timedelta64) or not (is_number or is_null(value)):
            raise TypeError(f"{name} must hold real numbers, got {value!r}")
    try:
        floats = np.array([np.nan if is_null(value) else float(value) for value in entries])
    except OverflowError:
        raise ValueError(f"{name} holds a number too large for float64") from None
    check_integers([int(value) for value in entries if isinstance(value, Integral)], name)
    return floats.reshape(array.shape)


def check_integers(values: Any, name: str) -> None:
    """Refuse integers that float64 would move by a millionth of their range."""
    # Only integers that are all huge can fail, so the first one tells.
    if len(values) == 0 or abs(int(values[0])) < 2**52:
        return
    values = np.asarray(values)
    spread = int(values.max()) - int(values.min())
    if spread == 0 or spread > 1e6 * np.spacing(abs(float(values[0]))):
        return
    moved = max(abs(int(float(value)) - value) for value in np.unique(values).tolist())
    if moved >= 1e-6 * spread:
        raise ValueError(
            f"{name} holds integers near {values[0]} that float64 cannot tell apart: rounding "
            f"moves them by up to {moved} in a range of {spread}; subtract an offset first, or "
            "pass timestamps as datetime64"
        )


def floats(values: Any, name: str) -> Floats:
    """Return real numbers of any shape as float64, with NaN for those missing or masked."""
    if type(values) is ndarray and values.dtype is FLOAT64:
        return values
    return as_floats(*split_mask(values, name), name)


def as_floats(array: Array, mask: Mask | None, name: str) -> Floats:
    result: Floats = numbers(array, name).astype(FLOAT64, copy=False)
    return result if mask is None else np.where(mask, np.nan, result)


def column(array: Array, name: str) -> Array:
    """Return a 1-d array, or a single column, as 1-d."""
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    hint = "; fit_polynomial_batch fits many series at once" if name == "y" and array.ndim else ""
    raise ValueError(
        f"{name} must be one-dimensional or a single column, got shape {array.shape}{hint}"
    )
