"""Digits kept against exact arithmetic. test_config.py repeats this on each instruction set."""

import numpy as np
import pytest

import fastcurve as fc
from exact import FAMILIES, ExactSums, digits, exact_fit, make_data, probes, worst_digits

families = pytest.mark.parametrize("family", FAMILIES)
weighting = pytest.mark.parametrize("weighted", [False, True])


def check(x, y, weights, sums, degrees, ridges, orders, repeats=1):
    """`sums` are those of one of `repeats` copies of the rows."""
    at = probes(x)
    for degree in degrees:
        for ridge in ridges:
            exact = sums.fit(degree, ridge / repeats)
            for order in orders:
                w = None if weights is None else weights[order]
                fit = fc.fit_polynomial(x[order], y[order], degree, ridge=ridge, weights=w)
                assert digits(fit(at), exact(at)) >= 12, (degree, ridge)
                assert worst_digits(fit.rss, exact.rss * repeats) >= 11, (degree, ridge)
                assert worst_digits(fit.coef, exact.coef) >= 8, (degree, ridge)


@families
@weighting
def test_every_degree_keeps_12_digits_on_50_points(family, weighted):
    x, y, w = make_data(family, 50)
    w = w if weighted else None
    check(x, y, w, ExactSums(x, y, 20, w), range(21), (0, 1e-3), [slice(None)])


@families
@weighting
def test_sampled_data_keeps_12_digits_sorted_or_not(family, weighted):
    x, y, w = make_data(family, 3000, seed=1)
    w = w if weighted else None
    orders = [slice(None), np.argsort(x)]
    check(x, y, w, ExactSums(x, y, 20, w), (1, 3, 9, 20), (0, 10.0), orders)


@families
@weighting
def test_a_million_points_keep_12_digits(family, weighted):
    # Copies of 2,000 rows have exact sums that are quick to find, and rounding errors that add up
    # instead of averaging out.
    x, y, w = make_data(family, 2000, seed=2)
    w = w if weighted else None
    shuffled = np.random.default_rng(0).permutation(10**6) % 2000
    orders = [shuffled, np.repeat(np.argsort(x), 500)]
    check(x, y, w, ExactSums(x, y, 20, w), (2, 9, 20), (0, 1e-3), orders, repeats=500)


@pytest.mark.parametrize("position", [0, 1, 16_383, 500_001, 999_999, 1_000_000])
def test_one_outlier_is_found_anywhere_in_a_million(position):
    x, y, _ = make_data("uniform", 1000)
    sums = ExactSums(np.r_[x, -1e5], np.r_[y, 3.0], 20, np.r_[np.full(1000, 1000), 1])
    x, y = np.insert(np.tile(x, 1000), position, -1e5), np.insert(np.tile(y, 1000), position, 3.0)
    check(x, y, None, sums, (1, 3, 9, 20), (0, 1.0), [slice(None)])


