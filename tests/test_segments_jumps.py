"""Lines with jumps, and flat levels."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastcurve as fc


def least_rss_of_levels(y, w, count, min_points=1):
    """Return the least RSS for each count up to this, by plain dynamic programming."""
    weight, total, squares = (np.r_[0, np.cumsum(w * y**power)] for power in range(3))
    ends = np.arange(len(y) + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        cost = (
            squares - squares[:, None] - (total - total[:, None]) ** 2 / (weight - weight[:, None])
        )
    cost[ends - ends[:, None] < min_points] = np.inf
    best = [cost[0]]
    while len(best) < count:
        best.append(np.min(best[-1][:, None] + cost, axis=0))
    return [row[-1] for row in best]


def jump_and_bend(x):
    return 0.3 * x + 3.0 * (x > 3.3) - 1.5 * np.maximum(x - 7, 0)


@given(st.integers(0, 10**6), st.integers(2, 200), st.integers(1, 4), st.booleans(), st.booleans())
def test_levels_are_the_best_for_their_count(seed, n, min_points, weighted, rounded):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=n) + np.cumsum(rng.normal(0, 3, n) * (rng.random(n) < 0.03))
    y = np.round(y) if rounded else y
    w = rng.lognormal(size=n) if weighted else np.ones(n)
    min_points = min(min_points, n)
    least = least_rss_of_levels(y, w, n // min_points, min_points)
    for count in {min(4, len(least)), rng.integers(len(least)) + 1, len(least)}:
        fit = fc.fit_segments(np.arange(n), y, count, degree=0, min_points=min_points, weights=w)
        assert len(fit.levels) == count
        assert np.diff(np.r_[-0.5, fit.breakpoints, n - 0.5]).min() >= min_points
        assert_allclose([fit.rss, w @ (y - fit(np.arange(n))) ** 2], least[count - 1], atol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_automatic_levels_with_weak_jumps_are_the_best_for_their_count(seed):
    rng = np.random.default_rng(seed)
    x = np.arange(1200.0)
    y = 0.8 * (x // 170 % 2) + rng.normal(size=len(x))
    fit = fc.fit_segments(x, y, degree=0, noise="independent")
    assert len(fit.levels) > 4
    assert_allclose(fit.rss, least_rss_of_levels(y, np.ones(len(y)), len(fit.levels))[-1])


@pytest.mark.parametrize("segments", ["auto", 10_000])
def test_ten_thousand_levels_are_found(segments):
    rng = np.random.default_rng(1)
    levels = np.arange(10_000) % 2 + rng.uniform(0, 0.2, 10_000)
    x = rng.permutation(120_000)
    fit = fc.fit_segments(x, levels[x // 12] + rng.normal(0, 0.02, len(x)), segments, degree=0)
    assert_array_equal(fit.breakpoints, 12 * np.arange(1, 10_000) - 0.5)
    assert_allclose(fit.levels, levels, atol=0.04)


def test_levels_of_exact_data_are_exact_with_any_count():
    x = np.arange(3000.0)
    y = np.where(x < 1234, 0.1, 1e9 + 0.7)
    assert_array_equal(fc.fit_segments(x, y, degree=0).levels, [0.1, 1e9 + 0.7])
    assert_array_equal(fc.fit_segments(x, y, 2000, degree=0)(x), y)
    assert_array_equal(fc.fit_segments(x, 0 * x + 0.3, degree=0).levels, [0.3])


@pytest.mark.parametrize("y", [[0, 0, 0, 5, 5, 5], [1, 1, 1, 1, 4, 4, 4, 4, 2, 2, 2, 2]])
def test_levels_of_a_few_exact_points_are_found(y):
    assert_array_equal(fc.fit_segments(range(len(y)), y, degree=0)(range(len(y))), y)


def test_lone_outlier_is_a_level_only_if_levels_of_one_point_are_allowed():
    y = np.random.default_rng(9).normal(size=500)
    y[200] = 30
    assert len(fc.fit_segments(range(500), y, degree=0).levels) == 1
    fit = fc.fit_segments(range(500), y, degree=0, min_points=1)
    assert_array_equal(fit.breakpoints, [199.5, 200.5])


def test_given_levels_are_weighted_means_with_their_errors():
    rng = np.random.default_rng(2)
    x, y, w = rng.integers(0, 10, 80), rng.normal(size=80), rng.uniform(1, 3, 80)
    fit = fc.fit_segments(x, y, breakpoints=[7, 2.5], degree=0, weights=w, noise="independent")
    part = np.digitize(x, [2.5, 7])
    means = np.bincount(part, w * y) / np.bincount(part, w)
    errors = np.sqrt(w @ (y - means[part]) ** 2 / 77 / np.bincount(part, w))
    assert_allclose(fit.levels, means)
    assert_allclose(fit.jumps, np.diff(means))
    assert_allclose(fit.jump_stderr, np.hypot(errors[1:], errors[:-1]))
    assert_allclose(fit.confidence_band([0, 5, 7])[1] - means, stats.t.ppf(0.975, 77) * errors)
    assert fit.edf == 3
    with pytest.raises(ValueError, match=r"no x lies between the breakpoints 2\.2 and 2\.5"):
        fc.fit_segments(x, y, breakpoints=[2.2, 2.5], degree=0)


def test_nile_drops_once_after_1898():
    nile = pytest.importorskip("statsmodels.datasets.nile").load_pandas().data
    fit = fc.fit_segments(nile["year"], nile["volume"], degree=0)
    assert_array_equal(fit.breakpoints, [1898.5])
    assert_allclose(fit.levels, [nile["volume"][:28].mean(), nile["volume"][28:].mean()])


@pytest.mark.parametrize("n", [40, 50_000])
@pytest.mark.parametrize("segments", ["auto", 3])
def test_exact_jump_and_bend_are_described(n, segments):
    x = np.linspace(0, 10, n)
    fit = fc.fit_segments(x, jump_and_bend(x), segments, jumps=True)
    middle = (x[x < 3.3].max() + x[x > 3.3].min()) / 2
    assert_allclose(fit.knots, [0, middle, middle, 7, 10])
    assert_allclose(fit.values, [0, 0.3 * middle, 0.3 * middle + 3, 5.1, 1.5], atol=1e-9)
    assert_allclose(fit.breakpoints, [middle, 7])
    assert_allclose(fit.jumps, [3, 0])
    assert_allclose(fit.slopes, [0.3, 0.3, -1.2])
    assert_allclose(fit.intercepts, [0, 3, 13.5], atol=1e-9)
    assert fit(fit.breakpoints[0]) == fit.values[2]
    assert fit.edf == 7
    assert_allclose(fit.to_scipy()(x), fit(x), atol=1e-12)
    assert_allclose(fit.derivative()([1, 5, 9]), fit.slopes)
    assert_allclose(fit.integral(0, 10), 15 + 3 * (10 - middle) - 6.75)
    assert fit.segment_errors(x, jump_and_bend(x)).shape == (3,)


@pytest.mark.parametrize("seed", range(5))
def test_two_jumps_equal_a_scan_of_every_pair_of_gaps(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 9, 30))
    y = x % 3 * 4 + rng.normal(0, 0.3, 30)
    ends = itertools.combinations(range(31), 2)
    rss = {(a, b): np.polyfit(x[a:b], y[a:b], 1, full=True)[1].sum() for a, b in ends if b > a + 2}
    least = min(rss[0, a] + rss[a, b] + rss[b, 30] for a, b in rss if a > 2 and b < 28)
    assert_allclose(fc.fit_segments(x, y, 3, jumps=True, min_points=3).rss, least)


@pytest.mark.parametrize("seed", range(3))
def test_jump_that_is_weak_within_its_bin_takes_one_break(seed):
    x = np.arange(20_000)
    y = 6.0 * (x > 5999) + np.random.default_rng(seed).normal(size=len(x))
    assert_array_equal(fc.fit_segments(x, y, jumps=True).breakpoints, [5999.5])


@pytest.mark.parametrize("n", [200, 20_000])
def test_jumps_are_found_only_where_they_are(n):
    rng = np.random.default_rng(3)
    x = np.linspace(0, 10, n)
    noises = rng.normal(0, 0.3, (40, n))
    jumping = [fc.fit_segments(x, jump_and_bend(x) + e, jumps=True).jumps for e in noises]
    joined = [fc.fit_segments(x, np.abs(x - 4) + e, jumps=True).jumps for e in noises]
    assert sum(list(jumps != 0) == [True, False] for jumps in jumping) >= 36
    assert sum(jumps.any() for jumps in joined) <= 2


def test_given_breakpoints_jump_where_the_data_do():
    rng = np.random.default_rng(4)
    x = rng.uniform(0, 10, 300)
    y = jump_and_bend(x) + rng.normal(0, 0.3, 300)
    fit = fc.fit_segments(x, y, breakpoints=[3.3, 7], jumps=True)
    design = np.c_[x**0, x, np.maximum(x[:, None] - [3.3, 7], 0), x > 3.3]
    coef, rss, *_ = np.linalg.lstsq(design, y, rcond=None)
    assert_allclose(fit(x), design @ coef)
    assert_allclose(fit.jumps, [coef[-1], 0])
    variance = np.linalg.inv(design.T @ design)[-1, -1] * rss[0] / 295
    assert_allclose(fit.jump_stderr, [variance**0.5, 0])


@pytest.mark.parametrize("options", [{"degree": 0}, {"jumps": True}])
def test_interval_and_band_of_a_weak_jump_cover(options):
    rng = np.random.default_rng(5)
    x = np.arange(200.0)
    truth = 1.5 * (x > 80.5)
    fits = [fc.fit_segments(x, truth + e, 2, **options) for e in rng.normal(size=(300, 200))]
    fits = [fit for fit in fits if fit.jumps.any()]
    lower, upper = np.array([fit.breakpoint_intervals()[0] for fit in fits]).T
    assert np.mean((lower < 80.5) & (upper > 80.5)) > 0.92
    assert np.median(upper - lower) < 12
    lower, upper = np.swapaxes([fit.confidence_band(x) for fit in fits], 0, 1)
    assert np.mean((lower <= truth) & (truth <= upper), axis=0).min() > 0.85


@pytest.mark.parametrize("options", [{"degree": 0}, {"jumps": True}])
def test_jumps_may_be_robust_or_a_quantile(options):
    rng = np.random.default_rng(8)
    x = np.arange(1000.0)
    truth = 4.0 * (x > 400.5)
    y = truth + rng.normal(0, 0.5, 1000)
    fit = fc.fit_segments(x, np.where(rng.random(1000) < 0.1, -99, y), robust=True, **options)
    assert_allclose([*fit.breakpoints, *fit.jumps], [400.5, 4], rtol=0.05)
    assert_allclose(fit.breakpoint_intervals(), [[400.5, 400.5]], atol=4)
    fit = fc.fit_segments(x, y, quantile=0.9, **options)
    assert_allclose(fit.breakpoints, [400.5], atol=3)
    assert_allclose(fit.levels, np.array([0, 4]) + stats.norm.ppf(0.9, 0, 0.5), atol=0.15)


@pytest.mark.parametrize("options", [{"degree": 0}, {"jumps": True}])
def test_jumps_take_dates_any_order_and_saving(options):
    rng = np.random.default_rng(6)
    days = rng.permutation(60)
    x, y = np.datetime64("2024-01-01") + days, 5.0 * (days > 20) + rng.normal(0, 0.2, 60)
    fit = fc.fit_segments(x, y, **options)
    assert_array_equal(fit.breakpoints, [np.datetime64("2024-01-21T12")])
    assert fc.fit_segments(x[::-1], y[::-1], **options).to_json() == fit.to_json()
    loaded = pickle.loads(pickle.dumps(fit))
    assert "jump" in fit.summary()
    assert loaded.summary() == fit.summary()
    assert_array_equal(loaded.knots, fit.knots)
    assert_array_equal(loaded.confidence_band(x), fit.confidence_band(x))


def test_jump_between_neighbouring_doubles_keeps_each_point_on_its_side():
    x, y = 1 + np.arange(4) * 2.0**-52, [0, 0, 0, 1]
    fit = pickle.loads(pickle.dumps(fc.fit_segments(x, y, 2, degree=0)))
    assert_array_equal(fit(x), y)
    assert_array_equal(fit.jumps, [1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"degree": 2}, ValueError, "degree must be between 0 and 1"),
        ({"jumps": "yes"}, TypeError, "jumps"),
        ({"degree": 0, "segments": 10_001}, ValueError, "between 1 and 10000"),
        ({"degree": 0, "segments": 4, "min_points": 3}, ValueError, "at least 12 distinct"),
    ],
)
def test_bad_options_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_segments(np.arange(10), np.arange(10) ** 2, **options)
