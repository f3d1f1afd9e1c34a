"""Dates and durations from any container, as NumPy arrays."""

import datetime as dt
import math
from functools import lru_cache
from typing import Any

import numpy as np

from .. import _core
from .arrays import Array, Mask, how_to_parse, split_mask
from .containers import is_null

_TIME_TYPES = (dt.date, dt.timedelta, np.datetime64, np.timedelta64)
_USUAL = {np.dtype(f"{kind}8[{unit}]") for kind in "mM" for unit in ("D", "s", "ms", "us", "ns")}
_MOST_DAYS_IN_MICROSECONDS = 2**63 // (86400 * 10**6)
_ATTOSECONDS = {
    "W": 7 * 86400 * 10**18,
    "D": 86400 * 10**18,
    "h": 3600 * 10**18,
    "m": 60 * 10**18,
    **{unit: 1000**power for power, unit in enumerate(("as", "fs", "ps", "ns", "us", "ms", "s"))},
}


def read_x(values: Any, name: str, mask_nulls: bool = False) -> tuple[Array, Mask | None]:
    """Like `split_mask`, with dates as datetime64 in UTC and durations as timedelta64."""
    array, mask = split_mask(values, name, mask_nulls)
    if array.dtype.kind in "mMO" and array.dtype not in _USUAL:
        array = with_times(array, name)
    return array, mask


def with_times(array: Array, name: str) -> Array:
    """Return the array with its dates or durations, if it has any, in ticks of a fixed length."""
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
    return array


def _from_objects(array: Array, name: str) -> Array:
    """Return the array itself if it holds no dates or durations."""
    entries = array.ravel().tolist()
    if not any(
        issubclass(kind, _TIME_TYPES) or _is_period(kind) for kind in set(map(type, entries))
    ):
        return array
    if (plain := _core.read_plain_items(entries)) is not None:
        return plain.reshape(array.shape)
    times = [None if is_null(value) or value != value else _time(value, name) for value in entries]
    known = [time for time in times if time is not None]
    if not known:
        return np.full(array.shape, np.nan)
    if len(set(map(type, known))) > 1:
        raise TypeError(f"{name} mixes dates with durations")
    dtype = known[0].dtype
    if any(time.dtype != dtype for time in known):
        dtype = _common_type(known, name)
    return np.array(times, dtype).reshape(array.shape)


def _common_type(times: list[Any], name: str) -> np.dtype[Any]:
    """Return the finest resolution that is needed and that reaches all these times.

    NumPy would take the finest of all, in which a distant date wraps round.
    """
    by_type: dict[np.dtype[Any], list[Any]] = {}
    for time in times:
        by_type.setdefault(time.dtype, []).append(time)
    parts = [with_times(np.array(alike), name) for alike in by_type.values()]
    lengths = [tick_length(part.dtype) for part in parts]
    ends = [max(map(abs, _core.tick_range(part) or (0,))) for part in parts]
    reach = max(end * length for end, length in zip(ends, lengths, strict=True))
    step = math.gcd(*lengths)
    fitting = [unit for unit, length in _ATTOSECONDS.items() if reach // length < 2**63] or ["W"]
    exact = [unit for unit in fitting if step % _ATTOSECONDS[unit] == 0]
    unit = (
        max(exact, key=_ATTOSECONDS.__getitem__)
        if exact
        else min(fitting, key=_ATTOSECONDS.__getitem__)
    )
    return np.dtype(f"{parts[0].dtype.kind}8[{unit}]")


def _is_period(kind: type) -> bool:
    return kind.__name__ == "Period" and hasattr(kind, "start_time")


def _time(value: Any, name: str) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value
    if not isinstance(value, _TIME_TYPES):
        if _is_period(type(value)):
            return value.start_time.to_numpy()
        advice = f"; {how_to_parse(name)}" if isinstance(value, str) else ""
        raise TypeError(
            f"{name} mixes dates or durations with other things, such as {value!r}{advice}"
        )
    if hasattr(value, "to_numpy"):  # pandas' scalars, which hold nanoseconds
        return value.to_numpy()
    if isinstance(value, dt.timedelta):
        if abs(value.days) < _MOST_DAYS_IN_MICROSECONDS:
            return np.timedelta64(value)
        return np.timedelta64(value // dt.timedelta(milliseconds=1), "ms")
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
