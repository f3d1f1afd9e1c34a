"""What holds for every kind of fit."""

import copy
import gc
import pickle
import weakref
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import simpson

import fastcurve as fc
from kinds import assert_same_fit, rising_data

X, Y = rising_data()
W = np.random.default_rng(1).uniform(0.5, 2, len(X))
GRID = np.linspace(0.5, 9.5, 19)
seeds = st.integers(0, 10**6)
few = settings(max_examples=12)


def is_increasing(fitter):
    return "shape" in getattr(fitter, "keywords", {})


@pytest.fixture(scope="session")
def fit(fitter):
    return fitter(X, Y)


def test_statistics_follow_their_definitions(fit):
    residuals = Y - fit(X)
    assert (fit.n, fit.domain, fit.origin) == (len(X), (X.min(), X.max()), None)
    assert_allclose(fit.residuals(X, Y), residuals)
    if getattr(fit, "robust", False):  # its sums leave out some of the largest residuals
        assert 0.7 < fit.rss / (residuals @ residuals) < 1 + 1e-9
        return
    assert_allclose(fit.rss, residuals @ residuals, rtol=1e-9)
    assert_allclose(fit.residual_std, np.sqrt(fit.rss / (fit.n - fit.edf)))
    assert_allclose(1 - fit.r_squared, fit.rss / (len(Y) * Y.var()))


def test_weighted_statistics_follow_their_definitions(weighted_fitter):
    fit = weighted_fitter(X, Y, weights=W, robust=False)
    assert_allclose(fit.rss, W @ (Y - fit(X)) ** 2, rtol=1e-9)
    assert_allclose(1 - fit.r_squared, fit.rss / (W @ (Y - np.average(Y, weights=W)) ** 2))


def test_constant_y_is_fitted_perfectly(fitter):
    fit = fitter(X, np.full(len(X), 0.1))
    assert fit.r_squared == 1
    assert_allclose(fit(GRID), 0.1, rtol=1e-14)
    assert_array_equal(fit.solve(0.1), fit.domain)


def test_values_take_the_shape_of_x(fit):
    assert type(fit(3)) is float
    assert fit(np.ones((2, 0, 3))).shape == (2, 0, 3)
    assert_array_equal(fit([[1, np.nan]]), [[fit(1), np.nan]])


def test_fit_keeps_no_reference_to_the_data(fitter):
    x, y = rising_data()
    fit, watched = fitter(x, y), [weakref.ref(x), weakref.ref(y)]
    before = fit(GRID)
    x[:] = y[:] = 0
    del x, y
    gc.collect()
    assert [reference() for reference in watched] == [None, None]
    assert_array_equal(fit(GRID), before)


def test_derivative_is_the_slope(fit):
    at = GRID + 0.0123
    assert_allclose(fit.derivative()(at), (fit(at + 1e-6) - fit(at - 1e-6)) / 2e-6, rtol=1e-6)
    assert_allclose(fit.derivative(2)(at), fit.derivative().derivative()(at))
    assert_array_equal(fit.derivative(0)(at), fit(at))
    if not isinstance(fit, fc.FormulaFit):  # the others are made of polynomials
        assert_array_equal(fit.derivative(10**20)([1.0, np.nan]), [0, np.nan])


def test_integral_is_the_area(fit):
    dense = np.linspace(-1, 12, 20_001)
    assert_allclose(fit.integral(-1, 12), simpson(fit(dense), x=dense), rtol=1e-7)
    assert fit.integral(12, -1) == -fit.integral(-1, 12)
    assert_allclose(fit.derivative().integral(2, 7), fit(7) - fit(2))


def test_solve_and_inverse_undo_the_fit(fit):
    assert_allclose(fit.inverse(fit(GRID)), GRID, rtol=1e-12)
    assert_allclose(fit.solve(fit(4.2)), [4.2], rtol=1e-12)
    assert_allclose(fit.solve(fit(10.5), within=(5, 11)), [10.5], rtol=1e-12)
    assert_allclose(fit.inverse(fit(fit.domain)), fit.domain, rtol=1e-12)
    assert fit.solve(1e3).shape == (0,)
    assert type(fit.inverse(10)) is float
    assert np.isnan(fit.inverse([np.nan, 10])).tolist() == [True, False]
    with pytest.raises(ValueError, match="does not reach y = 1000"):
        fit.inverse([10, 1e3])


def test_a_curve_that_turns_has_two_roots_and_no_inverse(fitter):
    if is_increasing(fitter):
        fitter = partial(fitter, shape="convex")
    own = {"model": "a + b * (x - c)**2"} if "model" in getattr(fitter, "keywords", {}) else {}
    fit = fitter(X, (X - 5) ** 2, **own)
    assert_allclose(fit.solve(9), [2, 8], atol=0.2)
    assert_allclose(fit.derivative().solve(0), [5], atol=0.6)
    assert_allclose(fit.inverse(9, within=(0, 4)), 2, atol=0.2)
    with pytest.raises(ValueError, match="not monotone"):
        fit.inverse(9)


def test_summary_and_repr_tell_the_essentials(fit):
    assert "\n" not in repr(fit)
    assert f"n={len(X)}" in repr(fit)
    for words in (type(fit).__name__, "r_squared", f"{fit.rss:.6g}"):
        assert words in fit.summary()


