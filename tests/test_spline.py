"""Splines with given knots or smoothing, against SciPy and dense algebra; options and saving."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.interpolate import BSpline, make_lsq_spline, make_smoothing_spline

import fastcurve as fc
from spline_twin import DenseSpline, exact_fit, wavy

seeds = st.integers(0, 10**6)
degrees = st.integers(1, 5)


def scipy_regression(x, y, knots, degree=3, weights=None):
    order = np.argsort(x)
    w = None if weights is None else np.sqrt(weights[order])
    return make_lsq_spline(x[order], y[order], np.pad(knots, degree, "edge"), degree, w=w)


@given(seeds, degrees, st.sampled_from([60, 700, 20000]), st.booleans(), st.booleans())
def test_regression_spline_equals_scipy(seed, degree, n, weighted, ordered):
    x, y = wavy(n, seed)
    if ordered:
        x, y = np.sort(x), y[np.argsort(x)]
    weights = np.random.default_rng(seed).uniform(0.1, 9, n) if weighted else None
    knots = np.quantile(x, np.linspace(0, 1, 7))
    fit = fc.fit_spline(x, y, knots=knots, degree=degree, smoothing=0, weights=weights)
    expected = scipy_regression(x, y, knots, degree, weights)
    assert_allclose(fit(x), expected(x), atol=1e-10)
    assert_allclose(fit.to_scipy().c, expected.c, atol=1e-9)
    assert_allclose(fit.rss, np.sum((weights if weighted else 1) * (y - expected(x)) ** 2))
    assert fit.edf == 6 + degree


@pytest.mark.parametrize("smoothing", [1e-7, 1e-3, 1.0])
def test_a_knot_at_every_x_equals_scipys_smoothing_spline(smoothing):
    rng = np.random.default_rng(0)
    x = np.cumsum(rng.uniform(0.2, 1, 120)) / 70
    y, w = np.sin(6 * x) + rng.normal(0, 0.2, 120), rng.uniform(0.5, 2, 120)
    fit = fc.fit_spline(x, y, knots=x, smoothing=smoothing, weights=w)
    grid = np.linspace(x[0], x[-1], 500)
    assert_allclose(fit(grid), make_smoothing_spline(x, y, w, smoothing)(grid), atol=1e-8)


@given(seeds, st.floats(-9, 3), st.sampled_from(["weights", "sigma"]))
def test_a_knot_at_every_x_of_unsorted_and_tied_rows_equals_dense_algebra(seed, power, spread):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 40, 50) / 40
    y, w = 5 + np.sin(6 * x) + rng.normal(0, 0.2, 50), rng.uniform(1, 50, 50)
    given = {spread: w if spread == "weights" else w**-0.5}
    fit = fc.fit_spline(x, y, knots=x, smoothing=10**power, noise="independent", **given)
    grid = np.linspace(*fit.domain, 41)
    values, errors, edf = DenseSpline(x, y, np.unique(x), 3, w).fit(10**power, grid)
    assert_allclose([fit(grid), fit.to_scipy()(grid)], [values, values], atol=1e-5)
    assert_allclose([fit.edf, fit.rss], [edf, w @ (y - fit(x)) ** 2], rtol=1e-5)
    reach = fit.confidence_band(grid)[1] - fit(grid)
    unit = stats.t.ppf(0.975, 50 - edf) * fit.residual_std if spread == "weights" else 1.959964
    assert_allclose(reach, unit * errors, rtol=1e-4)


@given(seeds, degrees, st.floats(-6, 1))
def test_penalised_fit_and_band_equal_dense_algebra(seed, degree, power):
    x, y = wavy(80, seed)
    w = np.random.default_rng(seed).uniform(1, 50, 80)
    options = {"degree": degree, "smoothing": 10**power, "noise": "independent"}
    fit = fc.fit_spline(x, y, knots=8, weights=w, **options)
    twin = DenseSpline(x, y, fit.knots, degree, w)
    grid = np.linspace(*fit.domain, 41)
    values, errors, edf = twin.fit(10**power, grid)
    assert_allclose(fit(grid), values, atol=1e-7)
    assert_allclose(fit.edf, edf, rtol=1e-7)
    reach = stats.t.ppf(0.975, 80 - edf) * fit.residual_std * errors
    assert_allclose(fit.confidence_band(grid)[1] - fit(grid), reach, rtol=1e-6)


HARD_X = {
    "near ties": lambda u: np.r_[u, u + 1e-6, u + 2e-6],
    "wide gap": lambda u: np.r_[u, u + 1e5],
    "far outliers": lambda u: np.r_[-1e4, u, 1e5],
    "log spaced": lambda u: 10 ** (6 * u),
    "epoch seconds": lambda u: 1.7e9 + 100 * u,
}


@pytest.mark.parametrize("smoothing", [1e-12, 1e-3, 1e12])
@pytest.mark.parametrize("family", HARD_X)
def test_awkward_x_keeps_eight_digits(family, smoothing):
    rng = np.random.default_rng(2)
    x = np.sort(HARD_X[family](np.sort(rng.uniform(0, 1, 12))))
    y = rng.normal(size=len(x))
    fit = fc.fit_spline(x, y, knots=x, smoothing=smoothing)
    assert_allclose(fit(x), exact_fit(x, y, smoothing), atol=1e-8)


def test_many_uneven_knots_keep_their_digits():
    x, y = wavy(1500)
    order = np.argsort(x)
    fit = fc.fit_spline(x, y, knots=x, smoothing=0.1)
    assert_allclose(fit(x[order]), exact_fit(x[order], y[order], 0.1), atol=1e-9)


def test_points_huddled_in_a_wide_cell_keep_their_shape():
    x, y = wavy(5000)
    x[0] = 1000
    knots = [x.min(), 0.3, 0.6, 1000]
    fit = fc.fit_spline(x, y, knots=knots, smoothing=0)
    assert_allclose(fit(x), scipy_regression(x, y, knots)(x), atol=1e-8)


def test_rss_of_a_close_fit_does_not_cancel():
    x, noise = np.linspace(0, 1, 9000), np.random.default_rng(0).normal(0, 1e-9, 9000)
    fit = fc.fit_spline(x, x**3 + noise, knots=4, smoothing=0)
    left = noise - scipy_regression(x, noise, fit.knots)(x)
    assert_allclose(fit.rss, left @ left, rtol=1e-6)


def test_huge_weight_pins_the_curve():
    x, y = wavy(400)
    heavy, heavier = (np.r_[weight, np.ones(399)] for weight in (1e11, 1e20))
    fit = fc.fit_spline(x, y, knots=5, smoothing=0, weights=heavier)
    assert_allclose(fit(x[0]), y[0], atol=1e-13)
    assert_allclose(fit(x), scipy_regression(x, y, fit.knots, weights=heavy)(x), atol=1e-8)


def test_knots_without_data_need_a_penalty():
    x = np.r_[0:3:13j, 7:10:13j]
    knots = np.arange(3.5, 7, 0.5)
    with pytest.raises(ValueError, match=r"between x = 3\.5 and 6\.5.*empty"):
        fc.fit_spline(x, 1 + 2 * x, knots=knots, smoothing=0)
    assert_allclose(fc.fit_spline(x, 1 + 2 * x, knots=knots)([1, 5, 9]), [3, 11, 19], atol=1e-8)


@given(seeds, degrees, st.sampled_from([1, 300]))
def test_unpenalised_fit_is_refused_exactly_when_its_design_lacks_rank(seed, degree, repeats):
    rng = np.random.default_rng(seed)
    x = np.r_[0.0, 12.0, rng.integers(0, 13, rng.integers(2, 14))]
    knots = np.unique(np.r_[0, 12, rng.integers(1, 24, 3) / 2])
    design = BSpline.design_matrix(x, np.pad(knots, degree, "edge"), degree).toarray()
    x = np.tile(x, repeats)
    arguments = {"knots": knots, "degree": degree, "smoothing": 0}
    y = rng.normal(size=len(x))
    if np.linalg.matrix_rank(design) < design.shape[1]:
        with pytest.raises(ValueError, match="undetermined"):
            fc.fit_spline(x, y, **arguments)
    else:
        design = np.tile(design, (repeats, 1))
        expected = design @ np.linalg.lstsq(design, y)[0]
        assert_allclose(fc.fit_spline(x, y, **arguments)(x), expected, atol=1e-7)


@pytest.mark.parametrize("knots", [[0, 6, 12], [6], [12, 6, 6]])
def test_repeated_knots_and_knots_on_the_ends_are_merged(knots):
    x = np.arange(13.0)
    fit = fc.fit_spline(x, np.maximum(x - 6, 0) ** 3 - x, knots=knots, smoothing=0)
    assert_allclose(fit([3, 9.5]), [-3, 33.375], atol=1e-10)
    assert_array_equal(fit.knots, [0, 6, 12])


@given(st.permutations(range(10)))
def test_row_order_does_not_matter(order):
    x = np.tile(np.arange(5.0), 2)
    y = np.abs(x - 2) + np.repeat([0.25, -0.25], 5)
    fit = fc.fit_spline(x[order], y[order], knots=[2], degree=1, smoothing=0)
    assert_allclose([*fit([0, 2, 4]), fit.rss], [2, 0, 2, 0.625], atol=1e-13)


def test_tied_x_are_ordinary():
    fit = fc.fit_spline([0, 1, 2, 3, 3, 4, 5, 6], [0, 2, 3, 6, 2, 3, 1, 0], smoothing=1)
    assert_allclose(fit([0, 3, 6]), [0.396675633443, 3.517200119653, 0.071765886150], atol=1e-9)


@pytest.mark.parametrize("smoothing", [0, 1e-300, 1, 1e3, 1e300, "auto"])
def test_no_penalty_bends_a_line(smoothing):
    x = np.linspace(2, 5, 13)
    fit = fc.fit_spline(x, 4 - 1.5 * x, knots=[3, 4], smoothing=smoothing)
    assert_allclose(fit(x), 4 - 1.5 * x, atol=1e-13)


def test_curve_continues_straight():
    fit = fc.fit_spline(np.arange(6.0), [0, 1, 3, 2, 5, 4], smoothing=1)
    assert_allclose(fit([5, 10]), [4.460988683740, 6.775741863154], atol=1e-9)
    assert_allclose(fit(-7), fit(0) - 7 * fit.derivative()(0))
    assert_array_equal(fit.derivative(2)([-1, 6]), 0)


def test_derivatives_at_the_ends_are_the_splines():
    x = np.linspace(1, 2, 20)
    fit = fc.fit_spline(x, x**3, knots=2, smoothing=0)
    assert_allclose(fit.derivative(2)([1, 2]), [6, 12])


@pytest.mark.parametrize("ties", [False, True])
def test_a_count_of_knots_goes_near_quantiles(ties):
    x = np.random.default_rng(0).lognormal(size=5000)
    x = np.floor(x) if ties else x
    knots = fc.fit_spline(x, np.sqrt(x), knots=9, smoothing=0).knots
    expected = np.arange(1, 10) if ties else np.quantile(x, np.arange(1, 10) / 10)
    assert_allclose(knots, [x.min(), *expected, x.max()], rtol=0.01)


def test_dates_serve_as_knots_and_appear_in_errors():
    days = np.r_[0:20, 60:80]
    x, y = np.datetime64("2022-03-01") + days.astype("m8[D]"), np.sin(days / 9)
    fit = fc.fit_spline(x, y, knots=x[[10, 30]], smoothing=2)
    assert_array_equal(fit.knots, x[[0, 10, 30, -1]])
    assert_allclose(fit(x), fc.fit_spline(days, y, knots=[10, 70], smoothing=2)(days))
    assert_allclose(fit.to_scipy()(days), fit(x))
    with pytest.raises(ValueError, match="between x = 2022-03-26"):
        fc.fit_spline(x, y, knots=x[0] + np.arange(25, 55, 5).astype("m8[D]"), smoothing=0)


def test_saved_fit_gives_the_same_bits():
    x, y = wavy(90)
    fit = fc.fit_spline(x, y, degree=4)
    loaded = pickle.loads(pickle.dumps(fit))
    assert (repr(loaded), loaded.smoothing) == (repr(fit), fit.smoothing)
    assert_array_equal(loaded.confidence_band(x), fit.confidence_band(x))
    assert_array_equal(loaded.to_scipy()(x), fit.to_scipy()(x))


def test_bits_do_not_depend_on_threads(set_threads):
    x, y = wavy(200_000)
    x[::2] = x[::2].round(1)
    saved = []
    for threads in (1, 3):
        set_threads(threads)
        saved.append(fc.fit_spline(x, y).to_json())
    assert saved[0] == saved[1]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"degree": 6}, ValueError, "degree must be between 1 and 5, got 6"),
        ({"degree": 2.5}, TypeError, "degree must be an integer"),
        ({"smoothing": -1}, ValueError, "smoothing must be finite and not negative, got -1"),
        ({"smoothing": np.nan}, ValueError, "smoothing must be finite"),
        ({"smoothing": "gcv"}, TypeError, "smoothing must be a number or"),
        ({"smoothing": 0}, ValueError, "smoothing=0 needs knots"),
        ({"smoothing": 1, "edf": 4}, ValueError, "not both"),
        ({"edf": 1.5}, ValueError, "edf must be finite and at least 2"),
        ({"edf": 11}, ValueError, "edf must be at most 10"),
        ({"edf": 6, "knots": 1}, ValueError, "edf must be at most 5"),
        ({"knots": -1}, ValueError, "knots must be between 0 and 100000"),
        ({"knots": 2.5}, TypeError, "knots must be an integer"),
        ({"knots": [1, np.nan]}, ValueError, "knots must be finite, got nan at index 1"),
        ({"knots": [12]}, ValueError, "knots must lie within the range of x, from 0 to 9, got 12"),
        ({"knots": np.eye(2)}, ValueError, "knots must be one-dimensional"),
        ({"knots": np.linspace(1, 8, 100_001)}, ValueError, "at most 100000"),
        (
            {"weights": np.eye(10)[3]},
            ValueError,
            "at least 2 distinct x values, got 1: every x is 3",
        ),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_spline(np.arange(10.0), np.sin(np.arange(10)), **options)
