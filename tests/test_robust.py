from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc

GRID = np.linspace(-1, 1, 41)
cubic_fit = partial(fc.fit_polynomial, degree=3)
ROBUST = {
    "polynomial": partial(cubic_fit, robust=True),
    "segments": partial(fc.fit_segments, robust=True),
    "spline": partial(fc.fit_spline, robust=True),
}
each_kind = pytest.mark.parametrize("robust_fit", ROBUST.values(), ids=ROBUST)


def cubic(x):
    return 1 + 2 * x - x**2 + 3 * x**3


def noisy(rng, n, curve=cubic, noise=0.1):
    x = rng.uniform(-1, 1, n)
    return x, curve(x) + rng.normal(0, noise, n)


def error(fit, curve=cubic, at=GRID):
    return np.sqrt(np.mean((fit(at) - curve(at)) ** 2))


@pytest.mark.parametrize("n", [500, 40_000])
@pytest.mark.parametrize("layout", ["scattered", "one value", "one stretch"])
def test_cubic_resists_30_percent_of_outliers_on_one_side(n, layout):
    rng = np.random.default_rng(0)
    for _ in range(20 if n == 500 else 2):
        x, y = noisy(rng, n)
        bad = np.abs(x - 0.1) < 0.3 if layout == "one stretch" else rng.permutation(n) < 0.3 * n
        y[bad] = 20 if layout == "one value" else y[bad] + rng.uniform(2, 50, bad.sum())
        fit = cubic_fit(x, y, robust=True)
        assert error(fit) <= 2 * error(cubic_fit(x[~bad], y[~bad]))
        assert fit.is_outlier(x, y)[bad].all()


@pytest.mark.parametrize(("degree", "shift"), [("auto", 2), (3, 0.6)])
def test_30_percent_of_outliers_that_agree_or_lie_close_seldom_win(degree, shift):
    rng = np.random.default_rng(13)
    failures = 0
    for _ in range(200):
        x, y = noisy(rng, 500)
        y[:150] += shift
        failures += error(fc.fit_polynomial(x, y, degree, robust=True)) > 0.05
    assert failures <= 2


@pytest.mark.parametrize("n", [20, 50])
def test_an_automatic_degree_seldom_loses_a_steep_end(n):
    rng = np.random.default_rng(14)
    failures = 0
    for _ in range(100):
        x, y = noisy(rng, n, lambda x: np.exp(4 * x))
        failures += np.abs(fc.fit_polynomial(x, y, "auto", robust=True)(x) - y).max() > 0.5
    assert failures <= 1


@pytest.mark.parametrize("far", [2, 10, 200])
def test_line_resists_a_cluster_at_a_far_x(far):
    rng = np.random.default_rng(1)
    line = np.poly1d([5, 1])
    for _ in range(20):
        x, y = noisy(rng, 200, line, 0.5)
        x[:20], y[:20] = rng.normal(far, 0.02, 20), rng.normal(0, 0.5, 20)
        fit = fc.fit_polynomial(x, y, 1, robust=True)
        assert error(fit, line) <= 2 * error(fc.fit_polynomial(x[20:], y[20:], 1), line)
        assert (fit.n, fit.domain) == (200, (x.min(), x.max()))


def test_good_points_in_a_long_tail_of_x_are_kept():
    rng = np.random.default_rng(2)
    for _ in range(20):
        x = rng.lognormal(0, 1.5, 300)
        y = cubic(x) + rng.normal(0, 1, 300)
        assert not cubic_fit(x, y, robust=True).is_outlier(x, y)[np.argsort(x)[-5:]].any()


@pytest.mark.parametrize("n", [20, 200])
def test_clean_data_loses_little(n):
    rng = np.random.default_rng(3)
    trials = []
    for _ in range(300):
        x, y = noisy(rng, n)
        fit = cubic_fit(x, y, robust=True)
        errors = error(cubic_fit(x, y), at=x) ** 2, error(fit, at=x) ** 2
        trials.append((*errors, fit.is_outlier(x, y).mean(), fit.residual_std**2))
    plain, robust, marked, variance = np.mean(trials, axis=0)
    assert plain / robust >= 0.9
    assert marked < 0.01
    assert variance == pytest.approx(0.01, rel=0.06)


