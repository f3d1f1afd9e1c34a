"""`fc.polyfit` against `numpy.polyfit`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def case(name: str, target: float, *arguments: object, **options: object) -> Case:
    peer = partial(np.polyfit, *arguments, **options)
    return Case(name, partial(fc.polyfit, *arguments, **options), {"np.polyfit": peer}, target)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    for n, target in ((10**6, 100), (1000, 2), (10, 2)):
        x = rng.uniform(0, 1, n)
        y = noisy_sine(x)
        for degree in (1, 3):
            yield case(f"{count(n)} points, degree {degree}", target, x, y, degree)
        yield case(f"{count(n)} points, degree 3, w", 2, x, y, 3, w=rng.uniform(1, 2, n))
        yield case(f"{count(n)} points, degree 3, cov", 2, x, y, 3, cov=True)
    for n, series, target in (
        (120, 10**5, 20),
        (100, 10**4, 20),
        (1000, 10**4, 20),
        (20, 10**5, 20),
        (10, 2, 2),
    ):
        x = rng.uniform(0, 1, n)
        y = noisy_sine(np.tile(x[:, None], series))
        yield case(f"{count(series)} series of {count(n)} points, degree 3", target, x, y, 3)


if __name__ == "__main__":
    run(cases())
