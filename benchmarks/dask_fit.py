"""Fits over generated points on a local cluster, against Dask's sum of the same two arrays."""

import argparse
import math
import resource
import sys
import time

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import fastcurve.dask
from harness import duration, ratio

MOST_TIME_RATIO = 1.5
MOST_MEGABYTES = 500


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("points", nargs="?", type=float, default=1e9)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--chunk", type=float, default=4e6)
    arguments = parser.parse_args()
    n, chunk = int(arguments.points), int(arguments.chunk)

    x = da.arange(n, chunks=chunk, dtype=float)
    y = da.random.default_rng(0).random(n, chunks=chunk)
    fits = {
        "polynomial, degree 3": lambda: fastcurve.dask.fit_polynomial(x, y, 3),
        "spline, 200 given knots": lambda: fastcurve.dask.fit_spline(
            x, y, knots=np.linspace(0, n - 1, 202)
        ),
        "spline, default knots": lambda: fastcurve.dask.fit_spline(x, y),
    }
    work = {**fits, "sum": lambda: dask.compute(x.sum(), y.sum())}
    best = dict.fromkeys(work, math.inf)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        fastcurve.dask.fit_polynomial(x[: 4 * chunk], y[: 4 * chunk], 3)  # the workers' imports
        for _ in range(arguments.rounds):
            for name, run in work.items():
                start = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - start)
        peak = max(client.run(peak_megabytes).values())

    print("| fit | points | time | sum | ratio | target | peak of a worker | target |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name in fits:
        print(
            f"| {name} | {n:.0e} | {duration(best[name])} | {duration(best['sum'])} "
            f"| {ratio(best[name] / best['sum'])} | at most {ratio(MOST_TIME_RATIO)} "
            f"| {peak:.0f} MB | under {MOST_MEGABYTES} MB |"
        )


if __name__ == "__main__":
    main()
