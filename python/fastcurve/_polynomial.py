"""Polynomial least squares."""

from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats
from ._fit import Fit
from ._input import NanPolicy, prepare
from ._options import real_number, whole_number


class PolynomialFit(Fit):
    """The result of `fit_polynomial`."""

    __slots__ = ()
    _fit: _core.PolynomialFit

    @property
    def degree(self) -> int:
        """The degree of the polynomial."""
        return self._fit.degree

    @property
    def ridge(self) -> float:
        """The penalty on the squared coefficients."""
        return self._fit.ridge

    @property
    def coef(self) -> Floats:
        """The coefficients of 1, x, x**2, ... in the data's units; always ``degree + 1`` of them.

        Call the fit for values: when x lies far from zero, no rounded coefficients hold the curve.
        """
        return self._fit.coef

    def _traits(self) -> dict[str, Any]:
        ridge = {"ridge": self.ridge} if self.ridge else {}
        return {"degree": self.degree, **ridge, "coef": self.coef}


def fit_polynomial(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    *,
    ridge: float = 0.0,
    weights: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> PolynomialFit:
    """Fit a polynomial, minimising ``sum(w * (y - p(x))**2) + ridge * sum(coef**2)``.

    Parameters
    ----------
    x, y : array_like
        The points, in any order.
    degree : int
        From 0 to 100. Without ridge, the data needs ``degree + 1`` distinct x.
    ridge : float
        The penalty on every power coefficient, the constant too: the MAP estimate under a
        zero-mean Gaussian prior. It suits x and y of order 1.
    weights : array_like, optional
        They multiply the squared residuals. A zero leaves its row out, whatever the row holds.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error or leaves its row out.

    Returns
    -------
    PolynomialFit

    Examples
    --------
    >>> fit = fit_polynomial([0, 1, 2, 3], [1, 2, 4, 4], 1)
    >>> fit
    PolynomialFit(degree=1, coef=[1.1, 1.1], n=4, domain=(0, 3), rss=0.7)
    """
    degree = whole_number(degree, "degree", 0, _core.MAX_DEGREE)
    data = prepare(x, y, weights, None, nan_policy)
    return PolynomialFit(_core.fit_polynomial(data, degree, real_number(ridge, "ridge")))
