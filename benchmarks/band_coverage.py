"""How often 95% confidence bands hold the truth under real noise, and their width over the ideal.

Usage: ``python benchmarks/band_coverage.py [draws]``. Both figures are means along x.
"""

import sys
from functools import partial

import numpy as np

import fastcurve as fc
from scoreboard_family import NOISES

FITS = {
    "line": partial(fc.fit_polynomial, degree=1),
    "cubic": partial(fc.fit_polynomial, degree=3),
    "spline": partial(fc.fit_spline, edf=8),
}
AT = np.linspace(0.02, 0.98, 25)


def measure(fit: partial, noise: str, size: int, draws: int) -> str:
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, size)
    lower, upper = np.transpose(
        [fit(x, NOISES[noise].observe(rng, x, 0 * x)).confidence_band(AT) for _ in range(draws)],
        (1, 0, 2),
    )
    ideal = 1.96 * np.std(lower + upper, axis=0)
    return f"{np.mean((lower < 0) & (upper > 0)):.0%}, {np.mean((upper - lower) / ideal):.2f}"


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    columns = [(name, size) for name in FITS for size in (500, 5000)]
    print("| noise |", " | ".join(f"{name}, {size:,}" for name, size in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for kind in ("white", "ar0.3", "ar0.6", "ar0.9", "ma5", "ar+white", "uneven"):
        cells = (measure(FITS[name], kind, size, count) for name, size in columns)
        print(f"| {kind} |", " | ".join(cells), "|")
