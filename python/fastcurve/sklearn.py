"""scikit-learn regressors over one feature. Each keeps its fit in `curve_`.

>>> from fastcurve.sklearn import PolynomialRegressor
>>> model = PolynomialRegressor(degree=2).fit([[0], [1], [2], [3]], [1, 2, 5, 10])
>>> model.predict([[4]]).round(9)
array([17.])
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import Fit, fit_median_spline, fit_model, fit_polynomial, fit_segments, fit_spline
from ._extras import needs
from ._fits.formula import Start
from ._fits.method import NoiseMode
from ._fits.polynomial import Degree, Through
from ._fits.shapes import Bounds, Shape
from ._fits.spline import Smoothing
from ._input.arrays import Array, Floats, numbers, split_mask
from ._input.dates import read_x
from ._input.rows import NanPolicy, prepare, used_rows

with needs("sklearn"):
    from scipy.sparse import issparse
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.metrics import r2_score
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

__all__ = [
    "MedianSplineRegressor",
    "ModelRegressor",
    "PolynomialRegressor",
    "SegmentsRegressor",
    "SplineRegressor",
]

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

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² over the rows that `fit` would use."""
        check_is_fitted(self, "curve_")
        x, y = self._feature(X, reset=False), self._target(y)
        data, _ = prepare(x, y, sample_weight, None, self.nan_policy, axis=self.curve_._axis)
        used = used_rows(data)
        weights = None if data[2] is None else data[2][used]
        return float(r2_score(data[1][used], self.curve_(x)[used], sample_weight=weights))

    def _fit(self: Self, X: ArrayLike, y: ArrayLike, **weights: Any) -> Self:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        x, y = self._feature(X, reset=True), self._target(y)
        try:
            self.curve_ = type(self)._function(x, y, **self.get_params(deep=False), **weights)
        except ValueError as error:  # in a search, only this tells how large the fold was
            raise ValueError(f"{error} (n_samples={len(x)})") from None
        return self

    def _feature(self, X: Any, *, reset: bool) -> Array:
        """Return the one column of X, as numbers, dates or durations."""
        omit = self.nan_policy == "omit"
        x, mask = (X, None) if issparse(X) else read_x(X, "X", omit)
        if not issparse(x) and x.size and isinstance(x.item(0), str):
            numbers(x, "X")  # refuses it, and says how to parse it
        # scikit-learn would drop a mask, and refuse dates.
        if x.ndim != 2 or (mask is None and x.dtype.kind not in "mM"):
            finite = "allow-nan" if omit else True
            x = check_array(x, ensure_all_finite=finite, estimator=self, input_name="X")
        validate_data(self, X, reset=reset, skip_check_array=True)
        return self._only_column(x if mask is None else np.ma.masked_array(x, mask))

    def _target(self, y: Any) -> Any:
        values, mask = split_mask(y, "y", self.nan_policy == "omit")
        values = column_or_1d(values, warn=True)
        return values if mask is None else np.ma.masked_array(values, mask.ravel())

    def _only_column(self, x: Array) -> Array:
        if x.shape[1] != 1:
            raise ValueError(
                f"{type(self).__name__} fits one feature, but X has {x.shape[1]}; select a column"
            )
        return x[:, 0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle lacks the options that were added after it was made.
        options = inspect.signature(type(self)).parameters.values()
        defaults = {each.name: each.default for each in options if each.default is not each.empty}
        super().__setstate__({**defaults, **state})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "curve_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.nan_policy == "omit"
        return tags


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
        quantile: float | None = None,
        noise: NoiseMode = "auto",
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.degree = degree
        self.ridge = ridge
        self.through = through
        self.robust = robust
        self.quantile = quantile
        self.noise = noise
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
        jumps: bool = False,
        degree: int = 1,
        robust: bool = False,
        quantile: float | None = None,
        noise: NoiseMode = "auto",
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.segments = segments
        self.breakpoints = breakpoints
        self.min_points = min_points
        self.jumps = jumps
        self.degree = degree
        self.robust = robust
        self.quantile = quantile
        self.noise = noise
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
        smoothing: Smoothing = "auto",
        edf: float | None = None,
        shape: Shape | None = None,
        bounds: Bounds | None = None,
        period: Any = None,
        season: Any = None,
        robust: bool = False,
        quantile: float | None = None,
        noise: NoiseMode = "auto",
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.knots = knots
        self.degree = degree
        self.smoothing = smoothing
        self.edf = edf
        self.shape = shape
        self.bounds = bounds
        self.period = period
        self.season = season
        self.robust = robust
        self.quantile = quantile
        self.noise = noise
        self.nan_policy = nan_policy
        self.time_unit = time_unit


class ModelRegressor(_CurveRegressor):
    """`fastcurve.fit_model` as an estimator; the parameters are described there."""

    _function = fit_model

    def __init__(
        self,
        model: str | Callable[..., Any] = "a + b * x",
        *,
        start: Start = None,
        bounds: Mapping[str, tuple[Any, Any]] | None = None,
        fixed: Mapping[str, Any] | None = None,
        robust: bool = False,
        quantile: float | None = None,
        noise: NoiseMode = "auto",
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        self.model = model
        self.start = start
        self.bounds = bounds
        self.fixed = fixed
        self.robust = robust
        self.quantile = quantile
        self.noise = noise
        self.nan_policy = nan_policy
        self.time_unit = time_unit
