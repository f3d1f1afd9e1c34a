"""The smoothing and the knots that a spline chooses for itself."""

import contextlib

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import minimize_scalar
from scipy.signal import lfilter

import fastcurve as fc
from spline_twin import DenseSpline, wavy

U = np.linspace(0, 1, 30)
Y = np.sin(6 * U) + 0.2 * np.random.RandomState(1).randn(30)
GRID = np.linspace(0.05, 0.95, 200)
SIGNALS = {
    "smooth": lambda x: np.sin(6 * x),
    "doppler": lambda x: 2 * np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)),
    "bumpy": lambda x: sum(4 / (1 + abs(x - at) / 0.03) ** 4 for at in (0.1, 0.25, 0.4, 0.8)),
}


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_the_smoothing_as_a_number_maximises_the_restricted_likelihood(degree):
    x, y = wavy(150)
    weights = np.random.default_rng(1).uniform(0.8, 1.2, 150)
    fit = fc.fit_spline(x, y, knots=20, degree=degree, weights=weights)
    best = minimize_scalar(DenseSpline(x, y, fit.knots, degree, weights).reml, bounds=(-12, 2))
    assert_allclose(float(fit.smoothing), np.exp(best.x), rtol=0.03)


@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_small_fits_are_about_as_close_as_scipys_gcv(signal):
    x = np.linspace(0, 1, 100)
    draws = signal(x) + np.random.default_rng(0).normal(0, 0.2, (6, 100))
    ours = [fc.fit_spline(x, y)(x) for y in draws]
    theirs = [make_smoothing_spline(100 * x, y)(100 * x) for y in draws]
    assert rms(ours - signal(x)) < 1.2 * rms(theirs - signal(x))


@pytest.mark.parametrize("n", [2000, 50_000])
@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_large_fits_are_about_as_close_as_the_best_smoothing_in_hindsight(signal, n):
    draws = [wavy(n, seed, signal) for seed in range(3)]

    def error(**options):
        return rms(np.array([fc.fit_spline(x, y, **options)(x) - signal(x) for x, y in draws]))

    assert error() < 1.2 * min(error(knots=1500, smoothing=s) for s in np.logspace(-9, 0, 19))


@pytest.mark.parametrize(("n", "periods"), [(100_000, 200), (100_000, 1500), (2000, 150)])
def test_default_knots_resolve_fine_detail(n, periods):
    x, y = wavy(n, signal=lambda x: np.sin(2 * np.pi * periods * x))
    fit = fc.fit_spline(x, y)
    assert rms(fit(x) - np.sin(2 * np.pi * periods * x)) < 0.8 * np.sqrt(periods / n)


@pytest.mark.parametrize("factor", [1e-300, 1e-9, 1e-6, 1e-3, 1e3, 1e9, 1e300])
@pytest.mark.parametrize("edf", [None, 7])
@pytest.mark.parametrize("data", [(U, Y), wavy(400), wavy(30_000)], ids=["30", "400", "30000"])
def test_units_do_not_change_the_curve(data, edf, factor):
    x, y = data
    fit = fc.fit_spline(x, y, edf=edf)
    stretched = fc.fit_spline(factor * x, y, edf=edf)
    assert_allclose(stretched.confidence_band(factor * x), fit.confidence_band(x), atol=1e-6)
    assert_allclose(fc.fit_spline(x, factor * y, edf=edf)(x) / factor, fit(x), atol=1e-6)
    assert_allclose(fc.fit_spline(x, y, edf=edf, weights=factor)(x), fit(x), atol=1e-6)


@pytest.mark.parametrize("n", [30, 400, 30_000])
def test_a_shift_does_not_change_the_curve(n):
    x, y = wavy(n)
    assert_allclose(fc.fit_spline(x + 1e9, y)(x + 1e9), fc.fit_spline(x, y)(x), atol=1e-6)


def test_default_knots_ignore_row_order_and_unused_rows():
    x, y = wavy(30_000)
    order = np.argsort(x[:20_000])
    fit = fc.fit_spline(x, y, weights=np.arange(30_000) < 20_000)
    assert_array_equal(fit.knots, fc.fit_spline(x[order], y[order]).knots)


