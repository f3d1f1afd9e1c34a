"""The xarray adapter."""

import pickle

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from fastcurve.xarray import evaluate, fit, fit_polynomial


def cube(t):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(len(t), 3, 4)) + np.arange(len(t))[:, None, None] / 5
    values[rng.random(values.shape) < 0.1] = np.nan
    return xr.DataArray(values, {"t": t, "lat": [10, 20, 30]}, ("t", "lat", "lon"), name="sst")


def refuse_to_compute(*args, **kwargs):
    raise AssertionError("lazy data was computed")


def test_results_agree_with_xarrays_polyfit():
    data = cube(np.linspace(-1, 2, 30))
    result, expected = fit_polynomial(data, "t", 2), data.polyfit("t", 2, full=True)
    assert result.coef.dims == result.stderr.dims == ("lat", "lon", "degree")
    coef = expected.polyfit_coefficients
    xr.testing.assert_allclose(result.coef, coef.sortby("degree").transpose(..., "degree"), 1e-10)
    xr.testing.assert_allclose(result.rss, expected.polyfit_residuals, 1e-10)
    xr.testing.assert_equal(result.n, data.count("t"))
    curves = xr.polyval(data.t, coef).transpose(..., "t")
    xr.testing.assert_allclose(evaluate(result, data.t), curves, 1e-10)


def test_a_series_with_one_point_gets_no_line():
    x = np.arange(1.0, 5)
    data = xr.DataArray(np.c_[1 + 2 * x, [np.nan, np.nan, 6, np.nan]], {"t": x}, ("t", "s"))
    result = fit_polynomial(data, "t", 1)
    assert_allclose(result.coef, [[1, 2], [np.nan, np.nan]], rtol=1e-12)
    assert_allclose(evaluate(result, 10), [21, np.nan], rtol=1e-12)
    assert result.n.values.tolist() == [4, 1]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    "dress",
    [
        list,
        lambda w: xr.DataArray(w, dims="t"),
        lambda w: xr.DataArray(np.ones((2, 1)) * w, dims=("a", "t")),
        lambda w: w[:, None, None] * np.ones((5, 2, 3)),
    ],
)
def test_weights_in_three_dimensions_leave_the_input_alone(dress, lazy):
    values = np.array([1.0, 3, 2, 6, 5])[:, None, None] * np.ones((5, 2, 3))
    before, data = values.tobytes(), xr.DataArray(values, dims=("t", "a", "b"))
    data = data.chunk(t=2, a=1) if lazy else data
    result = fit_polynomial(data, "t", 1, weights=dress(np.array([1.0, 4, 1, 9, 1])))
    assert_allclose(result.coef, np.broadcast_to([444 / 311, 430 / 311], (2, 3, 2)), rtol=1e-12)
    assert values.tobytes() == before


def test_sigma_may_be_one_number_or_one_for_each_series():
    data = cube(np.arange(20.0))
    unit = fit_polynomial(data, "t", 1, sigma=1).stderr
    alone = fc.fit_polynomial(data.t, data[:, 1, 2], 1, sigma=1, nan_policy="omit")
    assert_allclose(unit[1, 2], alone.stderr, rtol=1e-12)
    xr.testing.assert_allclose(fit_polynomial(data, "t", 1, sigma=data.lat).stderr, unit * data.lat)


def test_dask_backed_data_stays_lazy_and_keeps_its_chunks():
    x, m = np.arange(20.0), np.arange(36.0).reshape(6, 6)
    data = xr.DataArray(1 + m[..., None] * x, {"t": x}, ("a", "b", "t")).chunk({"a": 2, "b": 3})
    with dask.config.set(scheduler=refuse_to_compute):
        result = fit_polynomial(data, "t", 1)
        curves = evaluate(result, data.t)
    assert result.coef.chunks[:2] == result.rss.chunks == curves.chunks[:2] == ((2, 2, 2), (3, 3))
    assert_allclose(result.coef, np.stack([np.ones((6, 6)), m], -1), atol=1e-12)
    assert_allclose(curves, data, atol=1e-11)


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_dates_carry_their_origin_and_unit(zone):
    dates = pd.date_range("2022-03-01", periods=10, freq="30D", tz=zone)
    data = xr.DataArray(1.0 + np.arange(10) ** 2, {"time": dates}, "time")
    result = fit_polynomial(data, "time", 2, time_unit=np.timedelta64(10, "D"))
    assert_allclose(result.coef, [1, 0, 1 / 9], atol=1e-11)
    assert result.origin.values == dates[0].to_numpy()
    assert result.time_unit.values == np.timedelta64(10, "D")
    assert_allclose(evaluate(result, data.time[2:4]), [5, 10], rtol=1e-12)
    assert_allclose(evaluate(result, dates[2:3]), [5], rtol=1e-12)
    with pytest.raises(TypeError, match="coord must hold dates"):
        evaluate(result, [1.0])


