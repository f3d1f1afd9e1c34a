"""The C++ class CurveFitting, from Python."""

from typing import Any, overload

from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Floats
from .._input.axis import NUMBERS
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.storage import State, Storable
from .method import NoiseMode, shared_options
from .polynomial import PolynomialFit, polynomial_model


def _mode(noise: NoiseMode) -> int:
    return shared_options(NUMBERS, False, None, noise)[2]


class CurveFitting(Storable, kind="curve_fitting"):
    """The polynomial solver: the MAP estimate w, which solves ``(A + lam I) w = T``.

    ``A[i, j] = sum(x**(i + j))`` and ``T[i] = sum(x**i * t)``. It keeps only those sums, so it can
    take any amount of data in chunks. It takes numbers, not dates. Refused input changes nothing.

    Parameters
    ----------
    degree : int
        From 0 to 100.
    noise : {"auto", "independent", "correlated"}
        As for `fit_polynomial`. It governs `add` and `solve`; `MAP` is the textbook method.

    Examples
    --------
    >>> fitting = CurveFitting(1)
    >>> fitting.MAP([0, 1, 2], [1, 3, 5], lam=0.0)
    >>> fitting.coef, fitting.y(0.5)
    (array([1., 2.]), 2.0)
    >>> fitting.add([3, 4], [7, 9])
    >>> fitting.solve().n
    5
    """

    __slots__ = ("_fitting", "_noise")

    def __init__(self, degree: int, *, noise: NoiseMode = "auto") -> None:
        degree = whole_number(degree, "degree", 0, _core.MAX_DEGREE)
        self._fitting = _core.CurveFitting(degree, _mode(noise), None, None)
        self._noise = noise

    @property
    def degree(self) -> int:
        """The degree of the polynomial."""
        return self._fitting.degree

    @property
    def n(self) -> int:
        """The number of points taken in so far."""
        return self._fitting.n

    def MAP(self, x: ArrayLike, t: ArrayLike, lam: float = 0.0) -> None:
        """Forget earlier points, add the points (x, t), and solve."""
        data, _ = prepare(x, t, y_name="t", axis=NUMBERS)
        self._fitting.MAP(data, real_number(lam, "lam"))

    def add(
        self,
        x: ArrayLike,
        t: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        sigma: ArrayLike | None = None,
        nan_policy: NanPolicy = "raise",
    ) -> None:
        """Take in more points: any number, in any order and over any range."""
        data, _ = prepare(x, t, weights, sigma, nan_policy, y_name="t", axis=NUMBERS)
        self._fitting.add(data, "t")

    def merge(self, other: "CurveFitting") -> None:
        """Take in all that `other`, of the same degree and noise, has taken in."""
        if not isinstance(other, CurveFitting):
            raise TypeError(f"other must be a CurveFitting, got {type(other).__name__}")
        self._fitting.merge(other._fitting)

    def solve(self, lam: float = 0.0) -> PolynomialFit:
        """Return the fit to all the points so far. Adding may go on."""
        shared = shared_options(NUMBERS, False, None, "auto")
        model = polynomial_model(NUMBERS, shared, self.degree, real_number(lam, "lam"), None)
        return PolynomialFit(self._fitting.solve(model), NUMBERS)

    @overload
    def y(self, x: float) -> float: ...
    @overload
    def y(self, x: ArrayLike) -> Floats: ...
    def y(self, x: Any) -> Any:
        """Return the latest fit's values at `x`. Raises RuntimeError if there is none yet."""
        return self._latest()(x)

    @property
    def coef(self) -> Floats:
        """The latest fit's coefficients, in ascending powers of x."""
        return self._fitting.fit.coef

    def _latest(self) -> PolynomialFit:
        return PolynomialFit(self._fitting.fit, NUMBERS)

    def __repr__(self) -> str:
        return f"CurveFitting(degree={self.degree}, n={self.n})"

    def _state(self) -> State:
        summary = self._fitting.summary()
        return {
            "degree": self.degree,
            "noise": self._noise,
            "summary": None if summary is None else summary.state(),
            "fit": self._latest()._state() if self._fitting.has_fit else None,
        }

    @classmethod
    def _from_state(cls, state: State) -> "CurveFitting":
        summary, fit = state["summary"], state["fit"]
        loaded = cls(state["degree"], noise=state.get("noise", "independent"))
        loaded._fitting = _core.CurveFitting(
            loaded.degree,
            _mode(loaded._noise),
            None if summary is None else _core.SummaryState(**{"residuals": [], **summary}),
            None if fit is None else PolynomialFit._from_state(fit)._fit,
        )
        return loaded
