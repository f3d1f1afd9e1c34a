"""A function of one variable that knows nothing of fitting."""

from typing import Any, overload

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, floats


class Curve:
    """An immutable curve. Call it for its values."""

    __slots__ = ("__weakref__", "_curve")

    def __init__(self, curve: _core.Curve) -> None:
        self._curve = curve

    @overload
    def __call__(self, x: float) -> float: ...
    @overload
    def __call__(self, x: ArrayLike) -> Floats: ...
    def __call__(self, x: Any) -> Any:
        """Return the values in the shape of `x`: a float for a scalar, and NaN for NaN."""
        if type(x) is float:
            return self._curve.at(x)
        return scalar_if_0d(self._curve.evaluate(floats(x, "x")))

    @property
    def domain(self) -> tuple[float, float]:
        """The smallest and largest x of the points used."""
        return self._curve.domain


def scalar_if_0d(values: Floats) -> Any:
    return float(values) if values.ndim == 0 else values
