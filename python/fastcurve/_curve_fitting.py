"""The C++ class CurveFitting, from Python."""

from typing import Any, overload

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats
from ._input import prepare
from ._options import real_number, whole_number
from ._polynomial import PolynomialFit


class CurveFitting:
    """The polynomial solver: the MAP estimate w, which solves ``(A + lam I) w = T``.

    ``A[i, j] = sum(x**(i + j))`` and ``T[i] = sum(x**i * t)``.

    Parameters
    ----------
    degree : int
        From 0 to 100.

    Examples
    --------
    >>> fitting = CurveFitting(1)
    >>> fitting.MAP([0, 1, 2], [1, 3, 5], lam=0.0)
    >>> fitting.coef, fitting.y(0.5)
    (array([1., 2.]), 2.0)
    """

    __slots__ = ("_fitting",)

    def __init__(self, degree: int) -> None:
        self._fitting = _core.CurveFitting(whole_number(degree, "degree", 0, _core.MAX_DEGREE))

    @property
    def degree(self) -> int:
        """The degree of the polynomial."""
        return self._fitting.degree

    def MAP(self, x: ArrayLike, t: ArrayLike, lam: float = 0.0) -> None:
        """Fit the points (x, t), forgetting earlier ones. Refused input changes nothing."""
        self._fitting.MAP(prepare(x, t, y_name="t"), real_number(lam, "lam"))

    @overload
    def y(self, x: float) -> float: ...
    @overload
    def y(self, x: ArrayLike) -> Floats: ...
    def y(self, x: Any) -> Any:
        """Return the latest fit's values at `x`. Raises RuntimeError if there is none yet."""
        return PolynomialFit(self._fitting.fit)(x)

    @property
    def coef(self) -> Floats:
        """The latest fit's coefficients, in ascending powers of x."""
        return self._fitting.fit.coef

    def __repr__(self) -> str:
        return f"CurveFitting(degree={self.degree})"
