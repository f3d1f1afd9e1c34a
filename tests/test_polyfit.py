"""`fc.polyfit` against `numpy.polyfit`, whose behaviour is its specification."""

import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from fastcurve._fits import polyfit as _polyfit

X = np.linspace(-1, 2, 9)
Y = np.cos(2 * X)
WIDE = np.c_[Y, X**3 + Y, np.exp(X)]
W = np.linspace(0.5, 3, 9)


def changed(values, value):
    return np.where(np.arange(len(values)) == 3, value, values)


def outcome(function, *arguments, **options):
    """The arrays returned or the error raised, and the warnings given."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except Exception as error:
            result = error
    return result, [(warning.category, str(warning.message)) for warning in caught]


def assert_same_as_numpy(*arguments, tolerance=1e-8, **options):
    ours, our_warnings = outcome(fc.polyfit, *arguments, **options)
    theirs, their_warnings = outcome(np.polyfit, *arguments, **options)
    assert (type(ours), our_warnings) == (type(theirs), their_warnings)
    if isinstance(theirs, Exception):
        assert str(ours) == str(theirs)
        return
    pairs = zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]
    for got, expected in pairs:
        got, expected = np.asarray(got), np.asarray(expected)
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        assert_allclose(got, expected, rtol=0, atol=tolerance * size)


@pytest.fixture
def core_only(monkeypatch):
    monkeypatch.setattr(_polyfit, "numpy_polyfit", lambda *_: pytest.fail("handed to NumPy"))


def test_passes_numpys_own_test(monkeypatch):
    suite = pytest.importorskip("numpy.lib.tests.test_polynomial")
    monkeypatch.setattr(np, "polyfit", fc.polyfit)
    suite.TestPolynomial().test_polyfit()


@pytest.mark.usefixtures("core_only")
@pytest.mark.parametrize("cov", [False, True, "unscaled"])
@pytest.mark.parametrize("w", [None, W, -W, changed(W, 0), np.arange(9), X > -1])
@pytest.mark.parametrize("y", [Y, WIDE, WIDE[:, :1], np.asfortranarray(WIDE)])
def test_the_core_gives_numpys_results(y, w, cov):
    assert_same_as_numpy(X, y, 3, w=w, cov=cov, tolerance=1e-12)


@pytest.mark.usefixtures("core_only")
@pytest.mark.parametrize(
    "convert", [list, pd.Series, np.float32, np.int8, np.uint64, lambda a: np.ma.masked_less(a, 2)]
)
def test_the_core_takes_what_numpy_would_convert(convert):
    x = np.arange(9)
    assert_same_as_numpy(convert(x), convert(x**2 % 7), np.int64(2), w=convert(x + 1))


@pytest.mark.parametrize(
    "change",
    [
        {"deg": -1},
        {"deg": 2.5},
        {"deg": "2"},
        {"deg": 8, "cov": True},
        {"deg": 8, "cov": "unscaled"},
        {"deg": 12},
        {"deg": 101},
        {"rcond": 0.1},
        {"full": True, "cov": True},
        {"x": [], "y": []},
        {"x": 1.0, "y": 1.0, "deg": 0},
        {"x": X[:, None]},
        {"x": X[:, None], "y": Y[:, None]},
        {"x": WIDE, "y": WIDE},
        {"x": X[1:]},
        {"x": np.ones(9)},
        {"x": X + 1j},
        {"x": X.astype(">f8")},
        {"x": X.astype("f2")},
        {"x": X.astype(np.longdouble)},
        {"x": X.astype(object)},
        {"x": X.astype(str)},
        {"x": np.arange(9).astype("M8[D]")},
        {"x": changed(X, np.inf)},
        {"x": 1.7e9 + X, "deg": 4},
        {"x": 1.7e9 + X, "y": WIDE, "deg": 4},
        {"x": 1e-200 * X},
        {"x": 1e200 * X},
        {"y": Y * 1j},
        {"y": Y.astype("f2")},
        {"y": [Decimal(1)] * 9},
        {"y": np.zeros(9), "cov": True},
        {"y": np.zeros((9, 0))},
        {"y": np.zeros((9, 2, 2))},
        {"y": WIDE.T},
        {"y": WIDE.astype("f2")},
        {"y": 1e300 * Y},
        {"y": changed(Y, np.nan)},
        {"y": np.c_[Y, changed(Y, np.nan)]},
        {"y": changed(Y, np.nan), "w": changed(W, 0)},
        {"w": 2.0},
        {"w": W[1:]},
        {"w": W[:, None]},
        {"w": W * 1j},
        {"w": 0 * W},
        {"w": changed(W, np.nan)},
        {"w": changed(W, np.inf)},
        {"w": changed(W, 1e-320)},
    ],
    ids=lambda change: "-".join(change),
)
def test_unusual_input_meets_numpys_rules(change):
    assert_same_as_numpy(**{"x": X, "y": Y, "deg": 2, **change})


@given(st.integers(0, 2**32 - 1), st.integers(0, 20), st.sampled_from([0, 1, 30, 2000, 1e6]))
def test_warns_exactly_where_numpy_does(seed, degree, offset):
    rng = np.random.default_rng(seed)
    x = offset + rng.normal(size=rng.integers(degree + 1, 200)) ** rng.integers(1, 4)
    assert outcome(fc.polyfit, x, x, degree)[1] == outcome(np.polyfit, x, x, degree)[1]


def test_another_librarys_array_takes_the_call():
    class Foreign:
        def __array__(self, *_, **__):
            return X

        def __array_function__(self, function, *_):
            return function

    assert fc.polyfit(Foreign(), Y, 1) is np.polyfit


def test_float32_fits_as_the_same_numbers_in_float64():
    t = np.arange(12, dtype="f4") / 2
    assert_allclose(fc.polyfit(2400 + t, 90 - 8 * t + t * t, 2), [1, -4808, 5779290], rtol=1e-10)


def test_weights_multiply_the_unsquared_residuals():
    coef = fc.polyfit(np.arange(5.0), [1, 3, 2, 6, 5], 1, w=[1, 4, 1, 9, 1])
    assert_allclose(coef, [1874 / 1255, 1836 / 1255], rtol=1e-14)


def test_input_is_unchanged_and_the_result_is_the_callers():
    x, y, w = X.copy(), WIDE.copy(), -W
    coef, cov = fc.polyfit(x, y, 2, w=w, cov=True)
    assert_array_equal(np.c_[x, y, w], np.c_[X, WIDE, -W])
    assert coef.flags.writeable
    assert cov.flags.writeable


@given(
    st.integers(0, 2**32 - 1),
    st.integers(0, 5),
    st.sampled_from([(), (1,), (17,)]),
    st.booleans(),
    st.sampled_from([False, True, "unscaled"]),
)
def test_random_problems_agree_with_numpy(seed, degree, columns, weighted, cov):
    rng = np.random.default_rng(seed)
    n = rng.integers(degree + 10, 300)
    x = rng.normal(size=n) * 10.0 ** rng.integers(-3, 4)
    w = rng.uniform(0.1, 2, n) if weighted else None
    assert_same_as_numpy(x, rng.normal(size=(n, *columns)), degree, w=w, cov=cov)
