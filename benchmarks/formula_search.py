"""How often `fit_model`, with no start, reaches the minimum that MINPACK finds from the truth.

python benchmarks/formula_search.py --draws 200 [--family gaussian sine]
"""

import argparse
import time

import numpy as np

import fastcurve as fc
from formula_families import FAMILIES, draw, least_rss


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--family", nargs="+", default=list(FAMILIES), choices=list(FAMILIES))
    options = parser.parse_args()
    print(f"{'family':20}reached  median ms  missed: seed (excess in variances)")
    for family in options.family:
        misses, times = [], []
        for seed in range(options.seed, options.seed + options.draws):
            case = draw(family, seed)
            begin = time.process_time()
            try:
                rss = fc.fit_model(case.x, case.y, case.model, noise="independent").rss
            except ValueError:
                rss = np.inf
            times.append(time.process_time() - begin)
            if (excess := rss / least_rss(case) - 1) > 1e-6:
                misses.append(f"{seed} ({excess * len(case.x):.2g})")
        share = 1 - len(misses) / options.draws
        print(f"{family:20}{share:7.1%}{1e3 * np.median(times):11.2f}  {', '.join(misses[:6])}")


if __name__ == "__main__":
    main()
