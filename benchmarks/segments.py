"""Segments, against pwlf on small input and against a cubic spline's one pass on large."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pwlf

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def zigzag(x: np.ndarray, segments: int) -> np.ndarray:
    rng = np.random.default_rng(segments)
    inner = (np.arange(1, segments) + rng.uniform(-0.3, 0.3, segments - 1)) / segments
    line = np.interp(x, [0, *inner, 1], np.arange(segments + 1) % 2)
    return line + rng.normal(0, 0.1, len(x))


def with_pwlf(x: np.ndarray, y: np.ndarray, segments: int) -> np.ndarray:
    return pwlf.PiecewiseLinFit(x, y, seed=1).fit(segments)


def large_data(rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    even, skewed = rng.uniform(0, 1, 10**6), rng.lognormal(0, 1, 10**6)
    for order, arrange in (("sorted", np.sort), ("shuffled", np.asarray)):
        x = arrange(even)
        yield f"5 bends, {order}", x, zigzag(x, 6)
        yield f"a line, {order}", x, x + rng.normal(0, 0.1, len(x))
        yield f"a sine, {order}", x, noisy_sine(x)
        for segments in (30, 60, 90):
            yield f"{segments - 1} bends, {order}", x, zigzag(x, segments)
        x = arrange(skewed)
        yield f"lognormal x, {order}", x, zigzag(x / 10, 6)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    for n, segments, target in ((100, 2, 2), (100, 4, 2), (1000, 3, 500), (1000, 6, 500)):
        x = rng.uniform(0, 1, n)
        arguments = x, zigzag(x, segments), segments
        yield Case(
            f"{segments} segments, {count(n)} points",
            partial(fc.fit_segments, *arguments),
            {"pwlf": partial(with_pwlf, *arguments)},
            target,
        )
    for name, x, y in large_data(rng):
        knots = np.quantile(x, np.linspace(0, 1, 202)[1:-1])
        cubic = partial(fc.fit_spline, x, y, knots=knots, smoothing=0)
        for wanted, slower in ((6, 3), ("auto", 10)):
            yield Case(
                f"{wanted} segments, 1e6 points, {name}",
                partial(fc.fit_segments, x, y, wanted),
                {"fit_spline, 200 given knots": cubic},
                1 / slower,
            )


if __name__ == "__main__":
    run(cases())
