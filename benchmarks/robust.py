"""Robust fits, against statsmodels, fastlowess and against the plain fits."""

from collections.abc import Iterator
from functools import partial

import fastlowess
import numpy as np
import statsmodels.api as sm

import fastcurve as fc
from harness import Case, count, noisy_sine, run


def spiked(y: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(2)
    return y + (rng.random(len(y)) < 0.1) * rng.uniform(3, 10, len(y))


def with_rlm(x: np.ndarray, y: np.ndarray) -> object:
    return sm.RLM(y, np.vander(x, 4)).fit()


def with_fastlowess(x: np.ndarray, y: np.ndarray) -> object:
    return fastlowess.Lowess(fraction=0.2, iterations=3).fit(x, y)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(1)
    for n, target in ((100, 5), (10**3, 5), (10**5, 20), (10**6, 2)):
        x = rng.uniform(0, 1, n)
        y = spiked(noisy_sine(x))
        peer = (
            {"RLM": partial(with_rlm, x, y)}
            if n < 10**6
            else {"plain polyfit": partial(np.polyfit, x, y, 3)}
        )
        ours = partial(fc.fit_polynomial, x, y, 3, robust=True)
        yield Case(f"robust cubic, {count(n)} points", ours, peer, target)

    for n in (10**3, 10**5):
        lowess = partial(sm.nonparametric.lowess, y[:n], x[:n], delta=0.01)
        ours = partial(fc.fit_spline, x[:n], y[:n], robust=True)
        yield Case(f"robust spline, {count(n)} points", ours, {"lowess": lowess}, 2)

    for n, target in ((200, 1), (10**3, 1), (10**5, 2)):
        even = np.linspace(0, 1, n)
        data = even, spiked(noisy_sine(even))
        ours = partial(fc.fit_spline, *data, edf=10, robust=True)
        peer = {"fastlowess": partial(with_fastlowess, *data)}
        yield Case(f"robust spline with given edf, {count(n)} points", ours, peer, target)

    bent = spiked(
        np.interp(x, [0, 0.2, 0.45, 0.7, 1], [0, 5, 2, 7, 4]) + rng.normal(0, 0.2, len(x))
    )
    for name, plain in (
        ("spline", partial(fc.fit_spline, x, y)),
        ("4 segments", partial(fc.fit_segments, x, bent, 4)),
    ):
        yield Case(
            f"robust {name}, 1e6 points",
            partial(plain, robust=True),
            {"our plain fit": plain},
            1 / 20,
        )


if __name__ == "__main__":
    run(cases())
