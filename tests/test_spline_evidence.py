"""An automatic spline tells signal from noise, place by place. Each truth is known."""

import copy
import pickle

import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import fastcurve as fc


def noise(n, seed=0):
    return default_rng(seed).normal(size=n)


def swing(fit, y):
    """How far the curve leaves the range of y, as a share of it."""
    values = fit(np.linspace(*fit.domain, 5000))
    return max(values.max() - y.max(), y.min() - values.min()) / np.ptp(y)


@pytest.mark.parametrize(
    "rows",
    [np.r_[0:100, 0:100:10], np.tile(np.arange(100), 3), default_rng(1).integers(100, size=100)],
    ids=["a tenth", "all", "resampled"],
)
def test_copied_rows_are_no_evidence(rows):
    x = np.arange(100.0)
    fit = fc.fit_spline(x[rows], (0.1 * x + noise(100))[rows])
    assert fit.edf < 6
    assert fit.residual_std == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("n", "period", "amplitude"), [(100, 7, 10), (1461, 7, 10), (20_000, 24, 1), (10**5, 200, 0.3)]
)
def test_fast_cycles_are_found(n, period, amplitude):
    x = np.arange(n)
    truth = amplitude * np.sin(2 * np.pi * x / period)
    fit = fc.fit_spline(x, truth + noise(n))
    assert np.std(fit(x) - truth) < min(0.9, 0.7 * np.std(truth))


@pytest.mark.parametrize(("n", "width"), [(1000, 3), (10**6, 30)])
def test_a_narrow_peak_is_found_and_leaves_the_rest_flat(n, width):
    x = np.arange(n)
    fit = fc.fit_spline(x, 20 * np.exp(-0.5 * ((x - n // 3) / width) ** 2) + noise(n))
    assert fit(n // 3) == pytest.approx(20, abs=1)
    assert abs(fit(x[n // 2 :])).max() < 10 / np.sqrt(n)


@pytest.mark.parametrize("height", [2, 1000])
@pytest.mark.parametrize("n", [200, 1024, 50_000])
def test_a_jump_leaves_no_wiggles_between_the_points_either(n, height):
    x, grid = np.linspace(0, 1, n), np.linspace(0, 1, 20_001)
    fit = fc.fit_spline(x, np.sin(3 * x) + height * (x > 0.5) + 0.1 * noise(n))
    grid = grid[abs(grid - 0.5) > 1 / n]
    assert_allclose(fit(grid), np.sin(3 * grid) + height * (grid > 0.5), atol=0.15)


@pytest.mark.parametrize("n", [100, 600, 601, 5000])
def test_a_fall_gives_gravity_to_its_ends(n):
    t = np.linspace(0, 2, n)
    fit = fc.fit_spline(t, 20 - 4.905 * t**2 + 0.01 * noise(n))
    assert_allclose(fit.derivative(2)(t), -9.81, atol=0.5)


@pytest.mark.parametrize("seed", range(5))
def test_dilutions_and_clusters_do_not_swing_between_the_points(seed):
    x = np.repeat(10.0 ** np.arange(-3, 4), 3)
    assert fc.fit_spline(x, 100 / (1 + 1 / x) + 3 * noise(21, seed))(500) == pytest.approx(100, 0.1)
    x = (np.arange(20)[:, None] * 86400 + np.arange(10) * 60.0).ravel()
    y = 20 + 0.1 * noise(200, seed).cumsum()
    assert swing(fc.fit_spline(x, y), y) < 0.25


def test_sampling_weights_are_not_taken_for_precision():
    x = np.linspace(0, 10, 2000)
    fit = fc.fit_spline(x, np.sin(x) + 0.3 * noise(2000), weights=np.exp(2 * noise(2000, 1)))
    assert fit.edf < 20


@pytest.mark.parametrize("seed", range(5))
def test_correlated_noise_is_not_followed(seed):
    x = np.linspace(0, 2 * np.pi, 400)
    fit = fc.fit_spline(x, np.sin(x) + lfilter([0.16], [1, -0.6], noise(400, seed)))
    assert fit.edf < 15
    assert len(fit.derivative().solve(0)) == 2


def test_heavy_tails_are_not_followed():
    x = np.linspace(0, 1, 5000)
    fit = fc.fit_spline(x, np.sin(6 * x) + 0.2 * default_rng(0).standard_t(3, 5000))
    assert abs(fit(x) - np.sin(6 * x)).max() < 0.1


def test_rounding_is_noise():
    x = np.arange(2000.0)
    fit = fc.fit_spline(x, np.round(15 + 5 * np.sin(2 * np.pi * x / 24), 1))
    assert fit.edf < 0.7 * len(x)
    assert np.ptp(fit.confidence_band(100)) < 0.2


def test_real_seasons_and_cycles_stay():
    datasets = pytest.importorskip("statsmodels.datasets")
    co2 = datasets.co2.load_pandas().data.dropna()
    assert fc.fit_spline(co2.index, co2.co2).residual_std < 0.5  # the seasons' own is 2
    spots = datasets.sunspots.load_pandas().data
    assert fc.fit_spline(spots.YEAR, spots.SUNACTIVITY).r_squared > 0.9


@pytest.fixture(scope="module")
def stepped():
    x = np.linspace(0, 1, 300)
    y = np.sin(3 * x) + 2 * (x > 0.4) + 0.1 * noise(300)
    return x, y, fc.fit_spline(x, y)


def test_a_local_smoothing_survives_copying_and_saving(stepped):
    x, y, fit = stepped
    saved = fc.from_json(fit.to_json()).smoothing
    for smoothing in saved, copy.deepcopy(saved), pickle.loads(pickle.dumps(fit.smoothing)):
        again = fc.fit_spline(x, y, knots=fit.knots, smoothing=smoothing)
        assert_allclose(again.confidence_band(x), fit.confidence_band(x), atol=1e-9)


def test_a_local_smoothing_serves_other_rows_and_is_a_number_too(stepped):
    x, y, fit = stepped
    assert_allclose(fc.fit_spline(x[5:], y[5:], smoothing=fit.smoothing)(x), fit(x), atol=0.1)
    plain = fc.fit_spline(x, y, smoothing=1 * fit.smoothing)
    assert_array_equal(plain(x), fc.fit_spline(x, y, smoothing=float(fit.smoothing))(x))
    assert plain.edf > 2 * fit.edf


def test_a_damaged_local_smoothing_is_refused(stepped):
    x, y, fit = stepped
    smoothing = fit.smoothing
    smoothing.x = smoothing.x[1:]
    with pytest.raises(ValueError, match="one finite value for each"):
        fc.fit_spline(x, y, smoothing=smoothing)
