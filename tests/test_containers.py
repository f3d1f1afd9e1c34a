"""Data as other libraries hand it over keeps its masks, nulls, integers and dates."""

import collections
import ctypes
import datetime as dt

import astropy.table
import astropy.units as u
import dask.array as da
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc

X = np.arange(6.0)
Y = 1 + 2 * X
HIDDEN = np.ma.masked_equal(np.where(X == 2, -9999, Y), -9999)
HUGE = 2**60
PINT = pint.UnitRegistry()


def spelled_out(values):
    """The native byte order as files name it."""
    return values.astype(values.dtype.newbyteorder("<" if np.little_endian else ">"))


@pytest.mark.parametrize("code", ["f8", "f4", "i8", "u2"])
@pytest.mark.parametrize("form", [spelled_out, lambda v: v.astype(v.dtype.newbyteorder("S"))])
def test_any_byte_order_is_read_in_every_argument(form, code):
    x, y, w = (form(values.astype(code)) for values in (X, Y, X + 1))
    fit = fc.fit_polynomial(x, y, 1, weights=w)
    assert_allclose(fit.coef, [1, 2])
    assert_allclose(fit(x), Y)
    assert_allclose(fit.residuals(x, y), 0, atol=1e-13)
    assert_allclose(fc.polyfit(x, y, 1, w=w), [2, 1], rtol=1e-5)
    assert_allclose(fc.fit_polynomial_batch(x, y[:, None], 1, sigma=w).coef, [[1, 2]])
    groups = form((X // 3).astype(code))
    assert_allclose(fc.fit_polynomial_batch(x, y, 1, groups=groups).coef, [[1, 2]] * 2)


def test_a_ctypes_array_is_read():
    assert_allclose(fc.fit_polynomial((ctypes.c_double * 6)(*X), Y, 1).coef, [1, 2])


MASKS = {
    "list of entries": list,
    "deque": collections.deque,
    "objects": lambda v: np.fromiter(v, object),
    "list of masked rows": lambda v: list(v[:, None]),
    "dask": lambda v: da.from_array(v, 4),
    "astropy": lambda v: Masked(v.data, v.mask),
    "astropy column": astropy.table.MaskedColumn,
}


@pytest.mark.parametrize("form", MASKS)
def test_a_mask_is_kept_in_any_container(form):
    hidden = MASKS[form](HIDDEN)
    for fit, line in [
        (fc.fit_polynomial(X, hidden, 1), [1, 2]),
        (fc.fit_polynomial(hidden, X, 1), [-0.5, 0.5]),
        (fc.fit_polynomial(X, Y, 1, weights=hidden), [1, 2]),
    ]:
        assert (fit.n, fit.coef) == (5, pytest.approx(line))
    assert_allclose(fit(hidden).ravel(), 1 + 2 * HIDDEN.filled(np.nan))
    assert_allclose(fit.inverse(hidden).ravel(), np.where(X == 2, np.nan, X), atol=1e-13)


@pytest.mark.parametrize("other", [Y, Y.tolist(), Y.astype(int), pd.Series(Y)])
def test_a_list_of_series_keeps_the_mask_of_each(other):
    batch = fc.fit_polynomial_batch(X, [HIDDEN, other], 1, axis=1)
    assert batch.n.tolist() == [5, 6]
    assert_allclose(batch.coef, [[1, 2]] * 2)


def test_a_masked_entry_is_no_option():
    with pytest.raises(TypeError, match="ridge must be a real number, got masked"):
        fc.fit_polynomial(X, Y, 1, ridge=HIDDEN[2])


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="nested too deeply"):
        fc.fit_polynomial(endless, Y, 1)


NULLABLE = {
    "list": list,
    "objects": lambda v: np.array(v, object),
    "pandas": lambda v: pd.Series(v, dtype="Int64"),
    "pandas array": lambda v: pd.array(v, dtype="UInt64"),
    "pandas index": lambda v: pd.Index(v, dtype="Int64"),
    "pandas on arrow": lambda v: pd.Series(v, dtype="int64[pyarrow]"),
    "pandas categories": lambda v: pd.Series(v, dtype="Int64").astype("category"),
    "pandas frame": lambda v: pd.Series(v, dtype="Int64").to_frame(),
    "polars": pl.Series,
    "polars 128 bits": lambda v: pl.Series(v, dtype=pl.Int128),
    "polars frame": lambda v: pl.DataFrame({"a": v}),
    "arrow": pa.array,
    "arrow scalars": lambda v: list(pa.array(v)),
    "arrow chunks": lambda v: pa.chunked_array([v[:2], v[2:]]),
    "arrow dictionary": lambda v: pa.chunked_array([v[:2], v[2:]]).dictionary_encode(),
    "arrow table": lambda v: pa.table({"a": v}),
}


@pytest.mark.parametrize("form", NULLABLE)
@pytest.mark.parametrize("start", [0, HUGE])
def test_a_null_merges_no_integer_labels(form, start):
    groups = NULLABLE[form]([start + 1] * 3 + [start + 2] * 3 + [None])
    x, y = np.r_[X, 9], np.r_[Y[:3], -Y[3:], 0]
    batch = fc.fit_polynomial_batch(x, y, 1, groups=groups, nan_policy="omit")
    assert (batch.keys.tolist(), batch.keys.dtype.kind in "iu") == ([start + 1, start + 2], True)
    assert_allclose(batch.coef, [[1, 2], [-1, -2]])
    with pytest.raises(ValueError, match="groups has a missing label at index 6"):
        fc.fit_polynomial_batch(x, y, 1, groups=groups)


@pytest.mark.parametrize("last", [np.nan, -1, 0.5])
def test_no_neighbour_in_a_list_merges_integer_labels(last):
    groups = [2**63 + 1] * 3 + [2**63 + 2] * 3 + [last]
    batch = fc.fit_polynomial_batch(range(7), range(7), 0, groups=groups, nan_policy="omit")
    assert batch.keys.tolist()[-2:] == [2**63 + 1, 2**63 + 2]


@pytest.mark.parametrize("form", NULLABLE)
def test_integers_beside_a_null_are_checked_and_the_null_is_missing(form):
    y = np.r_[Y, 0]
    with pytest.raises(ValueError, match="cannot tell apart"):
        fc.fit_polynomial(
            NULLABLE[form]([*range(HUGE, HUGE + 600, 100), None]), y, 1, nan_policy="omit"
        )
    x = NULLABLE[form]([*range(6), None])
    with pytest.raises(ValueError, match=r"x has a missing value .* index 6"):
        fc.fit_polynomial(x, y, 1)
    fit = fc.fit_polynomial(x, y, 1, nan_policy="omit")
    assert_allclose(fit(x).ravel(), np.r_[Y, np.nan])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_each_column_of_a_frame_keeps_its_integers(frame):
    whole = pd.array([1, 3, None, 7, 9, 11], "Int64")
    as_column = pl.Series if frame is pl.DataFrame else lambda values: values
    columns = {"a": Y, "b": as_column(pa.array(whole)) if frame is not pd.DataFrame else whole}
    batch = fc.fit_polynomial_batch(X, frame(columns), 1, nan_policy="omit")
    assert batch.n.tolist() == [6, 5]
    assert_allclose(batch.coef, [[1, 2]] * 2)


@pytest.mark.parametrize(
    "wrap", [lambda v: v, lambda v: pd.Series(pd.arrays.ArrowExtensionArray(v))]
)
@pytest.mark.parametrize("null_encoding", ["mask", "encode"])
@pytest.mark.parametrize("keys", [["a", "b"], [0.5, 1.5]])
def test_a_null_in_a_dictionary_joins_no_group(wrap, null_encoding, keys):
    a, b = keys
    groups = pa.chunked_array([[a, a, a, None], [b, b, b]]).dictionary_encode(null_encoding)
    x, y = np.insert(X, 3, 9), np.insert(Y, 3, -50)
    batch = fc.fit_polynomial_batch(x, y, 1, groups=wrap(groups), nan_policy="omit")
    assert batch.keys.tolist() == keys
    assert_allclose(batch.coef, [[1, 2]] * 2)


QUANTITIES = {
    "astropy": lambda v: v * u.km,
    "astropy column": lambda v: astropy.table.Column(v, unit="km"),
    "astropy masked": lambda v: np.ma.array(v * u.km),
    "pint": lambda v: v * PINT.km,
    "list of astropy": lambda v: list(v * u.km),
    "list of pint": lambda v: list(v * PINT.km),
    "objects": lambda v: np.fromiter(v * PINT.km, object),
    "percent": lambda v: list(v * u.percent),
    "in pandas": lambda v: pd.Series(v * u.km),
    "in xarray": lambda v: xr.DataArray(v * PINT.km),
    "around dask": lambda v: PINT.Quantity(da.from_array(v), "km"),
}


@pytest.mark.parametrize("form", QUANTITIES)
def test_a_unit_is_never_dropped_from_a_column(form):
    q, fit = QUANTITIES[form](Y), fc.fit_polynomial(X, Y + X % 2, 1)
    for call in [
        lambda: fc.fit_polynomial(q, Y, 1),
        lambda: fc.fit_median_spline(X, q),
        lambda: fc.fit_polynomial(X, Y, 1, sigma=q),
        lambda: fc.fit_polynomial_batch(X, [q, q], 1, axis=1),
        lambda: fc.fit_segments(X, Y, breakpoints=q),
        lambda: fc.CurveFitting(1).MAP(X, q),
        lambda: fit(q),
        lambda: fit.inverse(q),
        lambda: fit.residuals(X, q),
        lambda: fit.confidence_band(q),
    ]:
        with pytest.raises(TypeError, match=r"has a physical unit .*\.value.*\.magnitude"):
            call()


@pytest.mark.parametrize("q", [2 * u.km, 2 * PINT.km], ids=["astropy", "pint"])
def test_a_unit_is_never_dropped_from_one_value(q):
    fit = fc.fit_polynomial(X, Y, 1)
    for call in [
        lambda: fc.fit_polynomial(X, Y, 1, sigma=q),
        lambda: fc.fit_polynomial(X, Y, 1, through=[(q, 5)]),
        lambda: fc.fit_polynomial(X, Y, 1, through=[(2, q)]),
        lambda: fc.fit_median_spline(X, Y, threshold=q),
        lambda: fc.fit_spline(X, Y, knots=q),
        lambda: fit(q),
        lambda: fit.solve(q),
        lambda: fit.integral(0, q),
    ]:
        with pytest.raises(TypeError, match="has a physical unit"):
            call()


@pytest.mark.parametrize("km", [u.km, PINT.km], ids=["astropy", "pint"])
def test_a_ratio_of_like_quantities_is_a_number(km):
    fit = fc.fit_polynomial(X * km / (1 * km), Y, 1, ridge=0 * km / km)
    assert_allclose(fit.coef, [1, 2])


FAR, FINE = dt.datetime(2500, 1, 1), pd.Timestamp("2020-01-01 00:00:00.000000001")


@pytest.mark.parametrize(
    "dates",
    [
        [FINE, FAR],
        [FINE.to_numpy(), np.datetime64("2500")],
        pd.Series([FINE, FAR], dtype=object),
        [np.array([FINE.to_numpy()]), np.array([FAR], "M8[D]")],
    ],
)
def test_a_distant_date_beside_a_fine_one_keeps_its_value(dates):
    days = (FAR - dt.datetime(2020, 1, 1)).days
    fit = fc.fit_polynomial(dates, [0, days], 1)
    assert fit.domain[1] == np.datetime64("2500-01-01")
    assert_allclose(fit(dates).ravel(), [0, days], atol=1e-9)
    assert fit.coef[1] == pytest.approx(1)


def test_mixed_resolutions_keep_nanoseconds_where_they_can():
    fit = fc.fit_polynomial([dt.date(2020, 1, 1), FINE], [0, 1], 1, time_unit="second")
    assert fit.coef[1] == pytest.approx(1e9)


def test_a_long_duration_beside_a_fine_one_keeps_its_value():
    fit = fc.fit_polynomial([dt.timedelta(0), dt.timedelta(1)], [0, 1], 1)
    durations = [pd.Timedelta(1), dt.timedelta(200_000), dt.timedelta(900_000_000)]
    assert_allclose(fit(durations), [0, 200_000, 900_000_000], atol=1e-9)
    with pytest.raises(TypeError, match="mixes dates or durations with other things"):
        fit([np.timedelta64(1, "D"), 3])


MONTHS = pd.period_range("2024-01", periods=4, freq="M")


@pytest.mark.parametrize(
    "x",
    [
        MONTHS,
        pd.Series(MONTHS),
        pd.Series(MONTHS).to_frame(),
        list(MONTHS),
        xr.DataArray(range(4), {"t": MONTHS}).t,
        xr.DataArray(range(4), {"t": MONTHS.start_time.tz_localize("UTC").tz_convert("EST")}).t,
    ],
)
def test_a_period_counts_at_its_start(x):
    fit = fc.fit_polynomial(x, [0, 31, 60, 91], 1)
    assert fit.origin == np.datetime64("2024-01-01")
    assert_allclose(fit.coef, [0, 1], atol=1e-12)
    assert fit(pd.Period("2024Q2")) == pytest.approx(91)


@pytest.mark.parametrize(
    ("name", "days"),
    [
        *[("second", 1 / 86400), ("minute", 1 / 1440), ("hour", 1 / 24), ("day", 1)],
        *[("week", 7), ("month", 365.25 / 12), ("year", 365.25)],
    ],
)
def test_time_units_have_names(name, days):
    fit = fc.fit_polynomial(X.astype("M8[D]"), X, 1, time_unit=name)
    assert fit.coef[1] == pytest.approx(days)
    assert fc.from_json(fit.to_json())._axis.unit_text == name
    assert_array_equal(fit.time_unit, np.timedelta64(round(days * 86400), "s"))


def test_an_unknown_time_unit_lists_the_names():
    with pytest.raises(ValueError, match=r"'second', .* 'year'; got 'fortnight'"):
        fc.fit_polynomial(X.astype("M8[D]"), X, 1, time_unit="fortnight")


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, pl.Series, pa.array, lambda v: np.array(v, "S")]
)
def test_dates_as_text_are_told_to_be_parsed(form):
    dates = X.astype("M8[D]")
    text = form(dates.astype(str).tolist())
    with pytest.raises(TypeError, match=r"parse dates with pandas\.to_datetime"):
        fc.fit_polynomial(text, Y, 1)
    with pytest.raises(TypeError, match=r"parse dates with pandas\.to_datetime"):
        fc.fit_polynomial(dates, Y, 1)(text)
