"""Checks on scalar options."""

import math
from numbers import Real
from typing import Any

import numpy as np

from .units import without_unit


def real_number(value: Any, name: str) -> float:
    """Return `value` as a float, or raise TypeError."""
    if type(value) is float:
        return value
    if type(value) is not int:
        value = without_unit(value, name)
        if isinstance(value, np.ndarray) and value.ndim == 0 and not np.ma.is_masked(value):
            value = np.asarray(value).item()
        if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real):
            raise TypeError(f"{name} must be a real number, got {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for float64") from None


def flag(value: Any, name: str) -> bool:
    if type(value) is not bool and not isinstance(value, np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def whole_number(value: Any, name: str, least: int, most: float = math.inf) -> int:
    """Return `value` as an int in [least, most]."""
    if type(value) is not int:
        value = without_unit(value, name)
        try:
            whole = real_number(value, name).is_integer()
        except TypeError:
            whole = False
        if not whole:
            raise TypeError(f"{name} must be an integer, got {value!r}")
    if not least <= value <= most:
        rule = f"at least {least}" if most == math.inf else f"between {least} and {most}"
        raise ValueError(f"{name} must be {rule}, got {value}")
    return int(value)
