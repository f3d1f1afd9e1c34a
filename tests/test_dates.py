import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc

HOURS = np.array([30, 0, 7, 100, 55])
DATES = np.datetime64("2024-03-30T00", "h") + HOURS.astype("m8[h]")  # into summer time
Y = 2 + HOURS / 8
EAST = dt.timezone(dt.timedelta(hours=5, minutes=30))


def in_berlin(dates):
    return pd.Series(dates).dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin")


FORMS = {
    **{
        unit: lambda d, unit=unit: d.astype(f"M8[{unit}]") for unit in ("h", "15m", "s", "us", "ns")
    },
    "byte-swapped": lambda d: d.astype(">M8[s]"),
    "list of datetime64": list,
    "naive datetimes": lambda d: d.tolist(),
    "aware datetimes": lambda d: [
        t.replace(tzinfo=dt.timezone.utc).astimezone(EAST) for t in d.tolist()
    ],
    "pandas": pd.Series,
    "pandas with zone": in_berlin,
    "pandas index with zone": lambda d: pd.DatetimeIndex(in_berlin(d)),
    "pandas frame with zone": lambda d: in_berlin(d).to_frame(),
    "timestamps": lambda d: list(in_berlin(d)),
    "polars": lambda d: pl.Series(d.astype("M8[ms]")),
    "polars with zone": lambda d: pl.Series(d.astype("M8[us]")).dt.convert_time_zone("Asia/Tokyo"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_date_means_the_same_instant(form):
    fit = fc.fit_polynomial(FORMS[form](DATES), Y, 1)
    assert_allclose(fit.coef, [2, 3])
    assert fit.domain == (fit.origin, DATES.max()) == (DATES.min(), DATES.max())
    assert_allclose(fit(DATES), Y)
    assert_allclose(fc.fit_polynomial(DATES, Y, 1)(FORMS[form](DATES)).ravel(), Y)


@pytest.mark.parametrize(
    "durations",
    [
        (HOURS + 24).astype("m8[h]"),
        [dt.timedelta(hours=int(h) + 24) for h in HOURS],
        pd.to_timedelta(HOURS + 24, "h"),
        pl.Series((HOURS + 24).astype("m8[h]").astype("m8[us]")),
    ],
    ids=["numpy", "list", "pandas", "polars"],
)
def test_durations_count_from_zero(durations):
    fit = fc.fit_polynomial(durations, Y, 1)
    assert_allclose(fit.coef, [-1, 3])
    assert fit.origin == np.timedelta64(0, "s")
    assert fit.inverse(5) == np.timedelta64(2, "D")


@pytest.mark.parametrize(
    "unit", [np.timedelta64(2, "h"), dt.timedelta(hours=2), pd.Timedelta("2h")]
)
def test_time_unit_is_any_duration(unit):
    assert_allclose(fc.fit_polynomial(DATES, Y, 1, time_unit=unit).coef, [2, 0.25])


def test_months_and_calendar_dates_are_days():
    months = np.array(["2024-01", "2024-02", "2024-03"], dtype="M8[M]")
    fit = fc.fit_polynomial(months, [0, 31, 60], 1)
    assert_allclose(fit.coef, [0, 1], atol=1e-13)
    assert fit(dt.date(2024, 1, 11)) == pytest.approx(10)


def test_origin_is_the_earliest_date_used():
    first = HOURS == 0
    for x, y, options in [
        (DATES, Y, {"weights": ~first}),
        (DATES, np.where(first, np.nan, Y), {"nan_policy": "omit"}),
        (np.ma.array(DATES, mask=first), Y, {}),
        (
            [None if h == 0 else t for h, t in zip(HOURS, DATES.tolist(), strict=True)],
            Y,
            {"nan_policy": "omit"},
        ),
    ]:
        assert fc.fit_polynomial(x, y, 1, **options).origin == DATES[2]


def test_results_are_microseconds_or_nanoseconds_with_exact_ends():
    fine = np.array(
        ["1700-01-01T00:00:00.000000001", "2250-01-01T00:00:00.000000007"], dtype="M8[ns]"
    )
    fit = fc.fit_polynomial(fine, [0, 1], 1)
    assert fit.domain == tuple(fine)
    assert_allclose(fit(fine), [0, 1], atol=1e-15)
    assert abs(fit.inverse(0.75) - np.datetime64("2112-07-03")) < np.timedelta64(2, "D")
    assert fit.solve(0.5).dtype == "M8[ns]"
    assert fc.fit_polynomial(DATES, Y, 1).solve(3).dtype == "M8[us]"
    assert np.isnat(fit.inverse(np.nan))


def test_a_fit_to_ancient_dates_takes_nanosecond_dates():
    years = np.array(["1000-01-01", "2000-01-01"], dtype="M8[D]")
    assert fc.fit_polynomial(years, [0, 1], 1)(years[1].astype("M8[ns]")) == pytest.approx(1)


def test_through_within_and_knots_are_dates():
    fit = fc.fit_polynomial(DATES, Y, 1, through=[(np.datetime64("2024-03-29"), -1)])
    assert_allclose(fit.coef, [2, 3])
    within = dt.datetime(2024, 1, 1), np.datetime64("2025")
    assert_array_equal(fit.solve(-4, within=within), [np.datetime64("2024-03-28")])
    lines = fc.fit_median_spline(DATES, Y, 5)
    assert_array_equal(lines.knots, np.sort(DATES))
    assert_allclose(lines.slopes, 3)


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (HOURS, {"time_unit": np.timedelta64(1, "D")}, TypeError, "time_unit is for dates"),
        (DATES, {"time_unit": 7}, TypeError, "time_unit must be a duration"),
        (DATES, {"time_unit": np.timedelta64(1, "M")}, ValueError, "fixed length"),
        (DATES, {"time_unit": np.timedelta64(0, "s")}, ValueError, "must be positive"),
        (DATES, {"through": [(0, 0)]}, TypeError, "must hold dates"),
        ([*DATES.tolist()[:4], 5.0], {}, TypeError, "mixes dates"),
        ([*DATES.tolist()[:4], dt.timedelta(1)], {}, TypeError, "mixes dates with durations"),
        (np.full(5, "NaT", "M8[s]"), {"nan_policy": "omit"}, ValueError, "no points are left"),
    ],
)
def test_bad_dates_are_named(x, options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial(x, Y, 1, **options)


def test_dates_are_refused_where_numbers_are_needed():
    with pytest.raises(TypeError, match="y must hold real numbers, got dates"):
        fc.fit_polynomial(Y, DATES, 1)
    with pytest.raises(TypeError, match="holds dates"):
        fc.CurveFitting(1).MAP(DATES, Y)
