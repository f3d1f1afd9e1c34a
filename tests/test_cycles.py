"""Splines with a period or a season."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import simpson
from scipy.interpolate import BSpline, splev, splrep
from scipy.linalg import null_space
from statsmodels.datasets import co2

import fastcurve as fc
from spline_twin import DenseSpline


def daily(x):
    return np.sin(2 * np.pi * x / 24) + 0.4 * np.cos(4 * np.pi * x / 24 + 1)


def drift(x):
    return 5 + x / 100 + np.sin(x / 60)


def sample(truth, seed=0, n=600, days=20):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 24 * days, n)
    return x, truth(x) + rng.normal(0, 0.2, n)


def both(x):
    return daily(x) + drift(x)


@pytest.mark.parametrize("degree", [1, 2, 3, 4, 5])
def test_a_regression_spline_equals_scipys_periodic_one(degree):
    x = np.r_[0, np.sort(np.random.default_rng(0).uniform(0, 24, 80))]
    y = daily(x) + np.random.default_rng(1).normal(0, 0.2, 81)
    knots = [2.0, 5, 9, 12, 17, 19.5]
    expected = splrep(np.r_[x, 24], np.r_[y, y[0]], k=degree, t=knots, per=True)
    fit = fc.fit_spline(x, y, knots=knots, degree=degree, smoothing=0, period=24)
    at = np.linspace(-50, 50, 301)
    assert_allclose(fit(at), splev(at % 24, expected), atol=1e-11)
    assert_allclose(fit.to_scipy()(at), fit(at), atol=1e-11)
    assert fit.edf == 7


@pytest.mark.parametrize("degree", [1, 3, 4])
@pytest.mark.parametrize("smoothing", [0.01, 30])
def test_a_penalised_cycle_equals_dense_algebra(degree, smoothing):
    x, y = sample(daily, n=150)
    inner = np.array([0, 3.0, 4, 8, 11, 15, 16, 21, 24])
    fit = fc.fit_spline(
        x, y, knots=inner, degree=degree, smoothing=smoothing, period=24, noise="independent"
    )
    knots = np.pad(inner, degree, mode="edge")
    splines = BSpline(knots, np.eye(len(inner) + degree - 1), degree)
    joined = null_space([splines(0, k) - splines(24, k) for k in range(degree)])
    design = splines(x % 24) @ joined
    inverse = np.linalg.inv(
        design.T @ design
        + smoothing * joined.T @ DenseSpline(x, y, fit.knots, degree, x * 0).penalty @ joined
    )
    hat = design @ inverse @ design.T
    assert_allclose(fit(x), hat @ y, atol=1e-11)
    assert_allclose((fit.edf, fit.rss), (np.trace(hat), np.sum((y - hat @ y) ** 2)))
    widths = (fit.confidence_band(x)[1] - fit(x)) / np.sqrt(np.diag(hat))
    assert_allclose(widths, widths[0], rtol=1e-8)
    assert widths[0] == pytest.approx(1.98 * fit.residual_std, rel=0.01)


def test_as_many_knots_as_months_interpolate_their_means():
    month = np.arange(120)
    y = np.random.default_rng(0).normal(size=120)
    fit = fc.fit_spline(month, y, knots=np.arange(13), smoothing=0, period=12)
    assert_allclose(fit(np.arange(12)), y.reshape(10, 12).mean(axis=0), atol=1e-12)
    with pytest.raises(ValueError, match="undetermined"):
        fc.fit_spline(month, y, knots=np.arange(0, 12.1, 0.5), smoothing=0, period=12)


@pytest.mark.parametrize("cycles", [5e3, 1e12])
def test_folding_loses_no_digits(cycles):
    period = 365.2422
    x = np.random.default_rng(0).uniform(-cycles, cycles, 400) * period
    phase = np.array([float(Fraction(value) % Fraction(period)) for value in x])
    y = np.sin(2 * np.pi * phase / period)
    options = {"knots": np.linspace(0, period, 13), "smoothing": 0, "period": period}
    assert_allclose(
        fc.fit_spline(x, y, **options)(x),
        fc.fit_spline(phase, y, **options)(phase),
        atol=1e-14,
        rtol=0,
    )


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), n=st.sampled_from([30, 300, 3000]))
def test_an_automatic_cycle_is_smooth_across_the_wrap_and_reproducible(seed, n):
    x, y = sample(daily, seed, n)
    fit = fc.fit_spline(x, y, period=24)
    assert np.std(fit(x) - daily(x)) < 1.6 / np.sqrt(n)
    for order in range(3):
        before, after = fit.derivative(order)(fit.knots[0] + np.array([-1e-9, 1e-9]))
        assert before == pytest.approx(after, abs=1e-6)
    again = fc.fit_spline(x, y, period=24, knots=fit.knots, smoothing=fit.smoothing)
    assert_allclose(again(x), fit(x), atol=1e-8)


def test_a_cycle_has_the_edf_that_was_asked_for():
    assert fc.fit_spline(*sample(daily), period=24, edf=6).edf == pytest.approx(6)


def test_a_cycle_keeps_within_bounds():
    x, y = sample(lambda x: np.maximum(daily(x), 0))
    fit, at = fc.fit_spline(x, y, period=24, bounds=(0, None)), np.linspace(-30, 30, 6001)
    assert fc.fit_spline(x, y, period=24)(at).min() < 0 <= fit(at).min()
    assert fit.confidence_band(at)[0].min() == 0
    assert np.abs(np.diff(fit(at))).max() < 0.02
    assert np.std(fit(at) - np.maximum(daily(at), 0)) < 0.06


@pytest.mark.parametrize(("option", "truth"), [("period", daily), ("season", both)])
def test_calculus_runs_over_many_periods(option, truth):
    fit = fc.fit_spline(*sample(truth), **{option: 24})
    dense = np.linspace(-37.3, 611.1, 60_001)
    assert_allclose(fit.integral(-37.3, 611.1), simpson(fit(dense), x=dense), atol=1e-6)
    assert_allclose(
        fit.derivative()(dense), (fit(dense + 1e-6) - fit(dense - 1e-6)) / 2e-6, atol=1e-6
    )
    level = float(truth(200.0))
    crossings = dense[np.flatnonzero(np.diff(np.sign(fit(dense) - level)))]
    assert_allclose(fit.solve(level, within=(-37.3, 611.1)), crossings, atol=0.011)
    with pytest.raises(ValueError, match="narrower range"):
        fit.solve(level, within=(0, np.inf))
    for loaded in (fc.from_json(fit.to_json()), pickle.loads(pickle.dumps(fit))):
        assert_array_equal(loaded.confidence_band(dense[::99]), fit.confidence_band(dense[::99]))


@pytest.mark.parametrize(("option", "truth"), [("period", daily), ("season", both)])
def test_dates_take_a_duration(option, truth):
    x, y = sample(truth)
    minutes = np.round((x - x.min()) * 60).astype(int)
    dates = np.datetime64("2024-03-01T00:00") + minutes.astype("m8[m]")
    expected = fc.fit_spline(minutes / 60, y, **{option: 24})(minutes / 60)
    for length in (np.timedelta64(24, "h"), "day"):
        assert_allclose(fc.fit_spline(dates, y, **{option: length})(dates), expected, atol=1e-5)
    with pytest.raises(TypeError, match=f"{option} must be a duration"):
        fc.fit_spline(dates, y, **{option: 24})


@pytest.mark.parametrize(("option", "truth"), [("period", daily), ("season", both)])
def test_cycles_under_other_losses(option, truth):
    x, y = sample(truth, n=1500)
    upper = fc.fit_spline(x, y, quantile=0.9, **{option: 24})
    assert np.mean(y < upper(x)) == pytest.approx(0.9, abs=0.02)
    y[::20] = -999
    fit = fc.fit_spline(x, y, robust=True, **{option: 24})
    assert np.std(fit(x) - truth(x)) < 0.04
    assert fit.is_outlier(x, y)[::20].all()


def test_a_season_and_its_trend_are_told_apart_across_gaps():
    covered = []
    for seed in range(20):
        x, y = sample(both, seed, 900)
        kept = (x < 150) | (x > 185)
        fit = fc.fit_spline(x[kept], y[kept], season=24)
        assert_allclose(fit.trend(x) + fit.season(x), fit(x))
        assert abs(fit.season.integral(-7, 17)) < 1e-12
        assert np.std(fit.trend(x) - drift(x)) < 0.05
        assert np.std(fit.season(x + 1000) - daily(x + 1000)) < 0.05
        slope = 0.01 + np.cos(x / 60) / 60
        parts = (
            (fit, both(x)),
            (fit.trend, drift(x)),
            (fit.season, daily(x)),
            (fit.trend.derivative(), slope),
        )
        covered.append(
            [
                np.mean(np.ptp(np.sign(np.array(part.confidence_band(x)) - truth), axis=0) > 0)
                for part, truth in parts
            ]
        )
    assert (np.mean(covered, axis=0) > 0.88).all()
    again = fc.fit_spline(x[kept], y[kept], season=24, knots=fit.knots, smoothing=fit.smoothing)
    assert_allclose(again(x), fit(x), atol=1e-8)


def test_an_exact_line_and_season_are_found_exactly():
    x = np.arange(70.0)
    week = np.array([3, -1, 0, 2, -2, -3, 1.0])
    fit = fc.fit_spline(x, 10 + x / 2 + week[np.arange(70) % 7], season=7)
    assert_allclose(fit(np.arange(70, 77.0)), 10 + np.arange(70, 77) / 2 + week, atol=1e-4)


def test_the_shape_of_a_seasonal_fit_is_that_of_its_trend():
    x, y = sample(both)
    fit = fc.fit_spline(x, y, season=24, shape="increasing")
    assert fit.trend.derivative()(np.linspace(-50, 550, 2001)).min() > -1e-12
    assert np.std(fit.season(x) - daily(x)) < 0.06


def test_only_a_seasonal_fit_has_parts():
    assert not hasattr(fc.fit_spline(*sample(daily), period=24), "trend")


def test_carbon_dioxide_is_forecast_for_two_years():
    series = co2.load_pandas().data.co2.dropna()
    past, future = series[:"1999"], series["2000":]
    fit = fc.fit_spline(past.index, past, season="year", time_unit="year")
    assert np.sqrt(np.mean((fit(future.index) - future) ** 2)) < 1.5
    growth = fit.trend.derivative()
    assert -0.5 < growth(past.index).min() < growth(past.index).max() < 4
    lower, upper = growth.confidence_band(past.index)
    assert 0.05 < np.median(upper - lower) < 2
