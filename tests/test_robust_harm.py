"""Robust fits on data that has no outliers, or whose outliers look like signal."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc

R = np.random.default_rng
line_fit = partial(fc.fit_polynomial, degree=1)
AUTOMATIC = {
    "polynomial": partial(fc.fit_polynomial, degree="auto"),
    "segments": fc.fit_segments,
    "spline": fc.fit_spline,
}
KINDS = {"line": line_fit, "stiff spline": partial(fc.fit_spline, edf=4), **AUTOMATIC}
each_automatic = pytest.mark.parametrize("fitter", AUTOMATIC.values(), ids=AUTOMATIC)
each_kind = pytest.mark.parametrize("fitter", KINDS.values(), ids=KINDS)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def harm(fitter, draw, draws=6):
    """Return the robust fit's error over the plain fit's. draw(rng) gives x, y and the truth."""
    errors = []
    for seed in range(draws):
        x, y, truth = draw(R(seed))
        errors.append([rms(fitter(x, y, robust=robust)(x) - truth) for robust in (True, False)])
    return rms([robust for robust, _ in errors]) / rms([plain for _, plain in errors])


@pytest.mark.parametrize("spikes", [[], [40, 41, 300]])
@pytest.mark.parametrize("unit", [1, 1 / 1.8])
def test_readings_rounded_to_whole_degrees_keep_their_slope(spikes, unit):
    x = np.linspace(0, 1, 365)
    y = np.round(20 + 1.5 * x + R(0).normal(0, 0.3, 365))
    slope = np.polyfit(x, y, 1)[0]
    y[spikes] += 8
    fit = line_fit(x, (y - 32) * unit, robust=True)
    assert fit.coef[1] == pytest.approx(slope * unit, abs=0.02)
    assert fit.is_outlier(x, (y - 32) * unit).nonzero()[0].tolist() == spikes


NOISES = {
    "rounded": lambda rng, mean: np.round(mean + rng.uniform(-0.5, 0.5, len(mean))),
    "low counts": lambda rng, mean: rng.poisson(mean),
    "rare counts": lambda rng, mean: 8 * rng.poisson(mean / 8),
    "mostly zero": lambda rng, mean: (rng.random(len(mean)) < 0.25) * rng.exponential(4 * mean),
    "skewed": lambda rng, mean: mean + rng.gamma(2, 0.1, len(mean)) - 0.2,
    "uneven": lambda rng, mean: rng.normal(mean, 0.1 * mean**3),
}


@each_kind
@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_noise_that_is_not_normal_is_not_taken_for_outliers(fitter, noise):
    x = np.linspace(0, 1, 1000)
    assert harm(fitter, lambda rng: (x, noise(rng, 0.5 + x), 0.5 + x)) < 1.3


@each_kind
def test_clipped_readings_do_not_become_a_constant(fitter):
    x = np.linspace(0, 10, 200)
    y = np.minimum(x + R(0).normal(0, 0.2, 200), 4)
    assert rms(fitter(x, y, robust=True)(x) - fitter(x, y)(x)) < 0.05


@each_automatic
def test_a_long_tail_of_x_is_not_left_to_extrapolation(fitter):
    def draw(rng):
        x = rng.lognormal(0, 2, 500)
        return x, np.log(x) + rng.normal(0, 0.2, 500), np.log(x)

    assert harm(fitter, draw) < 1.3


@each_automatic
def test_a_jump_loses_no_point(fitter):
    t = np.arange(200.0)
    y = 10 * (t >= 100) + R(0).normal(0, 0.1, 200)
    fit = fitter(t, y, robust=True)
    assert not fit.is_outlier(t, y).any()
    assert rms(fit(t) - 10 * (t >= 100)) < 1.3 * rms(fitter(t, y)(t) - 10 * (t >= 100))


@each_kind
@pytest.mark.parametrize("n", [12, 30])
def test_one_gross_value_anywhere_is_set_aside(fitter, n):
    x = np.arange(float(n))
    for place in range(n):
        y = 10 + 0.5 * x + R(place).normal(size=n)
        y[place] = (-999, 100)[place % 2]
        fit = fitter(x, y, robust=True)
        assert fit.is_outlier(x, y)[place]
        assert fit(x[place]) == pytest.approx(10 + 0.5 * x[place], abs=6)


@each_automatic
@pytest.mark.parametrize("n", [20, 60, 2000])
@pytest.mark.parametrize("spread", [0, 100])
def test_30_percent_of_sentinels_are_set_aside(fitter, n, spread):
    x = np.linspace(0, 6, n)
    for seed in range(10):
        rng = R(seed)
        bad = rng.permutation(n) < 0.3 * n
        y = np.where(bad, rng.normal(-999, spread, n), rng.normal(np.sin(x), 0.2))
        assert fitter(x, y, robust=True).is_outlier(x, y)[bad].all()


@each_kind
def test_a_long_dropout_to_a_sentinel_is_set_aside(fitter):
    x = np.linspace(0, 1, 500)
    y = R(0).normal(20 + x, 0.2)
    y[200:300] = -999
    assert_allclose(fitter(x, y, robust=True)(x), 20 + x, atol=0.2)


@each_kind
@pytest.mark.parametrize("bad", [-999, R(0).normal(5, 20, 20)], ids=["one value", "spikes"])
def test_a_constant_resists_too(fitter, bad):
    x, y = np.arange(100.0), np.full(100, 5.0)
    y[R(1).permutation(100)[:20]] = bad
    assert_allclose(fitter(x, y, robust=True)(x), 5, atol=1e-9)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_spline_too_stiff_for_peaks_gives_their_baseline(sign):
    x = np.arange(1000.0)
    y = R(0).normal(size=1000) + sign * 100 * np.exp(-(((x % 200 - 100) / 4) ** 2) / 2)
    fit = fc.fit_spline(x, y, edf=6, robust=True)
    between = np.abs(x % 200 - 100) > 15
    assert_allclose(fit(x), fc.fit_spline(x[between], y[between], edf=6)(x), atol=0.1)
    assert fit.is_outlier(x, y)[100::200].all()


@pytest.mark.parametrize("loss", [{"robust": True}, {"quantile": 0.5}])
def test_a_spike_that_comes_every_week_is_part_of_the_season(loss):
    day = np.arange(210.0)
    truth = 0.02 * day + 4 * (day % 7 == 5)
    y = R(0).normal(truth, 0.2)
    y[[30, 100]] += 4
    assert_allclose(fc.fit_spline(day, y, season=7, **loss)(day), truth, atol=0.3)


@pytest.mark.parametrize("line", [lambda t: np.exp(-t * t / 2), lambda t: 1 / (1 + t * t)])
@pytest.mark.parametrize("lines", [5, 25])
def test_a_baseline_is_about_as_good_as_that_of_arpls(line, lines):
    pybaselines = pytest.importorskip("pybaselines")
    x = np.linspace(0, 1, 1500)
    errors = []
    for seed in range(4):
        rng, truth = R(seed), 10 + 8 * x + 6 * np.sin(4 * x + seed)
        places = (x[:, None] - rng.uniform(0.05, 0.95, lines)) / rng.uniform(0.002, 0.008, lines)
        y = rng.normal(truth + line(places) @ rng.uniform(10, 50, lines), 0.5)
        ours = fc.fit_spline(x, y, edf=10, robust=True)(x)
        theirs = pybaselines.Baseline(x).pspline_arpls(y)[0]
        errors.append([rms(ours - truth), rms(theirs - truth)])
    assert np.divide(*np.mean(errors, axis=0)) < 1.5
