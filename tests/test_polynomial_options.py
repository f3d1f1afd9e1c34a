"""degree="auto" and through."""

import numpy as np
import pytest
from numpy.polynomial import Legendre
from numpy.testing import assert_allclose
from scipy.linalg import null_space

import fastcurve as fc
from exact import digits, exact_fit, make_data


def clear_signal(rng, degree):
    x = rng.uniform(-1, 1, 200)
    return x, Legendre(rng.uniform(1, 2, degree + 1) * rng.choice([-1, 1], degree + 1))(x)


@pytest.mark.parametrize("degree", range(7))
def test_auto_finds_the_true_degree_nine_times_in_ten(degree):
    rng = np.random.default_rng(degree)
    found = []
    for _ in range(200):
        x, y = clear_signal(rng, degree)
        found.append(fc.fit_polynomial(x, y + rng.normal(0, 0.2, 200), "auto").degree)
    assert np.mean(np.array(found) == degree) >= 0.9


@pytest.mark.parametrize("degree", range(7))
def test_auto_finds_the_exact_degree_of_exact_data(degree):
    rng = np.random.default_rng(degree)
    for _ in range(50):
        x, y = clear_signal(rng, degree)
        assert fc.fit_polynomial(x, y, "auto").degree == degree
        assert fc.fit_polynomial(x, y + 1e6, "auto").degree == degree
        assert fc.fit_polynomial(x[: degree + 2], y[: degree + 2], "auto").degree == degree


def test_auto_does_not_interpolate_ten_noisy_points():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, 10)
    for _ in range(300):
        assert (
            fc.fit_polynomial(x, np.sin(2 * np.pi * x) + rng.normal(0, 0.2, 10), "auto").degree <= 6
        )


@pytest.mark.parametrize("family", ["uniform", "epoch", "lognormal", "outlier"])
def test_auto_gives_the_fit_of_the_degree_that_it_chose(family):
    x, y, w = make_data(family, 500)
    fit = fc.fit_polynomial(x, y, "auto", weights=w, noise="independent")
    exact = exact_fit(x, y, fit.degree, weights=w)
    assert digits(fit(x), exact(x)) >= 12
    assert_allclose(fit.stderr, exact.uncertainty(500)[1], rtol=1e-10)


def test_auto_copes_with_few_distinct_x():
    assert fc.fit_polynomial([4], [2], "auto").coef.tolist() == [2]
    assert fc.fit_polynomial([0, 1] * 9, [1, 5] * 9, "auto").coef.tolist() == [1, 4]


@pytest.mark.parametrize("ridge", [0, 0.3])
@pytest.mark.parametrize(
    "through", [[(0, 0)], [(0.5, 2), (-3, 1)], [(-1, 0), (0, 1), (1, 0), (2, 2)]]
)
def test_through_equals_least_squares_in_the_null_space(ridge, through):
    x, y, w = make_data("normal", 30)
    x[0] = through[0][0]
    design = np.vander(x, 5, increasing=True)
    at, values = np.array(through, dtype=float).T
    constraints = np.vander(at, 5, increasing=True)
    start, free = np.linalg.pinv(constraints) @ values, null_space(constraints)
    A = design.T @ (w[:, None] * design)
    inverse = free @ np.linalg.inv(free.T @ (A + ridge * np.eye(5)) @ free) @ free.T
    coef = start + inverse @ (design.T @ (w * y) - A @ start - ridge * start)
    rss, edf = w @ (y - design @ coef) ** 2, np.trace(inverse @ A)

    fit = fc.fit_polynomial(x, y, 4, ridge=ridge, through=through, weights=w, noise="independent")
    assert_allclose(fit.coef, coef, atol=1e-10)
    assert_allclose((fit.rss, fit.edf), (rss, edf), rtol=1e-10)
    assert_allclose(fit.cov, inverse * rss / (30 - edf), atol=1e-10)
    assert_allclose(fit.confidence_band(at), [values, values], atol=1e-14)


@pytest.mark.parametrize("family", ["epoch", "lognormal", "outlier", "clusters"])
def test_through_keeps_its_digits_on_hard_x(family):
    x, y, _ = make_data(family, 60)
    through = [(0.0, 0.0), (np.median(x), 1.0)]
    at, values = zip(*through, strict=True)
    exact = exact_fit(np.r_[x, at], np.r_[y, values], 9, weights=np.r_[np.ones(60), 1e300, 1e300])
    assert digits(fc.fit_polynomial(x, y, 9, through=through)(x), exact(x)) >= 12


def test_through_may_fix_the_whole_curve():
    fit = fc.fit_polynomial([5, 6], [0, 0], 1, through=[(0, 1), (1, 2), (1, 2)])
    assert (fit.coef.tolist(), fit.rss, fit.edf, fit.stderr.tolist()) == ([1, 1], 85, 0, [0, 0])


def test_auto_combines_with_through():
    x = np.linspace(1, 3, 50)
    fit = fc.fit_polynomial(x, 2 * x - x**2, "auto", through=[(0, 0)])
    assert_allclose(fit.coef, [0, 2, -1], atol=1e-13)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"degree": "auto", "ridge": 1}, ValueError, "does not combine with ridge"),
        ({"degree": "best"}, TypeError, 'an integer or "auto"'),
        ({"degree": 0, "through": [(0, 0), (1, 1)]}, ValueError, "at most 1 points"),
        ({"degree": 1, "through": [(0, 0), (0, 1)]}, ValueError, "two values of y"),
        ({"degree": 1, "through": [(0, np.nan)]}, ValueError, "finite"),
        ({"degree": 1, "through": (0, 0)}, TypeError, "list of pairs"),
        ({"degree": 3, "through": [(1, 1)]}, ValueError, "3 distinct x values besides .* got 2"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial([1, 2, 3], [1, 2, 4], **options)
