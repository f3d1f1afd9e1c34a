"""Lists of plain Python objects are read as NumPy would read them."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastcurve._input.arrays import split_mask

ZONES = st.timedeltas(dt.timedelta(hours=-23), dt.timedelta(hours=23)).map(dt.timezone)


@pytest.mark.parametrize(
    "items",
    [[0.5, np.nan], (1, -(2**63)), [2**63], [1, 2.5], [2.5, 1], [1, True], [1.5, None], []],
)
def test_numbers_keep_the_type_that_numpy_gives_them(items):
    assert_array_equal(split_mask(items, "x")[0], np.asarray(items), strict=True)


@given(st.lists(st.dates(), min_size=1))
def test_dates_of_any_year(dates):
    assert_array_equal(split_mask(dates, "x")[0], np.array(dates, "M8[D]"), strict=True)


@given(st.lists(st.datetimes(timezones=st.none() | ZONES), min_size=1))
def test_datetimes_are_moved_to_utc(times):
    local = np.array([time.replace(tzinfo=None) for time in times], "M8[us]")
    offsets = np.array([time.utcoffset() or dt.timedelta() for time in times], "m8[us]")
    assert_array_equal(split_mask(times, "x")[0], local - offsets, strict=True)


def test_a_time_zone_that_empties_the_list_does_no_harm():
    class Meddling(dt.tzinfo):
        def utcoffset(self, _):
            times.clear()
            return dt.timedelta()

    times = [dt.datetime(2024, 1, day, tzinfo=Meddling()) for day in (1, 2, 3)]
    assert split_mask(times, "x")[0].size == 0
