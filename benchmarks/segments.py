"""Segments against pwlf and a cubic spline's one pass, and jumps against change-point finders."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pwlf
import ruptures_rs
from fastcpd.segmentation import detect_mean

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


def with_ruptures(x: np.ndarray, y: np.ndarray) -> list[int]:
    """Return the breaks between separate lines, sought on a grid if the points are many."""
    search = ruptures_rs.Pelt("linear", min_size=5, jump=1 if len(x) <= 1000 else len(x) // 200)
    return search.fit(np.c_[y, x, np.ones_like(x)]).predict(pen=4 * np.log(len(x)))


def jump_cases() -> Iterator[Case]:
    for n, target in ((1000, 1), (10**5, 2)):
        x = np.arange(n) / n
        noise = np.random.default_rng(2).normal(size=n)
        for levels in sorted({1, 5, 50, n // 20}):
            y = 3.0 * (np.arange(n) * levels // n % 2) + noise
            yield Case(
                f"{levels} levels, {count(n)} points",
                partial(fc.fit_segments, x, y, degree=0),
                {"fastcpd": partial(detect_mean, y, cp_only=True)},
                target,
            )
        jumping = 6.0 * (x > 0.3) + 30 * np.maximum(x - 0.65, 0) + noise
        for name, y in (("a jump and a bend", jumping), ("5 bends", 10 * zigzag(x, 6))):
            name = f"lines with jumps, {count(n)} points, {name}"
            ours = partial(fc.fit_segments, x, y, jumps=True)
            yield Case(name, ours, {"joined segments": partial(fc.fit_segments, x, y)}, 1 / 2)
            yield Case(name, ours, {"ruptures-rs": partial(with_ruptures, x, y)}, 5)


def cases() -> Iterator[Case]:
    yield from jump_cases()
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
