"""How the user's x maps to the numbers that the core sees, and back."""

from typing import Any

import numpy as np

from ._arrays import FLOAT64, Array, Floats, Mask, as_floats, extremes
from ._dates import attoseconds, read_x, tick_length

_NAT = np.iinfo(np.int64).min
_KINDS = {"M": "dates", "m": "durations"}
_DAY = np.timedelta64(1, "D")
_INT64 = np.dtype(np.int64)


class Axis:
    """x as plain numbers. Every argument that means an x goes through a fit's axis."""

    origin: Any = None
    time_unit: Any = None

    def numbers(self, x: Any, name: str = "x") -> Floats:
        """Return x of any shape as the core's numbers, with NaN for what is missing."""
        if type(x) is np.ndarray and x.dtype is FLOAT64:
            return x
        if type(x) is np.ndarray and x.dtype.char == "f":
            return x.astype(FLOAT64)
        array, mask = read_x(x, name)
        if array.dtype.kind in _KINDS:
            held = _KINDS[array.dtype.kind]
            raise TypeError(f"{name} must hold numbers for this fit, but holds {held}")
        return as_floats(array, mask, name)

    def values(self, numbers: Floats) -> Array:
        """Return the core's numbers as the user's kind of x."""
        return numbers

    def number(self, x: Any, name: str) -> float:
        """Return one x as the core's number."""
        if self is NUMBERS and type(x) is float:
            return x
        numbers = self.numbers(x, name)
        if numbers.ndim != 0:
            raise ValueError(f"{name} must be a single value, got shape {numbers.shape}")
        return float(numbers)

    def value(self, number: float) -> Any:
        return number

    def state(self) -> dict[str, str] | None:
        return None


NUMBERS = Axis()


class TimeAxis(Axis):
    """Dates or durations, as ``(x - origin) / time_unit``.

    `first` and `last` are the ends of the data, kept so that they come back exactly.
    """

    def __init__(self, first: Any, last: Any, time_unit: Any) -> None:
        self._first, self._last = first, last
        self._dtype = first.dtype
        self.origin = first if self._dtype.kind == "M" else first - first
        self.time_unit = time_unit
        self._origin_attoseconds = attoseconds(self.origin)
        self._unit_attoseconds = attoseconds(time_unit)

    @classmethod
    def spanning(cls, used: Array, time_unit: Any) -> "TimeAxis":
        """Return the axis for a fit to these dates or durations, among which NaT is ignored."""
        unit = _DAY if time_unit is None else _checked_unit(time_unit)
        ticks = used.view(_INT64)
        least, most = extremes(ticks) if ticks.size else (0, 0)
        if least == _NAT:
            least, most = (0, 0) if most == _NAT else extremes(ticks[ticks != _NAT])
        length, dtype = tick_length(used.dtype), used.dtype
        resolution, kept_length = ("ns", 10**9) if length < 10**12 else ("us", 10**12)
        first, last = least * length // kept_length, most * length // kept_length
        if not _NAT < first <= last < 2**63:
            kept = np.dtype(f"{dtype.kind}8[{resolution}]")
            raise ValueError(f"x holds {_KINDS[dtype.kind]} beyond the range of {kept}")
        return cls(dtype.type(first, resolution), dtype.type(last, resolution), unit)

    def numbers(self, x: Any, name: str = "x") -> Floats:
        array, mask = read_x(x, name)
        if array.dtype.kind != self._dtype.kind:
            if array.dtype.kind in "fO" and np.isnan(as_floats(array, mask, name)).all():
                return np.full(array.shape, np.nan)  # empty, or nothing but missing values
            held = _KINDS.get(array.dtype.kind, f"dtype {array.dtype}")
            wanted = _KINDS[self._dtype.kind]
            raise TypeError(f"{name} must hold {wanted}, as the fitted x did, but holds {held}")
        return self.offsets(array, mask)

    def offsets(self, times: Array, mask: Mask | None = None) -> Floats:
        """Return ``(times - origin) / time_unit``, subtracting in integers, which is exact."""
        length, unit = tick_length(times.dtype), self._unit_attoseconds
        start, rest = divmod(self._origin_attoseconds, length)
        ticks = times.view(_INT64)
        least, most = extremes(ticks) if ticks.size else (0, 0)
        result = np.empty(ticks.shape)
        if max(abs(start), start - least, most - start) < 2**63:
            np.subtract(ticks, start, result)  # in integers, and then converted
        else:  # in two halves, as the difference would overflow
            high, low = divmod(start, 2**32)
            result[...] = ((ticks >> 32) - float(high)) * 2**32 + ((ticks & (2**32 - 1)) - low)
        if rest:
            result -= rest / length
        if unit >= length:
            result /= unit / length
        else:
            result *= length / unit
        if least == _NAT:
            result[ticks == _NAT] = np.nan
        if mask is not None:
            result[mask] = np.nan
        return result

    def values(self, numbers: Floats) -> Array:
        per_unit = self._unit_attoseconds / tick_length(self._dtype)
        missing = np.isnan(numbers)
        start = int(self.origin.astype(np.int64))
        with np.errstate(over="ignore"):
            steps = np.rint(np.where(missing, 0.0, numbers) * per_unit)
        ends = np.array([self._first, self._last])
        at_first, at_last = (numbers == end for end in self.offsets(ends))
        if (~(at_first | at_last) & (np.abs(steps + start) >= 2.0**63)).any():
            raise ValueError(f"the result lies beyond the range of {self._dtype}")
        steps = np.where(at_first | at_last, 0.0, steps)
        half = np.trunc(steps / 2)  # a step may be longer than an int64 holds
        ticks = (start + half.astype(np.int64)) + (steps - half).astype(np.int64)
        times = np.where(missing, _NAT, ticks).view(self._dtype)
        return np.asarray(np.where(at_first, self._first, np.where(at_last, self._last, times)))

    def value(self, number: float) -> Any:
        return self.values(np.array(number))[()]

    def state(self) -> dict[str, str]:
        # Integers as text, because many JSON readers would round them to doubles.
        first, last, unit = (
            str(time.astype(np.int64)) for time in (self._first, self._last, self.time_unit)
        )
        dtypes = {"dtype": str(self._dtype), "unit_dtype": str(self.time_unit.dtype)}
        return {"first": first, "last": last, "unit": unit, **dtypes}


def axis_from_state(state: dict[str, str] | None) -> Axis:
    if state is None:
        return NUMBERS
    dtype, unit_dtype = np.dtype(state["dtype"]), np.dtype(state["unit_dtype"])
    if dtype not in [np.dtype(code) for code in ("M8[us]", "M8[ns]", "m8[us]", "m8[ns]")]:
        raise ValueError(f"unknown type of x, {dtype}")
    first, last = (np.int64(int(state[end])).view(dtype) for end in ("first", "last"))
    return TimeAxis(first, last, _checked_unit(np.int64(int(state["unit"])).view(unit_dtype)))


def _checked_unit(time_unit: Any) -> Any:
    unit, _ = read_x(time_unit, "time_unit")
    if unit.dtype.kind != "m" or unit.ndim != 0:
        raise TypeError(
            f"time_unit must be a duration such as timedelta64(1, 'h'), got {time_unit!r}"
        )
    if not unit.view(np.int64) > 0:
        raise ValueError(f"time_unit must be positive, got {time_unit!r}")
    return unit[()]
