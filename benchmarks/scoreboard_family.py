"""Seeded data with a known truth: ``draw(curve, design, noise, size, seed)``.

x lies in [0, 1], a curve spans a few units, and the noise has a standard deviation near 0.3.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import signal, stats

Function = Callable[[np.ndarray], np.ndarray]
Generator = np.random.Generator

NOISE_STD = 0.3
SIZES = (10, 30, 100, 300, 1000, 10_000, 100_000)


class Curve(NamedTuple):
    """`degree`, `segments` and `levels` are the right automatic choices, where there is one."""

    value: Function
    least_size: int = 10  # fewer points cannot show it
    degree: int | None = None
    segments: int | None = None
    levels: int | None = None
    formula: str | None = None  # its name among the library's models
    rises: bool = False
    smooth: bool = True


def bell(x: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def spectrum(x: np.ndarray) -> np.ndarray:
    lines = [(0.12, 0.006, 6), (0.3, 0.012, 3), (0.36, 0.005, 9), (0.62, 0.02, 2), (0.8, 0.008, 5)]
    return x + sum(height * bell(x, centre, width) for centre, width, height in lines)


def blocks(x: np.ndarray) -> np.ndarray:
    return np.array([0, 3, 1, -2, 2, 0.0])[np.searchsorted([0.13, 0.27, 0.44, 0.66, 0.81], x)]


def doppler(x: np.ndarray) -> np.ndarray:
    return 4 * np.sqrt(np.abs(x * (1 - x))) * np.sin(2.1 * np.pi / (x + 0.05))


CURVES = {
    "line": Curve(lambda x: 1 + 2 * x, degree=1, segments=1, rises=True),
    "parabola": Curve(lambda x: 8 * (x - 0.4) ** 2, degree=2),
    "sine": Curve(lambda x: np.sin(2 * np.pi * x), formula="sine"),
    "growth": Curve(lambda x: 0.1 * np.exp(4 * x), formula="exponential", rises=True),
    "sigmoid": Curve(lambda x: 1.5 * np.tanh(10 * (x - 0.45)), formula="logistic", rises=True),
    "saturation": Curve(lambda x: 4 * x / (x + 0.05), formula="michaelis_menten", rises=True),
    "peak": Curve(lambda x: 4 * bell(x, 0.4, 0.03), 30, formula="gaussian"),
    "spectrum": Curve(spectrum, 300),
    "bends": Curve(
        lambda x: np.interp(x, [0, 0.3, 0.65, 1], [0, 3, 0.5, 2]), 30, segments=3, smooth=False
    ),
    "step": Curve(lambda x: 3.0 * (x > 0.57), 30, levels=2, rises=True, smooth=False),
    "blocks": Curve(blocks, 100, levels=6, smooth=False),
    "waves": Curve(lambda x: np.sin(12 * np.pi * x), 100, formula="sine"),
    "cycles": Curve(lambda x: 2 * np.sin(200 * np.pi * x), 1000),
    "chirp": Curve(lambda x: 1.5 * np.sin(30 * np.pi * x**2), 300),
    "doppler": Curve(doppler, 300, smooth=False),
}


def gapped(rng: Generator, size: int) -> np.ndarray:
    x = np.linspace(0, 0.75, size)
    return x + 0.1 * (x > 0.15) + 0.15 * (x > 0.6)


def replicated(rng: Generator, size: int) -> np.ndarray:
    places = max(5, size // 5)
    return np.arange(size) * places // size / (places - 1)


DESIGNS: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "even": lambda rng, size: np.linspace(0, 1, size),
    "random": lambda rng, size: np.sort(rng.uniform(0, 1, size)),
    "replicated": replicated,
    "log": lambda rng, size: np.geomspace(1e-3, 1, size),
    "gapped": gapped,
    "duplicated": lambda rng, size: np.linspace(0, 1, size),  # draw() repeats a tenth of the rows
}


@dataclass(frozen=True)
class Noise:
    """Adds ``level(x)`` times a series of variance 1, which is correlated from row to row."""

    series: Callable[[Generator, int], np.ndarray] = Generator.standard_normal
    level: Function = lambda x: np.full_like(x, NOISE_STD)
    series_quantile: Callable[[float], float] | None = stats.norm.ppf
    spoil: Callable[[Generator, np.ndarray], np.ndarray] = lambda rng, y: y

    def observe(self, rng: Generator, x: np.ndarray, curve: np.ndarray) -> np.ndarray:
        return curve + self.level(x) * self.series(rng, len(x))

    def mean(self, curve: np.ndarray) -> np.ndarray:
        return curve


class Rounded(Noise):
    """To steps of about three deviations, so that most neighbours tie."""

    def observe(self, rng, x, curve):
        return np.round(super().observe(rng, x, curve))


class Clipped(Noise):
    CEILING = 1.0

    def observe(self, rng, x, curve):
        return np.minimum(super().observe(rng, x, curve), self.CEILING)

    def mean(self, curve):
        z = (curve - self.CEILING) / NOISE_STD
        return curve - NOISE_STD * (z * stats.norm.cdf(z) + stats.norm.pdf(z))


@dataclass(frozen=True)
class Counts(Noise):
    rate: float = 1.0

    def observe(self, rng, x, curve):
        return rng.poisson(self.mean(curve)).astype(float)

    def mean(self, curve):
        return self.rate * (curve + 2.5)  # every curve stays above -2.5


def autoregressive(correlation: float) -> Callable[[Generator, int], np.ndarray]:
    def series(rng: Generator, size: int) -> np.ndarray:
        shocks = rng.standard_normal(size)
        shocks[1:] *= np.sqrt(1 - correlation**2)
        return signal.lfilter([1], [1, -correlation], shocks)

    return series


def moving_average(rng: Generator, size: int) -> np.ndarray:
    return np.convolve(rng.standard_normal(size + 4), np.ones(5) / np.sqrt(5), "valid")


def wander_on_white(rng: Generator, size: int) -> np.ndarray:
    return (autoregressive(0.9)(rng, size) + rng.standard_normal(size)) / np.sqrt(2)


def tenfold(x: np.ndarray) -> np.ndarray:
    return NOISE_STD * 10 ** (x - 0.6)


def with_outliers(rng: Generator, y: np.ndarray) -> np.ndarray:
    hit = rng.permutation(len(y)) < max(1, len(y) // 20)
    return y + hit * rng.uniform(5, 50, len(y))


def with_sentinels(rng: Generator, y: np.ndarray) -> np.ndarray:
    return np.where(rng.permutation(len(y)) < 0.3 * len(y), -999.0, y)


NOISES = {
    "white": Noise(),
    "ar0.3": Noise(autoregressive(0.3)),
    "ar0.6": Noise(autoregressive(0.6)),
    "ar0.9": Noise(autoregressive(0.9)),
    "ma5": Noise(moving_average),
    "ar+white": Noise(wander_on_white),
    "uneven": Noise(level=tenfold),
    "heavy": Noise(
        lambda rng, size: rng.standard_t(3, size) / np.sqrt(3),
        series_quantile=lambda share: stats.t.ppf(share, 3) / np.sqrt(3),
    ),
    "skewed": Noise(
        lambda rng, size: (rng.gamma(2, size=size) - 2) / np.sqrt(2),
        lambda x: NOISE_STD * (0.5 + x),
        lambda share: (stats.gamma.ppf(share, 2) - 2) / np.sqrt(2),
    ),
    "rounded": Rounded(series_quantile=None),
    "clipped": Clipped(series_quantile=None),
    "counts": Counts(series_quantile=None),
    "zeros": Counts(series_quantile=None, rate=0.08),
    "outliers": Noise(series_quantile=None, spoil=with_outliers),
    "sentinels": Noise(series_quantile=None, spoil=with_sentinels),
}
SPOILED = ("outliers", "sentinels")


@dataclass(frozen=True)
class Sample:
    """Points in ascending x. `clean` is y before outliers replaced some of it."""

    curve: Curve
    noise: Noise
    places: np.ndarray  # x before rows were duplicated
    rows: np.ndarray  # the place of each point
    x: np.ndarray
    y: np.ndarray
    clean: np.ndarray

    def truth(self, x: np.ndarray, order: int = 0) -> np.ndarray:
        """Return the expected y at x, or its derivative of that order."""
        if order == 0:
            return self.noise.mean(self.curve.value(x))
        step = 1e-5
        return (self.truth(x + step, order - 1) - self.truth(x - step, order - 1)) / (2 * step)

    def quantile(self, x: np.ndarray, share: float) -> np.ndarray:
        return self.truth(x) + self.noise.level(x) * self.noise.series_quantile(share)

    def again(self, rng: Generator) -> np.ndarray:
        """Return new y at the same x, without outliers."""
        return self.noise.observe(rng, self.places, self.curve.value(self.places))[self.rows]


def draw(curve: str, design: str = "even", noise: str = "white", size: int = 1000, seed: int = 0):
    """Return the `Sample` of these names, which is the same in every run."""
    rng = np.random.default_rng([zlib.crc32(f"{curve} {design} {noise}".encode()), size, seed])
    copies = size // 10 if design == "duplicated" else 0
    places = DESIGNS[design](rng, size - copies)
    rows = np.sort(np.r_[np.arange(len(places)), rng.integers(len(places), size=copies)])
    shape, scatter = CURVES[curve], NOISES[noise]
    clean = scatter.observe(rng, places, shape.value(places))
    y = scatter.spoil(rng, clean)
    return Sample(shape, scatter, places, rows, places[rows], y[rows], clean[rows])
