from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.interpolate import BSpline
from scipy.optimize import linprog

import fastcurve as fc

R = np.random.default_rng
KINDS = {
    "cubic": partial(fc.fit_polynomial, degree=3),
    "polynomial": partial(fc.fit_polynomial, degree="auto"),
    "spline": fc.fit_spline,
    "stiff spline": partial(fc.fit_spline, edf=6),
    "segments": fc.fit_segments,
    "jumps": partial(fc.fit_segments, jumps=True),
    "levels": partial(fc.fit_segments, degree=0),
    "formula": partial(fc.fit_model, model="exponential"),
}
each_kind = pytest.mark.parametrize("fitter", KINDS.values(), ids=KINDS)
NOISES = {
    "normal": lambda rng, x: rng.normal(np.sin(3 * x), 0.3),
    "cauchy": lambda rng, x: x + rng.standard_cauchy(len(x)),
    "rounded": lambda rng, x: np.round(rng.normal(x, 0.4)),
    "mostly zero": lambda rng, x: np.r_[1, rng.poisson(0.2, len(x) - 1)],
    "fanned": lambda rng, x: rng.lognormal(3 * x, 1.5),
    "mostly exact": lambda rng, x: x + (np.arange(len(x)) % 7 == 0) * rng.normal(size=len(x)),
}


def check_loss(residuals, share, w=1):
    return np.sum(w * residuals * (share - (residuals < 0)))


def least_loss(design, y, share, w):
    """By the dual linear programme."""
    bounds = np.c_[(share - 1) * w, share * w]
    return -linprog(-y, A_eq=design.T, b_eq=np.zeros(design.shape[1]), bounds=bounds).fun


