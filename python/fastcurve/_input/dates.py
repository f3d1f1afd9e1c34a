"""Dates and durations from any container, as NumPy arrays."""

import datetime as dt
from functools import lru_cache
from typing import Any

import numpy as np

from .. import _core
from .arrays import Array, Mask, is_null, split_mask

_TIME_TYPES = (dt.date, dt.timedelta, np.datetime64, np.timedelta64)
_USUAL = {np.dtype(f"{kind}8[{unit}]") for kind in "mM" for unit in ("D", "s", "ms", "us", "ns")}
_ATTOSECONDS = {
    "W": 7 * 86400 * 10**18,
    "D": 86400 * 10**18,
    "h": 3600 * 10**18,
    "m": 60 * 10**18,
    **{unit: 1000**power for power, unit in enumerate(("as", "fs", "ps", "ns", "us", "ms", "s"))},
}


def read_x(values: Any, name: str) -> tuple[Array, Mask | None]:
    """Like `split_mask`, with dates as datetime64 in UTC and durations as timedelta64."""
    if type(values) is not np.ndarray:
        dtype: Any = getattr(values, "dtype", None)
        if getattr(dtype, "tz", None) is not None:
            values = values.to_numpy(dtype=f"datetime64[{dtype.unit}]")  # pandas would give objects
    array, mask = split_mask(values, name)
    if array.dtype.kind == "O":
        array = _from_objects(array, name)
    if array.dtype.kind in "mM" and array.dtype not in _USUAL:
        unit, _ = np.datetime_data(array.dtype)
        if unit in "YM" and array.dtype.kind == "M":
            array = array.astype("datetime64[D]")
        elif unit in "YM" or (unit == "generic" and not np.isnat(array).all()):
            raise ValueError(f"{name} must be in a unit of fixed length, got {array.dtype}")
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
    return array, mask


def _from_objects(array: Array, name: str) -> Array:
    """Return the array itself if it holds no dates or durations."""
    entries = array.ravel().tolist()
    if not any(issubclass(kind, _TIME_TYPES) for kind in set(map(type, entries))):
        return array
    if (plain := _core.read_plain_items(entries)) is not None:
        return plain.reshape(array.shape)
    times = [None if is_null(value) or value != value else _time(value, name) for value in entries]
    known = [value for value in times if value is not None]
    if len({value.dtype.kind for value in known}) > 1:
        raise TypeError(f"{name} mixes dates with durations")
    if not known:
        return np.full(array.shape, np.nan)
    missing = np.array("NaT", known[0].dtype)[()]
    return np.array([missing if value is None else value for value in times]).reshape(array.shape)


def _time(value: Any, name: str) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value
    if not isinstance(value, _TIME_TYPES):
        raise TypeError(f"{name} mixes dates or durations with other things, such as {value!r}")
    if hasattr(value, "to_numpy"):  # pandas' scalars, which hold nanoseconds
        return value.to_numpy()
    if isinstance(value, dt.timedelta):
        return np.timedelta64(value)
    if isinstance(value, dt.datetime) and value.tzinfo is not None:
        offset = value.utcoffset() or dt.timedelta()
        return np.datetime64(value.replace(tzinfo=None)) - np.timedelta64(offset)
    return np.datetime64(value)


@lru_cache
def tick_length(dtype: np.dtype[Any]) -> int:
    """Return the resolution of a datetime64 or timedelta64, in attoseconds."""
    unit, count = np.datetime_data(dtype)
    return int(_ATTOSECONDS.get(unit, 1) * count)  # a generic one holds only NaT


def attoseconds(time: Any) -> int:
    """Return a duration, or a date's distance from 1970, exactly."""
    return int(np.asarray(time).view(np.int64).item()) * tick_length(time.dtype)
