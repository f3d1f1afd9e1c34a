import array
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import fastcurve as fc
from exact import make_data
from fresh_python import output_of
from kinds import assert_same_fit

sizes = pytest.mark.parametrize("n", [30, 70_001])


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


FORMS = {
    **{code: lambda v, code=code: v.astype(code) for code in "bBhHiIqQefg"},
    "swapped float": lambda v: v.astype(">f8"),
    "swapped integer": lambda v: v.astype(">i2"),
    "list": lambda v: v.tolist(),
    "objects": lambda v: v.astype(object),
    "array.array": lambda v: array.array("d", v),
    "strided": lambda v: np.c_[v, -v][:, 0],
    "negative stride": lambda v: v[::-1].copy()[::-1],
    "column": lambda v: v[:, None],
    "unaligned and read-only": unaligned,
    "nothing masked": np.ma.array,
    "pandas, by position": lambda v: pd.Series(
        v, index=np.random.default_rng(int(v[0])).permutation(len(v))
    ),
    "pandas nullable": lambda v: pd.Series(v).astype("Int64"),
    "pandas categorical": lambda v: pd.Series(v).astype("category"),
    "pandas frame": pd.DataFrame,
    "polars": pl.Series,
    "polars integers": lambda v: pl.Series(v).cast(pl.Int16),
}


@pytest.mark.parametrize("n", [30, 20_001])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_fit(fitter, form, n):
    x, y = np.random.default_rng(0).integers(0, 100, (2, n)).astype(float)
    fit, expected = fitter(FORMS[form](x), FORMS[form](y)), fitter(x, y)
    assert_same_fit(fit, expected)
    assert_array_equal(fit(FORMS[form](x)).ravel(), fit(x))


def test_exact_number_types_and_booleans_are_numbers():
    fit = fc.fit_polynomial([False, True], [Decimal("0.5"), Fraction(5, 2)], 1)
    assert fit.coef.tolist() == [0.5, 2]


@sizes
def test_input_is_not_changed(fitter, n):
    x, y, _ = make_data("uniform", n)
    before = x.copy(), y.copy()
    fitter(x, y)
    assert_array_equal((x, y), before)


@sizes
def test_omitted_rows_equal_dropped_rows(fitter, n):
    x, y, _ = make_data("uniform", n)
    x[[0, 11]], y[3::10], y[x.argmax()] = np.nan, np.nan, np.nan
    keep = ~np.isnan(x + y)
    assert_same_fit(fitter(x, y, nan_policy="omit"), fitter(x[keep], y[keep]))


@sizes
def test_masked_rows_equal_dropped_rows_whatever_they_hold(fitter, n):
    x, y, _ = make_data("uniform", n)
    x[[0, 11]], y[3::10], y[-1] = np.inf, np.nan, -np.inf
    keep = np.isfinite(x) & np.isfinite(y)
    fit = fitter(np.ma.masked_invalid(x), np.ma.masked_invalid(y))
    assert_same_fit(fit, fitter(x[keep], y[keep]))


@sizes
@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
def test_zero_weight_equals_dropped_row_whatever_it_holds(weighted_fitter, n, nan_policy):
    x, y, w = make_data("uniform", n)
    w[::3] = 0
    x[[0, 6, 9]], y[[3, 12]] = (np.nan, np.inf, 1e300), (np.nan, -np.inf)
    fit = weighted_fitter(x, y, weights=w, nan_policy=nan_policy)
    assert_same_fit(fit, weighted_fitter(x[w > 0], y[w > 0], weights=w[w > 0]))


