import inspect
import pickle
from pathlib import Path

import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import has_fit_parameter

import fastcurve as fc
from fastcurve.sklearn import (
    MedianSplineRegressor,
    ModelRegressor,
    PolynomialRegressor,
    SegmentsRegressor,
    SplineRegressor,
)
from fresh_python import run_python

rng = np.random.default_rng(0)
x = rng.uniform(0, 10, 200)
X = x[:, None]
y = np.abs(x - 4) + rng.normal(0, 0.1, 200)
weights = rng.uniform(0.5, 2, 200)

# The function, options for it, and a grid whose last value suits the data best.
KINDS = {
    PolynomialRegressor: (fc.fit_polynomial, {"degree": 4, "ridge": 0.1}, {"degree": [0, 1, 6]}),
    MedianSplineRegressor: (fc.fit_median_spline, {"blocks": 9}, {"blocks": [2, 12]}),
    SegmentsRegressor: (fc.fit_segments, {"segments": 3, "min_points": 9}, {"segments": [1, 2]}),
    SplineRegressor: (fc.fit_spline, {"knots": 9, "degree": 2, "edf": 6}, {"edf": [3, 12]}),
    ModelRegressor: (
        fc.fit_model,
        {"model": "a * abs(x - b) + c", "fixed": {"b": 4}},
        {"model": ["a + b * x", "a * abs(x - b) + c"]},
    ),
}
each_kind = pytest.mark.parametrize("kind", KINDS)
least_squares = pytest.mark.parametrize(
    "kind", [PolynomialRegressor, SegmentsRegressor, SplineRegressor, ModelRegressor]
)


@each_kind
def test_parameters_are_the_functions_options(kind):
    options = inspect.signature(KINDS[kind][0]).parameters
    defaults = {name: option.default for name, option in options.items()}
    takes_weights = "weights" in defaults
    for name in ("x", "y", "weights", "sigma"):
        defaults.pop(name, None)
    if kind is PolynomialRegressor:
        defaults["degree"] = 3
    if kind is ModelRegressor:
        defaults["model"] = "a + b * x"
    assert kind().get_params() == defaults
    assert has_fit_parameter(kind(), "sample_weight") == takes_weights


@each_kind
def test_gives_the_functions_curve_after_clone_and_pickle(kind):
    function, options, _ = KINDS[kind]
    model = pickle.loads(pickle.dumps(clone(kind(**options)).fit(X, y)))
    assert_array_equal(model.predict(X), function(x, y, **options)(x))
    assert model.score(X, y) == pytest.approx(model.curve_.r_squared)
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


@least_squares
def test_robust_is_passed_on(kind):
    spoilt = np.where(np.arange(200) == 7, 99, y)
    assert kind(robust=True).fit(X, spoilt).curve_.is_outlier(x, spoilt)[7]


@least_squares
def test_quantile_and_noise_are_passed_on(kind):
    options = KINDS[kind][1]
    assert np.mean(y <= kind(**options, quantile=0.8).fit(X, y).predict(X)) == pytest.approx(
        0.8, abs=0.04
    )
    with pytest.raises(ValueError, match="noise must be"):
        kind(noise="pink").fit(X, y)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (SplineRegressor, {"shape": ("increasing", "convex"), "bounds": (None, 5)}),
        (SplineRegressor, {"period": 3}),
        (SplineRegressor, {"season": 3}),
        (SegmentsRegressor, {"segments": 3, "jumps": True}),
        (SegmentsRegressor, {"segments": 3, "degree": 0}),
        (ModelRegressor, {"model": "gaussian", "bounds": {"width": (3, None)}}),
    ],
)
def test_forms_of_curve_are_passed_on(kind, options):
    model = pickle.loads(pickle.dumps(clone(kind(**options)).fit(X, y)))
    assert_array_equal(model.predict(X), KINDS[kind][0](x, y, **options)(x))


def test_estimators_of_release_0_1_1_predict_and_fit_again():
    path = Path(__file__).parent / "saved/estimators_v1.pickle"
    at, observed, saved = pickle.loads(path.read_bytes())
    assert len(saved) == 4
    for model, given, predicted in saved:
        assert_allclose(model.predict(at), predicted, rtol=1e-12)
        fresh = type(model)(**given)
        assert (model.get_params(), repr(model)) == (fresh.get_params(), repr(fresh))
        assert_array_equal(
            clone(model).fit(at, observed).predict(at), fresh.fit(at, observed).predict(at)
        )


