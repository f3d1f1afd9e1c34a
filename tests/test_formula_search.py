"""With no start, a formula reaches the minimum that MINPACK finds from the true values."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc

FAMILIES = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "formula_families.py"))


def noise(size, n, seed=0):
    return np.random.default_rng(seed).normal(0, size, n)


def assert_within_errors(fit, **truth):
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < 3 * fit.errors[name] < abs(value)


@pytest.mark.parametrize("family", [name for name in FAMILIES["FAMILIES"] if name != "5 gaussians"])
def test_random_problems_in_any_units(family):
    misses = 0
    for seed in range(10):
        case = FAMILIES["draw"](family, seed, sizes=(50, 300))
        fit = fc.fit_model(case.x, case.y, case.model)
        misses += fit.rss > FAMILIES["least_rss"](case) * (1 + 1e-4)
    assert misses <= (0 if family in fc.models.__all__ else 1)


@pytest.mark.parametrize("origin", [0, 1850])
def test_growth_far_from_zero(origin):
    x = np.arange(120.0, 170)
    y = 30 + 5 * np.exp(0.08 * (x - 120)) + noise(2, 50)
    assert_within_errors(fc.fit_model(x + origin, y, "a*exp(-b*x)+c"), b=-0.08, c=30)


@pytest.mark.parametrize("w", [0.1, 2.6, 19])
def test_a_frequency_is_found_and_no_alias(w):
    x = np.linspace(0, 40, 250)
    fit = fc.fit_model(x, 1 + 2 * np.sin(w * x + 0.9) + noise(0.2, 250), "a*sin(w*x+p)+c")
    assert_within_errors(fit, a=2, w=w, p=0.9, c=1)


def test_uneven_x_shows_a_wave_beyond_the_nyquist_frequency_of_its_mean_spacing():
    x = np.random.default_rng(0).uniform(0, 100, 100)
    fit = fc.fit_model(x, np.sin(2 * np.pi * x / 1.3) + noise(0.2, 100), "sine")
    assert_within_errors(fit, period=1.3, amplitude=1)


def test_a_power_that_only_the_first_rows_show_is_found():
    x = np.r_[0.001, 0.0015, np.linspace(0.012, 1, 298)] * 1e-10
    y = (x / x[0]) ** -1.5 + noise(0.1, 300)
    assert_within_errors(fc.fit_model(x, y, "power"), exponent=-1.5)


def test_detail_far_finer_than_the_range_is_found():
    x = np.linspace(0, 1, 30_000)
    peak = 5 * np.exp(-0.5 * ((x - 0.3333) / 2e-4) ** 2) + noise(1, len(x))
    assert_within_errors(fc.fit_model(x, peak, "gaussian"), center=0.3333, width=2e-4)
    wave = np.sin(2 * np.pi * x / 1e-3) + noise(1, len(x))
    assert_within_errors(fc.fit_model(x, wave, "sine"), period=1e-3, amplitude=1)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-300, 1), (1e300, 1), (1, 1e-300), (1, 1e300)])
def test_extreme_units_change_nothing(x_unit, y_unit):
    x = np.linspace(0, 10, 60)
    y = 1 + 2 * np.exp(-((x - 4) ** 2)) + noise(0.05, 60)
    plain, scaled = fc.fit_model(x, y, "gaussian"), fc.fit_model(x * x_unit, y * y_unit, "gaussian")
    units = np.array([y_unit, y_unit, x_unit, x_unit])
    assert_allclose([scaled.coef, scaled.stderr] / units, [plain.coef, plain.stderr], rtol=1e-6)


def test_like_terms_come_in_ascending_order_with_positive_widths():
    x = np.linspace(0, 10, 200)
    y = np.exp(-((x - 3) ** 2)) + 2 * np.exp(-(((x - 6) / 1.5) ** 2))
    fit = fc.fit_model(x, y, "a * exp(-((x - m) / s)**2) + b * exp(-((x - n) / t)**2)")
    assert_allclose(fit.coef, [1, 3, 1, 2, 6, 1.5])
    fit = fc.fit_model(x, y, fit.formula, start={"m": 6.2})
    assert_allclose(fit.coef, [2, 6, 1.5, 1, 3, 1])


def test_a_threshold_lands_in_the_best_gap():
    x = np.sort(np.random.default_rng(0).uniform(0, 10, 700))
    y = (x > 4.3) + noise(0.4, 700)
    best = 1 + np.argmin([k * y[:k].var() + (700 - k) * y[k:].var() for k in range(1, 700)])
    fit = fc.fit_model(x, y, "where(x < c, a, b)")
    assert_allclose(fit.coef, [x[best - 1 : best + 1].mean(), y[:best].mean(), y[best:].mean()])


@pytest.mark.parametrize("start", [[1, 1e3, 0.1], [1, 5, 0], [0, 4.2, 1.2]])
def test_a_start_that_leads_nowhere_is_no_failure(start):
    x = np.linspace(0, 10, 60)
    fit = fc.fit_model(x, 2 * np.exp(-((x - 4) ** 2)), "a * exp(-((x - m) / s)**2)", start=start)
    assert_allclose(fit.coef, [2, 4, 1])


@pytest.mark.parametrize("rates", [(30, 60), (60, 30), (0.001, 0.002), (0.002, 0.001)])
def test_like_terms_keep_the_order_of_far_starts(rates):
    x = np.linspace(0, 10, 60)
    y = 2 * np.exp(-0.4 * x) - np.exp(-1.1 * x)
    fit = fc.fit_model(x, y, "a * exp(-j * x) + b * exp(-k * x)", start=[1, rates[0], 1, rates[1]])
    assert_allclose(fit.coef[1::2], [0.4, 1.1] if rates[0] < rates[1] else [1.1, 0.4])
