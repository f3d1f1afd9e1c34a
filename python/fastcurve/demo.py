"""Draw two small fits and time a large one: ``python -m fastcurve.demo [--out DIR]``."""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

import fastcurve as fc
from fastcurve import plot
from fastcurve._extras import needs

with needs("plot"):
    from matplotlib.figure import Figure


def polynomial_picture() -> Figure:
    x = np.linspace(0, 1, 10)
    t = np.sin(2 * np.pi * x) + np.random.default_rng(1).normal(0, 0.2, x.size)
    fit = fc.fit_polynomial(x, t, 3)
    print("Ten noisy points of sin(2 pi x):", repr(fit), sep="\n  ")

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    ax = figure.subplots()
    grid = np.linspace(0, 1, 200)
    ax.plot(grid, np.sin(2 * np.pi * grid), "--", color="C2", label="sin(2πx)")
    plot.curve(fit, x, t, label="degree-3 estimate", ax=ax)
    ax.set_title("Polynomial fit to ten points with noise 0.2")
    return figure


def median_spline_picture() -> Figure:
    x = np.linspace(-10, 10, 100)
    y = 0.2 * x**3 + 0.5 * x**2 - 0.8 * x + 3 + np.random.default_rng(2).normal(0, 8, x.size)
    fit = fc.fit_median_spline(x, y)
    print("100 noisy points of 0.2x^3 + 0.5x^2 - 0.8x + 3:", repr(fit), sep="\n  ")

    figure = Figure(figsize=(9, 7), layout="constrained")
    axes = figure.subplot_mosaic([["curve", "curve"], ["bars", "one"]], height_ratios=[3, 2])
    worst = int(np.argmax(fit.segment_errors(x, y)))
    plot.curve(fit, x, y, label="median spline", ax=axes["curve"])
    plot.segment_errors(fit, x, y, ax=axes["bars"])
    plot.segment_errors(fit, x, y, segment=worst, ax=axes["one"])
    axes["curve"].set_title("Median spline of 0.2x³ + 0.5x² − 0.8x + 3 with noise")
    axes["bars"].set_title("Error of each segment")
    axes["one"].set_title(f"Errors within segment {worst}, the worst")
    return figure


def time_against_numpy() -> None:
    def seconds(work: Callable[[], object], repeat: int) -> float:
        return min(timeit.repeat(work, number=1, repeat=repeat))

    rng = np.random.default_rng(3)
    x = rng.uniform(0, 1, 1_000_000)
    y = np.sin(2 * np.pi * x) + rng.normal(0, 0.2, x.size)
    ours = seconds(lambda: fc.fit_polynomial(x, y, 3).coef, 50)
    theirs = seconds(lambda: np.polyfit(x, y, 3), 3)
    print(
        f"A cubic through 1,000,000 points: fastcurve {ours * 1e3:.2f} ms, "
        f"numpy.polyfit {theirs * 1e3:.1f} ms, {theirs / ours:.0f} times faster"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fastcurve.demo", description=__doc__)
    parser.add_argument(
        "--out", type=Path, default="fastcurve-demo", metavar="DIR", help="default: %(default)s"
    )
    out = parser.parse_args().out
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {out}: {error.strerror}")

    fc.show_config()
    print()
    pictures = {"polynomial.png": polynomial_picture, "median_spline.png": median_spline_picture}
    for name, draw in pictures.items():
        draw().savefig(out / name, dpi=120)
        print(f"  wrote {out / name}\n")
    time_against_numpy()


if __name__ == "__main__":
    main()
