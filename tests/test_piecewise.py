"""Values, inverses and integrals of piecewise curves, on each of their paths."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from test_calculus import through_vertices


@pytest.mark.parametrize("segments", [1, 2, 5, 12, 13, 30])
@pytest.mark.parametrize("n", [1, 7, 300])
def test_lines_equal_interpolation_at_any_place_in_an_array(segments, n):
    rng = np.random.default_rng(segments)
    knots, values = np.sort(rng.random(segments + 1)), rng.normal(size=segments + 1)
    fit = through_vertices(knots, values)
    x = np.r_[knots, rng.uniform(knots[0], knots[-1], n), np.nan]
    assert_allclose(fit(x), np.interp(x, knots, values), atol=1e-14)
    assert_array_equal(fit(x), [fit(value) for value in x])
    assert_array_equal(fit(knots[:-1]), values[:-1])


@pytest.mark.parametrize("order", ["sorted", "reversed", "nearly sorted"])
def test_runs_of_ordered_x_end_where_their_piece_does(order):
    rng = np.random.default_rng(0)
    knots, values = np.cumsum(rng.integers(1, 700, 40)) * 1.0, rng.normal(size=40)
    x = np.arange(knots[0], knots[-1])[:: -1 if order == "reversed" else 1]
    if order == "nearly sorted":
        x[::301] = rng.permutation(x[::301])
    assert_allclose(through_vertices(knots, values)(x), np.interp(x, knots, values), atol=1e-14)


@given(st.integers(0, 10**6), st.integers(1, 20), st.sampled_from([1, -1, 1e-200, -1e200]))
def test_inverse_of_lines_is_monotone_to_the_last_bit(seed, segments, unit):
    rng = np.random.default_rng(seed)
    knots, values = np.cumsum(rng.uniform(0.01, 1, (2, segments + 1)), axis=1)
    fit = through_vertices(knots, values * unit)
    at = fit(knots)
    y = np.sort(np.r_[at, np.nextafter(at, np.inf), np.nextafter(at, -np.inf)] / np.sign(unit))
    x = fit.inverse(y * np.sign(unit))
    assert (np.diff(x) >= 0).all()
    assert_allclose(x, np.repeat(knots, 3), rtol=1e-12)
    assert_array_equal(fit.inverse(at), knots)


def test_inverse_within_a_range_does_not_change_the_next_over_the_domain():
    fit = through_vertices([0.0, 1, 3], [0.0, 4, 5])
    assert fit.inverse(6, within=(0, 10)) == 5
    assert fit.inverse(4.5) == 2
    assert fit.inverse(2, within=(0, 1)) == 0.5
    with pytest.raises(ValueError, match="does not reach y = 6"):
        fit.inverse(6)


def test_threads_may_all_be_first_to_invert_a_fit():
    knots = np.arange(2000.0)
    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            fit = through_vertices(knots, 2 * knots)
            for x in pool.map(fit.inverse, [np.arange(0, 3000, 0.125)] * 4):
                assert_array_equal(x, np.arange(0, 1500, 0.0625))


@pytest.mark.parametrize(("unit_x", "unit_y"), [(1, 1), (1e300, 1e-305), (1e-300, 1e305)])
@pytest.mark.parametrize("limits", [(0, 4), (0.5, 3.25), (1.5, 1.5 + 1e-12), (1, 1 + 1e-12)])
def test_integral_of_a_spline_keeps_its_digits(unit_x, unit_y, limits):
    x = np.linspace(0, 4, 50)
    fit = fc.fit_spline(x * unit_x, (1 + x**3) * unit_y, knots=x[5:45:5] * unit_x, smoothing=0)
    a, b = (Fraction(limit * unit_x) / Fraction(unit_x) for limit in limits)
    exact = (b - a + (b**4 - a**4) / 4) * Fraction(unit_x) * Fraction(unit_y)
    assert_allclose(fit.integral(*np.multiply(limits, unit_x)), float(exact), rtol=1e-11)


def test_slopes_and_intercepts_overflow_only_if_they_must():
    fit = through_vertices([-1e308, 1e308], [1.0, 3])
    assert_allclose([*fit.slopes, *fit.intercepts], [1e-308, 2])
    fit = through_vertices([0, 1e-300], [5.0, 1e300])
    assert [*fit.slopes, *fit.intercepts] == [np.inf, 5]
