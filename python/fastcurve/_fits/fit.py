"""What every fit has."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Floats, floats
from .._input.axis import NUMBERS, Axis, axis_from_state
from .._output.storage import State
from .._output.text import Report, Summarised, brief, facts, report, table
from .curve import Curve
from .forms import curve_from_state


class Fit(Curve, Summarised):
    """A curve fitted to data. It keeps no reference to the data, and saves none of it."""

    __slots__ = ("_fit",)

    def __init__(self, fit: _core.Fit, axis: Axis) -> None:
        self._fit = fit
        self._curve = fit.curve
        self._axis = axis

    @property
    def n(self) -> int:
        """The number of points used."""
        return self._fit.n

    @property
    def rss(self) -> float:
        """The weighted residual sum of squares."""
        return self._fit.rss

    @property
    def edf(self) -> float:
        """The effective degrees of freedom: the trace of the hat matrix."""
        return self._fit.edf

    @property
    def residual_std(self) -> float:
        """``sqrt(rss / (n - edf))``; NaN if ``n == edf``, and a pure number under `sigma`.

        For a robust fit it is the robust scale.
        """
        return self._fit.residual_std

    @property
    def r_squared(self) -> float:
        """The explained share of the variation about the weighted mean; 1 for constant y."""
        return self._fit.r_squared

    def residuals(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return ``y - fit(x)``, with NaN where either is missing or masked."""
        at, observed = self._paired(x, y)
        return self._curve.residuals(at, observed)

    def _inverse(self, y: Floats, within: tuple[float, float] | None, nan: bool) -> Floats | float:
        return _core.inverse(self._fit, y, within, nan)

    def _paired(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Return points as the core's numbers. They have one shape, or one of them is a column."""
        at, observed = self._axis.numbers(x), floats(y, "y")
        of_x, of_y = at.shape, observed.shape
        if not (of_x == of_y or of_x == (*of_y, 1) or of_y == (*of_x, 1)):
            raise ValueError(f"x and y must have the same shape, got {of_x} and {of_y}")
        return at, observed

    def summary(self) -> Report:
        """Return the fit's statistics and parameters as text, which shows as tables."""
        traits = {name: value for name, value in self._all_traits().items() if np.ndim(value) == 0}
        names = ("n", "edf", "rss", "residual_std", "r_squared")
        known = {**traits, "domain": self._domain_text(), **{n: getattr(self, n) for n in names}}
        if self._axis is not NUMBERS:
            known.update(origin=self.origin, time_unit=self._axis.unit_text)
        head = facts(type(self).__name__, known)
        return report([head, table(self._parameters()), *self._notes()])

    def __repr__(self) -> str:
        traits = ", ".join(f"{name}={brief(value)}" for name, value in self._all_traits().items())
        return (
            f"{type(self).__name__}({traits}, n={self.n}, "
            f"domain={self._domain_text()}, rss={self.rss:.4g})"
        )

    def _all_traits(self) -> dict[str, Any]:
        return self._traits()

    def _traits(self) -> dict[str, Any]:
        """Return what sets this kind of fit apart, for its repr and summary."""
        raise NotImplementedError

    def _parameters(self) -> dict[str, Any]:
        """Return the columns of the summary's table."""
        return {}

    def _notes(self) -> list[str]:
        """Return what a reader of the summary must be told."""
        return []

    def _state(self) -> State:
        names = ("n", "rss", "edf", "residual_std", "r_squared", "weighting")
        return {
            **super()._state(),
            "statistics": {name: getattr(self._fit, name) for name in names},
        }

    @classmethod
    def _load(
        cls, state: State, uncertainty: _core.Uncertainty | None = None
    ) -> tuple[_core.Fit, Axis]:
        """Return the parts of a saved fit that every kind has."""
        curve = curve_from_state(state["curve"])
        return _core.Fit(curve, uncertainty, **cls._parts(state)), axis_from_state(state["axis"])

    @classmethod
    def _parts(cls, state: State) -> dict[str, Any]:
        """Return the other arguments of the core's fit. A subclass adds those that it saved."""
        saved = state["statistics"]
        numbers = {name: float(saved[name]) for name in ("rss", "edf", "residual_std", "r_squared")}
        if not (saved["n"] >= 1 and numbers["edf"] >= 0 and numbers["rss"] >= 0):
            raise ValueError("its statistics are out of range")
        plain = _core.Reweighting(None, None)
        return {"n": saved["n"], "weighting": saved["weighting"], "reweighting": plain, **numbers}
