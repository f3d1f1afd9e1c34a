"""How much wider than Student's t the profile interval of a bend must be.

For a line with one bend, of each strength, this finds in plain NumPy the 95% point of the rise in
RSS at the true breakpoint. Its root over t is the widening that a 95% interval needs. `share` is
the median part of the range of x that the interval for t covers, which is what the library goes by.
"""

import numpy as np
from scipy import stats

import fastcurve as fc

DRAWS = 2000
FITS = 500
BEND = 0.4


def row(n: int, strength: float) -> str:
    """`strength` is the change in slope over its standard error for a known breakpoint."""
    x = np.linspace(0, 1, n)
    places = np.r_[BEND, np.linspace(x[4], x[-5], 400)]
    line = np.linalg.qr(np.c_[np.ones(n), x])[0]
    hinges = np.maximum(x[:, None] - places, 0)
    hinges -= line @ (line.T @ hinges)
    hinges /= np.linalg.norm(hinges, axis=0)
    y = strength * hinges[:, 0] + np.random.default_rng(n).normal(size=(DRAWS, n))
    rss = (np.sum(y**2, axis=1) - np.sum((y @ line) ** 2, axis=1))[:, None] - (y @ hinges) ** 2
    least = rss.min(axis=1, keepdims=True)
    errors = np.sqrt((rss - least) / (least / (n - 4))) / stats.t.ppf(0.975, n - 4)
    inside = np.where(errors <= 1, places, np.nan)
    share = np.median(np.nanmax(inside, axis=1) - np.nanmin(inside, axis=1))
    fits = (fc.fit_segments(x, series, 2, noise="independent") for series in y[:FITS])
    lower, upper = np.transpose([fit.breakpoint_intervals()[0] for fit in fits])
    return (
        f"| {n} | {strength} | {share:.2f} | {np.mean(errors[:, 0] <= 1):.1%} "
        f"| {np.quantile(errors[:, 0], 0.95) - 1:+.0%} "
        f"| {np.mean((lower <= BEND) & (upper >= BEND)):.1%} |"
    )


if __name__ == "__main__":
    print("| points | strength | share | t covers | widening needed | fastcurve covers |")
    print("|--:|--:|--:|--:|--:|--:|")
    for n in (50, 500):
        for strength in (1, 2, 3, 4, 6, 10, 20):
            print(row(n, strength), flush=True)