def skewed(rng, n, share=0.5):
    """Return x, y and the true quantile."""
    x = np.sort(rng.uniform(0, 1, n))
    centre, level = np.exp(2 * x), 0.1 + 0.3 * x
    return x, centre + level * rng.gamma(2, size=n), centre + level * stats.gamma.ppf(share, 2)


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_a_polynomial_reaches_the_least_loss(noise):
    for seed in range(24):
        rng = R(seed)
        n, degree, share = (20, 200)[seed % 2], seed % 5, rng.choice([0.02, 0.25, 0.5, 0.9])
        x = rng.uniform(-1, 1, n).round(1 if seed % 3 == 0 else 9)
        y, w = noise(rng, x), rng.lognormal(0, seed // 12, n)
        fit = fc.fit_polynomial(x, y, degree, quantile=share, weights=w if seed >= 12 else None)
        least = least_loss(np.vander(x, degree + 1), y, share, w)
        assert check_loss(y - fit(x), share, w) == pytest.approx(least, rel=1e-3)


def test_a_spline_without_a_penalty_reaches_the_least_loss():
    x, y, _ = skewed(R(0), 300)
    fit = fc.fit_spline(x, y, knots=[0.3, 0.5, 0.8], smoothing=0, quantile=0.8)
    design = BSpline.design_matrix(x, np.pad(fit.knots, 3, "edge"), 3).toarray()
    least = least_loss(design, y, 0.8, np.ones(300))
    assert check_loss(y - fit(x), 0.8) == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize("n", [40, 300])
def test_searched_segments_have_the_least_loss_for_their_breakpoints(n):
    for seed in range(12):
        rng, share = R(seed), (0.1, 0.5, 0.9)[seed % 3]
        x = rng.uniform(0, 1, n)
        truth = np.interp(x, [0, 0.3, 0.65, 1], [0, 3, 0.5, 2]) + 0.3 * stats.norm.ppf(share)
        y = rng.normal(truth - 0.3 * stats.norm.ppf(share), 0.3)
        fit = fc.fit_segments(x, y, 3, quantile=share)
        design = np.c_[np.ones(n), x, np.abs(x[:, None] - fit.breakpoints)]
        loss = check_loss(y - fit(x), share)
        assert loss < 1.01 * least_loss(design, y, share, np.ones(n))
        assert loss < 1.01 * check_loss(y - truth, share)


@each_kind
@pytest.mark.parametrize("share", [0.1, 0.75])
def test_that_share_of_the_points_lies_below(fitter, share):
    x, y, truth = skewed(R(1), 2000, share)
    fit = fitter(x, y, quantile=share)
    assert np.mean(y < fit(x)) == pytest.approx(share, abs=0.01)
    assert np.median(np.abs(fit(x) - truth)) < 0.2
    assert (fit.quantile, fit.n, fit.robust) == (share, 2000, False)
    assert fit.rss == pytest.approx(np.sum((y - fit(x)) ** 2))


@pytest.mark.parametrize("kind", ["cubic", "spline"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_the_band_holds_the_true_quantile(kind, share):
    covered = []
    for seed in range(40):
        x, y, truth = skewed(R(seed), 1000, share)
        lower, upper = KINDS[kind](x, y, quantile=share).confidence_band(x)
        covered.append(np.mean((lower < truth) & (truth < upper)))
    assert 0.88 < np.mean(covered) < 0.995


def test_errors_allow_for_weights_that_say_nothing_of_the_noise():
    covered = []
    for seed in range(150):
        rng = R(seed)
        x = rng.uniform(0, 1, 500)
        fit = fc.fit_polynomial(x, rng.normal(x), 1, quantile=0.5, weights=rng.lognormal(0, 1, 500))
        covered.append(np.abs(fit.coef - [0, 1]) < 1.96 * fit.stderr)
    assert 0.89 < np.mean(covered) < 0.99


@each_kind
def test_a_gross_value_counts_only_by_its_side(fitter):
    x, y, _ = skewed(R(2), 400)
    fits = []
    for gross in (1e3, 1e100):
        y[[50, 200]] = gross, -gross
        fits.append(fitter(x, y, quantile=0.7)(x))
    assert_allclose(*fits, atol=0.01)


@pytest.mark.parametrize("options", [{}, {"smoothing": 1e-3}, {"edf": 5}])
def test_units_and_row_order_change_nothing(options):
    x, y, _ = skewed(R(3), 300)
    fit = fc.fit_spline(x, y, quantile=0.9, **options)
    assert fc.fit_spline(x[::-1], y[::-1], quantile=0.9, **options).to_json() == fit.to_json()
    other = fc.fit_spline(x, 1e9 * (y + 5), quantile=0.9, **options)
    assert_allclose(other(x) / 1e9 - 5, fit(x), atol=1e-4)
    assert fit.edf == pytest.approx(options.get("edf", fit.edf))


def test_its_knots_and_smoothing_repeat_an_automatic_spline():
    x, y, _ = skewed(R(4), 500)
    fit = fc.fit_spline(x, y, quantile=0.8)
    again = fc.fit_spline(x, y, knots=fit.knots, smoothing=fit.smoothing, quantile=0.8)
    assert_allclose(again(x), fit(x), atol=0.01)


def test_constraints_hold():
    x, y, _ = skewed(R(5), 200)
    fit = fc.fit_polynomial(x, y, 2, through=[(0, 1)], quantile=0.3)
    least = least_loss(np.c_[x, x**2], y - 1, 0.3, np.ones(200))
    assert fit(0) == pytest.approx(1)
    assert check_loss(y - fit(x), 0.3) == pytest.approx(least, rel=1e-4)


@each_kind
def test_data_without_noise_are_their_own_quantile(fitter):
    x = np.arange(30.0)
    assert_allclose(fitter(x, np.full(30, 7.0), quantile=0.9)(x), 7)


@each_kind
def test_saving_keeps_the_quantile_and_its_band(fitter):
    x, y, _ = skewed(R(6), 200)
    fit = fitter(x, y, quantile=0.25)
    loaded = fc.from_json(fit.to_json())
    assert loaded.quantile == 0.25
    assert "quantile=0.25" in repr(loaded)
    assert_allclose(loaded.confidence_band(x), fit.confidence_band(x), rtol=1e-12)


def test_bad_use_is_named():
    x = np.arange(9.0)
    assert fc.fit_spline(x, x).quantile is None
    for share in (0, 1, 90, np.nan):
        with pytest.raises(ValueError, match="quantile"):
            fc.fit_spline(x, x, quantile=share)
    with pytest.raises(ValueError, match=r"robust.*quantile|quantile.*robust"):
        fc.fit_spline(x, x, quantile=0.5, robust=True)
    with pytest.raises(ValueError, match="prediction band"):
        fc.fit_spline(x, x % 3, quantile=0.5).prediction_band(x)
    with pytest.raises(ValueError, match="4 distinct x values, got 2"):
        fc.fit_polynomial(x % 2, x, 3, quantile=0.5)


def test_a_spline_takes_no_noisy_end_for_a_peak():
    for seed in range(40):
        rng = R(seed)
        x = rng.uniform(0, 90, 800)
        typical = 10 + 1500 / (110 - x)
        fit = fc.fit_spline(x, typical * rng.lognormal(0, 0.2, 800), quantile=0.1)
        assert_allclose(fit(x), typical * np.exp(0.2 * stats.norm.ppf(0.1)), rtol=0.3)
