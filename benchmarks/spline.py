"""Splines, against SciPy, scatter-smooth, mgcv-rust and pybaselines."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from mgcv_rust import Gam
from pybaselines.utils import whittaker_smooth
from scatter_smooth import SplineSmoother
from scipy.interpolate import PPoly, make_lsq_spline

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def with_scipy(x: np.ndarray, y: np.ndarray, knots: np.ndarray, method: str, sort: bool) -> object:
    if sort:
        order = np.argsort(x)
        x, y = x[order], y[order]
    return make_lsq_spline(x, y, np.pad(knots, 3, mode="edge"), method=method)


def with_scatter_smooth(x: np.ndarray, y: np.ndarray) -> object:
    return SplineSmoother(x).solve_gcv(y)


def with_mgcv(x: np.ndarray, y: np.ndarray) -> object:
    return Gam(k_default=20).fit(x[:, None], y)


def smoothed(x: np.ndarray, y: np.ndarray, **options: object) -> np.ndarray:
    return fc.fit_spline(x, y, **options)(x)


def orders(n: int) -> dict[str, np.ndarray]:
    shuffled = np.random.default_rng(1).uniform(0, 1, n)
    return {"sorted": np.sort(shuffled), "shuffled": shuffled}


def cases() -> Iterator[Case]:
    for n, inner, fit_targets, value_targets in (
        (10**6, 200, (8, 20), (2, 8)),
        (1000, 10, (2, 2), (2, 2)),
    ):
        for index, (order, x) in enumerate(orders(n).items()):
            y, knots = noisy_sine(x), np.linspace(x.min(), x.max(), inner + 2)
            ours = partial(fc.fit_spline, x, y, knots=knots, smoothing=0)
            peers = {
                f"make_lsq_spline, {method}": partial(
                    with_scipy, x, y, knots, method, order == "shuffled"
                )
                for method in ("norm-eq", "qr")
            }
            name = f"{inner} knots, {count(n)} points, {order}"
            yield Case(f"cubic spline, {name}", ours, {**peers}, fit_targets[index])
            fit = ours()
            yield Case(
                f"evaluating a spline, {name}",
                partial(fit, x),
                {"PPoly": partial(PPoly.from_spline(fit.to_scipy()), x)},
                value_targets[index],
            )
    for n, target in ((100, 2), (1000, 5), (10**5, 30), (10**6, 100)):
        for order, x in orders(n).items():
            y = noisy_sine(x)
            yield Case(
                f"automatic smoothing, {count(n)} points, {order}",
                partial(fc.fit_spline, x, y),
                {"scatter-smooth": partial(with_scatter_smooth, x, y)},
                target,
            )
    for n, given_target, automatic_target in ((200, 1, 1), (1000, 1, 1), (10**5, 4, 10)):
        x = np.linspace(0, 1, n)
        y, smoothing = noisy_sine(x), 1e-6 * n  # about 12 degrees of freedom
        # The same penalty in steps of x, as far as its normal equations bear.
        peer = {"pybaselines": partial(whittaker_smooth, y, min(smoothing * n**3, 1e12))}
        ours = partial(smoothed, x, y, smoothing=smoothing)
        yield Case(f"given smoothing and values, {count(n)} points", ours, {**peer}, given_target)
        name = f"given smoothing and values, {count(n)} points and knots"
        yield Case(name, partial(ours, knots=x), {**peer}, 0.5)
        yield Case(
            f"automatic smoothing, {count(n)} even points",
            partial(fc.fit_spline, x, y),
            {"mgcv-rust": partial(with_mgcv, x, y)},
            automatic_target,
        )


if __name__ == "__main__":
    run(cases())