@pytest.mark.parametrize("n", [40, 60_000])
@pytest.mark.parametrize("heavy", [1e20, 1e60, 1e200])
def test_enormous_weights_pin_points_and_leave_the_rest_fitted(n, heavy):
    x, y, _ = make_data("uniform", n)
    w = np.ones(n)
    w[[7, n // 2]] = heavy
    fit, exact = fc.fit_polynomial(x, y, 5, weights=w), exact_fit(x, y, 5, weights=w)
    assert digits(fit(probes(x)), exact(probes(x))) >= 12
    assert fit.rss == pytest.approx(exact.rss, rel=1e-10)


def test_pure_noise_keeps_its_digits_though_the_curve_is_tiny():
    rng = np.random.default_rng(3)
    x, y = rng.uniform(0, 1, 100_000), rng.normal(0, 1, 100_000)
    check(x, y, None, ExactSums(x, y, 6), (0, 1, 6), (0,), [slice(None)])


@pytest.mark.parametrize("n", [30, 50_000])
def test_rss_of_a_nearly_perfect_fit_does_not_cancel(n):
    rng = np.random.default_rng(4)
    x = rng.uniform(0, 1, n)
    y = 1e3 + x**3 + rng.normal(0, 1e-7, n)
    assert fc.fit_polynomial(x, y, 3).rss == pytest.approx(exact_fit(x, y, 3).rss, rel=1e-8)


@pytest.mark.parametrize("n", [30, 50_000])
@pytest.mark.parametrize("x_unit", [2.0**-1000, 1.0, 2.0**1000])
@pytest.mark.parametrize("y_unit", [2.0**-1000, 2.0**1000])
def test_extreme_units_change_nothing(n, x_unit, y_unit):
    x, y, w = make_data("years", n)
    expected = np.polynomial.Chebyshev.fit(x, y, 4, w=np.sqrt(w))(x)
    fit = fc.fit_polynomial(x * x_unit, y * y_unit, 4, weights=w * x_unit)
    assert digits(fit(x * x_unit) / y_unit, expected) >= 12


def test_outlier_so_far_that_horners_rule_overflows():
    x, y, _ = make_data("uniform", 60)
    x[5] = 1e20
    assert digits(fc.fit_polynomial(x, y, 20)(x), exact_fit(x, y, 20)(x)) >= 12


def test_degree_100_recovers_a_chebyshev_polynomial():
    x = np.cos(np.linspace(0, np.pi, 400))
    y = np.polynomial.Chebyshev.basis(100)(x)
    assert digits(fc.fit_polynomial(x, y, 100)(x), y) >= 12


@pytest.mark.parametrize("shift", [0.0, 2000.0])
def test_ridge_works_with_fewer_distinct_x_than_coefficients(shift):
    x, y = np.array([0.5, 0.5, 2.0, 3.0]) + shift, np.array([1.0, 2.0, 0.5, 4.0])
    fit, exact = fc.fit_polynomial(x, y, 7, ridge=0.1), exact_fit(x, y, 7, 0.1)
    between = np.linspace(0, 4, 9) + shift
    assert digits(fit(between), exact(between)) >= 12
    assert worst_digits(fit.coef, exact.coef) >= 11


@pytest.mark.parametrize("family", ["uniform", "normal", "years", "tiny"])
@pytest.mark.parametrize(("n", "degree"), [(3, 4), (10, 1), (10, 9), (40, 3), (40, 14)])
def test_ridge_keeps_its_digits_from_the_weakest_penalty_to_the_strongest(family, n, degree):
    x, y, _ = make_data(family, n)
    for ridge in 10.0 ** np.array([-200, -30, -12, -6, -3, 0, 6, 30]):
        fit, exact = fc.fit_polynomial(x, y, degree, ridge=ridge), exact_fit(x, y, degree, ridge)
        assert digits(fit(x), exact(x)) >= 12
        assert digits(fit.coef, exact.coef) >= 10


def test_ridge_beyond_the_reach_of_the_arithmetic_is_refused():
    x, y, _ = make_data("years", 300)
    assert digits(fc.fit_polynomial(x, y, 35, ridge=1e-3)(x), exact_fit(x, y, 35, 1e-3)(x)) >= 12
    with pytest.raises(ValueError, match="centre and scale x"):
        fc.fit_polynomial(x, y, 90, ridge=1e-3)


@pytest.mark.parametrize(
    "name", ["norris", "pontius", "filip", *(f"wampler{k}" for k in range(1, 6))]
)
def test_nist_certified_coefficients(reference, certified, name):
    fit = fc.fit_polynomial(*reference(f"nist/{name}"), certified[name]["degree"])
    assert worst_digits(fit.coef, certified[name]["coef"]) >= 13


@pytest.mark.parametrize("coef", [[0.19], [0.82, -1.27], [0.31, 7.99, -25.43, 17.37]])
def test_textbook_coefficients(reference, coef):
    fit = fc.fit_polynomial(*reference("worked/sine10"), len(coef) - 1)
    assert fit.coef.round(2).tolist() == coef


@pytest.mark.parametrize("step", [1e5, 1e15, 1e30, 1e70])
def test_tied_rows_under_far_weights_give_the_mean_at_each_x(step):
    rng = np.random.default_rng(0)
    x, y = np.repeat([2.0, 0, 1, -1, -2], 3), rng.normal(size=15)
    weights = rng.uniform(1, 2, 15) * np.repeat(step ** np.arange(2.0, -3, -1), 3)
    means = np.average(y.reshape(5, 3), 1, weights.reshape(5, 3))
    fit = fc.fit_polynomial(x, y, 4, weights=weights)
    assert fit(x[::3]) == pytest.approx(means, abs=1e-13)
    assert fit.rss == pytest.approx(weights @ (y - np.repeat(means, 3)) ** 2, rel=1e-12)


@pytest.mark.parametrize("noise", [1e-6, 1e-10, 1e-14])
@pytest.mark.parametrize("weighted", [False, True])
def test_rss_keeps_its_digits_however_little_noise_there_is(noise, weighted):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 2, 200)
    y = np.polyval(rng.normal(size=4), x) + rng.normal(0, noise, 200)
    weights = rng.uniform(1, 2, 200) if weighted else None
    exact = float(exact_fit(x, y, 3, weights=weights).rss)
    assert abs(fc.fit_polynomial(x, y, 3, weights=weights).rss / exact - 1) < 1e-11
