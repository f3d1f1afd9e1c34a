"""Covariance, bands, options and streams of polynomial fits."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def cov_case(x: np.ndarray, degree: int, target: float) -> Case:
    y = noisy_sine(x)
    return Case(
        f"{count(len(x))} points, degree {degree}, with cov",
        lambda: fc.fit_polynomial(x, y, degree).cov,
        {"polyfit": lambda: np.polyfit(x, y, degree, cov=True)},
        target,
    )


def band_case(x: np.ndarray) -> Case:
    y, new = noisy_sine(x), np.linspace(0, 1, 1000)
    return Case(
        f"cubic from {count(len(x))} points, and its band at 1,000",
        lambda: fc.fit_polynomial(x, y, 3).confidence_band(new),
        {
            "statsmodels": lambda: (
                sm.OLS(y, np.vander(x, 4)).fit().get_prediction(np.vander(new, 4)).conf_int()
            )
        },
        50,
    )


def in_chunks(x: np.ndarray, y: np.ndarray, degree: int) -> fc.PolynomialFit:
    fitting = fc.CurveFitting(degree)
    for at in range(0, len(x), 10**5):
        fitting.add(x[at : at + 10**5], y[at : at + 10**5])
    return fitting.solve()


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 1, 10**6)
    y = noisy_sine(x)
    for degree in (1, 3, 9):
        yield cov_case(x, degree, 100)
        yield cov_case(x[:100], degree, 3)
    yield band_case(x[: 10**5])

    for n in (100, 10**6):
        fit = partial(fc.fit_polynomial, x[:n], y[:n])
        yield Case(
            f'{count(n)} points, degree "auto"',
            partial(fit, "auto"),
            {"our degree 15": partial(fit, 15)},
            1 / 1.5,
        )

    weights = rng.uniform(0.5, 2, x.size)
    gappy = np.where(rng.random(x.size) < 0.1, np.nan, y)
    for degree in (1, 3, 9):
        fit = partial(fc.fit_polynomial, x, degree=degree)
        plain, name = {"our plain fit": partial(fit, y)}, f"1e6 points, degree {degree}"
        yield Case(f"{name}, weights", partial(fit, y, weights=weights), plain, 0.5)
        yield Case(f"{name}, 10% NaN", partial(fit, gappy, nan_policy="omit"), plain, 0.5)

    times = 1.7e9 + np.arange(10**7)
    readings = noisy_sine(np.linspace(0, 1, times.size))
    for degree in (1, 3, 9):
        whole = {"our one fit": partial(fc.fit_polynomial, times, readings, degree)}
        name = f"stream of 1e7 timestamps in chunks of 1e5, degree {degree}"
        yield Case(name, partial(in_chunks, times, readings, degree), whole, 0.5)


if __name__ == "__main__":
    run(cases())