@sizes
@pytest.mark.parametrize("name", ["x", "y"])
def test_nan_is_refused_by_name_and_first_index(fitter, n, name):
    data = dict(zip("xy", make_data("uniform", n), strict=False))
    data[name][[n // 2, n - 1]] = np.nan
    with pytest.raises(ValueError, match=f'^{name} .*NaN.* index {n // 2}; .*nan_policy="omit"'):
        fitter(data["x"], data["y"])


@sizes
@pytest.mark.parametrize("name", ["x", "y"])
@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
@pytest.mark.parametrize("beside", [1.0, np.nan])
def test_infinity_is_refused_under_either_policy(fitter, n, name, nan_policy, beside):
    data = dict(zip("xy", make_data("uniform", n), strict=False))
    data["x"][n - 2] = data["y"][n - 2] = beside
    data[name][n - 2] = -np.inf
    with pytest.raises(ValueError, match=f"^{name} must be finite, got -inf at index {n - 2}"):
        fitter(data["x"], data["y"], nan_policy=nan_policy)


@sizes
@pytest.mark.parametrize("bad", [-1e-9, np.inf])
@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
def test_bad_weight_is_refused_under_either_policy(weighted_fitter, n, bad, nan_policy):
    x, y, w = make_data("uniform", n)
    w[17] = bad
    with pytest.raises(ValueError, match=f"^weights must .* got {bad} at index 17"):
        weighted_fitter(x, y, weights=w, nan_policy=nan_policy)


@sizes
def test_nan_weight_follows_the_policy(weighted_fitter, n):
    x, y, w = make_data("uniform", n)
    w[17] = np.nan
    with pytest.raises(ValueError, match=r"^weights .*NaN.* index 17"):
        weighted_fitter(x, y, weights=w)
    assert weighted_fitter(x, y, weights=w, nan_policy="omit").n == n - 1


@pytest.mark.parametrize(
    ("x", "y", "error", "message"),
    [
        ([], [], ValueError, "empty"),
        ([1, 2, 3], [1, 2], ValueError, "same length, got 3 and 2"),
        (np.zeros(3), np.zeros(2), ValueError, "same length, got 3 and 2"),
        (np.zeros((3, 2)), [1, 2, 3], ValueError, r"x must be one-dimensional.*\(3, 2\)"),
        (1.0, 2.0, ValueError, "x must be one-dimensional"),
        ([1, 2], [[1], [2, 3]], ValueError, "y is not a regular array"),
        ([1, 2], [1j, 2], TypeError, "y must hold real numbers, got complex"),
        (["1", "2"], [1, 2], TypeError, "x must hold real numbers, got text"),
        ([1, 2], np.array([1, "2"], dtype=object), TypeError, "y must hold real numbers, got '2'"),
        ([1, 2], [1, None], ValueError, "y has a missing value"),
        ([1, 2], [1, 10**400], ValueError, "y holds a number too large"),
        (np.ma.masked_all(2), [1, 2], ValueError, "no points are left"),
    ],
)
def test_bad_data_is_named(fitter, x, y, error, message):
    with pytest.raises(error, match=message):
        fitter(x, y)


@pytest.mark.parametrize(
    "y",
    [
        [1, None, 11, 19],
        pd.Series([1, None, 11, 19], dtype="Int64"),
        pd.Series([1, pd.NA, 11, 19], dtype="Float32"),
        pd.Series([1, pd.NA, 11, 19], dtype=object),
        pl.Series([1, None, 11, 19]),
        pl.Series([Decimal(1), None, Decimal(11), Decimal(19)]),
    ],
    ids=["list", "Int64", "Float32", "object", "polars", "polars decimal"],
)
def test_nulls_are_missing_values(y):
    with pytest.raises(ValueError, match=r"^y has a missing value .* index 1"):
        fc.fit_polynomial([2, 5, 7, 11], y, 1)
    fit = fc.fit_polynomial([2, 5, 7, 11], y, 1, nan_policy="omit")
    assert (fit.n, fit.coef.tolist()) == (3, pytest.approx([-3, 2]))


@sizes
@pytest.mark.parametrize("bad", [0.0, -2.0, np.inf])
@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
def test_bad_sigma_is_refused_under_either_policy(weighted_fitter, n, bad, nan_policy):
    x, y, sigma = make_data("uniform", n)
    sigma[17] = bad
    with pytest.raises(ValueError, match=f"^sigma must be positive .* got {bad:g} at index 17"):
        weighted_fitter(x, y, sigma=sigma, nan_policy=nan_policy)


def test_weights_and_sigma_exclude_each_other(weighted_fitter):
    x, y, w = make_data("uniform", 30)
    with pytest.raises(ValueError, match="not both"):
        weighted_fitter(x, y, weights=w, sigma=w)


def test_unknown_nan_policy_is_refused(fitter):
    with pytest.raises(ValueError, match=r"nan_policy must be .* got 'skip'"):
        fitter([1, 2], [1, 2], nan_policy="skip")


@pytest.mark.parametrize("start", [2**60, 2**63, 2**70])
def test_huge_integers_are_refused_only_if_float64_moves_them(start):
    with pytest.raises(ValueError, match=r"x holds integers .* cannot tell apart"):
        fc.fit_polynomial([start + 50 * k for k in range(8)], range(8), 1)
    fit = fc.fit_polynomial([start + 2**20 * k for k in range(8)], range(8), 1)
    assert fit.coef[1] == pytest.approx(2.0**-20)


def test_a_masked_placeholder_does_not_hide_huge_integers():
    x = np.ma.masked_equal([0, 2**60, 2**60 + 50, 2**60 + 300], 0)
    with pytest.raises(ValueError, match="cannot tell apart"):
        fc.fit_polynomial(x, range(4), 1)


def test_polynomial_fit_needs_under_8_mb_beyond_its_input():
    pytest.importorskip("resource")
    grown = output_of("""
        import resource, sys
        import numpy as np, fastcurve as fc
        rng = np.random.default_rng(0)
        x, y, w = (rng.random(4_000_000, dtype) for dtype in ("f8", "f4", "f8"))
        x[12_345], y[::10] = 1e6, np.nan
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        fc.fit_polynomial(x, y, 20, weights=w, nan_policy="omit")
        grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        print(grown * (1 if sys.platform == "darwin" else 1024))
    """)
    assert int(grown) < 8e6


def test_unaligned_dates_labels_and_grids_give_the_same_bits():
    rng = np.random.default_rng(0)
    days, y, labels = np.arange(60).astype("M8[D]"), rng.normal(size=(60, 9)), np.arange(60) % 3

    def results(form):
        return [
            fc.fit_polynomial_batch(form(days), form(y), 2, weights=form(y**2))(form(days)),
            fc.fit_polynomial_batch(days, form(y[:, 0]), 1, groups=form(labels)).coef,
            fc.fit_polynomial_batch(days, y[:, 0], 1, groups=form(labels * 10**12)).coef,
            fc.polyfit(form(y[:, 0]), form(y), 2),
        ]

    for found, expected in zip(results(unaligned), results(np.array), strict=True):
        assert found.tolist() == expected.tolist()
