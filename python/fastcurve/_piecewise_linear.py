"""What the piecewise-linear fits share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, floats
from ._fit import Fit


class PiecewiseLinearFit(Fit):
    """Straight segments between vertices. The end segments continue beyond the end vertices."""

    __slots__ = ("_knots", "_values")
    _knots: Floats
    _values: Floats

    @property
    def knots(self) -> Floats:
        """The x of the vertices, ends included."""
        return self._knots.copy()

    @property
    def values(self) -> Floats:
        """The y of the vertices."""
        return self._values.copy()

    @property
    def breakpoints(self) -> Floats:
        """The x at which one segment meets the next: ``knots[1:-1]``."""
        return self.knots[1:-1]

    @property
    def slopes(self) -> Floats:
        """The slope of each segment."""
        with np.errstate(over="ignore"):
            return np.diff(self._values) / np.diff(self._knots)

    @property
    def intercepts(self) -> Floats:
        """The value at x = 0 of each segment's line."""
        with np.errstate(over="ignore"):
            return self._values[:-1] - self._knots[:-1] / np.diff(self._knots) * np.diff(
                self._values
            )

    def segment_errors(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the summed absolute residual of the points under each segment.

        A point on a breakpoint belongs to the segment on its right, and points beyond the ends to
        the end segments. A missing or masked point adds nothing.
        """
        errors = np.abs(self.residuals(x, y)).ravel()
        errors[np.isnan(errors)] = 0.0
        sums = np.bincount(self._segment_of(x).ravel(), errors, len(self._knots) - 1)
        return sums.astype(np.float64, copy=False)

    def _segment_of(self, x: ArrayLike) -> Array:
        return np.asarray(np.searchsorted(self._knots[1:-1], floats(x, "x"), side="right"))

    def _traits(self) -> dict[str, Any]:
        return {"segments": len(self._knots) - 1}
