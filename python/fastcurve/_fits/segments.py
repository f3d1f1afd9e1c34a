"""Continuous piecewise-linear least squares."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Array, Floats
from .._input.axis import Axis
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.storage import State, stored_array
from .._output.text import table
from .least_squares import LeastSquaresFit
from .method import NoiseMode, Shared, method, shared_options
from .piecewise_linear import PiecewiseLinearFit

Segments = int | Literal["auto"]

_MOST_MIN_POINTS = 2**63 - 1  # what the core's integer holds


class SegmentsFit(PiecewiseLinearFit, LeastSquaresFit, kind="segments"):
    """The result of `fit_segments`. Its errors and bands allow for searched breakpoints."""

    __slots__ = ()
    _fit: _core.SegmentsFit

    def __init__(self, fit: _core.SegmentsFit, axis: Axis) -> None:
        super().__init__(fit, axis, fit.knots, fit.values)

    @property
    def slope_stderr(self) -> Floats:
        """The standard error of each of `slopes`."""
        return self._fit.standard_errors[: len(self._knots) - 1]

    @property
    def breakpoint_stderr(self) -> Floats:
        """The standard error of each of `breakpoints`, in `time_unit` for dates; 0 if it was given.

        It understates the doubt about a weak bend, so take intervals from `breakpoint_intervals`.
        """
        return self._fit.standard_errors[len(self._knots) - 1 :]

    def breakpoint_intervals(self, level: float = 0.95) -> Array:
        """Return ``(lower, upper)`` for each breakpoint, in shape ``(len(breakpoints), 2)``.

        They come from the profile likelihood, so they need not be symmetric. One that reaches
        another knot says that the data hardly shows a bend. A given breakpoint is both its ends.

        Examples
        --------
        >>> fit = fit_segments(range(10), [0, 1.1, 1.9, 3.1, 3.9, 4.1, 3.9, 4.1, 3.9, 4.1], 2)
        >>> fit.breakpoint_intervals().round(1)
        array([[3.5, 4.4]])
        """
        ends = self._fit.breakpoint_intervals(real_number(level, "level"))
        return self._axis.values(ends.reshape(-1, 2))

    def _traits(self) -> dict[str, Any]:
        return {**super()._traits(), "breakpoints": self.breakpoints}

    def _parameters(self) -> dict[str, Any]:
        columns = super()._parameters()
        intercepts = columns.pop("intercept")
        return {**columns, "stderr": self.slope_stderr, "intercept": intercepts}

    def _notes(self) -> list[str]:
        if not len(self._fit.profile):
            return super()._notes()
        lower, upper = self.breakpoint_intervals().T
        columns = {"breakpoint": self.breakpoints, "stderr": self.breakpoint_stderr}
        return [table({**columns, "95% from": lower, "to": upper}), *super()._notes()]

    def _state(self) -> State:
        return {**super()._state(), "profile": self._fit.profile.tolist()}

    @classmethod
    def _from_state(cls, state: State) -> "SegmentsFit":
        knots, values = cls._load_vertices(state)
        fit, axis = cls._load(state, cls._load_uncertainty(state, 2 * len(knots) - 3, 0))
        return cls(_core.SegmentsFit(fit, knots, values, stored_array(state, "profile")), axis)


def segments_model(
    axis: Axis,
    shared: Shared,
    segments: Segments,
    breakpoints: ArrayLike | None,
    min_points: int | None,
) -> _core.SegmentsModel:
    count = _segment_count(segments)
    points = 0 if min_points is None else whole_number(min_points, "min_points", 2)
    fixed = None if breakpoints is None else _given_breakpoints(breakpoints, axis)
    return _core.SegmentsModel(shared, count, fixed, min(points, _MOST_MIN_POINTS))


@method(segments_model, SegmentsFit)
def fit_segments(
    x: ArrayLike,
    y: ArrayLike,
    segments: Segments = "auto",
    *,
    breakpoints: ArrayLike | None = None,
    min_points: int | None = None,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    robust: bool = False,
    quantile: float | None = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> SegmentsFit:
    """Fit joined straight segments by least squares, and find where the slope changes.

    The search is deterministic and needs no start. A breakpoint may lie between the data's x.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. x may hold dates or durations.
    segments : int or "auto"
        From 1 to 100. "auto" chooses by an information criterion.
    breakpoints : array_like, optional
        Fixes the breakpoints instead of searching. They lie strictly within the range of x.
    min_points : int, optional
        The distinct x that each searched segment must cover, its ends included; at least 2. The
        default is 5, or less if the data has under 5 for each segment.
    weights, sigma, robust, quantile, noise, nan_policy, time_unit
        As for `fit_polynomial`.

    Returns
    -------
    SegmentsFit

    Examples
    --------
    >>> x = np.arange(20.0)
    >>> fit = fit_segments(x, np.abs(x - 7.25))
    >>> fit.breakpoints, fit.slopes
    (array([7.25]), array([-1.,  1.]))
    """
    data, axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(axis, robust, quantile, noise)
    model = segments_model(axis, shared, segments, breakpoints, min_points)
    return SegmentsFit(model.fit(data), axis)


def _segment_count(segments: Segments) -> int:
    """Return the core's number for `segments`, which is 0 for "auto"."""
    if isinstance(segments, str):
        if segments != "auto":
            raise TypeError(f'segments must be an integer or "auto", got {segments!r}')
        return 0
    if isinstance(segments, list | tuple) or np.ndim(segments) > 0:
        raise TypeError(
            f'segments must be an integer or "auto", got {segments!r}; '
            "to fix the breakpoints, pass breakpoints=..."
        )
    return whole_number(segments, "segments", 1, _core.MOST_SEGMENTS)


def _given_breakpoints(breakpoints: ArrayLike, axis: Axis) -> Floats:
    numbers = axis.numbers(breakpoints, "breakpoints")
    if numbers.ndim > 1:
        raise ValueError(f"breakpoints must be one-dimensional, got shape {numbers.shape}")
    return numbers.reshape(-1)