@pytest.mark.parametrize("share", [0, 0.1])
def test_bands_stay_honest(share):
    rng = np.random.default_rng(4)
    covered = []
    for _ in range(400):
        x, y = noisy(rng, 100)
        y[: int(100 * share)] += 5
        fit, (new_x, new_y) = cubic_fit(x, y, robust=True), noisy(rng, 10)
        (low, high), (new_low, new_high) = fit.confidence_band(new_x), fit.prediction_band(new_x)
        within = np.abs(fit.coef - [1, 2, -1, 3]) < 1.99 * fit.stderr
        on_curve = (low < cubic(new_x)) & (cubic(new_x) < high)
        covered.append(
            [on_curve.mean(), np.mean((new_low < new_y) & (new_y < new_high)), within.mean()]
        )
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.02)


@pytest.mark.parametrize("segments", [4, "auto"])
def test_breakpoints_are_found_among_outliers(segments):
    rng = np.random.default_rng(5)
    found = []
    for _ in range(20):
        x = rng.uniform(0, 100, 400)
        y = np.interp(x, [0, 20, 45, 70, 100], [0, 10, 4, 14, 8]) + rng.normal(0, 0.5, 400)
        y[:20] += rng.choice([-1, 1], 20) * rng.uniform(10, 40, 20)
        breaks = fc.fit_segments(x, y, segments, robust=True).breakpoints
        found.append(len(breaks) == 3 and np.abs(breaks - [20, 45, 70]).max() < 2)
    assert np.mean(found) >= 0.9


@pytest.mark.parametrize("height", [0, 2])
def test_spline_ignores_spikes_and_keeps_a_narrow_peak(height):
    def curve(x):
        return np.sin(3 * x) + height * np.exp(-0.5 * ((x - 0.2) / 0.02) ** 2)

    rng = np.random.default_rng(6)
    for _ in range(10):
        x, y = noisy(rng, 1000, curve)
        spikes = (rng.random(1000) < 0.1) * rng.uniform(2, 6, 1000)
        fit = fc.fit_spline(x, y + spikes, robust=True)
        good = spikes == 0
        assert error(fit, curve, x) <= 1.5 * error(fc.fit_spline(x[good], y[good]), curve, x)
        assert fit(0.2) == pytest.approx(curve(0.2), abs=0.2)


def test_spline_seldom_takes_a_chance_cluster_of_spikes_for_a_peak():
    def curve(x):
        return np.sin(3 * x) + 2 * np.exp(-0.5 * ((x - 0.2) / 0.03) ** 2)

    rng = np.random.default_rng(15)
    errors = []
    for _ in range(100):
        x, y = noisy(rng, 1000, curve)
        y += (rng.random(1000) < 0.2) * rng.uniform(2, 6, 1000)
        errors.append(error(fc.fit_spline(x, y, robust=True), curve, x))
    assert np.percentile(errors, 93) < 0.04


def test_spline_marks_nothing_in_noise_free_data():
    x = np.linspace(0, 1, 200)
    for y in (np.sin(6 * x), np.exp(5 * x), np.abs(x - 0.4)):
        assert not fc.fit_spline(x, y, robust=True).is_outlier(x, y).any()


@each_kind
@pytest.mark.parametrize("bad", [0, 15])
def test_a_majority_exactly_on_a_line_gives_that_line(robust_fit, bad):
    x = np.linspace(-1, 1, 60)
    y = 0.1 + 0.7 * x
    y[2::4][:bad] += np.random.default_rng(7).normal(0, 3, bad)
    fit = robust_fit(x, y)
    assert_allclose(fit(GRID), 0.1 + 0.7 * GRID, atol=1e-9)
    assert fit.residual_std < 1e-9
    assert fit.is_outlier(x, y).nonzero()[0].tolist() == list(range(2, 60, 4))[:bad]


