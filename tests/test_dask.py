"""A fit over Dask partitions is the fit of all the data."""

import os
import pickle
from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from dask_cluster import client, cluster_client  # noqa: F401
from exact import FAMILIES, digits, exact_fit, make_data, probes
from fastcurve import dask as fastcurve_dask

# These tests compare errors to the last digits, which holds for the textbook's.
fit_polynomial = partial(fastcurve_dask.fit_polynomial, noise="independent")
fit_locally = partial(fc.fit_polynomial, noise="independent")

X, Y, W = make_data("years", 600)


def assert_same_fit(found, local):
    assert (found.n, found.domain, found.degree) == (local.n, local.domain, local.degree)
    assert found.origin == local.origin
    for name in ("coef", "stderr", "rss"):
        assert_allclose(getattr(found, name), getattr(local, name), rtol=1e-9)


def series(values, partitions):
    return dd.from_pandas(pd.Series(values), npartitions=partitions)


@pytest.mark.parametrize("family", FAMILIES)
def test_sorted_partitions_keep_twelve_digits(family):
    x, y, _ = make_data(family, 600)
    order = np.argsort(x)
    fit = fit_polynomial(da.from_array(x[order], 17), da.from_array(y[order], 17), 5)
    assert digits(fit(probes(x)), exact_fit(x, y, 5)(probes(x))) > 12


@pytest.mark.parametrize(
    "options",
    [
        {"degree": "auto"},
        {"degree": 2, "ridge": 0.5},
        {"degree": 3, "through": [(1990, 2)]},
        {"degree": 2, "weights": W},
        {"degree": 2, "sigma": W},
        {"degree": 2, "sigma": 0.1},
    ],
)
def test_options_mean_what_they_mean_locally(options):
    found = fit_polynomial(da.from_array(X, 100), da.from_array(Y, 100), **options)
    assert_same_fit(found, fit_locally(X, Y, **options))


@pytest.mark.parametrize(
    "make",
    [
        lambda: (da.from_array(X, 70), da.from_array(Y, 250)),
        lambda: (da.from_array(X[:, None], 70), Y),
        lambda: (da.from_array(X, ((0, 599, 0, 1),)), da.from_array(Y, ((0, 599, 0, 1),))),
        lambda: (series(X, 4), series(Y, 4)),
        lambda: (series(X, 4), series(Y, 1)),
        lambda: (series(X, 4), da.from_array(Y, 250)),
        lambda: (series(X, 2), series(Y, 2).repartition(divisions=[0, 100, 599])),
        lambda: (series(X, 3).map_partitions(lambda s: s).values, series(Y, 3).values),
        lambda: (X, list(Y)),
    ],
)
def test_columns_pair_by_position_however_they_are_cut(make):
    assert_same_fit(fit_polynomial(*make(), 2), fit_locally(X, Y, 2))


def test_masked_and_missing_rows_are_left_out():
    y = np.ma.array(np.where(np.arange(600) < 150, np.nan, Y), mask=np.arange(600) >= 500)
    found = fit_polynomial(da.from_array(X, 100), da.from_array(y, 100), 2, nan_policy="omit")
    assert_same_fit(found, fit_locally(X[150:500], Y[150:500], 2))


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_dates_share_the_earliest_origin_in_use(zone):
    dates = pd.date_range("2024-01-01", periods=600, freq="h", tz=zone)[::-1]
    table = pd.DataFrame({"t": dates, "y": np.where(np.arange(600) < 430, Y, np.nan)})
    lazy = dd.from_pandas(table, npartitions=6)
    options = {
        "nan_policy": "omit",
        "time_unit": np.timedelta64(1, "h"),
        "through": [(dates[0], 1)],
    }
    found = fit_polynomial(lazy.t, lazy.y, 2, **options)
    assert_same_fit(found, fit_locally(table.t, table.y, 2, **options))


def test_each_partition_is_read_once():
    reads = []

    def read(block):
        reads.append(len(block))
        return block

    x = da.from_array(X, 100).map_blocks(read, meta=X[:0])
    fit_polynomial(x, 2 * x, 1)
    assert reads == [100] * 6


