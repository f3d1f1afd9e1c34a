"""From whatever the user holds to NumPy arrays that the core can read in place."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .aliases import Array as Array
from .aliases import Floats as Floats
from .aliases import Mask as Mask
from .containers import is_null, read

FLOAT64 = np.dtype(np.float64)

# Up to this size, a reduction's fixed cost outweighs the copy that argmin may make.
_FEW_ENTRIES = 4096


def split_mask(values: Any, name: str, mask_nulls: bool = False) -> tuple[Array, Mask | None]:
    """Return `values` as an array, and its mask if any entry is masked.

    Nulls among integers join the mask if `mask_nulls`, and otherwise turn into NaN among floats.
    """
    if type(values) is ndarray and not values.dtype.hasobject:
        return values, None
    if type(values) is list and (plain := _core.read_plain_items(values)) is not None:
        return plain, None
    array, mask, nulls = read(values, name)
    if nulls is None:
        return array, mask
    left_out = nulls if mask is None else mask | nulls
    if mask_nulls:
        return array, left_out
    check_integers(array[~left_out], name)
    return np.where(nulls, np.nan, array), mask


def is_single(value: Any, name: str) -> bool:
    """Whether an argument is one value, not an array. Unlike `numpy.ndim`, it refuses units."""
    if isinstance(value, list | tuple):
        return False
    return type(value) in (int, float) or read(value, name)[0].ndim == 0


def series_library(values: object) -> str | None:
    """Return the name of the package whose Series this is, if it is one."""
    kind = type(values)
    return kind.__module__.partition(".")[0] if kind.__name__ == "Series" else None


def extremes(integers: Array) -> tuple[int, int]:
    """Return the least and the greatest of at least one integer."""
    if integers.size <= _FEW_ENTRIES:
        return int(integers.item(integers.argmin())), int(integers.item(integers.argmax()))
    return int(integers.min()), int(integers.max())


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
    if dtype.kind in "UST":
        example = f" such as {_worst_text(array.ravel().tolist())}" if array.size else ""
        raise TypeError(f"{name} must hold real numbers, got text{example}; {how_to_parse(name)}")
    held = {"c": "complex numbers", "M": "dates", "m": "durations"}.get(dtype.kind, "records")
    raise TypeError(f"{name} must hold real numbers, got {held} (dtype {dtype})")


def how_to_parse(name: str, *, numbers: bool = True) -> str:
    """Return advice for an argument that holds text, as a column of a CSV file may."""
    ways = []
    if name not in ("y", "t", "weights", "sigma"):
        ways.append("dates with pandas.to_datetime or numpy.datetime64")
    if numbers:
        ways.append("numbers with read_csv's decimal, thousands and na_values")
    return f"parse {', and '.join(ways)}"


def _worst_text(entries: list[Any]) -> str:
    """Quote the first text that is no number: one such cell turns a file's column into text."""
    places = [at for at, entry in enumerate(entries) if isinstance(entry, str | bytes)] or [0]
    for at in places:
        try:
            float(entries[at])
        except (TypeError, ValueError):
            return f"{entries[at]!r} at index {at}"
    return f"{entries[places[0]]!r} at index {places[0]}"


def _objects_to_numbers(array: Array, name: str) -> Array:
    entries = array.ravel().tolist()
    for value in dict(zip(map(type, entries), entries, strict=True)).values():
        is_number = isinstance(value, Real | Decimal | np.bool_)
        if isinstance(value, np.timedelta64) or not (is_number or is_null(value)):
            held = repr(value)
            if isinstance(value, str | bytes):
                held = f"{_worst_text(entries)}; {how_to_parse(name)}"
            raise TypeError(f"{name} must hold real numbers, got {held}")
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
    return as_floats(*split_mask(values, name, True), name)


def as_floats(array: Array, mask: Mask | None, name: str) -> Floats:
    result: Floats = numbers(array, name).astype(FLOAT64, copy=False)
    return result if mask is None else np.where(mask, np.nan, result)


def column(array: Array, name: str) -> Array:
    """Return a 1-d array, a single column or a single row, as MATLAB has them, as 1-d."""
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 2 and array.shape[0] == 1:
        return array[0, :]
    hint = "; fit_polynomial_batch fits many series at once" if name == "y" and array.ndim else ""
    raise ValueError(
        f"{name} must be one-dimensional or a single column, got shape {array.shape}{hint}"
    )
