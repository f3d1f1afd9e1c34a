"""Real files, written and read by their own libraries."""

import h5py
import netCDF4
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import zarr
from numpy.testing import assert_allclose

import fastcurve as fc

X = np.arange(6.0)
Y = 1 + 2 * X


def assert_line(x, y, n=6, **options):
    fit = fc.fit_polynomial(x, y, 1, **options)
    assert (fit.n, fit.coef) == (n, pytest.approx([1, 2]))


@pytest.mark.parametrize("oned_as", ["row", "column"])
def test_matlab(tmp_path, oned_as):
    scipy.io.savemat(tmp_path / "a.mat", {"x": X, "y": Y}, oned_as=oned_as)
    file = scipy.io.loadmat(tmp_path / "a.mat")
    assert_line(file["x"], file["y"])


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<i4", "<f2"])
def test_hdf5_and_zarr(tmp_path, dtype):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["x"], file["y"] = X.astype(dtype), Y.astype(dtype)
    with h5py.File(tmp_path / "a.h5") as file:
        assert_line(file["x"], file["y"][:])
    zarr.save(str(tmp_path / "a.zarr"), x=X.astype(dtype), y=Y.astype(dtype))
    group = zarr.open(str(tmp_path / "a.zarr"), mode="r")
    assert_line(group["x"], group["y"][:])


@pytest.mark.parametrize("dtype", ["f8", "i2"])
def test_netcdf_fill_values_are_left_out(tmp_path, dtype):
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("x", 6)
        file.createVariable("x", "f4", "x")[:] = X
        y = file.createVariable("y", dtype, "x", fill_value=-9999)
        y[:], y.units = np.ma.array(Y, mask=X == 2), "m"
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        x, y = file["x"], file["y"]
        assert_line(x, y, n=5)
        assert fc.fit_polynomial_batch(x, [y, x], 1, axis=1).n.tolist() == [5, 6]
    with scipy.io.netcdf_file(tmp_path / "a.nc", mmap=False, maskandscale=True) as file:
        assert_line(file.variables["x"][:], file.variables["y"][:], n=5)


@pytest.mark.parametrize(
    "read",
    [
        lambda path: pq.read_table(path, read_dictionary=["site"]),
        lambda path: pd.read_parquet(path, dtype_backend="numpy_nullable"),
        lambda path: pd.read_parquet(path, dtype_backend="pyarrow"),
        pl.read_parquet,
    ],
)
@pytest.mark.parametrize(
    ("label", "keys"), [("id", [2**60 + 1, 2**60 + 2]), ("site", ["north", "south"])]
)
def test_parquet_with_nulls(tmp_path, read, label, keys):
    days = pa.array(np.r_[X, 9].astype("M8[D]").astype("M8[us]"), pa.timestamp("us", "Asia/Tokyo"))
    labels = [keys[0]] * 3 + [keys[1]] * 3 + [None]
    columns = {"t": days, "y": np.r_[Y, -50], "site": ["unused"] * 7, label: labels}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=4)
    table = read(tmp_path / "a.parquet")
    batch = fc.fit_polynomial_batch(
        table["t"], table["y"], 1, groups=table[label], nan_policy="omit"
    )
    assert batch.keys.tolist() == keys
    assert_allclose(batch.coef, [[1, 2]] * 2)


@pytest.mark.parametrize(
    ("read", "parse"),
    [(pd.read_csv, {"parse_dates": ["t"]}), (pl.read_csv, {"try_parse_dates": True})],
)
def test_csv_with_dates_and_a_gap(tmp_path, read, parse):
    path = tmp_path / "a.csv"
    path.write_text("t,y\n2024-02-28,1\n2024-02-29,\n2024-03-01,5\n2024-03-02,7\n")
    table = read(path, **parse)
    assert_line(table["t"], table["y"], n=3, nan_policy="omit")
    with pytest.raises(TypeError, match=r"'2024-0.*parse dates"):
        fc.fit_polynomial(read(path)["t"], table["y"], 1)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_the_cell_that_turned_a_column_into_text_is_quoted(tmp_path, read):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n0,1\n1,#DIV/0!\n2,5\n")
    with pytest.raises(TypeError, match=r"'#DIV/0!' at index 1; parse numbers"):
        fc.fit_polynomial(read(path)["x"], read(path)["y"], 1)