def test_bands_nest_around_the_curve(weighted_fitter):
    fit = weighted_fitter(X, Y)
    narrow, wide, new = (
        fit.confidence_band(GRID, 0.5),
        fit.confidence_band(GRID),
        fit.prediction_band(GRID),
    )
    assert (
        np.diff([new[0], wide[0], narrow[0], fit(GRID), narrow[1], wide[1], new[1]], axis=0) > 0
    ).all()
    assert [type(end) for end in fit.confidence_band(3)] == [float, float]
    assert np.isnan(fit.prediction_band(np.nan)).all()
    with pytest.raises(ValueError, match="level must lie between 0 and 1, got 95"):
        fit.confidence_band(GRID, 95)


@pytest.mark.parametrize("name", ["weights", "sigma"])
def test_prediction_band_of_a_weighted_fit_needs_the_new_points_noise(weighted_fitter, name):
    fit = weighted_fitter(X, Y, **{name: W})
    with pytest.raises(ValueError, match=f"pass {name}"):
        fit.prediction_band(GRID)
    assert_array_equal(
        fit.prediction_band(GRID, **{name: 2}), fit.prediction_band(GRID, **{name: GRID * 0 + 2})
    )


@few
@given(seed=seeds)
def test_row_order_does_not_matter(fitter, seed):
    x, y = rising_data(80, seed)
    x = x.round(1)  # ties
    order = np.random.default_rng(seed).permutation(80)
    assert_same_fit(fitter(x[order], y[order]), fitter(x, y))


@few
@given(
    seed=seeds,
    x_shift=st.sampled_from([0, -7, 1e9]),
    y_shift=st.sampled_from([0, 1e4]),
    x_unit=st.sampled_from([1, 2.0**-30, 2.0**200]),
    y_unit=st.sampled_from([1, -3, 1e-200, 1e200]),
)
def test_shifting_and_scaling_move_the_curve_along(fitter, seed, x_shift, y_shift, x_unit, y_unit):
    x, y = rising_data(80, seed)
    x = np.round(x * 1024) / 1024  # so that the shift is exact
    mirrored = {"shape": "decreasing"} if y_unit < 0 and is_increasing(fitter) else {}
    fit, moved = fitter(x, y), fitter((x + x_shift) * x_unit, (y + y_shift) * y_unit, **mirrored)
    assert_allclose(moved((GRID + x_shift) * x_unit) / y_unit - y_shift, fit(GRID), rtol=1e-6)
    assert_allclose(moved.residual_std / abs(y_unit), fit.residual_std, rtol=1e-5)


@few
@given(seed=seeds)
def test_zero_weight_equals_dropped_row(weighted_fitter, seed):
    x, y = rising_data(80, seed)
    w = np.random.default_rng(seed).integers(0, 3, 80)
    fit, dropped = (
        weighted_fitter(x, y, weights=w),
        weighted_fitter(x[w > 0], y[w > 0], weights=w[w > 0]),
    )
    assert_same_fit(fit, dropped)
    assert_allclose(fit.confidence_band(GRID), dropped.confidence_band(GRID), rtol=1e-6)


@few
@given(seed=seeds)
def test_doubled_weight_equals_repeated_row(fixed_fitter, seed):
    x, y = rising_data(80, seed)
    w = np.random.default_rng(seed).integers(1, 3, 80)
    assert_allclose(
        fixed_fitter(x, y, weights=w)(GRID), fixed_fitter(x.repeat(w), y.repeat(w))(GRID), rtol=1e-9
    )


@few
@given(seed=seeds, unit=st.sampled_from([1e-250, 3.0, 1e250]))
def test_the_scale_of_the_weights_does_not_matter(weighted_fitter, seed, unit):
    x, y = rising_data(len(W), seed)
    fit, scaled = weighted_fitter(x, y, weights=W), weighted_fitter(x, y, weights=W * unit)
    assert_allclose(scaled.confidence_band(GRID), fit.confidence_band(GRID), rtol=1e-6)


def reloaded(fit):
    return [fc.from_json(fit.to_json()), pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)]


@few
@given(seed=seeds)
def test_saving_and_loading_keeps_every_bit(fitter, seed):
    fit = fitter(*rising_data(40, seed))
    for loaded in reloaded(fit):
        assert (type(loaded), loaded.summary()) == (type(fit), fit.summary())
        assert loaded.to_json() == fit.to_json()
        assert_array_equal(loaded(GRID), fit(GRID))
        if isinstance(fit, fc.LeastSquaresFit):
            assert_array_equal(loaded.prediction_band(GRID), fit.prediction_band(GRID))
    for loaded in reloaded(fit.derivative()):
        assert_array_equal(loaded(GRID), fit.derivative()(GRID))


def test_dates_fit_like_their_numbers(fitter):
    minutes = np.round(X * 6000).astype(int)
    start, hour = np.datetime64("2024-02-28T12:00"), np.timedelta64(1, "h")
    dates = start + (minutes - minutes.min()).astype("m8[m]")
    fit, plain = fitter(dates, Y, time_unit=hour), fitter((minutes - minutes.min()) / 60, Y)
    at = start + 500 * hour
    for each in (fit, *reloaded(fit)):
        assert (each.origin, each.time_unit, each.domain) == (start, hour, (start, dates.max()))
        assert_allclose(each(dates), plain((dates - start) / hour))
        assert_allclose(each.derivative()(at), plain.derivative()(500))
        assert_allclose(each.integral(start, at), plain.integral(0, 500))
        assert each.solve(each(at)).tolist() == [each.inverse(each(at)).item()] == [at.item()]
        assert "2024-02-28T12:00" in each.summary()
    with pytest.raises(TypeError, match="must hold dates"):
        fit(500.0)
    with pytest.raises(TypeError, match="holds dates"):
        plain(at)
