"""Batches, and the fronts for xarray, Dask and scikit-learn. n counts the points of all series."""

from collections.abc import Iterator
from functools import partial

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import xarray as xr
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from sklearn.utils import check_array

import fastcurve as fc
import fastcurve.dask
import fastcurve.sklearn
import fastcurve.xarray
from everything_fits import inner_knots, lsq_spline, medians, ridge, searched
from everything_inputs import Contest, Job, dates, in_days, points
from harness import noisy_sine

LABELS = {
    "integer": lambda codes: codes,
    "sparse integer": lambda codes: codes * 1_000_003,
    "text": lambda codes: np.char.add("site ", codes.astype("U6")),
    "object text": lambda codes: LABELS["text"](codes).astype(object),
    "pandas text": lambda codes: pd.Series(LABELS["text"](codes)),
    "Polars text": lambda codes: pl.Series(LABELS["text"](codes)),
    "categorical": lambda codes: pd.Series(LABELS["text"](codes), dtype="category"),
}


def grid(n: int) -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(0, 1, min(n // 2, 100))
    return x, noisy_sine(np.tile(x[:, None], n // len(x)))


def stacked(x: np.ndarray, y: np.ndarray, w: np.ndarray | float = 1.0) -> np.ndarray:
    """Solve the normal equations of each column's own x or weights."""
    powers = np.vander(x.T.ravel(), 4).reshape(*x.T.shape, 4)
    weighted = powers.mT * (w if np.ndim(w) == 0 else w.T[:, None])
    return np.linalg.solve(weighted @ powers, weighted @ y.T[..., None])


def along_axis(name: str, n: int) -> Contest:
    x, y = grid(n)
    rng, options = np.random.default_rng(2), {}
    peers = {"polyfit": lambda: np.polyfit(x, y, 3)}
    if name == "float32":
        y = y.astype(np.float32)
    elif name.startswith("noiseless"):
        y = (np.vander(x, 4) @ rng.normal(size=(4, y.shape[1]))).astype(name.split()[1])
    elif name == "constant":
        y = np.ones_like(y) * rng.integers(0, 2, y.shape[1])
    elif name == "int16":
        y = (1000 * y).astype(np.int16)
    elif name == "strided":
        y = np.repeat(y, 2, axis=1)[:, ::2]
    elif name == "dates":
        x = dates(x)
        peers = {"polyfit": lambda: np.polyfit(*in_days(x, y)[:2], 3)}
    elif name == "sigma":
        options["sigma"] = rng.uniform(0.5, 2, len(x))
        peers = {"polyfit": lambda: np.polyfit(x, y, 3, w=1 / options["sigma"])}
    elif name == "ridge":
        options["ridge"] = 1e-3
        peers = {"normal equations": partial(ridge, x, y, None, 3)}
    elif name == "own x":
        x = x[:, None] + rng.uniform(0, 0.01, y.shape)
        peers = {"normal equations": partial(stacked, x, y)}
    elif name == "own weights":
        options["weights"] = rng.uniform(0.5, 2, y.shape)
        peers = {"normal equations": partial(stacked, x, y, options["weights"])}
    elif name == "masks":
        y = np.ma.array(y, mask=np.arange(y.size).reshape(y.shape) % 11 == 3)
        peers = {"normal equations": lambda: stacked(x, y.data, ~y.mask)}
    return partial(fc.fit_polynomial_batch, x, y, 3, **options), peers


def grouped(name: str, n: int) -> Contest:
    x, y = points(n)
    labels = LABELS[name](np.random.default_rng(2).permutation(n) % max(2, n // 50))
    frame = pl.DataFrame({"x": x, "y": y, "label": labels})
    regression = polars_ds.lin_reg("x", "square", target="y", add_bias=True)

    def with_polars() -> object:
        return frame.with_columns(square=pl.col("x") ** 2).group_by("label").agg(regression)

    return partial(fc.fit_polynomial_batch, x, y, 2, groups=labels), {"polars-ds": with_polars}


def evaluated(n: int) -> Contest:
    x, y = grid(n)
    batch = fc.fit_polynomial_batch(x, y, 3)
    coef = batch.coef
    return partial(batch, x), {"matrix product": lambda: coef @ np.vander(x, 4, True).T}


def with_xarray(evaluate: bool, n: int) -> Contest:
    x, y = grid(n)
    data = xr.DataArray(y, {"t": x}, ("t", "series"))
    ours, peer = (
        partial(fastcurve.xarray.fit_polynomial, data, "t", 3),
        partial(data.polyfit, "t", 3),
    )
    if evaluate:
        ours = partial(fastcurve.xarray.evaluate, ours(), data.t)
        peer = partial(xr.polyval, data.t, peer().polyfit_coefficients)
    return ours, {"xarray": peer}


def with_dask(n: int) -> Contest:
    x, y = (da.from_array(values, chunks=10**6) for values in points(n))

    def peer() -> object:
        powers = x.map_blocks(np.vander, 4, new_axis=1, chunks=(x.chunks[0], 4), dtype=float)
        return np.linalg.solve(*da.compute(powers.T @ powers, powers.T @ y))

    return partial(fastcurve.dask.fit_polynomial, x, y, 3), {"normal equations": peer}


def spline_with_dask(n: int) -> Contest:
    x, y = (da.from_array(values, chunks=10**6) for values in points(n))
    return partial(fastcurve.dask.fit_spline, x, y, knots=inner_knots(n), smoothing=0), {
        "make_lsq_spline": lambda: lsq_spline(*da.compute(x, y), None)
    }


def piecewise_estimators(name: str, n: int) -> Contest:
    """scikit-learn has no such estimators, so the peers only fit."""
    x, y = points(n)
    if name == "SegmentsRegressor":
        ours, label, peer = (
            fastcurve.sklearn.SegmentsRegressor(segments=2),
            "pwlf fitfast",
            searched,
        )
    else:
        ours, label, peer = fastcurve.sklearn.MedianSplineRegressor(), "NumPy", medians
    x = x[:, None]
    return partial(ours.fit, x, y), {label: lambda: peer(check_array(x)[:, 0], y, None)}


def with_sklearn(name: str, n: int) -> Contest:
    x, y = points(n)
    x = x[:, None]
    ours = getattr(fastcurve.sklearn, name)()
    features = PolynomialFeatures(3) if name == "PolynomialRegressor" else SplineTransformer()
    peer = make_pipeline(features, LinearRegression())
    return lambda: ours.fit(x, y).predict(x), {"pipeline": lambda: peer.fit(x, y).predict(x)}


def jobs() -> Iterator[Job]:
    for name in (
        *("float64", "float32", "noiseless float64", "noiseless float32", "constant", "int16"),
        *("strided", "dates", "sigma", "ridge", "own x", "own weights", "masks"),
    ):
        yield Job(f"batch, {name}", partial(along_axis, name))
    yield Job("batch, one thread", partial(along_axis, "float64"), least=10**4, threads=1)
    for name in LABELS:
        yield Job(f"batch, {name} groups", partial(grouped, name), 1e6 if "text" in name else 1e7)
    yield Job("batch: call", evaluated)
    yield Job("xarray.fit_polynomial", partial(with_xarray, False))
    yield Job("xarray.evaluate", partial(with_xarray, True))
    yield Job("dask.fit_polynomial", with_dask)
    yield Job("dask.fit_spline", spline_with_dask)
    for name in ("MedianSplineRegressor", "SegmentsRegressor"):
        yield Job(f"sklearn.{name}", partial(piecewise_estimators, name), 1e5)
    for name in ("PolynomialRegressor", "SplineRegressor"):
        yield Job(f"sklearn.{name}", partial(with_sklearn, name), 1e6)
