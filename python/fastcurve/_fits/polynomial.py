"""Polynomial least squares."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Floats
from .._input.axis import Axis
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.equation import polynomial_python, polynomial_text
from .._output.storage import State, stored_array
from .answers import ParametricFit
from .method import NoiseMode, Shared, method, shared_options

if TYPE_CHECKING:
    from numpy.polynomial import Chebyshev

Degree = int | Literal["auto"]
Through = Iterable[tuple[Any, float]]

_TOLERABLE_COEF_ERROR = 1e-9  # about the last digit that a summary prints


class PolynomialFit(ParametricFit, kind="polynomial"):
    """The result of `fit_polynomial`."""

    __slots__ = ()
    _fit: _core.PolynomialFit

    @property
    def degree(self) -> int:
        """The degree of the polynomial, given or chosen."""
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

    @property
    def cov(self) -> Floats:
        """The covariance of `coef`: ``s**2 * inv(A + ridge * I)``, within what `through` allows.

        ``s`` is `residual_std`, or 1 if `sigma` was given.
        """
        return self._fit.covariance.reshape(self.degree + 1, -1)

    @property
    def stderr(self) -> Floats:
        """The standard errors of `coef`; finite even where their squares in `cov` overflow."""
        return self._fit.standard_errors

    def to_numpy(self) -> "Chebyshev":
        """Return the curve as a `numpy.polynomial.Chebyshev` over `domain`.

        For dates, its variable is ``(x - origin) / time_unit``.

        Raises
        ------
        ValueError
            If that form cannot hold the curve, as with a far outlier in x at a high degree.
        """
        from numpy.polynomial import Chebyshev

        lower, upper = self._curve.domain
        if lower == upper:
            reach = max(1.0, abs(lower) / 2)
            lower, upper = lower - reach, upper + reach
        return Chebyshev(self._fit.chebyshev_coef((lower, upper)), domain=[lower, upper])

    def _traits(self) -> dict[str, Any]:
        ridge = {"ridge": self.ridge} if self.ridge else {}
        return {"degree": self.degree, **ridge, "coef": self.coef}

    def _parameters(self) -> dict[str, Any]:
        terms = ["1", "x", *(f"x^{power}" for power in range(2, self.degree + 1))]
        return {"term": terms[: self.degree + 1], "coef": self.coef, "stderr": self.stderr}

    def _equation_text(self, digits: int) -> str:
        return polynomial_text(self._curve, self.degree, digits)

    def _equation_python(self) -> str:
        return polynomial_python(self._curve, self.degree)

    def _notes(self) -> list[str]:
        if self._fit.coef_error() <= _TOLERABLE_COEF_ERROR:
            return super()._notes()
        return [
            *super()._notes(),
            "Rounded, these coefficients cannot hold the curve: their terms cancel, as when x is\n"
            "far from zero. Call the fit for values, or centre x before fitting.",
        ]

    def _state(self) -> State:
        return {**super()._state(), "coef": self.coef.tolist(), "ridge": self.ridge}

    @classmethod
    def _from_state(cls, state: State) -> "PolynomialFit":
        coef = stored_array(state, "coef")
        fit, axis = cls._load(state, cls._load_uncertainty(state, len(coef), len(coef) ** 2))
        return cls(_core.PolynomialFit(fit, coef, state["ridge"]), axis)


def polynomial_model(
    axis: Axis, shared: Shared, degree: Degree, ridge: float, through: Through | None
) -> _core.PolynomialModel:
    if type(degree) is int and type(ridge) is float and through is None and shared[3] is None:
        return _kept_model(shared, degree, ridge)
    points = () if through is None else _through_points(through, axis)
    return _new_model(shared, degree, ridge, points)


def _new_model(
    shared: Shared, degree: Degree, ridge: float, points: Sequence[tuple[float, float]] = ()
) -> _core.PolynomialModel:
    return _core.PolynomialModel(
        shared, *_highest_degree(degree), real_number(ridge, "ridge"), points
    )


# Making a model takes a quarter of the time of a small fit.
_kept_model = lru_cache(maxsize=32)(_new_model)


@method(polynomial_model, PolynomialFit)
def fit_polynomial(
    x: ArrayLike,
    y: ArrayLike,
    degree: Degree,
    *,
    ridge: float = 0.0,
    through: Through | None = None,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    robust: bool = False,
    quantile: float | None = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> PolynomialFit:
    """Fit a polynomial, minimising ``sum(w * (y - p(x))**2) + ridge * sum(coef**2)``.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. x may hold dates or durations.
    degree : int or "auto"
        From 0 to 100. Without ridge, the data needs a distinct x for each free coefficient.
        "auto" chooses among 0 to 15 by an information criterion.
    ridge : float
        The penalty on every power coefficient, the constant too: the MAP estimate under a
        zero-mean Gaussian prior. It suits x and y of order 1; for a merely smooth curve, use
        ``degree="auto"`` or `fit_spline`.
    through : sequence of (x, y), optional
        Points that the curve passes through exactly. Each takes one degree of freedom.
    weights : array_like, optional
        They multiply the squared residuals. A zero leaves its row out, whatever the row holds.
    sigma : float or array_like, optional
        Instead of weights, each point's known standard deviation. Errors then rest on it, and not
        on the residuals.
    robust : bool
        Whether to set outliers aside. `is_outlier` then tells which they are.
    quantile : float, optional
        Between 0 and 1: fit the curve with this share of the points below it. Not with `robust`.
    noise : {"auto", "independent", "correlated"}
        What errors, bands and automatic choices assume. "auto" takes the noise as independent and
        even unless the data clearly show otherwise; "correlated" also takes slow wander for noise.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error or leaves its row out.
    time_unit : timedelta64, optional
        For dates and durations, the length that counts as 1; one day by default.

    Returns
    -------
    PolynomialFit

    Examples
    --------
    >>> fit = fit_polynomial([0, 1, 2, 3], [1, 2, 4, 4], 1)
    >>> fit
    PolynomialFit(degree=1, coef=[1.1, 1.1], n=4, domain=(0, 3), rss=0.7)
    >>> fit.stderr.round(4)
    array([0.495 , 0.2646])
    """
    data, axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(axis, robust, quantile, noise)
    return PolynomialFit(polynomial_model(axis, shared, degree, ridge, through).fit(data), axis)


def _highest_degree(degree: Degree) -> tuple[int, bool]:
    """Return the degree to sum up to, and whether a lower one may be chosen."""
    if isinstance(degree, str):
        if degree != "auto":
            raise TypeError(f'degree must be an integer or "auto", got {degree!r}')
        return _core.MOST_AUTO_DEGREE, True
    return whole_number(degree, "degree", 0, _core.MAX_DEGREE), False


def _through_points(through: Through, axis: Axis) -> list[tuple[float, float]]:
    try:
        pairs = [(x, y) for x, y in through]
    except (TypeError, ValueError):
        raise TypeError(
            f"through must be a list of pairs, such as [(0, 0)], got {through!r}"
        ) from None
    return [(axis.number(x, "x in through"), real_number(y, "y in through")) for x, y in pairs]