SPREADS = {
    "even": lambda u: u,
    "skewed": lambda u: np.exp(12 * u) - 5,
    "all magnitudes": lambda u: np.sign(u - 0.3) * 10 ** (-300 * (7 * u % 1)),
    "clusters": lambda u: np.floor(3 * u) + 1e-9 * u,
}


@pytest.mark.parametrize("spread", SPREADS.values(), ids=SPREADS)
@pytest.mark.parametrize("n", [1001, 50_001, 2_200_001])
def test_a_count_of_knots_goes_to_the_exact_quantiles(spread, n):
    u, y = wavy(n)
    x = spread(u)
    fit = fc.fit_spline(x, y, knots=19, degree=1, smoothing=0)
    assert_array_equal(fit.knots, np.sort(x)[:: n // 20])


@pytest.mark.parametrize("spread", SPREADS.values(), ids=SPREADS)
def test_a_large_count_of_knots_finds_every_distinct_x(spread):
    u, y = wavy(50_000)
    x = spread(u[np.random.default_rng(1).geometric(0.2, 50_000)])
    assert_array_equal(fc.fit_spline(x, y, knots=70, degree=1, smoothing=0).knots, np.unique(x))


@pytest.mark.parametrize("tied", [0, 0.4])
def test_default_knots_of_millions_of_rows_ignore_their_order(tied):
    x, y = wavy(2_200_000)
    x = np.maximum(x, tied)
    assert_array_equal(fc.fit_spline(x, y).knots, fc.fit_spline(x[::-1], y[::-1]).knots)


def test_smoothing_alone_reproduces_a_small_fit():
    fit = fc.fit_spline(U, Y)
    assert_array_equal(fit.knots, U)
    assert_allclose(fc.fit_spline(U, Y, smoothing=fit.smoothing)(U), fit(U), atol=1e-10)


@pytest.mark.parametrize("n", [300, 30_000])
@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_knots_and_smoothing_reproduce_a_fit(signal, n):
    x, y = wavy(n, signal=signal)
    fit = fc.fit_spline(x, y)
    again = fc.fit_spline(x, y, knots=fit.knots, smoothing=fit.smoothing)
    assert_allclose(again(x), fit(x), atol=1e-10)
    assert_allclose([again.edf, again.rss], [fit.edf, fit.rss])


@pytest.mark.parametrize(("n", "edf"), [(40, 2), (40, 8.5), (40, 40), (5000, 8), (5000, 900)])
def test_edf_is_met(n, edf):
    assert_allclose(fc.fit_spline(*wavy(n), edf=edf).edf, edf, rtol=1e-9)


@pytest.mark.parametrize("n", [2, 3, 10, 20_000])
def test_exact_line_and_constant_come_back(n):
    x, _ = wavy(n)
    line = fc.fit_spline(x, 4 - 1.5 * x)
    assert_allclose(line([-1, 0.5, 2]), [5.5, 3.25, 1], atol=1e-12)
    assert line.edf < 2.01
    level = fc.fit_spline(x, np.full(n, 0.1))
    assert_array_equal([*level([-1, 0.5]), level.rss, level.r_squared], [0.1, 0.1, 0, 1])


def test_noisy_line_stays_nearly_straight():
    edfs = [fc.fit_spline(*wavy(1000, seed, lambda x: 3 * x)).edf for seed in range(20)]
    assert np.median(edfs) < 2.1
    assert max(edfs) < 6


def test_correlated_noise_is_not_taken_for_sharp_features():
    x = np.linspace(0, 1, 150)
    draws = np.random.default_rng(0).normal(0, 0.2, (20, 151))
    edfs = [fc.fit_spline(x, np.sin(6 * x) + z[1:] + 0.5 * z[:-1]).edf for z in draws]
    assert np.percentile(edfs, 80) < 20


@pytest.mark.parametrize(("n", "tolerance"), [(30, 1e-3), (500, 1e-7), (50_000, 1e-8)])
def test_noise_free_data_is_followed(n, tolerance):
    x = np.linspace(0, 1, n)
    fit = fc.fit_spline(x, np.sin(6 * x))
    assert_allclose(fit(x), np.sin(6 * x), atol=1e-7)
    assert_allclose(fit(GRID), np.sin(6 * GRID), atol=tolerance)


@pytest.mark.parametrize("gap", [3, 1e3, 1e6])
@pytest.mark.parametrize("n", [200, 20_000])
def test_a_wide_gap_disturbs_neither_side(n, gap):
    x, y = wavy(n)
    fit = fc.fit_spline(np.r_[x, x + gap], np.r_[y, y])
    for side in (0, gap):
        assert rms(fit(GRID + side) - np.sin(6 * GRID)) < 1.5 / np.sqrt(n)
    assert np.ptp(fit.confidence_band((1 + gap) / 2)) > 10 * np.ptp(fit.confidence_band(0.5))


@pytest.mark.parametrize("far", [-1e12, -1e6, 1e6, 1e12])
def test_one_far_x_leaves_the_rest_its_knots(far):
    x, y = wavy(3000)
    fit = fc.fit_spline(np.r_[x, far], np.r_[y, 0])
    assert rms(fit(GRID) - np.sin(6 * GRID)) < 0.02


def test_weights_beyond_double_precision_are_refused():
    with pytest.raises(ValueError, match="too many orders of magnitude"):
        fc.fit_spline(U, Y, weights=np.r_[1e300, np.full(29, 1e-300)])


def test_a_curve_that_rounding_would_drown_is_refused():
    u, y = wavy(400)
    with pytest.raises(ValueError, match="too many orders of magnitude"):
        fc.fit_spline(np.arange(400) % 4 + 1e-9 * u, y, knots=18, degree=5, edf=20)


@pytest.mark.parametrize("degree", [3, 5])
def test_full_edf_gives_the_mean_at_each_x_however_light_its_rows(degree):
    x, y = np.array([2, 0, -2, -2, 2]) * 1e300, [0, 0, 1.01e9, 0, -0.19]
    fit = fc.fit_spline(x, y, degree=degree, edf=3, weights=[0.7, 1e-9, 1e-150, 1e-152, 1.2])
    assert_allclose(fit(x), [-0.12, 0, 1e9, 1e9, -0.12], rtol=1e-9, atol=1e-4)


@pytest.mark.parametrize("degree", [4, 5])
@pytest.mark.parametrize("options", [{}, {"knots": 5, "smoothing": 0}])
def test_rss_is_that_of_the_curve_on_tight_clusters(degree, options):
    rng = np.random.default_rng(0)
    fitted = 0
    for _ in range(300):
        x = rng.random(4)[np.arange(12) % 4] + 1e-7 * rng.normal(size=12)
        y = np.sin(6 * x) + rng.choice([0, 1e-9, 1e-6]) * rng.normal(size=12)
        with contextlib.suppress(ValueError):
            fit = fc.fit_spline(x, y, degree=degree, **options)
            assert_allclose(np.sqrt(fit.rss / 12), rms(y - fit(x)), rtol=1e-3, atol=2e-12)
            fitted += 1
    assert fitted > 100


def test_ties_beside_a_far_x_add_no_degree_of_freedom():
    x, y = [-1, 1, 46, 584488, 1, 1, 739729], [1, 1, 15776, 1, 1, 1, 1248]
    assert fc.fit_spline(x, y, degree=5).edf <= 5


@pytest.mark.parametrize("n", [10_000, 100_000])
def test_weights_that_misjudge_the_noise_are_not_taken_for_detail(n):
    x, y = wavy(n)
    fit = fc.fit_spline(x, y, sigma=np.random.default_rng(1).uniform(0.5, 2, n))
    assert fit.edf < 20
    assert rms(fit(GRID) - np.sin(6 * GRID)) < 1.5 / np.sqrt(n)


def test_uneven_weights_that_are_right_hide_no_detail():
    rng = np.random.default_rng(0)
    x, sigma = rng.random(100_000), rng.lognormal(-1.5, 0.7, 100_000)
    truth = np.sin(2 * np.pi * 1500 * x)
    assert rms(fc.fit_spline(x, rng.normal(truth, sigma), sigma=sigma)(x) - truth) < 0.1


def test_heavy_ties_get_a_knot_each_and_their_means():
    x = np.random.default_rng(0).poisson(2, 50_000).astype(float)
    fit = fc.fit_spline(x, np.sin(x) + np.random.default_rng(1).normal(0, 0.2, len(x)))
    assert_array_equal(fit.knots, np.unique(x))
    assert_allclose(fit(np.arange(6)), np.sin(np.arange(6)), atol=0.015)


def test_x_that_differ_by_rounding_act_as_ties():
    x = np.repeat(U + 1, 5)
    y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.2, 150)
    jittered = x + np.tile(np.arange(5), 30) * 2.0**-51
    at = np.linspace(0, 3, 50)
    assert_allclose(fc.fit_spline(jittered, y)(at), fc.fit_spline(x, y)(at), atol=1e-6)


@pytest.mark.parametrize("n", [100, 5000])
def test_band_covers_the_truth(n):
    bands = np.array([fc.fit_spline(*wavy(n, seed)).confidence_band(GRID) for seed in range(150)])
    truth = np.sin(6 * GRID)
    assert 0.92 < np.mean((bands[:, 0] < truth) & (truth < bands[:, 1])) < 0.99


@given(
    st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 2, st.floats(1e-8, 1e8)), min_size=2, max_size=70),
    st.integers(1, 5),
)
def test_any_points_fit_no_worse_than_a_constant(rows, degree):
    x, y, w = np.array(rows).T
    x[:2] = -1, 1
    try:
        fit = fc.fit_spline(x, y, degree=degree, weights=w)
    except ValueError as error:
        assume("too many orders of magnitude" not in str(error))  # too many of these fail the test
        raise
    assert np.isfinite(fit(x)).all()
    assert -1e-9 <= fit.r_squared <= 1
    assert 1 - 1e-6 <= fit.edf <= len(np.unique(x)) + 1e-6


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("mcycle", 8, 16), ("lidar", 5, 13), ("fossil", 8, 16), ("global_temp", 6, 20)],
)
def test_classic_data_gets_a_moderate_edf(reference, name, least, most):
    assert least < fc.fit_spline(*reference(f"real/{name}")).edf < most


