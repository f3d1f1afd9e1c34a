"""Counts, errors and intervals of segments under noise that is not independent and even."""

import numpy as np
import pytest
from scipy.signal import lfilter

import fastcurve as fc

X = np.linspace(0, 1, 600)
THREE = np.interp(X, [0, 0.3, 0.65, 1], [0, 12, 2, 8])
SLOPES = np.array([12 / 0.3, -10 / 0.35, 6 / 0.35])


def noises(kind, draws, n=600):
    """Return noise of about unit variance, in shape (draws, n)."""
    rng = np.random.default_rng(7)
    white = rng.normal(size=(draws, n + 100))
    if isinstance(kind, float):
        return lfilter([np.sqrt(1 - kind**2)], [1, -kind], white)[:, 100:]
    return {
        "averaged": lfilter(np.full(8, 8**-0.5), 1, white)[:, 100:],
        "growing": white[:, 100:] * np.geomspace(0.2, 2, n),
        "stepping": white[:, 100:] * np.where(np.arange(n) > 0.7 * n, 1.8, 0.18),
        "heavy": rng.standard_t(3, (draws, n)) / 1.7,
        "counts": rng.poisson(0.3, (draws, n)) / 0.55,
    }[kind]


@pytest.mark.parametrize(
    "kind", [0.3, 0.6, 0.9, "averaged", "growing", "stepping", "heavy", "counts"]
)
def test_counts_are_right(kind):
    steps = 6.0 * (X > 0.3) - 5.0 * (X > 0.7)
    for truth, degree, count in [(X, 1, 1), (THREE, 1, 3), (0 * X, 0, 1), (steps, 0, 3)]:
        found = [len(fc.fit_segments(X, truth + e, degree=degree).slopes) for e in noises(kind, 20)]
        assert found.count(count) >= 17


@pytest.mark.parametrize("degree", [0, 1])
def test_wander_on_white_noise_is_noise_when_the_user_says_so(degree):
    x = np.arange(2000)
    series = noises(0.95, 10, 2000) + np.random.default_rng(1).normal(size=(10, 2000))
    found = [len(fc.fit_segments(x, y, degree=degree, noise="correlated").slopes) for y in series]
    assert found.count(1) >= 8
    assert len(fc.fit_segments(x, series[0], degree=degree, noise="independent").slopes) > 5


def test_a_stretch_without_noise_buys_no_segments_elsewhere():
    x = np.linspace(0, 10, 200)
    found = [
        len(fc.fit_segments(x, np.minimum(x + 0.2 * e, 4)).slopes) for e in noises(0.0, 20, 200)
    ]
    assert found.count(2) >= 16


def test_many_short_levels_are_not_taken_for_correlation_under_uneven_noise():
    x = np.arange(60_000)
    fit = fc.fit_segments(x, x // 12 % 2 + 0.04 * noises("growing", 1, 60_000)[0], degree=0)
    assert np.isin(np.arange(11.5, 59_999, 12), fit.breakpoints).all()
    assert len(fit.levels) < 5050


@pytest.mark.parametrize("deviation", [0, 1e-3, 0.1])
@pytest.mark.parametrize("n", [200, 3000])
def test_a_smooth_curve_is_not_taken_for_noise(n, deviation):
    x = np.linspace(0, 1, n)
    truth = np.sin(12 * x)
    fit = fc.fit_segments(x, truth + np.random.default_rng(2).normal(0, deviation, n))
    assert np.std(fit(x) - truth) < 0.004 + 0.6 * deviation


@pytest.mark.parametrize("kind", [0.6, 0.9, "averaged", "growing"])
def test_errors_intervals_and_bands_cover(kind):
    fits = [fc.fit_segments(X, THREE + e, 3) for e in noises(kind, 150)]
    misses = np.array([fit.slopes for fit in fits]) - SLOPES
    errors = np.array([fit.slope_stderr for fit in fits])
    assert np.mean(np.abs(misses) < 2 * errors) > 0.88
    assert (np.median(errors, axis=0) < 1.5 * misses.std(axis=0)).all()
    lower, upper = np.transpose([fit.breakpoint_intervals() for fit in fits], (2, 0, 1))
    assert np.mean((lower < [0.3, 0.65]) & (upper > [0.3, 0.65])) > 0.88
    spread = np.std([fit.breakpoints for fit in fits], axis=0)
    assert (np.median(upper - lower, axis=0) < 1.5 * 4 * spread).all()
    lower, upper = np.swapaxes([fit.confidence_band(X) for fit in fits], 0, 1)
    assert np.mean((lower < THREE) & (upper > THREE)) > 0.9


@pytest.mark.parametrize("kind", [0.8, "growing"])
def test_error_and_interval_of_a_jump_cover(kind):
    fits = [fc.fit_segments(X, 2.0 * (X > 0.7) + e, 2, degree=0) for e in noises(kind, 150)]
    assert np.mean([abs(fit.jumps[0] - 2) < 2 * fit.jump_stderr[0] for fit in fits]) > 0.88
    lower, upper = np.transpose([fit.breakpoint_intervals()[0] for fit in fits])
    assert np.mean((lower < 0.7) & (upper > 0.7)) > 0.9
