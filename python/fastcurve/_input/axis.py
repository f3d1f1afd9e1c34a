"""How the user's x maps to the numbers that the core sees, and back."""

from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .arrays import FLOAT64, Array, Floats, Mask, as_floats, how_to_parse, is_single
from .dates import attoseconds, read_x, tick_length
from .options import real_number

_NAT, _LATEST = -(2**63), 2**63 - 1
_KINDS = {"M": "dates", "m": "durations"}
_DAY = np.timedelta64(1, "D")
_NAMED_UNITS = {
    "second": np.timedelta64(1, "s"),
    "minute": np.timedelta64(1, "m"),
    "hour": np.timedelta64(1, "h"),
    "day": _DAY,
    "week": np.timedelta64(7, "D"),
    "month": np.timedelta64(43830, "m"),  # a twelfth of a year
    "year": np.timedelta64(8766, "h"),  # 365.25 days
}
_UNIT_NAMES = {attoseconds(unit): name for name, unit in _NAMED_UNITS.items()}
_DAY_ATTOSECONDS = attoseconds(_DAY)
_KEPT = {(kind, unit): np.dtype(f"{kind}8[{unit}]") for kind in _KINDS for unit in ("us", "ns")}


class Axis:
    """x as plain numbers. Every argument that means an x goes through a fit's axis."""

    @property
    def origin(self) -> Any:
        return None

    @property
    def time_unit(self) -> Any:
        return None

    @property
    def unit_text(self) -> str | None:
        """`time_unit` for printing: its name, if it has one."""
        return None

    def numbers(self, x: Any, name: str = "x") -> Floats:
        """Return x of any shape as the core's numbers, with NaN for what is missing."""
        if type(x) is ndarray and x.dtype is FLOAT64:
            return x
        if type(x) is ndarray and x.dtype.char == "f":
            return x.astype(FLOAT64)
        array, mask = read_x(x, name, True)
        if array.dtype.kind in _KINDS:
            held = _KINDS[array.dtype.kind]
            raise TypeError(f"{name} must hold numbers for this fit, but holds {held}")
        return as_floats(array, mask, name)

    def values(self, numbers: Floats) -> Array:
        """Return the core's numbers as the user's kind of x."""
        return numbers

    def number(self, x: Any, name: str) -> float:
        """Return one x as the core's number."""
        if self is NUMBERS and type(x) in (float, int):
            return real_number(x, name)
        numbers = self.numbers(x, name)
        if numbers.ndim != 0:
            raise ValueError(f"{name} must be a single value, got shape {numbers.shape}")
        return float(numbers)

    def interval(self, ends: Any, name: str) -> tuple[float, float]:
        """Return a pair of x as the core's numbers."""
        if is_single(ends, name) or len(ends) != 2:
            raise ValueError(f"{name} must be a pair (a, b), got {ends!r}")
        lower, upper = ends
        return self.number(lower, name), self.number(upper, name)

    def value(self, number: float) -> Any:
        return number

    def state(self) -> dict[str, str] | None:
        return None


NUMBERS = Axis()