@least_squares
def test_sample_weight_is_weights(kind):
    function, options, _ = KINDS[kind]
    model = kind(**options).fit(X, y, sample_weight=weights)
    assert_array_equal(model.predict(X), function(x, y, **options, weights=weights)(x))


@each_kind
def test_parallel_search_over_a_pipeline_on_a_data_frame(kind):
    table = pd.DataFrame({"other": weights, "x": x})
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["x"])), kind())
    ((name, values),) = KINDS[kind][2].items()
    name = f"{kind.__name__.lower()}__{name}"
    search = GridSearchCV(pipeline, {name: values}, n_jobs=2, error_score="raise").fit(table, y)
    assert search.best_params_ == {name: values[-1]}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_is_its_column(frame):
    table = frame({"dose": x})
    assert_array_equal(
        PolynomialRegressor().fit(table, y).predict(table), fc.fit_polynomial(x, y, 3)(x)
    )


def test_the_feature_name_is_kept_and_checked():
    model = PolynomialRegressor().fit(pd.DataFrame({"dose": x}), y)
    assert model.feature_names_in_.tolist() == ["dose"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(pd.DataFrame({"time": x}))


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_dates_are_a_feature(zone):
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=9, tz=zone)})
    model = PolynomialRegressor(1).fit(table, 2.0 * np.arange(9))
    assert_allclose(model.predict(table + pd.Timedelta(days=10)), 2.0 * np.arange(10, 19))


def test_omit_leaves_out_missing_rows():
    model = PolynomialRegressor(1, nan_policy="omit")
    model.fit([[0], [1], [np.nan], [3]], [1, 3, 9, np.nan])
    assert_allclose(model.predict([[2], [np.nan]]), [5, np.nan])


def test_masked_rows_are_left_out():
    column = np.ma.masked_equal([[0], [1], [-999], [3], [4]], -999)
    model = PolynomialRegressor(1).fit(column, np.ma.masked_equal([1, 3, 5, -999, 9], -999))
    assert model.curve_.n == 3
    assert_allclose(model.predict(column), [1, 3, np.nan, 7, 9])
    assert model.score(
        list(column), list(np.ma.masked_equal([-9, 3, 0, 7, 9], -9))
    ) == pytest.approx(1)


def test_units_and_unparsed_dates_are_refused():
    model = PolynomialRegressor().fit(X, y)
    for call in [
        lambda: model.predict(X * u.m),
        lambda: model.score(X, y * u.m),
        lambda: clone(model).fit(X, y * u.m),
        lambda: clone(model).fit(X, y, sample_weight=weights / u.m**2),
    ]:
        with pytest.raises(TypeError, match="has a physical unit"):
            call()
    with pytest.raises(TypeError, match="parse dates"):
        model.fit(pd.DataFrame({"day": ["2024-01-01", "2024-01-02"]}), [1, 2])


def test_several_features_are_refused():
    with pytest.raises(ValueError, match="fits one feature, but X has 2"):
        SplineRegressor().fit(np.c_[x, x], y)


def test_without_scikit_learn_the_import_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import fastcurve.sklearn"
    assert "fastcurve[sklearn]" in run_python("-c", code, check=False).stderr


class OnOneColumn:
    """Most of scikit-learn's checks feed several features, which only this keeps from an error."""

    def _only_column(self, x):
        return x[:, min(4, x.shape[1] - 1)]  # the one that their regression data depends on


class Polynomial(OnOneColumn, PolynomialRegressor): ...


class MedianSpline(OnOneColumn, MedianSplineRegressor): ...


class Segments(OnOneColumn, SegmentsRegressor): ...


class Spline(OnOneColumn, SplineRegressor): ...


class Model(OnOneColumn, ModelRegressor): ...


def applicable_checks():
    # The polynomial is a line, because some checks have only two distinct x.
    fixed = [Polynomial(1), MedianSpline(), Segments(1), Spline(smoothing=0.01), Model()]
    choosing = [Segments(), Spline()]
    for model in fixed + choosing:
        for estimator, check in estimator_checks_generator(model):
            name = getattr(check, "func", check).__name__
            # In choosing a fit, a heavier point is a more precise one and not several points.
            if model in fixed or "sample_weight_equivalence" not in name:
                yield pytest.param(estimator, check, id=f"{model}-{name}")


@pytest.mark.parametrize(("estimator", "check"), list(applicable_checks()))
def test_scikit_learns_checks(estimator, check):
    check(estimator)