def test_a_partition_is_made_in_the_task_that_summarises_it():
    results = []
    x, y = (
        da.arange(40_000.0, chunks=10_000),
        da.random.default_rng(0).random(40_000, chunks=10_000),
    )
    with Callback(posttask=lambda key, result, *_: results.append(result)):
        fit = fit_polynomial(x, y, 1)
    assert not any(isinstance(result, np.ndarray) and result.size > 1 for result in results)
    assert_allclose(fit.coef, np.polyfit(x.compute(), y.compute(), 1)[::-1])


@pytest.mark.parametrize(("noise", "most"), [("independent", 2000), ("auto", 128_000)])
def test_what_travels_is_small(noise, most):
    fitting = fc.CurveFitting(3, noise=noise)
    fitting.add(X, Y)
    assert len(pickle.dumps(fitting)) < most


def never(block):
    raise AssertionError("the data was read")


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"ridge": -1}, ValueError, "ridge"),
        ({"degree": 0, "through": [(0, 0), (1, 1)]}, ValueError, "at most 1 points"),
        ({"degree": 1.5}, TypeError, "degree must be an integer"),
        ({"nan_policy": "skip"}, ValueError, "nan_policy"),
        ({"weights": 1, "sigma": 1}, ValueError, "not both"),
        ({"y": da.ones(5)}, ValueError, "x and y must have the same length, got 600 and 5"),
        ({"y": da.ones((600, 2))}, ValueError, "y must be one-dimensional"),
        ({"y": dask.delayed(Y)}, TypeError, "y must be a Dask array or series"),
    ],
)
def test_bad_arguments_are_refused_before_any_data_is_read(change, error, message):
    x = da.from_array(X, 100).map_blocks(never, meta=X[:0])
    with pytest.raises(error, match=message):
        fit_polynomial(**{"x": x, "y": x, "degree": 1, **change})


def test_no_usable_row_is_an_error():
    with pytest.raises(ValueError, match="no points"):
        fit_polynomial(da.arange(9, chunks=4), da.full(9, np.nan), 1, nan_policy="omit")


@pytest.mark.usefixtures("client")
class TestOnWorkerProcesses:
    def test_a_folder_of_parquet_files(self, tmp_path):
        dates = np.datetime64("2020-01-01") + np.arange(600).astype("m8[D]")
        table = pd.DataFrame({"t": dates, "y": Y, "w": W, "note": "unused"})
        dd.from_pandas(table, npartitions=20).to_parquet(tmp_path)
        lazy = dd.read_parquet(tmp_path)
        lazy, table = lazy[lazy.w > 0.5], table[table.w > 0.5]
        found = fit_polynomial(lazy.t, lazy.y, 3, weights=lazy.w)
        assert_same_fit(found, fit_locally(table.t, table.y, 3, weights=table.w))

    def test_columns_of_a_shuffle_between_workers_pair(self):
        table = pd.DataFrame({"x": X, "y": Y, "key": np.arange(600) % 7})
        lazy = dd.from_pandas(table, npartitions=4).shuffle("key")
        found = fit_polynomial(lazy.x, lazy.y.repartition(npartitions=3), 2)
        assert_same_fit(found, fit_locally(X, Y, 2))
        with pytest.raises(ValueError, match="cannot be paired"):
            fit_polynomial(lazy.x, lazy.y, 2, weights=W)

    def test_nan_in_one_partition_is_the_usual_error(self):
        y = np.where(np.arange(600) == 432, np.nan, Y)
        with pytest.raises(ValueError, match=r"y has a missing value \(NaN\) at index 32.*omit"):
            fit_polynomial(da.from_array(X, 100), da.from_array(y, 100), 2)

    def test_a_worker_that_dies_midway_changes_nothing(self, tmp_path):
        marker, test_process = tmp_path / "died", os.getpid()

        def die_once(block, block_id=None):
            if block_id == (20,) and os.getpid() != test_process and not marker.exists():
                marker.touch()
                os._exit(1)
            return block

        x, y = da.from_array(X, 15), da.from_array(Y, 15)
        disturbed = fit_polynomial(x, y.map_blocks(die_once, meta=Y[:0]), 3)
        assert marker.exists()
        with dask.config.set(scheduler="synchronous"):
            calm = fit_polynomial(x, y, 3)
        assert_array_equal(disturbed.cov, calm.cov)
        assert disturbed.to_json() == calm.to_json()