class TimeAxis(Axis):
    """Dates or durations, as ``(x - origin) / time_unit``.

    `first` and `last`, the ends of the data in ticks of `dtype`, always come back exactly.
    """

    def __init__(self, first: int, last: int, dtype: np.dtype[Any], time_unit: Any) -> None:
        self._first, self._last, self._dtype = first, last, dtype
        self._start = first if dtype.kind == "M" else 0
        self._unit = time_unit
        self._unit_attoseconds = _DAY_ATTOSECONDS if time_unit is _DAY else attoseconds(time_unit)
        self._own_scale = self._scale(dtype)

    @property
    def origin(self) -> Any:
        return np.int64(self._start).view(self._dtype)

    @property
    def time_unit(self) -> Any:
        return self._unit

    @property
    def unit_text(self) -> str:
        return _UNIT_NAMES.get(self._unit_attoseconds) or str(self._unit)

    @classmethod
    def spanning(cls, used: Array, time_unit: Any) -> "TimeAxis":
        """Return the axis for a fit to these dates or durations, among which NaT is ignored."""
        unit = _DAY if time_unit is None else checked_duration(time_unit, "time_unit")
        least, most = _core.tick_range(used) or (0, 0)
        length, kind = tick_length(used.dtype), used.dtype.kind
        resolution, kept_length = ("ns", 10**9) if length < 10**12 else ("us", 10**12)
        first, last = least * length // kept_length, most * length // kept_length
        kept = _KEPT[kind, resolution]
        if not _NAT < first <= last <= _LATEST:
            raise ValueError(f"x holds {_KINDS[kind]} beyond the range of {kept}")
        return cls(first, last, kept, unit)

    def numbers(self, x: Any, name: str = "x") -> Floats:
        if type(x) is ndarray and x.dtype == self._dtype:
            return self.offsets(x)
        array, mask = read_x(x, name, True)
        if array.dtype.kind != self._dtype.kind:
            held = _KINDS.get(array.dtype.kind, f"dtype {array.dtype}")
            if array.dtype.kind in "UST" or (
                array.dtype.kind == "O" and any(isinstance(value, str) for value in array.flat)
            ):
                held = f"text; {how_to_parse(name, numbers=False)}"
            elif array.dtype.kind in "fiO" and np.isnan(as_floats(array, mask, name)).all():
                return np.full(array.shape, np.nan)  # empty, or nothing but missing values
            wanted = _KINDS[self._dtype.kind]
            raise TypeError(f"{name} must hold {wanted}, as the fitted x did, but holds {held}")
        return self.offsets(array, mask)

    def offsets(self, times: Array, mask: Mask | None = None) -> Floats:
        """Return ``(times - origin) / time_unit``, with NaN for what is missing."""
        scale = self._own_scale if times.dtype == self._dtype else self._scale(times.dtype)
        result = _core.tick_offsets(times, *scale)
        if mask is not None:
            result[mask] = np.nan
        return result

    def _scale(self, dtype: np.dtype[Any]) -> tuple[int, float, float, float]:
        """Return the core's `TickScale` for times of this type."""
        length, unit = tick_length(dtype), self._unit_attoseconds
        origin = self._start * tick_length(self._dtype)
        start = min(max(origin // length, _NAT), _LATEST)
        rest = (origin - start * length) / length
        return (
            (start, rest, 1.0, unit / length)
            if unit >= length
            else (start, rest, length / unit, 1.0)
        )

    def values(self, numbers: Floats) -> Array:
        ticks = _core.ticks_at(numbers, (self._first, self._last), *self._own_scale)
        if ticks is None:
            raise ValueError(f"the result lies beyond the range of {self._dtype}")
        return ticks.view(self._dtype)

    def value(self, number: float) -> Any:
        return self.values(np.array(number))[()]

    def state(self) -> dict[str, str]:
        # Integers as text, because many JSON readers would round them to doubles.
        first, last, unit = map(str, (self._first, self._last, self._unit.astype(np.int64)))
        dtypes = {"dtype": str(self._dtype), "unit_dtype": str(self.time_unit.dtype)}
        return {"first": first, "last": last, "unit": unit, **dtypes}


def axis_from_state(state: dict[str, str] | None) -> Axis:
    if state is None:
        return NUMBERS
    dtype, unit_dtype = np.dtype(state["dtype"]), np.dtype(state["unit_dtype"])
    if dtype not in _KEPT.values():
        raise ValueError(f"unknown type of x, {dtype}")
    first, last = int(state["first"]), int(state["last"])
    if not _NAT < first <= last <= _LATEST:
        raise ValueError(f"the ends of x are out of order or beyond the range of {dtype}")
    unit = checked_duration(np.int64(int(state["unit"])).view(unit_dtype), "time_unit")
    return TimeAxis(first, last, dtype, unit)


def checked_duration(value: Any, name: str) -> Any:
    """Return a positive duration, or the one that a name such as "year" means, as timedelta64."""
    if isinstance(value, str):
        if value not in _NAMED_UNITS:
            names = ", ".join(map(repr, _NAMED_UNITS))
            raise ValueError(f"{name} must be a duration or one of {names}; got {value!r}")
        return _NAMED_UNITS[value]
    length, mask = read_x(value, name)
    if length.dtype.kind != "m" or length.ndim != 0 or mask is not None:
        raise TypeError(
            f"{name} must be a duration such as timedelta64(1, 'h'), or a name such as 'year', "
            f"got {value!r}"
        )
    if not length.view(np.int64) > 0:
        raise ValueError(f"{name} must be positive, got {value!r}")
    return length[()]
