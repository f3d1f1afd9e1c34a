import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from exact import FAMILIES, ExactSums, digits, make_data, probes


def streamed(x, y, w, degree, size):
    fitting = fc.CurveFitting(degree)
    for at in range(0, len(x), size):
        fitting.add(x[at : at + size], y[at : at + size], w[at : at + size])
    return fitting


def merged_at_random(x, y, w, degree, rng):
    cuts = np.sort(rng.integers(0, len(x), 30))
    parts = [
        streamed(*columns, degree, len(x))
        for columns in zip(*(np.split(v, cuts) for v in (x, y, w)), strict=True)
    ]
    while len(parts) > 1:
        taken = pickle.loads(pickle.dumps(parts.pop(rng.integers(len(parts)))))
        parts[rng.integers(len(parts))].merge(taken)
    return parts[0]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("order", ["shuffled", "rising", "falling"])
def test_any_chunks_in_any_order_keep_12_digits(family, order):
    x, y, w = make_data(family, 600)
    rng = np.random.default_rng(0)
    rows = {"shuffled": rng.permutation(600), "rising": np.argsort(x), "falling": np.argsort(-x)}
    x, y, w = (v[rows[order]] for v in (x, y, w))
    sums, at = ExactSums(x, y, 20, w), probes(x)
    for degree in (0, 1, 3, 9, 20):
        fittings = [streamed(x, y, w, degree, size) for size in (1, 50)]
        fittings.append(merged_at_random(x, y, w, degree, rng))
        for lam in (0, 1e-3):
            exact = sums.fit(degree, lam)
            for fitting in fittings:
                fit = fitting.solve(lam)
                assert digits(fit(at), exact(at)) >= 12, (degree, lam)
                assert_allclose(fit.rss, exact.rss, rtol=1e-11)
                assert (fit.n, fit.domain) == (600, (x.min(), x.max()))


def test_a_long_stream_of_timestamps_keeps_its_digits_in_a_small_state():
    x = 1.7e9 + np.arange(20_000.0)
    y = np.sin(x / 3000) + np.random.default_rng(0).normal(0, 0.1, len(x))
    fitting = streamed(x, y, np.ones(len(x)), 9, 1)
    assert len(pickle.dumps(fitting)) < 40_000
    exact, at = ExactSums(x, y, 9).fit(9), probes(x)
    fit = fitting.solve()
    assert digits(fit(at), exact(at)) >= 12
    assert_allclose(fit.stderr, exact.uncertainty(len(x))[1], rtol=1e-11)


def test_adding_goes_on_after_a_solve_and_leaves_that_fit_alone():
    fitting = fc.CurveFitting(0)
    fitting.MAP([0], [1])
    fitting.add([1], [3])
    assert fitting.y(0) == 1
    fit = fitting.solve()
    fitting.add([2], [8])
    loaded = pickle.loads(pickle.dumps(fitting))
    assert (fit(0), loaded.y(0), loaded.solve()(0), loaded.n) == (2, 2, 4, 3)


def test_a_refused_chunk_leaves_the_state():
    fitting = fc.CurveFitting(1)
    fitting.add([0, 1], [1, 3])
    before = fitting.to_json()
    with pytest.raises(ValueError, match="t must be finite"):
        fitting.add([2, 3], [1, np.inf])
    with pytest.raises(ValueError, match="with sigma and rows without"):
        fitting.add([2], [1], sigma=1)
    with pytest.raises(ValueError, match="one degree can merge, got 1 and 2"):
        fitting.merge(fc.CurveFitting(2))
    fitting.add([], [])
    fitting.add([5, 6], [np.nan, 1], [1, 0], nan_policy="omit")
    assert fitting.to_json() == before


def test_too_little_data_is_an_error_until_more_comes():
    fitting = fc.CurveFitting(2)
    with pytest.raises(ValueError, match="no points"):
        fitting.solve()
    for x in (1, 2, 2, 1):
        fitting.add([x], [x * x])
    with pytest.raises(ValueError, match="3 distinct x values, got 2"):
        fitting.solve()
    fitting.add([3], [9])
    assert_allclose(fitting.solve().coef, [0, 0, 1], atol=1e-14)


def test_chunks_with_sigma_give_the_errors_of_one_fit():
    x, y, sigma = make_data("uniform", 90)
    sigma[:30] *= 1e3
    fitting = fc.CurveFitting(3)
    for part in np.split(np.arange(90), 3):
        fitting.add(x[part], y[part], sigma=sigma[part])
    coef, cov = np.polyfit(x, y, 3, w=1 / sigma, cov="unscaled")
    assert_allclose(fitting.solve().coef, coef[::-1], rtol=1e-10)
    assert_allclose(fitting.solve().cov, cov[::-1, ::-1], rtol=1e-9)


def test_pickling_changes_no_bit():
    x, y, w = make_data("lognormal", 300)
    fitting = streamed(x[:200], y[:200], w[:200], 7, 9)
    loaded = pickle.loads(pickle.dumps(fitting))
    for each in (fitting, loaded):
        each.add(x[200:], y[200:])
    assert_array_equal(loaded.solve()(x), fitting.solve()(x))
