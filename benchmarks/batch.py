"""Many small fits, against NumPy, xarray, pandas and polars-ds."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import xarray as xr

import fastcurve as fc
import fastcurve.xarray
from harness import Case, count, noisy_sine, run

X = np.linspace(0, 1, 120)


def cube(series: int) -> np.ndarray:
    return noisy_sine(np.broadcast_to(X[:, None], (len(X), series)))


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


def cases() -> Iterator[Case]:
    yield from shared_cases()
    yield from gap_cases()
    yield from group_cases("shuffled")
    yield from group_cases("sorted")


if __name__ == "__main__":
    run(cases())
