"""Slope bands, p-values, unknowns and peaks."""

import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats
from scipy.interpolate import BSpline

import fastcurve as fc
from kinds import rising_data

R = np.random.default_rng
STANDARDS = np.repeat([1.0, 2, 5, 10, 20, 50, 100], 2)


def bell(x, centre, width):
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def holds(band, truth):
    return (band[0] <= truth) & (truth <= band[1])


@pytest.mark.parametrize("weighted", [False, True])
def test_slope_bands_and_pvalues_equal_statsmodels(weighted):
    x = np.linspace(0, 5, 30)
    w = 1 / (1 + x) if weighted else np.ones(30)
    y = 1 + 0.3 * x + R(0).normal(size=30) / np.sqrt(w)
    fit = fc.fit_polynomial(x, y, 2, weights=w if weighted else None)
    model = sm.WLS(y, np.vander(x, 3, increasing=True), w).fit()
    assert_allclose(fit.pvalues, model.pvalues, rtol=1e-10)
    slopes = model.t_test(np.c_[0 * x, x**0, 2 * x]).conf_int(0.1)
    assert_allclose(fit.derivative().confidence_band(x, 0.9), slopes.T, rtol=1e-9)
    for curvature in (fit.derivative(2), fit.derivative().derivative()):
        assert_allclose(curvature.confidence_band(1.0), 2 * model.conf_int()[2], rtol=1e-9)


def test_pvalues_are_normal_under_sigma_and_undefined_without_freedom():
    fit = fc.fit_polynomial([0, 1, 2], [1, 2, 4], 1, sigma=1)
    assert_allclose(fit.pvalues, 2 * stats.norm.sf([5 / 6 / np.sqrt(5 / 6), 1.5 / np.sqrt(0.5)]))
    assert np.isnan(fc.fit_polynomial([0, 1], [1, 2], 1).pvalues).all()


@pytest.mark.parametrize("freedom", [0.5, 1, 7, 2999, 3000, 1e6, np.inf])
def test_students_tail_keeps_its_digits(freedom):
    t = np.array([0, 1e-8, -0.3, 1, 2, -5, 30, np.inf, np.nan])
    found = fc._core.two_sided_p(t, np.full_like(t, freedom))
    # With one degree of freedom, SciPy 1.17 keeps only 8 digits near zero.
    tail = stats.cauchy.sf(abs(t)) if freedom == 1 else stats.t.sf(abs(t), freedom)
    assert_allclose(found, 2 * tail, rtol=1e-9)


def test_a_regression_splines_slope_band_equals_the_dense_one():
    x, y = rising_data()
    knots = np.r_[x.min(), 3, 5, 8, x.max()]
    basis = BSpline(np.pad(knots, 3, mode="edge"), np.eye(7), 3)
    expected = sm.OLS(y, basis(x)).fit().t_test(basis(x, 1)).conf_int()
    slope = fc.fit_spline(x, y, knots=knots, smoothing=0).derivative()
    assert_allclose(slope.confidence_band(x), expected.T, rtol=1e-8)


def test_a_splines_slope_band_covers():
    x = np.linspace(0, 6, 300)
    draws = np.sin(x) + R(0).normal(0, 0.2, (40, 300))
    bands = [fc.fit_spline(x, y).derivative().confidence_band(x) for y in draws]
    assert np.mean([holds(band, np.cos(x)) for band in bands]) >= 0.9


def test_a_derivative_keeps_its_band_when_saved(weighted_fitter):
    x, y = rising_data()
    slope = weighted_fitter(x, y).derivative()
    for copy in (fc.from_json(slope.to_json()), pickle.loads(pickle.dumps(slope))):
        assert_array_equal(copy.confidence_band(x), slope.confidence_band(x))
    assert np.mean(slope.confidence_band(x)[0] < slope(x)) == 1


