"""Inputs on which fitting tools commonly go wrong, with values known by construction."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc

K = np.arange
NAN = np.nan
OMIT = {"nan_policy": "omit"}
MARCH = np.datetime64("2022-03-01")
HALVES = K(12, dtype="f4") / 2
BUMPY, UNEVEN = [1, 3, 2, 6, 5], np.array([1, 4, 1, 9, 1])
GAPPY_DAYS = np.array(["2022-03-01", "NaT", "2022-03-03", "2022-03-04"], dtype="M8[ns]")
NANOSECONDS = 1_750_000_000_000_000_000 + 50 * K(8)

# x, y, options, coef, n
KNOWN = {
    "line near 4e9": (3_900_000_000 + 150 * K(12), 7 + 2 * K(12), {}, [-51999993, 1 / 75], 12),
    "nanoseconds": (
        NANOSECONDS.view("M8[ns]"),
        K(8),
        {"time_unit": np.timedelta64(1, "ns")},
        [0, 1 / 50],
        8,
    ),
    "float32": (2400 + HALVES, 90 - 8 * HALVES + HALVES**2, {}, [5779290, -4808, 1], 12),
    "float16": (K(0, 640, 64, dtype="f2"), K(10, dtype="f2") ** 2 + 1, {}, [1, 0, 1 / 4096], 10),
    "nullable": (
        pd.Series([2, 5, 7, 11], dtype="Int64"),
        pd.Series([1, 7, 11, 19], dtype="Int64"),
        {},
        [-3, 2],
        4,
    ),
    "mask": (K(6), np.ma.masked_equal([4, 7, -999, 13, 16, 19], -999), {}, [4, 3], 5),
    "NaN in y": (K(5), [2, 2.5, NAN, 3.5, 4], OMIT, [2, 0.5], 4),
    "NaN in x": ([0, 1, NAN, 3, 4], [2, 2.5, 9, 3.5, 4], OMIT, [2, 0.5], 4),
    "NaN of weight zero": (K(5), [2, 2.5, NAN, 3.5, 4], {"weights": [1, 1, 0, 1, 1]}, [2, 0.5], 4),
    "constant x": ([0, 0, 0], [4, 5, 9], {}, [6], 3),
    "one point": ([6.5], [-2], {}, [-2], 1),
    "two distinct x": ([1, 1, 1, 4, 4, 4], [2, 3, 4, 7, 8, 9], {}, [4 / 3, 5 / 3], 6),
    "zero weights": (
        K(6),
        [1, 4, 2, 800, -900, 700],
        {"weights": [1, 2, 1, 0, 0, 0]},
        [1, 5.5, -2.5],
        3,
    ),
    "user's units": (K(10, 21), 3 - 2 * K(10, 21) + K(10, 21) ** 2 / 2, {}, [3, -2, 0.5], 11),
    "all zero": (K(7), np.zeros(7), {}, [0, 0, 0], 7),
    "missing power": (K(1, 9), 2 + 3 * K(1, 9) ** 2, {}, [2, 0, 3], 8),
    "weights": (K(5), BUMPY, {"weights": UNEVEN}, [444 / 311, 430 / 311], 5),
    "scaled weights": (K(5), BUMPY, {"weights": 1000 * UNEVEN}, [444 / 311, 430 / 311], 5),
    "per day": (MARCH + K(10).astype("m8[D]"), 5 + K(10) / 4, {}, [5, 0.25], 10),
    "per week": (
        MARCH + K(10).astype("m8[D]"),
        5 + K(10) / 4,
        {"time_unit": np.timedelta64(7, "D")},
        [5, 1.75],
        10,
    ),
    "monthly parabola": (
        MARCH + 30 * K(10).astype("m8[D]"),
        1 + K(10) ** 2,
        {},
        [1, 0, 1 / 900],
        10,
    ),
    "NaT": (GAPPY_DAYS, [3, 99, 7, 9], OMIT, [3, 2], 3),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_coefficients(name):
    x, y, options, coef, n = KNOWN[name]
    fit = fc.fit_polynomial(x, y, len(coef) - 1, **options)
    assert_allclose(fit.coef, coef, rtol=1e-12, atol=1e-13)
    assert fit.n == n


@pytest.mark.parametrize(
    ("x", "y", "degree", "options", "error", "message"),
    [
        (NANOSECONDS, K(8), 1, {}, ValueError, "cannot tell apart"),
        (K(5), [2, 2.5, NAN, 3.5, 4], 1, {}, ValueError, "^y has a missing"),
        ([0, 1, NAN, 3, 4], K(5), 1, {}, ValueError, "^x has a missing"),
        (GAPPY_DAYS, K(4), 1, {}, ValueError, "^x has a missing"),
        ([0, 0, 0], [4, 5, 9], 1, {}, ValueError, "2 distinct x values, got 1"),
        ([3, 3, 3], [4, 5, 9], 1, {}, ValueError, "2 distinct x values, got 1"),
        ([1, 1, 1, 4, 4, 4], K(6), 2, {}, ValueError, "3 distinct x values, got 2"),
        (K(6), K(6), 3, {"weights": [1, 2, 1, 0, 0, 0]}, ValueError, "4 distinct x values, got 3"),
        (K(6), K(6), [0, 2], {}, TypeError, "degree must be an integer"),
    ],
)
def test_refusals_print_nothing(capfd, x, y, degree, options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial(x, y, degree, **options)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("unit", [1, 600])
def test_curve_does_not_depend_on_the_unit_of_x(unit):
    x = K(200.0, 601, 20)
    fit = fc.fit_polynomial(x / unit, ((x - 400) / 200) ** 6, 6)
    assert_allclose(fit(np.array([400, 500, 600]) / unit), [0, 1 / 64, 1], atol=1e-12)
    assert fit.r_squared == 1


def test_degree_20_on_a_wide_range_survives_saving():
    x = np.linspace(0, 80, 161)
    y = np.cos(20 * np.arccos(x / 40 - 1))
    fit = fc.from_json(fc.fit_polynomial(x, y, 20).to_json())
    assert_allclose(fit(np.r_[x, 10.25]), np.r_[y, -0.484246101694], atol=1e-11)


def test_one_point_has_no_residual_and_no_error():
    fit = fc.fit_polynomial([6.5], [-2], 0)
    assert fit.rss == 0
    assert np.isnan(fit.stderr).all()


def test_covariance_is_scaled_by_n_minus_p_unless_sigma_is_known():
    x, y, sigma = K(4), [1, 2, 4, 4], np.array([0.5, 0.5, 1, 2])
    assert_allclose(fc.fit_polynomial(x, y, 1).cov, [[0.245, -0.105], [-0.105, 0.07]], rtol=1e-12)
    known = np.array([[41, -27], [-27, 37]]) / 197
    for options, factor in [({"sigma": sigma}, 1), ({"weights": sigma**-2}, 58 / 197)]:
        fit = fc.fit_polynomial(x, y, 1, **options)
        assert_allclose(fit.coef, np.array([184, 244]) / 197, rtol=1e-12)
        assert_allclose(fit.cov, known * factor, rtol=1e-12)


@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_evaluating_uses_the_origin_of_the_fit(unit):
    x = MARCH + 30 * K(10).astype("m8[D]")
    assert_allclose(
        fc.fit_polynomial(x, 1 + K(10) ** 2, 2)(x[2:3].astype(f"M8[{unit}]")), [5], rtol=1e-12
    )


def test_nat_evaluates_to_nan():
    fit = fc.fit_polynomial(K(4).astype("m8[D]"), [3, 5, 7, 9], 1)
    assert_allclose(fit(np.array([1, "NaT", 5], dtype="m8[D]")), [5, NAN, 13], rtol=1e-12)
