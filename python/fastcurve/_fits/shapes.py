"""What is known of a spline's shape: its options, and the parts of a seasonal fit."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from .. import _core
from .._input.axis import NUMBERS, Axis, checked_duration
from .._input.dates import attoseconds
from .._input.options import real_number
from .._output.storage import State
from .forms import FORMS, curve_from_state
from .least_squares import BandedCurve, LeastSquaresFit

ShapeName = Literal["increasing", "decreasing", "convex", "concave"]
Shape = ShapeName | Sequence[ShapeName]
Bounds = tuple[float | None, float | None]

# The signs of the slope and of the curvature, bounds, period and season; empty if nothing is known.
KnownShape = tuple[int, int, tuple[float, float], float | None, float | None] | tuple[()]

_SIGNS = {"increasing": (0, 1), "decreasing": (0, -1), "convex": (1, 1), "concave": (1, -1)}


class ShapedFit(LeastSquaresFit):
    """A spline that may have a cycle."""

    __slots__ = ()

    @property
    def trend(self) -> BandedCurve:
        """The trend of a fit with `season`, which holds the level. It has calculus and bands."""
        return BandedCurve(_core.trend_of(self._seasonal("trend")), self._axis)

    @property
    def season(self) -> BandedCurve:
        """The cycle of a fit with `season`. It has mean zero, and continues beyond the data."""
        return BandedCurve(_core.season_of(self._seasonal("season")), self._axis)

    def _seasonal(self, name: str) -> _core.Fit:
        if "season" not in self._cycle():
            raise AttributeError(f"{name} is a part of a spline fitted with season=...")
        return self._fit

    def _cycle(self) -> dict[str, float]:
        """Return the period under the name of the option that gave it, if there is one."""
        if not isinstance(self._curve, _core.CyclicCurve):
            return {}
        return {"period" if self._curve.trend is None else "season": self._curve.period}


def known_shape(axis: Axis, shape: Any, bounds: Any, period: Any, season: Any) -> KnownShape:
    if shape is bounds is period is season is None:
        return ()
    lengths = _length(period, "period", axis), _length(season, "season", axis)
    return *_signs(shape), _ends(bounds), *lengths


def _signs(shape: Any) -> tuple[int, int]:
    names = () if shape is None else shape if isinstance(shape, list | tuple) else (shape,)
    given: dict[int, str] = {}
    signs = [0, 0]
    for name in names:
        if not isinstance(name, str) or name not in _SIGNS:
            choices = ", ".join(f'"{choice}"' for choice in _SIGNS)
            raise ValueError(f"shape must be one of {choices}, or a pair of them; got {shape!r}")
        order, sign = _SIGNS[name]
        if given.setdefault(order, name) != name:
            raise ValueError(f'shape cannot be both "{given[order]}" and "{name}"')
        signs[order] = sign
    return signs[0], signs[1]


def _ends(bounds: Any) -> tuple[float, float]:
    try:
        lower, upper = (None, None) if bounds is None else bounds
    except (TypeError, ValueError):
        raise TypeError(
            f"bounds must be a pair, such as (0, 1) or (0, None), got {bounds!r}"
        ) from None
    return (
        -math.inf if lower is None else real_number(lower, "bounds"),
        math.inf if upper is None else real_number(upper, "bounds"),
    )


def _length(period: Any, name: str, axis: Axis) -> float | None:
    if period is None:
        return None
    if axis is NUMBERS:
        return real_number(period, name)
    return attoseconds(checked_duration(period, name)) / attoseconds(axis.time_unit)


def _cyclic(
    start: float, period: float, cycle: State, trend: State | None, domain: Any
) -> _core.Curve:
    base = None if trend is None else curve_from_state(trend)
    return _core.CyclicCurve(start, period, curve_from_state(cycle), base, domain)


FORMS["cyclic"] = _cyclic