def test_a_calibration_reads_its_own_standards():
    x = np.repeat([0.0, 5, 10, 25, 50, 100], 2)
    y = 0.04 + 0.02 * x - 4e-5 * x**2 + R(0).normal(0, 0.002, 12)
    fit = fc.fit_polynomial(x, y, 2)
    assert_allclose(fit.inverse(y), x, atol=1)
    assert_allclose(fit(fit.inverse(y)), y, rtol=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_reading_follows_the_curve_outward_by_four_deviations(sign):
    fit = fc.fit_polynomial(STANDARDS, sign * STANDARDS + R(0).normal(size=14), 1)
    ends, step = fit([1, 100]), sign * fit.residual_std * np.array([-1, 1])
    assert_allclose(fit.inverse(ends + 3.9 * step), (ends + 3.9 * step - fit.coef[0]) / fit.coef[1])
    assert np.isnan(fit.inverse(ends + 4.1 * step, outside="nan")).all()
    assert np.isnan(fit.inverse(fit(50.1), within=(1, 50), outside="nan"))
    with pytest.raises(ValueError, match=r"does not reach y = .* at index 1"):
        fit.inverse([fit(5), fit(120), fit(130)])


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_reach_beyond_a_weighted_fit_follows_the_local_noise_in_any_unit(unit):
    y = unit * STANDARDS * R(0).normal(1, 0.02, 14)
    for given in ({"sigma": unit * 0.02 * STANDARDS}, {"weights": STANDARDS**-2}):
        fit = fc.fit_polynomial(STANDARDS, y, 1, **given)
        x = fit.inverse(unit * np.array([0.5, 0.97, 102, 130]), outside="nan")
        assert np.isnan(x).tolist() == [True, False, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_inverse_answers_exactly_where_there_is_one_root(seed):
    x = np.linspace(-6, 6, 80)
    y = np.tanh(x) + R(seed).normal(0, 0.1, 80)
    for fit in (
        fc.fit_spline(x, y, edf=25),
        fc.fit_polynomial(x, y, 8),
        fc.fit_median_spline(x, y),
    ):
        readings = np.linspace(fit(x).min(), fit(x).max(), 200)
        roots = [fit.solve(reading) for reading in readings]
        expected = [each[0] if len(each) == 1 else np.nan for each in roots]
        assert_allclose(fit.inverse(readings, outside="nan"), expected, atol=1e-9)
        assert abs(fit.inverse(0)) < 0.3


def test_inverse_refuses_a_flat_stretch_and_takes_a_lone_summit():
    fit = fc.fit_median_spline([0, 1, 2, 3, 4], [0, 1, 1, 3, 2], 5)
    assert_array_equal(fit.inverse([0.5, 1, 2.5, 3], outside="nan"), [0.5, np.nan, np.nan, 3])
    with pytest.raises(ValueError, match=r"y = 1 at index 1: .* several x"):
        fit.inverse([0.5, 1])


@pytest.mark.parametrize("slope", [2, -2])
@pytest.mark.parametrize("replicates", [1, 3])
def test_a_lines_inverse_interval_is_fiellers(slope, replicates):
    x = np.arange(10.0)
    y = slope * x + R(0).normal(size=10)
    b, a = np.polyfit(x, y, 1)
    q = stats.t.ppf(0.95, 8) ** 2 * np.sum((y - a - b * x) ** 2) / 8
    readings = slope * np.array([-20, 0, 4, 9.5, 30])
    # (d - b u)^2 = q (1/m + 1/n + u^2 / Sxx), for u = x - mean(x) and d = y - mean(y).
    expected = [
        np.sort(np.roots([b * b - q / 82.5, -2 * b * d, d * d - q * (1 / replicates + 0.1)])) + 4.5
        for d in readings - y.mean()
    ]
    found = fc.fit_polynomial(x, y, 1).inverse_interval(readings, 0.9, replicates=replicates)
    assert_allclose(np.transpose(found), expected, rtol=1e-9)


@pytest.mark.parametrize("name", ["weights", "sigma"])
def test_a_weighted_inverse_interval_covers(name):
    rng, unknowns = R(0), np.array([1.0, 7, 60])
    given = (lambda x: x**-2) if name == "weights" else (lambda x: 0.05 * x)
    hits = []
    for _ in range(600):
        y = STANDARDS * rng.normal(1, 0.05, 14)
        fit = fc.fit_polynomial(STANDARDS, y, 1, **{name: given(STANDARDS)})
        means = unknowns * rng.normal(1, 0.05, (2, 3)).mean(axis=0)
        interval = fit.inverse_interval(means, replicates=2, **{name: given(unknowns)})
        hits.append(holds(interval, unknowns))
    assert 0.93 <= np.mean(hits) <= 0.97


def test_an_inverse_interval_ends_on_the_prediction_band(weighted_fitter):
    fit = weighted_fitter(*rising_data())
    readings = np.linspace(2, 30, 12).reshape(3, 4)
    lower, upper = fit.inverse_interval(readings)
    assert_allclose(fit.prediction_band(lower)[1], readings, rtol=1e-9)
    assert_allclose(fit.prediction_band(upper)[0], readings, rtol=1e-9)


def test_an_inverse_interval_may_be_unbounded_or_empty():
    x, noise = np.arange(20.0), R(0).normal(size=20)
    assert fc.fit_polynomial(x, noise, 1).inverse_interval(0) == (-np.inf, np.inf)
    hill = fc.fit_polynomial(x, noise - (x - 10) ** 2, 2)
    assert np.isnan(hill.inverse_interval([50, np.nan])).all()
    assert_allclose(hill.inverse_interval(-25), [5, 15], atol=0.5)
    assert_allclose(hill.inverse_interval(-25, within=(0, 10)), [5, 5], atol=0.5)


def test_answers_are_dates_for_dates():
    days = np.datetime64("2024-01-01") + np.arange(101)
    noise = R(0).normal(0, 0.01, 101)
    (peak,) = fc.fit_spline(days, bell(np.arange(101), 50, 8) + noise).peaks()
    assert abs(peak - days[50]) < np.timedelta64(1, "D")
    lower, upper = fc.fit_polynomial(days, np.arange(101) + noise, 1).inverse_interval(50)
    assert days[49] < lower < days[50] < upper < days[51]
    assert np.isnat(fc.fit_polynomial(days, noise, 0).inverse_interval(0)).all()


def test_one_peak_is_found_among_many_turning_points():
    x = np.arange(1000.0)
    y = 100 * bell(x, 500, 5) + R(0).normal(size=1000)
    assert_allclose(fc.fit_spline(x, y).peaks(), [500], atol=0.5)
    assert_allclose(fc.fit_spline(x, -y).troughs(), [500], atol=0.5)
    assert_allclose(fc.fit_spline(x, y).derivative().peaks()[0], 495, atol=1)


def test_the_peaks_of_a_spectrum_are_found_exactly():
    x, centres = np.arange(1000.0), [120, 300, 340, 620, 850]
    spectrum = x / 300 + [100, 5, 30, 10, 5] @ bell(x, np.c_[centres], 6)
    found = [fc.fit_spline(x, y).peaks() for y in spectrum + R(0).normal(size=(30, 1000))]
    assert np.mean([len(at) == 5 and np.allclose(at, centres, atol=5) for at in found]) >= 0.85


@pytest.mark.parametrize("options", [{}, {"edf": 60, "knots": 150}, {"knots": 30, "smoothing": 0}])
def test_a_ramp_has_no_peaks(options):
    x = np.linspace(0, 1, 300)
    draws = 5 * np.clip(3 * x - 1, 0, 1) + R(0).normal(size=(60, 300))
    assert np.mean([len(fc.fit_spline(x, y, **options).peaks()) == 0 for y in draws]) >= 0.9


def test_a_fit_that_may_put_a_narrow_peak_anywhere_finds_none_in_noise():
    x = np.linspace(0, 1, 200)
    draws = R(0).normal(size=(40, 200))
    assert np.mean([len(fc.fit_segments(x, y, 4).peaks()) == 0 for y in draws]) >= 0.9


def test_a_formula_answers_up_to_its_edge_and_along_its_plateau():
    dose = np.repeat(np.r_[0, np.geomspace(0.01, 100, 9)], 3)
    fit = fc.fit_model(dose, 90 * dose / (dose + 1) + R(0).normal(0, 2, 30), "dose_response")
    lower, upper = fit.inverse_interval([fit(0.0), 45, fit(100.0)])
    assert lower[0] == 0 < upper[0] < lower[1] < 1 < upper[1] < lower[2] < upper[2] == np.inf
    assert_allclose(fit.pvalues, 2 * stats.t.sf(np.abs(fit.coef / fit.stderr), 26), rtol=1e-9)


@pytest.mark.parametrize("hour", [0.3, 23.5])
def test_a_periodic_peak_may_straddle_the_wrap(hour):
    x = np.tile(np.arange(24.0), 10)
    y = np.cos(2 * np.pi * (x - hour) / 24) + R(0).normal(0, 0.03, 240)
    assert_allclose(fc.fit_spline(x, y, period=24).peaks(), [hour], atol=0.25)


def test_peaks_of_exact_data_are_the_maxima_and_a_flat_top_gives_its_middle():
    x = np.linspace(0, 10, 101)
    assert_allclose(fc.fit_polynomial(x, x * (8 - x), 2).peaks(), [4])
    assert len(fc.fit_polynomial(x, x * 0 + 3, 5).peaks()) == 0
    mesa = fc.fit_segments(x, np.interp(x, [0, 2, 6, 10], [0, 1, 1, 0]), breakpoints=[2, 6])
    assert_allclose(mesa.peaks(), [4])


def test_answers_allow_for_correlated_noise():
    x = np.linspace(0, 1, 600)
    draws = signal.lfilter([1], [1, -0.7], R(0).normal(size=(60, 600)))
    lines = [fc.fit_polynomial(x, y, 1) for y in draws]
    assert np.mean([line.pvalues[1] > 0.05 for line in lines]) >= 0.85
    for line in lines:
        band = line.derivative().confidence_band(0.5, 1 - line.pvalues[1])
        assert np.min(np.abs(band)) < 1e-6
    assert np.mean([len(fc.fit_polynomial(x, y, 8).peaks()) == 0 for y in draws]) >= 0.8


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.inverse(1, outside="clip"), "outside must be"),
        (lambda f: f.inverse_interval(1), "pass weights"),
        (lambda f: f.inverse_interval(1, 95, weights=1), "level must lie between"),
        (lambda f: f.inverse_interval(1, replicates=0, weights=1), "replicates must be at least 1"),
        (lambda f: f.inverse_interval([1, 2], weights=[1, 0]), "got 0 at index 1"),
        (lambda f: f.inverse_interval([1, 2], weights=[1, 2, 3]), "the shape of y"),
        (lambda f: f.inverse_interval(1, weights=1, within=(2, 1)), "a <= b"),
        (lambda f: f.peaks(1), "level must lie between"),
        (lambda f: f.equation(0), "digits must be"),
        (lambda f: f.equation(style="latex"), "style must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(fc.fit_polynomial(STANDARDS, np.sqrt(STANDARDS), 1, weights=1 / STANDARDS))
