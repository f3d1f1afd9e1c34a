"""Errors, bands and the choice of a degree under noise that is not the textbook's."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, signal

import fastcurve as fc


def autoregressive(rng, n, correlation):
    shocks = rng.normal(size=n)
    shocks[1:] *= np.sqrt(1 - correlation**2)
    return signal.lfilter([1], [1, -correlation], shocks)


NOISES = {
    "ar 0.3": lambda rng, x: autoregressive(rng, len(x), 0.3),
    "ar 0.9": lambda rng, x: autoregressive(rng, len(x), 0.9),
    "mean of 8": lambda rng, x: np.convolve(rng.normal(size=len(x) + 7), np.ones(8) / 3, "valid"),
    "ar and white": lambda rng, x: autoregressive(rng, len(x), 0.9) + rng.normal(size=len(x)),
    "growing": lambda rng, x: rng.normal(size=len(x)) * 10 ** (x - 0.6),
    "stepping": lambda rng, x: rng.normal(size=len(x)) * np.where(x > 0.5, 2, 0.2),
}


def trend_with_wander(n):
    x = np.linspace(3, 10, n)
    return x, x + autoregressive(np.random.default_rng(0), n, 0.7) * (x - 2)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("n", [500, 5000])
def test_intervals_of_a_slope_cover_and_are_not_much_too_wide(noise, n):
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, 1, n))
    fits = [fc.fit_polynomial(x, NOISES[noise](rng, x), 1) for _ in range(200)]
    lower, upper = np.transpose([fit.derivative().confidence_band(0.5) for fit in fits])
    assert np.mean((lower < 0) & (upper > 0)) >= 0.9
    assert np.median(upper - lower) <= 1.5 * 2 * 1.96 * np.std([fit.coef[1] for fit in fits])


def test_covariance_is_the_sandwich_when_the_noise_fades_with_distance_in_x():
    rng = np.random.default_rng(1)
    x = np.geomspace(0.01, 1, 1000)
    covariance = np.exp(-np.abs(x[:, None] - x) / 0.002)
    root, solver = linalg.cholesky(covariance, lower=True), np.linalg.pinv(np.vander(x, 3, True))
    found = [fc.fit_polynomial(x, root @ rng.normal(size=1000), 2).cov for _ in range(20)]
    assert_allclose(np.median(found, axis=0), solver @ covariance @ solver.T, rtol=0.3)


@pytest.mark.parametrize("n", [30, 300, 5000])
@pytest.mark.parametrize(("tails", "least"), [(1e6, 0.985), (3, 0.95)])
def test_independent_noise_keeps_exactly_the_textbook_errors(n, tails, least):
    rng = np.random.default_rng(2)
    x = rng.normal(size=n)
    same = [
        np.array_equal(*(fc.fit_polynomial(x, y, 2, noise=m).cov for m in ("auto", "independent")))
        for y in rng.standard_t(tails, (300, n))
    ]
    assert np.mean(same) >= least


@pytest.mark.parametrize("noise", ["growing", "stepping"])
def test_prediction_band_follows_the_level(noise):
    rng = np.random.default_rng(3)
    x = np.linspace(0, 1, 1000)
    inside = []
    for _ in range(20):
        lower, upper = fc.fit_polynomial(x, NOISES[noise](rng, x), 1).prediction_band(x)
        new = NOISES[noise](rng, x)
        inside.append(((lower < new) & (new < upper)).reshape(5, -1).mean(axis=1))
    assert_allclose(np.mean(inside, axis=0), 0.95, atol=0.03)


@pytest.mark.parametrize("n", [3000, 30_000, 300_000])
def test_noise_is_reported_whatever_the_order_and_units(n):
    x, y = trend_with_wander(n)
    fit = fc.fit_polynomial(x, y, 2)
    assert fit.noise.correlation == pytest.approx(0.7, abs=0.06)
    assert_allclose(fit.noise.std([4, 9]), [2, 7], rtol=0.15)
    assert "too stiff a curve" in fit.summary()
    assert_array_equal(fit.coef, fc.fit_polynomial(x, y, 2, noise="independent").coef)
    order = np.random.default_rng(0).permutation(n)
    moved = fc.fit_polynomial(3.7 * x[order], 1e-150 * y[order], 2)
    assert_allclose(moved.stderr * [1, 3.7, 3.7**2], 1e-150 * fit.stderr, rtol=1e-4)


def test_sigma_is_believed_unless_the_noise_is_said_to_be_correlated():
    x, y = trend_with_wander(1000)
    auto, plain, told = (
        fc.fit_polynomial(x, y, 1, sigma=x - 2, noise=mode)
        for mode in ("auto", "independent", "correlated")
    )
    assert_array_equal(auto.cov, plain.cov)
    assert (auto.noise.correlation, auto.noise.std(5)) == (0, 1)
    assert_allclose(told.stderr / plain.stderr, np.sqrt(1.7 / 0.3), rtol=0.25)


@pytest.mark.parametrize("n", [2000, 20_000])
def test_sampling_weights_get_the_errors_of_even_noise(n):
    rng = np.random.default_rng(4)
    x, w = rng.uniform(0, 1, n), rng.lognormal(0, 1, n)
    fit = fc.fit_polynomial(x, rng.normal(0, 0.5, n), 1, weights=w)
    design = np.vander(x, 2, True)
    solver = np.linalg.solve(design.T * w @ design, design.T * w)
    assert fit.noise.ignores_weights
    assert fit.noise.std(0.5) == pytest.approx(0.5, rel=0.1)
    assert_allclose(fit.stderr, 0.5 * np.linalg.norm(solver, axis=1), rtol=0.1)


def test_the_bias_of_a_ridge_does_not_shrink_the_errors():
    x, y = np.linspace(-0.5, 0.5, 30), np.full(30, 2.0)
    plain = fc.fit_polynomial(x, y, 1, ridge=1e-3, noise="independent")
    assert np.all(fc.fit_polynomial(x, y, 1, ridge=1e-3).stderr > 0.9 * plain.stderr)


def test_stretches_without_noise_do_not_widen_the_band_elsewhere():
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 10, 300)
    fit = fc.fit_spline(x, rng.random(300) < 1 / (1 + np.exp(8 - 1.6 * x)))
    assert 0.15 < np.ptp(fit.confidence_band(5.0)) < 0.45


@pytest.mark.parametrize(("n", "rtol"), [(300, 1e-6), (30_000, 0.15)])
def test_a_stream_finds_the_noise_however_it_is_cut(n, rtol):
    x, y = trend_with_wander(n)
    errors = []
    for order, pieces in ((np.arange(n), 150), (np.random.default_rng(0).permutation(n), 7)):
        fitting = fc.CurveFitting(2)
        for rows in np.array_split(order, pieces):
            fitting.add(x[rows], y[rows])
        errors.append(pickle.loads(pickle.dumps(fitting)).solve().stderr)
        fitting.solve()
        assert len(fitting.to_json()) < 128_000
    assert_allclose(*errors, rtol=0.01)
    assert_allclose(errors[0], fc.fit_polynomial(x, y, 2).stderr, rtol=rtol)


def test_map_and_an_independent_stream_give_the_textbook_errors():
    x, y = trend_with_wander(500)
    mapped, plain = fc.CurveFitting(1), fc.CurveFitting(1, noise="independent")
    mapped.MAP(x, y)
    plain.add(x, y)
    for fitting in (mapped, plain):
        assert_allclose(fitting.solve().cov, np.polyfit(x, y, 1, cov=True)[1][::-1, ::-1])
    with pytest.raises(ValueError, match="same noise"):
        plain.merge(mapped)


def test_dask_finds_the_noise_and_chooses_the_degree_under_it():
    import dask.array as da

    import fastcurve.dask as fcd

    x, y = trend_with_wander(20_000)
    fit = fcd.fit_polynomial(da.from_array(x, 3000), da.from_array(y, 3000), "auto")
    assert fit.degree == 1
    assert_allclose(fit.stderr, fc.fit_polynomial(x, y, 1).stderr, rtol=0.15)


def test_the_noise_is_saved_with_the_fit():
    x, y = trend_with_wander(500)
    for fit in (fc.fit_polynomial(x, y, 2), fc.fit_spline(x, y, edf=5)):
        loaded = pickle.loads(pickle.dumps(fit))
        assert loaded.noise.correlation == fit.noise.correlation > 0
        assert_array_equal(loaded.prediction_band(x), fit.prediction_band(x))


@pytest.mark.parametrize("noise", ["ar 0.3", "ar 0.9", "mean of 8", "growing"])
def test_a_parabola_has_degree_two(noise):
    rng = np.random.default_rng(5)
    x = np.linspace(0, 1, 1000)
    draws = (8 * (x - 0.4) ** 2 + 0.3 * NOISES[noise](rng, x) for _ in range(60))
    assert np.mean([fc.fit_polynomial(x, y, "auto").degree == 2 for y in draws]) >= 0.85


@pytest.mark.parametrize("base", [2.0, 10.0])
@pytest.mark.parametrize("std", [3, 0.01])
def test_an_automatic_degree_does_not_swing_between_dilutions(base, std):
    x = np.repeat(base ** np.arange(10), 3)
    y = 100 / (1 + base**3 / x) + np.random.default_rng(0).normal(0, std, 30)
    values = fc.fit_polynomial(x, y, "auto")(np.linspace(1, x[-1], 5000))
    assert y.min() - np.ptp(y) / 2 < values.min() <= values.max() < y.max() + np.ptp(y) / 2


def test_an_automatic_degree_may_leave_the_data_on_good_evidence():
    x = np.r_[-3:-2:20j, 2:3:20j]
    fit = fc.fit_polynomial(x, x**2 + np.random.default_rng(0).normal(0, 0.01, 40), "auto")
    assert (fit.degree, round(fit(0.0), 1)) == (2, 0)