@each_kind
def test_heavy_ties_are_judged_within_their_group(robust_fit):
    rng = np.random.default_rng(8)
    x = rng.integers(0, 6, 600)
    y = 2 * x + rng.normal(0, 0.1, 600)
    y[:90] += 9
    fit = robust_fit(x, y)
    assert_allclose(fit(range(6)), range(0, 12, 2), atol=0.05)
    assert fit.is_outlier(x, y).sum() == pytest.approx(90, abs=2)


def test_points_that_the_curve_needs_are_not_all_outliers():
    x, y = np.repeat([0, 1], [30, 6]), np.r_[np.zeros(30), 1, 2, 3, 5, 6, 7]
    assert_allclose(fc.fit_polynomial(x, y, 1, robust=True)([0, 1]), [0, 4], atol=0.6)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6])
def test_as_many_points_as_coefficients_are_interpolated(n):
    x, y = np.arange(n), np.random.default_rng(n).normal(size=n)
    fit = fc.fit_polynomial(x, y, n - 1, robust=True)
    assert_allclose(fit(x), y, atol=1e-13)
    assert not fit.is_outlier(x, y).any()


@each_kind
@pytest.mark.parametrize("n", [300, 30_000])
def test_row_order_changes_no_bit(robust_fit, n):
    rng = np.random.default_rng(9)
    x, y = np.round(noisy(rng, n), 2)
    y[: n // 10] += 4
    w, order = rng.integers(1, 4, n), rng.permutation(n)
    assert (
        robust_fit(x, y, weights=w).to_json()
        == robust_fit(x[order], y[order], weights=w[order]).to_json()
    )


@each_kind
@pytest.mark.parametrize("name", ["weights", "sigma"])
def test_outliers_are_judged_by_their_own_noise(robust_fit, name):
    rng = np.random.default_rng(10)
    sigma = np.where(np.arange(400) % 4 == 0, 0.01, 1.0)
    x, y = noisy(rng, 400, np.poly1d([2, 1]), sigma)
    y[:40:4] += 0.5
    noise = {name: sigma if name == "sigma" else sigma**-2}
    fit = robust_fit(x, y, **noise)
    assert fit.is_outlier(x, y, **noise).nonzero()[0].tolist() == list(range(0, 40, 4))
    assert fit.residual_std == pytest.approx(1, abs=0.15)
    with pytest.raises(ValueError, match=f"pass {name}"):
        fit.is_outlier(x, y)


@pytest.mark.parametrize(
    "options",
    [
        {"degree": 3, "ridge": 0.5},
        {"degree": 3, "through": [(0, 1)]},
        {"degree": "auto"},
        {"degree": 3, "sigma": 0.3},
    ],
)
def test_options_act_as_on_the_good_points_alone(options):
    rng = np.random.default_rng(11)
    x = rng.uniform(-1, 1, 200)
    y = cubic(x) + rng.uniform(-0.1, 0.1, 200)  # so that every good point has full weight
    y[:30] = 1e6
    fit, expected = (
        fc.fit_polynomial(x, y, robust=True, **options),
        fc.fit_polynomial(x[30:], y[30:], **options),
    )
    assert_allclose(fit.coef, expected.coef, rtol=2e-3)
    assert_allclose(fit.stderr, expected.stderr, rtol=0.05)
    assert_allclose(fit.r_squared, expected.r_squared, rtol=1e-3)


@each_kind
def test_the_rule_for_outliers_applies_to_new_points_and_survives_saving(robust_fit):
    x, y = noisy(np.random.default_rng(12), 300)
    y[7] = 1e300
    fit = fc.from_json(robust_fit(x, y).to_json())
    assert "outliers=1," in repr(fit)
    assert_array_equal(
        fit.is_outlier([0, 0, np.nan, 0], [1, 3, 1, np.nan]), [False, True, False, False]
    )


def test_bad_use_is_named():
    with pytest.raises(ValueError, match="robust=True"):
        cubic_fit(GRID, GRID).is_outlier(GRID, GRID)
    with pytest.raises(TypeError, match="robust must be True or False"):
        cubic_fit(GRID, GRID, robust="no")
    with pytest.raises(ValueError, match="4 distinct x values, got 2"):
        cubic_fit([0, 1] * 20, range(40), robust=True)
