import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Chebyshev, Polynomial
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from exact import digits, exact_fit, make_data

X = np.linspace(-5, 5, 41)


def through_vertices(x, y):
    return fc.fit_median_spline(x, y, len(x))


@pytest.mark.parametrize("family", ["uniform", "years", "epoch", "tiny"])
def test_calculus_keeps_its_digits_at_degree_9(family):
    x, y, _ = make_data(family, 100)
    fit, exact = fc.fit_polynomial(x, y, 9), exact_fit(x, y, 9)
    for order in (1, 2, 5, 9):
        assert digits(fit.derivative(order)(x), exact(x, order)) >= 11
    a, b = np.sort(x)[[10, 70]]
    assert_allclose(fit.integral(a, b), exact.integral(a, b), rtol=1e-12)
    assert_allclose(fit.derivative().integral(a, b), np.diff(exact([a, b]))[0], rtol=1e-12)
    tolerance = max(1e-11 * np.ptp(x), np.spacing(a))
    assert np.abs(fit.solve(exact(a)[0]) - a).min() <= tolerance
    assert digits(fit.to_numpy()(x), exact(x)) >= 10


def test_derivative_keeps_its_digits_beside_a_far_outlier():
    x, y, _ = make_data("outlier", 100)
    fit, bulk = fc.fit_polynomial(x, y, 9), x[x < 2]
    assert digits(fit.derivative()(bulk), exact_fit(x, y, 9)(bulk, 1)) >= 11
    with pytest.raises(ValueError, match="cannot hold"):
        fit.to_numpy()


@given(st.lists(st.integers(-8, 8), min_size=1, max_size=7), st.sampled_from([0, 1.7e9]))
def test_solve_finds_each_root_once_whatever_its_multiplicity(halves, shift):
    roots = np.array(halves) / 2
    fit = fc.fit_polynomial(X + shift, Polynomial.fromroots(roots)(X), len(roots))
    assert_allclose(fit.solve(0) - shift, np.unique(roots), atol=1e-6)


def test_solve_finds_all_roots_at_degree_60():
    x = np.cos(np.linspace(0, np.pi, 300))
    fit = fc.fit_polynomial(x, Chebyshev.basis(60)(x), 60)
    assert_allclose(fit.solve(0), np.cos(np.pi * (np.arange(60) + 0.5) / 60)[::-1], atol=1e-13)
    assert len(fit.solve(1)) == 31


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_solve_works_in_any_unit(unit):
    fit = fc.fit_polynomial(X * unit, Polynomial.fromroots([-4, -1, 2, 3])(X), 4)
    assert_allclose(fit.solve(0) / unit, [-4, -1, 2, 3])


def test_within_may_be_infinite():
    fit = fc.fit_polynomial([0, 1, 2], [0, 1, 4], 2)
    assert_allclose(fit.solve(1e40, within=(-np.inf, np.inf)), [-1e20, 1e20])
    assert_allclose(fit.inverse([0.25, 1e6], within=(0, np.inf)), [0.5, 1e3])
    flat = fc.fit_polynomial([0, 1], [2, 2], 1)
    assert_array_equal(flat.solve(2, within=(-np.inf, 5)), [-np.inf, 5])


def test_flat_stretch_gives_its_ends_and_a_corner_is_one_root():
    fit = through_vertices([0, 1, 2, 3, 4, 5, 6], [0, 1, 1, 1, 0, 1, 0])
    assert fit.solve(1).tolist() == [1, 3, 5]
    assert fit.solve(0.5).tolist() == [0.5, 3.5, 4.5, 5.5]


def test_a_jump_across_y_is_a_root():
    slope = through_vertices([0, 1, 2, 3, 4, 5], [0, 2, 1, 1, 2, 5]).derivative()
    assert slope.solve(0).tolist() == [1, 2, 3]
    assert slope.solve(2.5).tolist() == [4]


@pytest.mark.parametrize("sign", [1, -1])
def test_inverse_of_many_values_passes_a_point_of_inflection(sign):
    fit = fc.fit_polynomial(X, sign * X**3, 3)
    y = np.random.default_rng(0).uniform(-125, 125, (300, 200))
    assert_allclose(fit.inverse(y), sign * np.cbrt(y), atol=1e-11)


def test_inverse_of_a_constant_is_refused():
    with pytest.raises(ValueError, match="constant"):
        fc.fit_polynomial(X, X * 0 + 2, 2).inverse(2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda f: f.solve(np.nan), ValueError, "y must be finite"),
        (lambda f: f.solve([1, 2]), TypeError, "y must be a real number"),
        (lambda f: f.solve(0, within=(2, 1)), ValueError, r"a <= b, got \(2, 1\)"),
        (lambda f: f.solve(0, within=3), ValueError, "within must be a pair"),
        (lambda f: f.integral(0, np.inf), ValueError, "must be finite"),
        (lambda f: f.integral([0, 1], 2), ValueError, "a must be a single value"),
        (lambda f: f.derivative(-1), ValueError, "order must be at least 0"),
        (lambda f: f.derivative(0.5), TypeError, "order must be an integer"),
        (lambda f: f.residuals([1, 2], [1, 2, 3]), ValueError, "same shape"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(fc.fit_polynomial(X, X, 1))


def test_to_numpy_is_the_chebyshev_fit():
    x, y, _ = make_data("years", 60)
    found, expected = fc.fit_polynomial(x, y, 6).to_numpy(), Chebyshev.fit(x, y, 6)
    assert_array_equal(found.domain, expected.domain)
    assert_allclose(found.coef, expected.coef, atol=1e-12)
    assert fc.fit_polynomial([3], [7], 0).to_numpy()(3) == 7


def test_to_scipy_is_the_same_lines():
    x, y, _ = make_data("normal", 200)
    fit = fc.fit_median_spline(x, y)
    assert_allclose(fit.to_scipy()(X), fit(X), atol=1e-13)


@pytest.mark.parametrize("values", [[0, 1, 5, 6], [9, 4, 3, -8], [0, 2, 2, 7]])
def test_inverse_of_straight_segments(values):
    knots = np.array([1.0, 2, 4, 7])
    fit = fc.fit_median_spline(knots, values, 4)
    y = np.linspace(values[0], values[-1], 1001)
    assert np.abs(np.interp(fit.inverse(y), knots, values) - y).max() < 1e-14
    assert fit.inverse([values[0], values[-1]]).tolist() == [1, 7]
    assert np.isnan(fit.inverse(np.nan))


def test_neither_a_pole_nor_the_edge_of_a_formula_is_a_root():
    x = np.arange(1.0, 9)
    pole, root = fc.fit_model(x, 1 / x, "a / (x - b)"), fc.fit_model(x, x**0.5, "a * sqrt(x)")
    assert_allclose(pole.solve(0.5, within=(-5, 5)), [2])
    found = pole.inverse([0.5, 0.1, -1], within=(-5, 5), outside="nan")
    assert_allclose(found, [2, np.nan, -1])
    assert_allclose(root.solve(2, within=(-5, 5)), [4])
    assert_allclose(root.inverse([2, -1], within=(-5, 5), outside="nan"), [4, np.nan])
