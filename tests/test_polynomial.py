import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from exact import digits, exact_fit, make_data


@pytest.mark.parametrize("n", [4, 5, 31, 33, 130, 2049, 16_385, 70_001])
@pytest.mark.parametrize("weighted", [False, True])
def test_equals_numpy_on_well_scaled_data(n, weighted):
    rng = np.random.default_rng(n)
    x, y = rng.uniform(-1, 1, n), rng.normal(1, 1, n)
    w = rng.uniform(0.5, 2, n) if weighted else np.ones(n)
    for degree in (0, 1, 2, 3):
        fit = fc.fit_polynomial(x, y, degree, weights=w if weighted else None)
        expected = np.polyfit(x, y, degree, w=np.sqrt(w))
        residuals = y - np.polyval(expected, x)
        assert_allclose(fit.coef, expected[::-1], rtol=1e-10, atol=1e-13)
        assert_allclose(fit.residuals(x, y), residuals, atol=1e-11)
        assert_allclose(fit.rss, w @ residuals**2, atol=1e-20)
        assert (fit.n, fit.degree, fit.domain) == (n, degree, (x.min(), x.max()))


@given(
    points=st.lists(
        st.tuples(st.integers(-40, 40), st.integers(1, 1000), st.integers(1, 100)),
        min_size=1,
        max_size=40,
    ),
    degree=st.integers(0, 8),
    offset=st.sampled_from([0.0, 100.0, 1e9]),
    ridge=st.sampled_from([0.0, 1e-6, 2.0]),
)
def test_any_small_problem_equals_exact_arithmetic(points, degree, offset, ridge):
    x, y, w = np.array(points, dtype=float).T
    x = x / 8 + offset
    if ridge == 0:
        degree = min(degree, len(set(x)) - 1)
    fit = fc.fit_polynomial(x, y, degree, ridge=ridge, weights=w)
    assert digits(fit(x), exact_fit(x, y, degree, ridge, w)(x)) >= 12


def test_values_take_the_shape_of_x():
    fit = fc.fit_polynomial([0, 1, 2], [1, 3, 5], 1)
    assert [type(fit(x)) for x in (2, 2.0, np.float32(2), np.array(2))] == [float] * 4
    grid = np.arange(24.0).reshape(2, 3, 4).T
    assert_allclose(fit(grid), 1 + 2 * grid)
    assert fit([]).shape == (0,)


@pytest.mark.parametrize("degree", [0, 1, 4])
def test_nan_gives_nan_and_disturbs_no_neighbour(degree):
    fit = fc.fit_polynomial(np.arange(9), np.full(9, 2.5), degree)
    assert_array_equal(fit([1.0, np.nan, 3.0, np.inf]), [2.5, np.nan, 2.5, 2.5])


def test_far_values_overflow_with_the_right_sign():
    fit = fc.fit_polynomial([0, 1, 2, 3], [0, -1, -8, -27], 3)
    assert_array_equal(fit([-np.inf, -1e200, 1e200, np.inf]), [np.inf, np.inf, -np.inf, -np.inf])


def test_a_value_does_not_depend_on_its_place_in_the_array():
    x, y, _ = make_data("normal", 40_003)
    fit = fc.fit_polynomial(x, y, 7)
    assert_array_equal(fit(x)[::-1], fit(x[::-1]))
    assert fit(x)[-40:].tolist() == [fit(value) for value in x[-40:]]


def test_repr_is_one_informative_line():
    fit = fc.fit_polynomial([1, 2], [3, 3], 0, ridge=1.0)
    assert repr(fit) == "PolynomialFit(degree=0, ridge=1, coef=[2], n=2, domain=(1, 2), rss=2)"


def test_fit_cannot_be_changed():
    fit = fc.fit_polynomial([0, 1], [1, 3], 1)
    fit.coef[:] = 0
    assert fit.coef.tolist() == [1, 2]
    with pytest.raises(AttributeError):
        fit.coef = [0, 0]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"degree": -1}, ValueError, "degree must be between 0 and 100, got -1"),
        ({"degree": 10**30}, ValueError, "degree must be between 0 and 100"),
        ({"degree": 1.5}, TypeError, "degree must be an integer.*got 1.5"),
        ({"degree": True}, TypeError, "degree must be an integer"),
        ({"degree": 4}, ValueError, "degree 4 needs at least 5 distinct x values, got 3"),
        ({"degree": 1, "ridge": -1}, ValueError, "ridge.*not negative, got -1"),
        ({"degree": 1, "ridge": np.nan}, ValueError, "ridge.*got nan"),
        ({"degree": 1, "ridge": "1"}, TypeError, "ridge must be a real number"),
    ],
)
def test_bad_options_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial([0, 1, 2, 2], [1, 2, 3, 4], **arguments)


def test_distinct_x_are_counted_over_all_of_a_large_array():
    x = np.zeros(200_000)
    x[[77_777, 123_457]] = 1, 2
    assert_allclose(fc.fit_polynomial(x, 1 + x**2, 2).coef, [1, 0, 1], atol=1e-13)
    with pytest.raises(ValueError, match="4 distinct x values, got 3"):
        fc.fit_polynomial(x, x, 3)
