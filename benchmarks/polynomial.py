"""Polynomial fits and their evaluation, against NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.polynomial import Polynomial

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def fit_case(
    what: str, x: np.ndarray, degree: int, target: float, threads: int | None = None
) -> Case:
    y = noisy_sine(x)
    return Case(
        f"{count(len(x))} points, degree {degree}{what}",
        lambda: fc.fit_polynomial(x, y, degree).coef,
        {
            "polyfit": lambda: np.polyfit(x, y, degree),
            "Polynomial.fit": lambda: Polynomial.fit(x, y, degree),
        },
        target,
        threads,
    )


def errors(x: np.ndarray, y: np.ndarray, degree: int, noise: str = "auto") -> np.ndarray:
    return fc.fit_polynomial(x, y, degree, noise=noise).stderr


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 1, 10**6)
    for degree in (1, 2, 3, 5, 7, 9):
        yield fit_case("", x, degree, 100)
    for degree in (1, 3, 9):
        yield fit_case(", one thread", x, degree, 50, threads=1)
    outlier = x.copy()
    outlier[654_321] = 1e6
    for degree in (3, 9):
        yield fit_case(", normal x", rng.normal(0, 1, x.size), degree, 10)
        yield fit_case(", lognormal x", rng.lognormal(0, 1, x.size), degree, 60)
        yield fit_case(", one far outlier", outlier, degree, 10)

    ordered = np.sort(x)
    for degree in (1, 3, 9):
        y = x + rng.normal(0, 0.3, x.size)
        peers = {"Polynomial.fit": partial(Polynomial.fit, x, y, degree)}
        yield Case(
            f"1e6 points with errors, degree {degree}", partial(errors, x, y, degree), peers, 100
        )
        y = ordered + rng.normal(0, 0.3, x.size)
        peers = {"independent": partial(errors, ordered, y, degree, "independent")}
        yield Case(
            f"the same, sorted, degree {degree}",
            partial(errors, ordered, y, degree),
            peers,
            1 / 1.5,
        )

    many = rng.uniform(0, 1, 10**7)
    many_y = noisy_sine(many)
    for degree in (1, 3):
        ours = partial(fc.fit_polynomial, many, many_y, degree, noise="independent")
        yield Case(f"1e7 points, degree {degree}", ours, {"x @ y": lambda: many @ many_y}, 1 / 1.5)

    for n, target in ((1000, 8), (100, 3), (20, 6), (10, 6)):
        for degree in (1, 3, 9):
            yield fit_case("", rng.uniform(0, 1, n), degree, target)

    for degree in (1, 3, 9):
        fit = fc.fit_polynomial(x, noisy_sine(x), degree)
        peers = {"polyval": partial(np.polyval, fit.coef[::-1], x)}
        yield Case(f"evaluating at 1e6 points, degree {degree}", partial(fit, x), peers, 5)


if __name__ == "__main__":
    run(cases())
