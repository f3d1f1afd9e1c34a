"""Many small fits, against NumPy, SciPy, xarray, pandas, polars-ds and loops of single fits."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import xarray as xr
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import curve_fit

import fastcurve as fc
import fastcurve.xarray
from harness import Case, count, noisy_sine, run

X = np.linspace(0, 1, 120)


def cube(series: int) -> np.ndarray:
    """Lines in white noise. A curve that the degree cannot follow would look like correlation."""
    rng = np.random.default_rng(0)
    return X[:, None] * rng.normal(size=series) + rng.normal(0, 0.2, (len(X), series))


def normal_equations(y: np.ndarray, degree: int) -> np.ndarray:
    """What a NumPy expert writes for gaps: matrix products, then a stack of small solves."""
    present = ~np.isnan(y)
    powers = np.vander(X, 2 * degree + 1, increasing=True)
    moments = present.T.astype(float) @ powers
    targets = np.where(present, y, 0).T @ powers[:, : degree + 1]
    terms = np.arange(degree + 1)
    return np.linalg.solve(moments[:, terms[:, None] + terms], targets[..., None])


def shared_cases() -> Iterator[Case]:
    y = cube(10**5)
    for what, given, axis, degrees, target in (
        ("", y, 0, (1, 3), 20),
        (", each contiguous", np.ascontiguousarray(y.T), 1, (1, 3), 20),
        (", float32", y.astype(np.float32), 0, (1, 3), 20),
        ("", y, 0, (9,), 2),
        ("", cube(10), 0, (3,), 2),
    ):
        columns = np.moveaxis(given, axis, 0)
        for degree in degrees:
            yield Case(
                f"{count(columns.shape[1])} series of 120{what}, degree {degree}",
                partial(fc.fit_polynomial_batch, X, given, degree, axis=axis),
                {"polyfit": partial(np.polyfit, X, columns, degree)},
                target,
            )
    wavy = y + np.sin(6 * X)[:, None]
    for noise in ("auto", "independent"):
        ours = partial(fc.fit_polynomial_batch, X, wavy, 1, noise=noise)
        name = f"1e5 series of 120 with correlated residuals, degree 1, noise={noise}"
        yield Case(name, ours, {"polyfit": partial(np.polyfit, X, wavy, 1)}, 20)
    short, logarithmic = (
        cube(10**6 // 8).reshape(15, -1)[:14],
        np.repeat(10.0 ** np.arange(-3, 4), 2),
    )
    ours, even = (partial(fc.fit_polynomial_batch, x, short, 3) for x in (logarithmic, X[:14]))
    yield Case("1e6 cubics on tenfold dilutions", ours, {"even x": even}, 1 / 3)


def gap_cases() -> Iterator[Case]:
    y = cube(20_000)
    y[np.random.default_rng(1).random(y.shape) < 0.1] = np.nan
    data = xr.DataArray(y, {"t": X}, ("t", "series"))
    for degree in (1, 3):
        name = f"2e4 series with 10% NaN, degree {degree}"
        ours = partial(fc.fit_polynomial_batch, X, y, degree, nan_policy="omit")
        yield Case(name, ours, {"normal equations": partial(normal_equations, y, degree)}, 2)
        ours = partial(fastcurve.xarray.fit_polynomial, data, "t", degree)
        yield Case(f"{name}, xarray", ours, {"xarray": partial(data.polyfit, "t", degree)}, 50)


def group_cases(order: str) -> Iterator[Case]:
    rng = np.random.default_rng(2)
    x, labels = rng.uniform(0, 1, 10**6), rng.integers(0, 20_000, 10**6)
    labels, y = np.sort(labels) if order == "sorted" else labels, noisy_sine(x)
    columns = {"x": x, "y": y, "label": labels}
    table, frame = pd.DataFrame(columns), pl.DataFrame(columns)
    square = (pl.col("x") ** 2).alias("square")
    regression = polars_ds.lin_reg("x", "square", target="y", add_bias=True)

    def with_pandas() -> object:
        return table.groupby("label").apply(lambda rows: np.polyfit(rows["x"], rows["y"], 2))

    def with_polars() -> object:
        return frame.with_columns(square).group_by("label").agg(regression)

    name = f"1e6 {order} rows in 2e4 groups, degree 2"
    ours = partial(fc.fit_polynomial_batch, x, y, 2, groups=labels)
    yield Case(name, ours, {"polars-ds": with_polars}, 8)
    yield Case(f"{name}, pandas", ours, {"groupby.apply": with_pandas}, 50)

    def with_bincount() -> object:
        n, sx, sy, sxx, sxy = (np.bincount(labels, w) for w in (None, x, y, x * x, x * y))
        slopes = (n * sxy - sx * sy) / (n * sxx - sx * sx)
        return (sy - slopes * sx) / n, slopes

    name = f"1e6 {order} rows in 2e4 groups, degree 1"
    ours = partial(fc.fit_polynomial_batch, x, y, 1, groups=labels)
    yield Case(name, ours, {"five bincounts": with_bincount}, 2)


def spline_cases() -> Iterator[Case]:
    x = np.linspace(0, 1, 200)
    y = noisy_sine(np.tile(x, (10**4, 1)))
    for what, knots in (("", None), (", a knot at every x", x)):
        smooth = partial(fc.fit_batch, fc.fit_spline, x, y, axis=1, smoothing=1e-3, knots=knots)
        yield Case(
            f"1e4 splines of 200 with their values{what}",
            lambda smooth=smooth: smooth().fitted(x),
            {"SciPy": lambda: make_smoothing_spline(x, y, lam=1e-3, axis=1)(x)},
            4,
        )


def loop_cases() -> Iterator[Case]:
    y = noisy_sine(np.tile(X, (200, 1)))
    for method, options in (
        (fc.fit_polynomial, {"degree": "auto"}),
        (fc.fit_polynomial, {"degree": 3, "robust": True}),
        (fc.fit_polynomial, {"degree": 3, "quantile": 0.9}),
        (fc.fit_spline, {}),
        (fc.fit_spline, {"edf": 8, "robust": True}),
        (fc.fit_segments, {"segments": 3}),
        (fc.fit_segments, {}),
        (fc.fit_median_spline, {}),
    ):
        single = partial(method, X, **options)
        yield Case(
            f"200 series of 120, {method.__name__} {options or ''}".strip(),
            partial(fc.fit_batch, method, X, y, axis=1, **options),
            {"a loop": lambda single=single: list(map(single, y))},
            1.7,
        )


def formula_cases() -> Iterator[Case]:
    rng, x = np.random.default_rng(3), np.linspace(0, 5, 50)

    def decay(x: np.ndarray, a: float, tau: float, c: float) -> np.ndarray:
        return a * np.exp(-x / tau) + c

    start = (3.0, 1.2, 0.5)
    y = decay(x, *rng.uniform(0.8, 1.2, (3, 10**4, 1)) * np.reshape(start, (3, 1, 1)))
    y += rng.normal(0, 0.05, y.shape)
    yield Case(
        "1e4 formulas of 50, a decay",
        lambda: fc.fit_batch(fc.fit_model, x, y, decay, start=start, axis=1).coef,
        {"curve_fit loop": lambda: [curve_fit(decay, x, one, start) for one in y]},
        30,
    )


def cases() -> Iterator[Case]:
    yield from shared_cases()
    yield from gap_cases()
    yield from group_cases("shuffled")
    yield from group_cases("sorted")
    yield from spline_cases()
    yield from loop_cases()
    yield from formula_cases()


if __name__ == "__main__":
    run(cases())
