"""Straight segments or flat levels, by least squares."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Array, Floats
from .._input.axis import Axis
from .._input.options import flag, real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.storage import State, stored_array
from .._output.text import table
from .least_squares import LeastSquaresFit
from .method import NoiseMode, Shared, method, shared_options
from .piecewise_linear import PiecewiseLinearFit

Segments = int | Literal["auto"]

_MOST_MIN_POINTS = 2**63 - 1  # what the core's integer holds
_FORMS = _JOINED, _JUMPING, _FLAT = "joined", "jumping", "flat"  # in the core's order


class SegmentsFit(PiecewiseLinearFit, LeastSquaresFit, kind="segments"):
    """The result of `fit_segments`. Its errors and bands allow for searched breakpoints."""

    __slots__ = ()
    _fit: _core.SegmentsFit

    def __init__(self, fit: _core.SegmentsFit, axis: Axis) -> None:
        super().__init__(fit, axis, fit.knots, fit.values)

    @property
    def levels(self) -> Floats:
        """Each segment's value in its middle, which for ``degree=0`` is its level."""
        return self._fit.levels

    @property
    def jumps(self) -> Floats:
        """By how much the curve rises at each of `breakpoints`; 0 at a bend."""
        return self._fit.jumps

    @property
    def slope_stderr(self) -> Floats:
        """The standard error of each of `slopes`."""
        errors = self._errors()[0]
        return np.zeros_like(errors) if self._form == _FLAT else errors

    @property
    def jump_stderr(self) -> Floats:
        """The standard error of each of `jumps`; 0 at a bend."""
        return self.jumps if self._form == _JOINED else self._errors()[2]

    @property
    def breakpoint_stderr(self) -> Floats:
        """The standard error of each of `breakpoints`, in `time_unit` for dates; 0 if it was given.

        It understates the doubt about a weak bend, so take intervals from `breakpoint_intervals`.
        """
        return self._errors()[1]

    def breakpoint_intervals(self, level: float = 0.95) -> Array:
        """Return ``(lower, upper)`` for each breakpoint, in shape ``(len(breakpoints), 2)``.

        They come from the profile likelihood, so they need not be symmetric. One that reaches
        another knot says that the data hardly shows a bend. That of a jump runs from one x of the
        data to about another. A given breakpoint is both its ends.

        Examples
        --------
        >>> fit = fit_segments(range(10), [0, 1.1, 1.9, 3.1, 3.9, 4.1, 3.9, 4.1, 3.9, 4.1], 2)
        >>> fit.breakpoint_intervals().round(1)
        array([[3.5, 4.4]])
        """
        ends = self._fit.breakpoint_intervals(real_number(level, "level"))
        return self._axis.values(ends.reshape(-1, 2))

    @property
    def _form(self) -> str:
        return _FORMS[self._fit.form]

    def _errors(self) -> list[Floats]:
        """Return the errors of the slopes or levels, of the breakpoints, and of the jumps."""
        count = len(self._fit.levels)
        return np.split(self._fit.standard_errors, [count, 2 * count - 1])

    def _traits(self) -> dict[str, Any]:
        return {**super()._traits(), "breakpoints": self.breakpoints}

    def _parameters(self) -> dict[str, Any]:
        columns = super()._parameters()
        intercepts = columns.pop("intercept")
        if self._form == _FLAT:
            del columns["slope"]
            return {**columns, "level": self.levels, "stderr": self._errors()[0]}
        return {**columns, "stderr": self.slope_stderr, "intercept": intercepts}

    def _notes(self) -> list[str]:
        columns: dict[str, Any] = {}
        if len(self._fit.profile):
            lower, upper = self.breakpoint_intervals().T
            columns = {"stderr": self.breakpoint_stderr, "95% from": lower, "to": upper}
        if self.jumps.any():
            columns |= {"jump": self.jumps, "jump stderr": self.jump_stderr}
        breaks = [table({"breakpoint": self.breakpoints, **columns})] if columns else []
        return [*breaks, *super()._notes()]

    def _state(self) -> State:
        return {**super()._state(), "profile": self._fit.profile.tolist(), "form": self._form}

    @classmethod
    def _from_state(cls, state: State) -> "SegmentsFit":
        form = state.get("form", _JOINED)
        if form not in _FORMS:
            raise ValueError(f"its form must be one of {_FORMS}")
        count = len(state["curve"]["origins"])
        jumps = 0 if form == _JOINED else max(0, len(state["knots"]) - count - 1)
        knots, values = cls._load_vertices(state, jumps)
        errors = 2 * count - 1 if form == _JOINED else 3 * count - 2
        fit, axis = cls._load(state, cls._load_uncertainty(state, errors, 0))
        profile = stored_array(state, "profile")
        return cls(_core.SegmentsFit(fit, knots, values, profile, _FORMS.index(form)), axis)


def segments_model(
    axis: Axis,
    shared: Shared,
    segments: Segments,
    breakpoints: ArrayLike | None,
    min_points: int | None,
    jumps: bool,
    degree: int,
) -> _core.SegmentsModel:
    degree = whole_number(degree, "degree", 0, 1)
    count = _segment_count(segments, _core.MOST_SEGMENTS if degree else _core.MOST_LEVELS)
    points = 0 if min_points is None else whole_number(min_points, "min_points", degree + 1)
    fixed = None if breakpoints is None else _given_breakpoints(breakpoints, axis)
    points = min(points, _MOST_MIN_POINTS)
    return _core.SegmentsModel(shared, count, fixed, points, flag(jumps, "jumps"), degree)


@method(segments_model, SegmentsFit)
def fit_segments(
    x: ArrayLike,
    y: ArrayLike,
    segments: Segments = "auto",
    *,
    breakpoints: ArrayLike | None = None,
    min_points: int | None = None,
    jumps: bool = False,
    degree: int = 1,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    robust: bool = False,
    quantile: float | None = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> SegmentsFit:
    """Fit straight segments or flat levels by least squares, and find where they change.

    The search is deterministic and needs no start. A breakpoint may lie between the data's x.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. x may hold dates or durations.
    segments : int or "auto"
        From 1 to 100, or to 10,000 for levels. "auto" chooses by an information criterion.
    breakpoints : array_like, optional
        Fixes the breakpoints instead of searching. They lie strictly within the range of x.
    min_points : int, optional
        The distinct x that each searched segment must cover, its ends included; at least
        ``degree + 1``. By default a line covers 5, unless fewer fit clearly better.
    jumps : bool
        Whether a break may be a jump as well as a bend, whichever the data support.
    degree : {1, 0}
        0 gives flat levels with jumps between them.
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
    >>> fit = fit_segments(x, 3.0 * (x > 11), degree=0)
    >>> fit.breakpoints, fit.levels
    (array([11.5]), array([0., 3.]))
    """
    data, axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(axis, robust, quantile, noise)
    model = segments_model(axis, shared, segments, breakpoints, min_points, jumps, degree)
    return SegmentsFit(model.fit(data), axis)


def _segment_count(segments: Segments, most: int) -> int:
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
    return whole_number(segments, "segments", 1, most)


def _given_breakpoints(breakpoints: ArrayLike, axis: Axis) -> Floats:
    numbers = axis.numbers(breakpoints, "breakpoints")
    if numbers.ndim > 1:
        raise ValueError(f"breakpoints must be one-dimensional, got shape {numbers.shape}")
    return numbers.reshape(-1)
