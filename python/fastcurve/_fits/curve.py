"""A function of one variable that knows nothing of fitting."""

from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Array, Floats, floats
from .._input.axis import NUMBERS, Axis, axis_from_state
from .._input.options import real_number, whole_number
from .._output.storage import State, Storable
from .forms import curve_from_state

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ORDER = 1000  # every curve's derivative is zero long before this


def derivative_order(order: int) -> int:
    return min(whole_number(order, "order", 0), _MOST_ORDER)


class Curve(Storable, kind="curve"):
    """An immutable curve. Call it for its values.

    If it was fitted to dates or durations, it takes and returns those wherever it means an x, and
    its slopes and integrals are per `time_unit`.
    """

    __slots__ = ("__weakref__", "_axis", "_curve")

    def __init__(self, curve: _core.Curve, axis: Axis) -> None:
        self._curve = curve
        self._axis = axis

    @overload
    def __call__(self, x: float) -> float: ...
    @overload
    def __call__(self, x: ArrayLike) -> Floats: ...
    def __call__(self, x: Any) -> Any:
        """Return the values in the shape of `x`: a float for a scalar, and NaN for NaN."""
        if type(x) is float and self._axis is NUMBERS:
            return self._curve.at(x)
        return self._curve.evaluate(self._axis.numbers(x))

    @property
    def domain(self) -> tuple[Any, Any]:
        """The smallest and largest x of the points used."""
        lower, upper = self._curve.domain
        return self._axis.value(lower), self._axis.value(upper)

    @property
    def origin(self) -> Any:
        """The earliest date used, or a zero duration; None if x held numbers."""
        return self._axis.origin

    @property
    def time_unit(self) -> Any:
        """The duration that counts as 1 in x; None if x held numbers."""
        return self._axis.time_unit

    def derivative(self, order: int = 1) -> "Curve":
        """Return the derivative, which can be called, solved and differentiated in turn.

        At a breakpoint it takes the value on the right.
        """
        return Curve(self._curve.derivative(derivative_order(order)), self._axis)

    def integral(self, a: Any, b: Any) -> float:
        """Return the integral from `a` to `b`."""
        return self._curve.integral(self._axis.number(a, "a"), self._axis.number(b, "b"))

    def solve(self, y: float, *, within: tuple[Any, Any] | None = None) -> Array:
        """Return every x at which the curve equals `y`, ascending.

        A tangent is one root, a flat stretch gives its two ends, and a jump across `y` counts.

        Parameters
        ----------
        y : float
        within : (a, b), optional
            Where to search; by default `domain`. The ends may be infinite.

        Examples
        --------
        >>> import fastcurve as fc
        >>> fit = fc.fit_polynomial([-3, 0, 3], [9, 0, 9], 2)
        >>> fit.solve(4), fit.derivative().solve(0).round(12) + 0
        (array([-2.,  2.]), array([0.]))
        """
        return self._axis.values(self._curve.solve(real_number(y, "y"), self._range(within)))

    def inverse(
        self,
        y: ArrayLike,
        *,
        within: tuple[Any, Any] | None = None,
        outside: Literal["raise", "nan"] = "raise",
    ) -> Any:
        """Return the one x at which the curve takes each `y`, in its shape, and NaN for NaN.

        For a fit, a reading past an end of the curve by at most four standard deviations of the
        noise follows the curve outward.

        Parameters
        ----------
        y : array_like
        within : (a, b), optional
            Where to search; by default `domain`. The ends may be infinite.
        outside : {"raise", "nan"}
            Whether a y that the curve takes at no x, or at several, is a ValueError or gives NaN.

        Examples
        --------
        >>> import fastcurve as fc
        >>> fit = fc.fit_polynomial([-1, 0, 3], [1, 0, 9], 2)
        >>> fit.inverse([4, 0.25, 16], outside="nan")
        array([ 2., nan, nan])
        """
        if outside not in ("raise", "nan"):
            raise ValueError(f'outside must be "raise" or "nan", got {outside!r}')
        x = self._inverse(floats(y, "y"), self._range(within), outside == "nan")
        return self._axis.value(x) if isinstance(x, float) else self._axis.values(x)

    def plot(
        self, x: ArrayLike | None = None, y: ArrayLike | None = None, **options: Any
    ) -> "Axes":
        """Draw the curve, and the points if they are given, with `fastcurve.plot.curve`."""
        from ..plot import curve

        return curve(self, x, y, **options)

    def _inverse(self, y: Floats, within: tuple[float, float] | None, nan: bool) -> Floats | float:
        return self._curve.inverse(y, within, nan)

    def _x_meaning(self) -> str:
        """Return what the number x counts, if the user's x held dates or durations."""
        if self._axis is NUMBERS:
            return ""
        since = f" since {self.origin}" if isinstance(self.origin, np.datetime64) else ""
        name = str(self._axis.unit_text)
        units = f"{name}s" if name.isalpha() else f"units of {name}"
        return f"{units}{since.removesuffix('.000000').removesuffix('T00:00:00')}"

    def _range(self, within: Any) -> tuple[float, float] | None:
        return None if within is None else self._axis.interval(within, "within")

    def _domain_text(self) -> str:
        ends = [f"{end:.10g}" if self._axis is NUMBERS else str(end) for end in self.domain]
        return f"({', '.join(end.removesuffix('.000000') for end in ends)})"

    def __repr__(self) -> str:
        return f"{type(self).__name__}(domain={self._domain_text()})"

    def _state(self) -> State:
        return {"axis": self._axis.state(), "curve": self._curve.state()}

    @classmethod
    def _from_state(cls, state: State) -> "Curve":
        return cls(curve_from_state(state["curve"]), axis_from_state(state["axis"]))