def test_curves_keep_their_digits_where_coefficients_cannot():
    data = cube(1.7e9 + np.arange(40.0))
    result = fit_polynomial(data, "t", 4).sel(lat=20).isel(lon=1)
    alone = fc.fit_polynomial(data.t - 1.7e9, data[:, 1, 1], 4, nan_policy="omit")
    assert_allclose(evaluate(result, data.t), alone(np.arange(40)), atol=1e-12)


@pytest.mark.parametrize("degrees", [[0, 1], [2, 1, 0], 0])
def test_a_selection_of_degrees_is_no_curve(degrees):
    result = fit_polynomial(cube(np.arange(9.0)), "t", 2)
    with pytest.raises(ValueError, match="result must keep every degree"):
        evaluate(result.sel(degree=degrees), [1.0])


@pytest.mark.parametrize("lazy", [False, True])
def test_the_other_coordinates_and_their_indexes_are_kept(lazy):
    data = cube(np.arange(9.0)).assign_coords(height=2, phase=("t", np.ones(9)))
    data = data.stack(place=("lat", "lon"))
    result = fit_polynomial(data.chunk() if lazy else data, "t", 1)
    assert set(result.coords) == {"place", "lat", "lon", "height", "degree"}
    assert result.indexes["place"].equals(data.indexes["place"])
    xr.testing.assert_equal(result.n.sel(lat=20), data.sel(lat=20).count("t"))


def test_x_may_be_any_one_dimensional_coordinate():
    data = xr.DataArray([1, 3, 9], {"depth": ("level", [0, 1, 4])}, "level")
    result = fit_polynomial(data, "depth", 1)
    assert_allclose(result.coef, [1, 2], rtol=1e-12)
    assert_array_equal(evaluate(result, [5, 6]).depth, [5, 6])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"dim": "time"}, ValueError, "dim must be one of the dimensions"),
        ({"data": np.ones(3)}, TypeError, "data must be an xarray.DataArray"),
        ({"data": xr.DataArray(np.ones((2, 2)), dims=("t", "n"))}, ValueError, "the name 'n'"),
        ({"weights": [1, 2]}, ValueError, "weights must have length 9"),
        ({"sigma": xr.DataArray([1], dims="z")}, ValueError, "sigma must be over dimensions"),
        ({"sigma": xr.DataArray([1] * 3, {"lat": [1, 2, 3]})}, ValueError, "coordinates of data"),
        ({"ridge": -1}, ValueError, "ridge"),
        ({"time_unit": np.timedelta64(1, "D")}, TypeError, "time_unit is for dates"),
    ],
)
def test_bad_arguments_are_refused_at_once(change, error, message):
    with pytest.raises(error, match=message):
        fit_polynomial(**{"data": cube(np.arange(9)).chunk(), "dim": "t", "degree": 1, **change})


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    ("method", "options", "over"),
    [
        (fc.fit_polynomial, {"degree": 1, "robust": True}, "degree"),
        (fc.fit_polynomial, {"degree": "auto"}, None),
        (fc.fit_spline, {"knots": np.array(["2024-01-15"], "M8[D]"), "smoothing": 0}, None),
        (fc.fit_segments, {"segments": 2}, "parameter"),
        (fc.fit_median_spline, {}, None),
    ],
)
def test_any_method_gives_fitted_values_shaped_like_the_data(method, options, over, lazy):
    data = cube(pd.date_range("2024-01-01", periods=30)).transpose("lat", "t", "lon")
    data[0, :, 0] = np.nan
    with dask.config.set(scheduler=refuse_to_compute):
        result = fit(method, data.chunk(lat=2, t=10) if lazy else data, "t", **options)
    assert (result.fitted.chunks is not None) == lazy
    result = pickle.loads(pickle.dumps(result)).compute()
    assert result.fitted.dims == data.dims
    xr.testing.assert_identical(result.fitted.t.reset_coords(drop=True), data.t)
    assert (result.ok.sum(), result.fitted[0, :, 0].count()) == (11, 0)
    alone = method(data.t, data[2, :, 1], nan_policy="omit", **options)
    assert_allclose(result.fitted[2, :, 1], alone(data.t), rtol=1e-9)
    assert_allclose([result.edf[2, 1], result.rss[2, 1]], [alone.edf, alone.rss], rtol=1e-9)
    assert result.pvalues.dims == ("lat", "lon", over) if over else "coef" not in result