def test_bands_hold_where_a_short_series_leaves_correlation_in_doubt():
    x, covered = np.linspace(0, 1, 120), []
    for seed in range(150):
        noise = lfilter([0.24], [1, -0.6], np.random.default_rng(seed).normal(size=170))[50:]
        fit = fc.fit_spline(x, np.sin(6 * x) + noise)
        lower, upper = fit.confidence_band(x)
        covered.append((lower < np.sin(6 * x)) & (np.sin(6 * x) < upper))
    assert np.mean(covered) > 0.85  # the textbook's bands cover two thirds
    assert fc.from_json(fit.to_json()).confidence_band(0.5) == fit.confidence_band(0.5)


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1])
@pytest.mark.parametrize("n", [3000, 30000])
def test_spikes_all_along_x_are_noise(n, share):
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 1, n)
    noise = rng.normal(0, 0.1, n) + (rng.random(n) < share) * rng.uniform(3, 10, n)
    error = fc.fit_spline(x, np.sin(6 * x) + noise)(x) - np.sin(6 * x)
    # What least squares with 20 coefficients, which is ample, would leave.
    assert error.std() < noise.std() * np.sqrt(20 / n)


def test_narrow_peaks_all_along_x_are_signal():
    x = np.linspace(0, 1, 3000)
    truth = 5 * np.exp(-0.5 * ((x[:, None] - np.linspace(0.03, 0.97, 24)) * 3000 / 1.5) ** 2).sum(1)
    y = truth + np.random.default_rng(0).normal(0, 0.1, len(x))
    assert np.std(fc.fit_spline(x, y)(x) - truth) < 0.1
