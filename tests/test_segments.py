"""Given breakpoints, errors, input and saving. The search has its own file."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import fastcurve as fc


def hinges(x, breakpoints):
    return np.c_[np.ones_like(x), x, np.maximum(x[:, None] - np.asarray(breakpoints), 0)]


def least_rss(x, y, breakpoints):
    design = hinges(x, breakpoints)
    return np.sum((y - design @ np.linalg.lstsq(design, y, rcond=None)[0]) ** 2)


def bent(n, noise=0.2, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, np.interp(x, [0, 3, 7, 10], [0, 4, 1, 3]) + rng.normal(0, noise, n)


def test_breakpoint_in_an_empty_stretch_is_named():
    x = np.r_[0:5, 10:15].astype(float)
    with pytest.raises(ValueError, match="breakpoint 7:"):
        fc.fit_segments(x, np.where(x < 7, 10 * x, 5.0), breakpoints=[5, 7, 9])


@pytest.mark.parametrize("width", [1e-130, 1e-151])
def test_segment_far_narrower_than_the_data_is_right_or_refused(width):
    x, y = np.r_[np.arange(10) * width, 1], np.r_[np.abs(np.arange(10) - 5.0), 0]
    if width < 1e-140:
        with pytest.raises(ValueError, match="too closely spaced"):
            fc.fit_segments(x, y, breakpoints=x[[5, 9]])
    else:
        assert_allclose(fc.fit_segments(x, y, breakpoints=x[[5, 9]])(x), y, atol=1e-14)


def test_slope_errors_are_those_of_slopes_not_of_their_changes():
    y = [0, 2.1, 3.9, 6.1, 7.9, 10.1, 9.9, 10.1, 9.9, 10.1, 9.9, 10.1]
    fit = fc.fit_segments(np.arange(12.0), y, breakpoints=[5])
    assert_allclose(fit.slopes, [1.994246575342, 0.005088062622], rtol=1e-9)
    assert_allclose(fit.slope_stderr, [0.022584438924, 0.018461349315], rtol=1e-9)
    assert_allclose(fit.rss, 0.108099151990, rtol=1e-9)
    assert fit.edf == 3
    assert_array_equal(fit.breakpoint_stderr, [0])
    assert_array_equal(fit.breakpoint_intervals(), [[5, 5]])


@pytest.mark.parametrize("n", [40, 1000, 30_000])
@pytest.mark.parametrize("known", [False, True])
def test_given_breakpoints_equal_dense_least_squares(n, known):
    x, y = bent(n)
    w = np.random.default_rng(1).uniform(0.1, 9, n)
    spread = {"sigma": w**-0.5} if known else {"weights": w}
    fit = fc.fit_segments(x, y, breakpoints=[7.5, 2, 4], noise="independent", **spread)
    design = hinges(x, [2, 4, 7.5])
    inverse = np.linalg.inv(design.T @ (w[:, None] * design))
    coef = inverse @ design.T @ (w * y)
    rss = w @ (y - design @ coef) ** 2
    cov = inverse if known else inverse * rss / (n - 5)
    at = np.linspace(-2, 12, 29)
    rows, slopes = hinges(at, [2, 4, 7.5]), np.tri(4) @ np.eye(5)[1:]
    reach = stats.norm.ppf(0.95) if known else stats.t.ppf(0.95, n - 5)
    assert_allclose(fit(at), rows @ coef, atol=1e-9)
    assert_allclose(fit.rss, rss, rtol=1e-10)
    assert_allclose(fit.r_squared, 1 - rss / (w @ (y - np.average(y, weights=w)) ** 2))
    assert_allclose(fit.slope_stderr**2, np.diag(slopes @ cov @ slopes.T))
    width = reach * np.sqrt(np.diag(rows @ cov @ rows.T))
    assert_allclose(fit.confidence_band(at, 0.9)[1] - fit(at), width)


@given(
    st.lists(st.integers(1, 11), max_size=9),
    st.lists(st.integers(1, 23), max_size=5, unique=True),
)
def test_given_breakpoints_are_refused_exactly_when_the_design_lacks_rank(inner, halves):
    x = np.array([0, *inner, 12.0])
    y, breakpoints = np.sin(np.arange(len(x))), np.array(halves) / 2
    if np.linalg.matrix_rank(hinges(x, breakpoints)) < len(halves) + 2:
        with pytest.raises(ValueError, match="do not fix"):
            fc.fit_segments(x, y, breakpoints=breakpoints)
    else:
        fit = fc.fit_segments(x, y, breakpoints=breakpoints)
        assert_allclose(np.sum(fit.residuals(x, y) ** 2), least_rss(x, y, breakpoints), atol=1e-11)


def test_searched_errors_are_those_of_nonlinear_least_squares():
    x, y = bent(80)
    fit = fc.fit_segments(x, y, 3)
    assert not np.isin(fit.breakpoints, x).any()

    def model(x, level, s0, s1, s2, *breakpoints):
        return hinges(x, breakpoints) @ [level, s0, s1 - s0, s2 - s1]

    found, cov = optimize.curve_fit(model, x, y, [fit(0), *fit.slopes, *fit.breakpoints])
    assert fit.edf == 6
    assert_allclose(fit.breakpoints, found[4:])
    assert_allclose([*fit.slope_stderr, *fit.breakpoint_stderr], np.diag(cov)[1:] ** 0.5, rtol=1e-5)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("n", [15, 200, 20_000])
def test_interval_ends_where_the_profile_reaches_the_critical_value(n, level):
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 10, n)
    y = np.abs(x - 4) + rng.normal(0, 0.3, n)
    fit = fc.fit_segments(x, y, 2)
    rises = [least_rss(x, y, [end]) - fit.rss for end in fit.breakpoint_intervals(level)[0]]
    assert_allclose(np.sqrt(rises) / fit.residual_std, stats.t.isf((1 - level) / 2, n - 4), 0.01)


@pytest.mark.parametrize("turns", [[2], [0.25], [2, -2], [0.5, -2]])
def test_intervals_and_bands_cover_about_as_often_as_they_claim(turns):
    rng = np.random.default_rng(4)
    x, at = np.linspace(0, 10, 80), np.linspace(0, 10, 21)
    breakpoints = [3.7, 7.2][: len(turns)]
    truth, truth_at = (hinges(u, breakpoints) @ [1, 0.2, *turns] for u in (x, at))
    inside, within = [], []
    for _ in range(600):
        fit = fc.fit_segments(x, truth + rng.normal(0, 0.5, len(x)), len(turns) + 1)
        lower, upper = fit.breakpoint_intervals().T
        inside.append((lower <= breakpoints) & (breakpoints <= upper))
        lower, upper = fit.confidence_band(at)
        within.append((lower <= truth_at) & (truth_at <= upper))
    assert_allclose(np.mean(inside, axis=0), 0.94, atol=0.04)
    assert_allclose(np.mean(within), 0.95, atol=0.03)


def test_exact_data_pins_a_bend_but_not_a_spare_breakpoint():
    x = np.arange(21.0)
    assert_allclose(fc.fit_segments(x, np.abs(x - 8.5), 2).breakpoint_intervals(), [[8.5, 8.5]])
    assert_array_equal(fc.fit_segments(x, 3 * x, 2).breakpoint_intervals(), [[0, 20]])
    assert fc.fit_segments(x, 0 * x + 7, 2).breakpoint_stderr == np.inf


def test_errors_are_undefined_without_a_degree_of_freedom():
    fit = fc.fit_segments([0, 1, 2], [0, 1, 0], 2)
    assert_array_equal(fit.values, [0, 1, 0])
    assert np.isnan([*fit.slope_stderr, *fit.breakpoint_stderr]).all()
    assert np.isnan(fit.breakpoint_intervals()).all()


@pytest.mark.parametrize("n", [100, 20_000])
@pytest.mark.parametrize(
    ("unit_x", "shift", "unit_y", "weight"),
    [(1e-300, 0, 1e-300, 1e300), (1e300, 0, 1e300, 1e-300), (1, 2.0**30, 1, 1), (-1, 0, 1e-9, 7)],
)
def test_units_change_nothing(n, unit_x, shift, unit_y, weight):
    x, y = bent(n)
    x = np.round(x * 2**20) / 2**20
    plain = fc.fit_segments(x, y)
    fit = fc.fit_segments(x * unit_x + shift, y * unit_y, weights=weight)
    order = slice(None, None, int(np.sign(unit_x)))
    assert_allclose((fit.knots[order] - shift) / unit_x, plain.knots, atol=1e-6)
    assert_allclose(fit.values[order] / unit_y, plain.values, atol=1e-6)
    assert_allclose(fit.slope_stderr[order] * abs(unit_x / unit_y), plain.slope_stderr, rtol=1e-5)
    intervals = (fit.breakpoint_intervals()[order, order] - shift) / unit_x
    assert_allclose(intervals, plain.breakpoint_intervals(), atol=1e-3)


@pytest.mark.parametrize("n", [60, 20_000])
def test_huge_weight_pins_the_curve(n):
    x, y = bent(n)
    w = np.ones(n)
    w[5] = 1e40
    fit, nearly = (fc.fit_segments(x, y, 3, weights=np.minimum(w, most)) for most in (1e40, 1e12))
    assert_allclose(fit(x[5]), y[5], atol=1e-13)
    assert_allclose(fit.knots, nearly.knots, atol=1e-6)
    assert_allclose(fit.rss, np.sum(fit.residuals(x, y) ** 2), rtol=1e-9)


@pytest.mark.parametrize(("n", "share"), [(200, 0.5), (40_000, 0.5), (40_000, 0.001)])
def test_zero_weight_equals_dropped_row(n, share):
    x, y = bent(n)
    kept = np.random.default_rng(2).random(n) < share
    fit = fc.fit_segments(x, np.where(kept, y, np.nan), 3, weights=kept * 1.0)
    dropped = fc.fit_segments(x[kept], y[kept], 3)
    assert fit.n == kept.sum()
    assert_allclose(fit.knots, dropped.knots, rtol=1e-10)
    assert_allclose(fit.slope_stderr, dropped.slope_stderr)


def test_dates_go_in_and_come_out():
    days = np.arange(30)
    x, y = np.datetime64("2024-01-01") + days.astype("m8[D]"), np.abs(days - 10.5)
    noon = np.datetime64("2024-01-11T12")
    fit = fc.fit_segments(x, y, time_unit=np.timedelta64(7, "D"))
    assert_array_equal(fit.breakpoints, [noon])
    assert_allclose(fit.slopes, [-7, 7])
    assert np.abs(fit.breakpoint_intervals() - noon).max() < np.timedelta64(1, "ms")
    assert "2024-01-11T12" in fit.summary()
    assert_allclose(fc.fit_segments(x, y, breakpoints=[noon]).slopes, [-1, 1])
    with pytest.raises(TypeError, match="breakpoints must hold dates"):
        fc.fit_segments(x, y, breakpoints=[10.5])
    with pytest.raises(ValueError, match="2025-01-01"):
        fc.fit_segments(x, y, breakpoints=[np.datetime64("2025-01-01")])


@pytest.mark.parametrize("options", [{}, {"segments": 1}, {"breakpoints": [3, 7]}])
def test_saved_fit_gives_the_same_bits(options):
    x, y = bent(50)
    fit = fc.fit_segments(x, y, **options)
    loaded = pickle.loads(pickle.dumps(fit))
    assert loaded.summary() == fit.summary()
    assert_array_equal(loaded.confidence_band(x), fit.confidence_band(x))
    assert_array_equal(loaded.breakpoint_intervals(0.8), fit.breakpoint_intervals(0.8))
    assert loaded.breakpoint_intervals().shape == (len(fit.breakpoints), 2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"segments": 0}, ValueError, "between 1 and 100, got 0"),
        ({"segments": 101}, ValueError, "between 1 and 100, got 101"),
        ({"segments": 2.5}, TypeError, "segments must be an integer"),
        ({"segments": "best"}, TypeError, '"auto"'),
        ({"segments": [3, 4]}, TypeError, "pass breakpoints"),
        ({"segments": 10}, ValueError, "at least 11 distinct x values, got 10"),
        ({"segments": 3, "min_points": 5}, ValueError, "at least 13 distinct"),
        ({"min_points": 10**30}, ValueError, "min_points"),
        ({"min_points": 1}, ValueError, "min_points must be at least 2"),
        ({"breakpoints": [9]}, ValueError, "strictly between"),
        ({"breakpoints": [np.nan]}, ValueError, "strictly between"),
        ({"breakpoints": [4, 2, 4]}, ValueError, "4 twice"),
        ({"breakpoints": [[4]]}, ValueError, "one-dimensional"),
        ({"breakpoints": np.linspace(1, 8, 100)}, ValueError, "at most 99"),
        ({"breakpoints": [4], "segments": 3}, ValueError, "one more than"),
        ({"breakpoints": [4], "min_points": 3}, ValueError, "does not combine"),
        ({"weights": np.zeros(10)}, ValueError, "no points are left"),
        ({"weights": np.eye(10)[3]}, ValueError, "at least 2 distinct x"),
    ],
)
def test_bad_options_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_segments(np.arange(10), np.arange(10) ** 2, **options)
