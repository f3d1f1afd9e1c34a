"""Dask columns pair their own rows, or are refused."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc
from fastcurve.dask import fit_polynomial

N = 240
X = np.random.default_rng(0).random(N)
TABLE = pd.DataFrame({"x": X, "y": 1 + 2 * X, "w": 1 + X, "key": np.arange(N) % 7})
KEYS = dd.from_pandas(pd.DataFrame({"key": range(7), "z": 1.0}), npartitions=2)

REORDERINGS = {
    "shuffle": lambda frame: frame.shuffle("key"),
    "merge": lambda frame: frame.merge(KEYS, on="key"),
    "sort_values": lambda frame: frame.sort_values("key"),
    "set_index": lambda frame: frame.set_index("key"),
}


@pytest.fixture(params=[(name, "disk") for name in REORDERINGS] + [("shuffle", "tasks")], ids=str)
def shuffled(request):
    name, method = request.param
    with dask.config.set({"dataframe.shuffle.method": method}):
        yield REORDERINGS[name](dd.from_pandas(TABLE, npartitions=3))


@pytest.fixture(scope="module")
def parquet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    dd.from_pandas(TABLE, npartitions=6).to_parquet(folder)
    return dd.read_parquet(folder)


def assert_line(fit):
    assert fit.n == N
    assert_allclose(fit.coef, [1, 2])


def test_columns_of_one_shuffle_pair_however_they_are_cut(shuffled):
    assert_line(fit_polynomial(shuffled.x, shuffled.y, 1, weights=shuffled.w))
    assert_line(fit_polynomial(shuffled.x, shuffled.y.repartition(npartitions=2), 1))


def test_rows_of_no_fixed_order_pair_with_no_others(shuffled):
    for x, y, weights in [
        (shuffled.x, shuffled.y, np.ones(N)),
        (shuffled.x, dd.from_pandas(TABLE, npartitions=3).y, None),
        (shuffled.x.to_dask_array(), TABLE.y, None),
    ]:
        with pytest.raises(ValueError, match=r"cannot be paired.* into one frame"):
            fit_polynomial(x, y, 1, weights=weights)
    with pytest.raises(ValueError, match=r"no fixed order.* into one frame"):
        fc.fit_polynomial(shuffled.x, shuffled.y, 1)


def test_a_step_that_the_optimiser_drops_for_one_column_is_kept_for_all():
    frame = dd.from_pandas(TABLE, npartitions=3).shuffle("key")
    assert_line(fit_polynomial(frame[frame.x > -1].x, frame.map_partitions(lambda d: d.y), 1))


def test_a_random_step_runs_once_for_all_columns():
    frame = dd.from_pandas(TABLE, npartitions=3).map_partitions(lambda d: d.sample(frac=1))
    assert_line(fit_polynomial(frame.x, frame.y.repartition(npartitions=2), 1))


def test_partitions_that_the_optimiser_merges_still_pair(parquet):
    y = parquet.map_partitions(lambda d: d.y)
    assert_line(fit_polynomial(parquet.x, y, 1))
    assert_line(fit_polynomial(parquet.x, y, 1, weights=TABLE.w))
    assert_line(fit_polynomial(parquet.x, da.from_array(TABLE.y.to_numpy(), 50), 1))
    assert_line(fc.fit_polynomial(parquet.x, y, 1))
    assert_allclose(fit_polynomial(y, parquet.x, 1).coef, [-0.5, 0.5])


def test_only_the_columns_in_use_are_read():
    asked = set()

    def load(part, columns=None):
        asked.update(columns or TABLE)
        return TABLE[columns or list(TABLE)].iloc[part::2]

    frame = dd.from_map(load, range(2), meta=TABLE[:0])
    assert_line(fit_polynomial(frame.x, frame.y, 1, weights=np.ones(N)))
    assert asked == {"x", "y"}


def test_cutting_alike_keeps_time_zones_and_nulls():
    table = pd.DataFrame(
        {
            "t": pd.date_range("2024-01-01", periods=9, tz="Asia/Tokyo"),
            "y": pd.array([1, None, *range(5, 19, 2)], "Int64"),
        }
    )
    t, y = (dd.from_pandas(table[name], npartitions=k) for name, k in (("t", 2), ("y", 3)))
    fit = fit_polynomial(t, y, 1, nan_policy="omit")
    assert (fit.origin, fit.n) == (np.datetime64("2023-12-31T15"), 8)
    assert_allclose(fit.coef, [1, 2])


def test_series_of_other_lengths_are_refused():
    frame = dd.from_pandas(TABLE, npartitions=3)
    with pytest.raises(ValueError, match=f"x and y must have the same length, got {N} and 35"):
        fit_polynomial(frame.x, frame.y[frame.key == 0], 1)
