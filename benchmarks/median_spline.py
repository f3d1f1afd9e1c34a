"""The median spline, against vectorised NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def with_numpy(x: np.ndarray, y: np.ndarray, blocks: int) -> np.ndarray:
    """Return the slopes, for a length that `blocks` divides and no ties."""
    if (x[1:] < x[:-1]).any():
        order = np.argsort(x)
        x, y = x[order], y[order]
    knots = np.median(x.reshape(blocks, -1), axis=1)
    return np.diff(np.median(y.reshape(blocks, -1), axis=1)) / np.diff(knots)


def with_fastcurve(x: np.ndarray, y: np.ndarray, blocks: int) -> np.ndarray:
    return fc.fit_median_spline(x, y, blocks).slopes


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    for n, blocks in ((10**6, 20), (10**6, 1000), (10**4, 20), (100, 20)):
        shuffled = rng.uniform(0, 1, n)
        for order, x, target in (("sorted", np.sort(shuffled), 2), ("shuffled", shuffled, 4)):
            arguments = x, noisy_sine(x), blocks
            yield Case(
                f"median spline, {count(n)} points, {blocks} blocks, {order}",
                partial(with_fastcurve, *arguments),
                {"NumPy": partial(with_numpy, *arguments)},
                target if n == 10**6 else 2,
            )


if __name__ == "__main__":
    run(cases())
