"""Monotone splines against pyGAM, and cycles against the plain spline. --errors compares errors."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from pygam import LinearGAM, s

import fastcurve as fc
from harness import Case, count, run

CURVES = {
    "increasing": {
        "line": lambda x: x,
        "sigmoid": lambda x: 1 / (1 + np.exp(-20 * (x - 0.5))),
        "flat, then rising": lambda x: 2 * np.maximum(x - 0.5, 0),
        "two steps": lambda x: (np.tanh(40 * (x - 0.3)) + np.tanh(40 * (x - 0.7))) / 4,
        "root": np.sqrt,
        "constant": lambda x: 0 * x,
    },
    "convex": {
        "parabola": lambda x: 4 * (x - 0.5) ** 2,
        "exponential": lambda x: np.exp(5 * (x - 1)),
        "flat, then rising": lambda x: 2 * np.maximum(x - 0.5, 0),
        "trough": lambda x: 16 * np.maximum(np.abs(x - 0.5) - 0.25, 0) ** 2,
    },
}


def with_pygam(x: np.ndarray, y: np.ndarray, shape: str) -> LinearGAM:
    constraint = "monotonic_inc" if shape == "increasing" else shape
    return LinearGAM(s(0, constraints=constraint)).fit(x[:, None], y)


def print_errors(draws: int = 10) -> None:
    """Print our root mean square error over pyGAM's."""
    sizes = (100, 1000, 10**4)
    print(f"| shape | curve | {' | '.join(map(count, sizes))} |\n|---|---|--:|--:|--:|")
    for shape, curves in CURVES.items():
        for name, curve in curves.items():
            squares = np.zeros((2, len(sizes)))
            for (column, n), seed in (
                (size, seed) for size in enumerate(sizes) for seed in range(draws)
            ):
                rng = np.random.default_rng([n, seed])
                x = rng.uniform(0, 1, n)
                y = curve(x) + rng.normal(0, 0.15, n)
                fitted = fc.fit_spline(x, y, shape=shape)(x), with_pygam(x, y, shape).predict(x)
                squares[:, column] += np.mean((fitted - curve(x)) ** 2, axis=1)
            ratios = " | ".join(f"{ratio:.2f}" for ratio in np.sqrt(squares[0] / squares[1]))
            print(f"| {shape} | {name} | {ratios} |", flush=True)


def cases() -> Iterator[Case]:
    for n, target in ((1000, 5), (10**5, 30)):
        rng = np.random.default_rng(n)
        x, noise = np.sort(rng.uniform(0, 1, n)), rng.normal(0, 0.15, n)
        y = CURVES["increasing"]["sigmoid"](x) + noise
        yield Case(
            f"monotone spline, {count(n)} points",
            partial(fc.fit_spline, x, y, shape="increasing"),
            {"pyGAM": partial(with_pygam, x, y, "increasing")},
            target,
        )
        # The plain spline gets one period of the same curve, which is the quickest for it.
        plain = {"our plain spline": partial(fc.fit_spline, x, np.sin(2 * np.pi * x) + noise)}
        cycles = np.sin(40 * np.pi * x) + noise
        for option, values, share in (
            ("period", cycles, 0.5),
            ("season", cycles + np.exp(x), 0.25),
        ):
            ours = partial(fc.fit_spline, x, values, **{option: 0.05})
            yield Case(f"spline with a {option}, {count(n)} points", ours, {**plain}, share)


if __name__ == "__main__":
    print_errors() if "--errors" in sys.argv else run(cases())
