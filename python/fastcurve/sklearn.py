"""scikit-learn regressors over one feature. Each keeps its fit in `curve_`.

>>> from fastcurve.sklearn import PolynomialRegressor
>>> model = PolynomialRegressor(degree=2).fit([[0], [1], [2], [3]], [1, 2, 5, 10])
>>> model.predict([[4]]).round(9)
array([17.])
"""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import Fit, fit_median_spline, fit_polynomial, fit_segments, fit_spline
from ._extras import needs
from ._fits.polynomial import Degree, Through
from ._input.arrays import Array, Floats
from ._input.dates import read_x
from ._input.rows import NanPolicy

with needs("sklearn"):
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

__all__ = ["MedianSplineRegressor", "PolynomialRegressor", "SegmentsRegressor", "SplineRegressor"]

Self = TypeVar("Self", bound="_CurveRegressor")


class _CurveRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """An estimator whose parameters are the options of a fitting function, by the same names."""

    _function: ClassVar[Callable[..., Fit]]
    nan_policy: NanPolicy
    curve_: Fit

    def fit(self: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the curve to X, of shape (n, 1). `sample_weight` multiplies the squared residuals."""
        return self._fit(X, y, weights=sample_weight)

    def predict(self, X: ArrayLike) -> Floats:
        """Return the curve's values at X, of shape (n, 1)."""
        check_is_fitted(self, "curve_")
        values: Floats = self.curve_(self._feature(X, reset=False))
        return values

    def _fit(self: Self, X: ArrayLike, y: ArrayLike, **weights: Any) -> Self:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        x = self._feature(X, reset=True)
        if not np.ma.is_masked(y):  # scikit-learn would drop the mask
            y = column_or_1d(y, warn=True)
        try:
            self.curve_ = type(self)._function(x, y, **self.get_params(deep=False), **weights)
        except ValueError as error:  # in a search, only this tells how large the fold was
            raise ValueError(f"{error} (n_samples={len(x)})") from None
        return self

    def _feature(self, X: Any, *, reset: bool) -> Array:
        """Return the one column of X, as numbers, dates or durations."""
        x = _special_column(X)
        if x is None:
            finite = "allow-nan" if self.nan_policy == "omit" else True
            x = check_array(X, ensure_all_finite=finite, estimator=self, input_name="X")
        validate_data(self, X, reset=reset, skip_check_array=True)
        return self._only_column(x)

    def _only_column(self, x: Array) -> Array:
        if x.shape[1] != 1:
            raise ValueError(
                f"{type(self).__name__} fits one feature, but X has {x.shape[1]}; select a column"
            )
        return x[:, 0]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "curve_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.nan_policy == "omit"
        return tags


def _special_column(X: Any) -> Array | None:
    """Return X if it is one column of what scikit-learn refuses or drops: times, or a mask."""
    if getattr(X, "shape", ())[1:] != (1,) or not hasattr(X, "__array__"):
        return None
    x, mask = read_x(X, "X")
    if mask is not None:
        return np.ma.masked_array(x, mask)
    return x if x.dtype.kind in "mM" else None


class PolynomialRegressor(_CurveRegressor):
    """`fastcurve.fit_polynomial` as an estimator; the parameters are described there."""

    _function = fit_polynomial

    def __init__(
        self,
        degree: Degree = 3,
        *,
        ridge: float = 0.0,
        through: Through | None = None,
        robust: bool = False,
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.degree = degree
        self.ridge = ridge
        self.through = through
        self.robust = robust
        self.nan_policy = nan_policy
        self.time_unit = time_unit


class MedianSplineRegressor(_CurveRegressor):
    """`fastcurve.fit_median_spline` as an estimator; the parameters are described there."""

    _function = fit_median_spline

    def __init__(
        self,
        blocks: int | None = None,
        *,
        threshold: float = 0.0,
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.blocks = blocks
        self.threshold = threshold
        self.nan_policy = nan_policy
        self.time_unit = time_unit

    # scikit-learn reads the signature to learn whether an estimator takes weights.
    def fit(self: Self, X: ArrayLike, y: ArrayLike) -> Self:  # type: ignore[override]
        """Fit the curve to X, of shape (n, 1)."""
        return self._fit(X, y)


class SegmentsRegressor(_CurveRegressor):
    """`fastcurve.fit_segments` as an estimator; the parameters are described there."""

    _function = fit_segments

    def __init__(
        self,
        segments: int | Literal["auto"] = "auto",
        *,
        breakpoints: ArrayLike | None = None,
        min_points: int | None = None,
        robust: bool = False,
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.segments = segments
        self.breakpoints = breakpoints
        self.min_points = min_points
        self.robust = robust
        self.nan_policy = nan_policy
        self.time_unit = time_unit


class SplineRegressor(_CurveRegressor):
    """`fastcurve.fit_spline` as an estimator; the parameters are described there."""

    _function = fit_spline

    def __init__(
        self,
        *,
        knots: int | ArrayLike | None = None,
        degree: int = 3,
        smoothing: float | Literal["auto"] = "auto",
        edf: float | None = None,
        robust: bool = False,
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.knots = knots
        self.degree = degree
        self.smoothing = smoothing
        self.edf = edf
        self.robust = robust
        self.nan_policy = nan_policy
        self.time_unit = time_unit
