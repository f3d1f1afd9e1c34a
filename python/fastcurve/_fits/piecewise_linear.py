"""What the piecewise-linear fits share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._extras import needs
from .._input.arrays import Array, Floats
from .._input.axis import Axis
from .._output.storage import State, stored_array
from .fit import Fit


class PiecewiseLinearFit(Fit):
    """Straight segments between vertices. The end segments continue beyond the end vertices."""

    __slots__ = ("_knots", "_values")
    _curve: _core.PiecewisePolynomial

    def __init__(self, fit: _core.Fit, axis: Axis, knots: Floats, values: Floats) -> None:
        super().__init__(fit, axis)
        self._knots = knots
        self._values = values

    @property
    def knots(self) -> Array:
        """The x of the vertices: the ends, each bend, and both sides of each jump."""
        return self._axis.values(self._knots.copy())

    @property
    def values(self) -> Floats:
        """The y of the vertices."""
        return self._values.copy()

    @property
    def breakpoints(self) -> Array:
        """The x at which one segment ends and the next starts."""
        return self._axis.values(self._edges()[1:-1])

    @property
    def slopes(self) -> Floats:
        """The slope of each segment."""
        return _core.slopes_of(self._knots, self._values)

    @property
    def intercepts(self) -> Floats:
        """The value at x = 0, or at `origin`, of each segment's line."""
        return _core.intercepts_of(self._knots, self._values)

    def segment_errors(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the summed absolute residual of the points under each segment.

        A point on a breakpoint belongs to the segment on its right, and points beyond the ends to
        the end segments. A missing or masked point adds nothing.
        """
        return self._curve.piece_errors(*self._paired(x, y))

    def to_scipy(self) -> Any:
        """Return the curve as a `scipy.interpolate.BSpline` of degree 1.

        For dates, its variable is ``(x - origin) / time_unit``.
        """
        with needs("scipy"):
            from scipy.interpolate import BSpline

        return BSpline(np.pad(self._knots, 1, mode="edge"), self.values, 1)

    def _edges(self) -> Floats:
        """Return the ends, with each breakpoint once between them."""
        knots = self._knots
        return np.concatenate([knots[:1], np.unique(knots[1:-1]), knots[-1:]])

    def _segment_of(self, x: ArrayLike) -> Array:
        return np.asarray(np.searchsorted(self._edges()[1:-1], self._axis.numbers(x), side="right"))

    def _traits(self) -> dict[str, Any]:
        return {"segments": len(self._edges()) - 1}

    def _parameters(self) -> dict[str, Any]:
        knots = self._axis.values(self._edges())
        return {
            "from": knots[:-1],
            "to": knots[1:],
            "slope": self.slopes,
            "intercept": self.intercepts,
        }

    def _state(self) -> State:
        return {**super()._state(), "knots": self._knots.tolist(), "values": self._values.tolist()}

    @staticmethod
    def _load_vertices(state: State, jumps: int = 0) -> tuple[Floats, Floats]:
        """Return the saved vertices, of which this many pairs share an x."""
        pieces = len(state["curve"]["origins"])
        knots = stored_array(state, "knots", pieces + 1 + jumps)
        values = stored_array(state, "values", len(knots))
        if not (
            np.isfinite([knots, values]).all()
            and (knots[1:] >= knots[:-1]).all()
            and knots[1] > knots[0]
            and (jumps > 0 or knots[-1] > knots[-2])
            and len(np.unique(knots[1:-1])) == len(_core.slopes_of(knots, values)) - 1 == pieces - 1
        ):
            raise ValueError("its vertices must be finite and ascending")
        return knots, values
