"""Batches whose series are the rows that share a label."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from test_batch import assert_same_fit

X = np.array([0.0, 0, 1, 1, 2, 2])
Y = np.array([1.0, 5, 3, 4, 5, 3])
LINES = [[5, -1], [1, 2]]  # of the odd rows and the even rows
TEXT = ["b", "a"] * 3


@pytest.mark.parametrize(
    ("groups", "keys"),
    [
        ([7, -3] * 3, [-3, 7]),
        (np.array([2**62, -(2**62)] * 3), [-(2**62), 2**62]),
        (np.array([2**64 - 1, 2**64 - 2] * 3, "u8"), [2**64 - 2, 2**64 - 1]),
        (np.array([127, -128] * 3, "i1"), [-128, 127]),
        ([True, False] * 3, [False, True]),
        ([0.5, -1.5] * 3, [-1.5, 0.5]),
        (TEXT, ["a", "b"]),
        (np.array(TEXT, object), ["a", "b"]),
        (pd.Series(TEXT, index=[5, 4, 3, 2, 1, 0]), ["a", "b"]),
        (pd.Categorical(TEXT, categories=["z", "b", "a"]), ["a", "b"]),
        (pd.Series([7, 3] * 3, dtype="Int64"), [3, 7]),
        (pl.Series(TEXT), ["a", "b"]),
        (pl.Series(TEXT, dtype=pl.Categorical), ["a", "b"]),
        (np.array(["2024", "2023"] * 3, "M8[D]"), np.array(["2023", "2024"], "M8[D]").tolist()),
    ],
)
def test_labels_of_any_kind_come_back_sorted(groups, keys):
    batch = pickle.loads(pickle.dumps(fc.fit_polynomial_batch(X, Y, 1, groups=groups)))
    assert batch.keys.tolist() == keys
    assert_allclose(batch.coef, LINES, rtol=1e-12)


@pytest.mark.parametrize(
    "groups",
    [
        [2, 1] * 3 + [np.nan],
        [*TEXT, None],
        [*TEXT, np.nan],
        pd.Categorical([*TEXT, None]),
        pd.Series([2, 1] * 3 + [None], dtype="Int64"),
        pl.Series([*TEXT, None]),
    ],
)
def test_a_missing_label_follows_nan_policy(groups):
    x, y = np.r_[X, 9], np.r_[Y, 9]
    with pytest.raises(ValueError, match="groups has a missing label at index 6"):
        fc.fit_polynomial_batch(x, y, 1, groups=groups)
    assert_allclose(fc.fit_polynomial_batch(x, y, 1, groups=groups, nan_policy="omit").coef, LINES)


def test_a_masked_label_leaves_its_row_out_of_the_origin_too():
    dates = np.datetime64("2024-01-10") + np.r_[X, -5].astype("m8[D]")
    groups = np.ma.masked_equal([2, 1] * 3 + [0], 0)
    batch = fc.fit_polynomial_batch(dates, np.r_[Y, np.inf], 1, groups=groups)
    assert (batch.keys.tolist(), batch.origin) == ([1, 2], dates[0])
    assert_allclose(batch.coef, LINES, rtol=1e-12)


@given(
    seed=st.integers(0, 2**32),
    degree=st.integers(0, 4),
    ordered=st.booleans(),
    spread=st.sampled_from([None, "weights", "sigma"]),
    ridge=st.sampled_from([0.0, 0.0, 2.0]),
)
def test_groups_of_uneven_size_match_single_fits(seed, degree, ordered, spread, ridge):
    rng = np.random.default_rng(seed)
    groups = rng.geometric(0.2, 200)
    groups = np.sort(groups) if ordered else groups
    x = 1.7e9 + 1e5 * groups + rng.integers(0, 500, 200)
    y = np.ma.array(rng.normal(size=200).astype("f4"), mask=rng.random(200) < 0.1)
    given = {spread: rng.uniform(1, 3, 200)} if spread else {}
    batch = fc.fit_polynomial_batch(x, y, degree, groups=groups, ridge=ridge, **given)
    assert_array_equal(batch.keys, np.unique(groups))
    for i, key in enumerate(batch.keys):
        rows = (groups == key) & ~y.mask
        assert batch.n[i] == rows.sum()
        assert batch.ok[i] == (len(set(x[rows])) > (0 if ridge else degree))
        if batch.ok[i]:
            own = {name: values[rows] for name, values in given.items()}
            alone = fc.fit_polynomial(x[rows], y[rows], degree, ridge=ridge, **own)
            assert_same_fit(batch[i], alone, x[rows])


def test_one_huge_group_among_many_gives_the_same_bits_on_any_threads(set_threads):
    rng = np.random.default_rng(0)
    groups = np.where(rng.random(200_000) < 0.5, 1000, rng.integers(0, 2000, 200_000))
    x, y = rng.normal(size=(2, len(groups)))
    found = []
    for threads in (1, 3):
        set_threads(threads)
        found.append(fc.fit_polynomial_batch(x, y, 2, groups=groups))
    for name in ("coef", "stderr", "rss"):
        assert_array_equal(getattr(found[0], name), getattr(found[1], name))
    for key in (0, 1000, 1999):
        expected = np.polyfit(x[groups == key], y[groups == key], 2)[::-1]
        assert_allclose(found[0].coef[key], expected, atol=1e-12)


def test_huge_integers_are_judged_by_the_range_of_their_own_group():
    start = 1_750_000_000_000_000_000 + 10**15 * np.array([0, 1] * 3)
    wide = fc.fit_polynomial_batch(start + 10**12 * X.astype(int), Y, 1, groups=TEXT)
    assert_allclose(wide.coef[:, 1], [-1e-12, 2e-12], rtol=1e-9)
    with pytest.raises(ValueError, match="float64 cannot tell apart"):
        fc.fit_polynomial_batch(start + 150 * X.astype(int), Y, 1, groups=TEXT)


def test_no_rows_give_no_groups():
    assert fc.fit_polynomial_batch([], [], 1, groups=[]).coef.shape == (0, 2)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"y": [1, 2, 3, 4, 5, np.nan]}, ValueError, r"y has a missing value \(NaN\) at index 5"),
        ({"groups": [1, 2]}, ValueError, "x and groups must have the same length, got 6 and 2"),
        ({"groups": np.ones((6, 2))}, ValueError, "groups must be one-dimensional"),
        ({"y": np.ones((6, 2))}, ValueError, "y must be one-dimensional"),
        ({"groups": ["a", 1] * 3}, TypeError, "labels that can be sorted"),
        ({"axis": 1}, ValueError, "with groups, axis"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial_batch(**{"x": X, "y": Y, "degree": 1, "groups": TEXT, **change})


@pytest.mark.parametrize(
    "convert",
    [
        lambda codes: codes * 2**40,
        lambda codes: np.where(codes % 2, 1.0, -1.0) * (codes // 2),  # -0.0 and 0.0 are one label
        lambda codes: codes.astype("S3"),
        lambda codes: np.repeat(codes.astype("U5"), 2)[::2],
        lambda codes: codes.astype("U5").astype(object),
        lambda codes: pl.Series(codes.astype("U5")),
    ],
)
def test_many_labels_are_grouped_as_by_sorting(convert):
    rng = np.random.default_rng(0)
    groups, y = convert(rng.integers(0, 700, 5000)), rng.normal(size=5000)
    keys, codes = np.unique(np.asarray(groups), return_inverse=True)
    batch = fc.fit_polynomial_batch(np.zeros(5000), y, 0, groups=groups)
    assert_array_equal(batch.keys, keys)
    assert_allclose(batch.coef[:, 0], np.bincount(codes, y) / np.bincount(codes), atol=1e-14)


def test_a_null_in_a_long_polars_column_is_a_missing_label():
    x, groups = np.arange(6000.0), pl.Series(["b", None, "a"] * 2000)
    batch = fc.fit_polynomial_batch(x, x, 0, groups=groups, nan_policy="omit")
    assert batch.keys.tolist() == ["a", "b"]
    assert_allclose(batch.coef[:, 0], [x[2::3].mean(), x[::3].mean()])
