"""Times fastcurve against its peers, in turns, so that both meet the same machine."""

import argparse
import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

import fastcurve as fc

Work = Callable[[], object]

ROUNDS = 3
SECONDS_PER_TURN = 0.08
SECONDS_PER_SAMPLE = 0.002  # quick calls are timed in batches of about this length
# After a call, BLAS threads spin for a while, which would take a core from whatever is timed next.
SECONDS_TO_SETTLE = 0.15


@dataclass
class Case:
    """`target` is the least acceptable ratio of the fastest peer's time to ours."""

    name: str
    ours: Work
    peers: dict[str, Work]
    target: float
    threads: int | None = None


def best_time(work: Work) -> float:
    """Return the least seconds per call in one turn."""
    best, calls = math.inf, 1
    deadline = time.perf_counter() + SECONDS_PER_TURN
    while True:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        end = time.perf_counter()
        best = min(best, (end - start) / calls)
        calls = max(1, int(SECONDS_PER_SAMPLE / best))
        if end > deadline:
            return best


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    before = fc.get_num_threads()
    fc.set_num_threads(count or before)
    yield
    fc.set_num_threads(before)


def measure(case: Case) -> tuple[float, str, float]:
    """Return our time, and the name and time of the fastest peer."""
    ours, peers = math.inf, dict.fromkeys(case.peers, math.inf)
    with threads(case.threads), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the peers' warnings of poor conditioning
        for _ in range(ROUNDS):
            time.sleep(SECONDS_TO_SETTLE)
            ours = min(ours, best_time(case.ours))
            for name, work in case.peers.items():
                peers[name] = min(peers[name], best_time(work))
    fastest = min(peers, key=peers.__getitem__)
    return ours, fastest, peers[fastest]


def duration(seconds: float) -> str:
    unit, size = ("µs", 1e-6) if seconds < 1e-3 else ("ms", 1e-3) if seconds < 1 else ("s", 1)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def ratio(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}×"


def count(n: int) -> str:
    return str(n) if n < 1000 else f"{n:.0e}".replace("e+0", "e")


def noisy_sine(x: np.ndarray, seed: int = 0) -> np.ndarray:
    return np.sin(6 * x) + np.random.default_rng(seed).normal(0, 0.2, x.shape)


def run(cases: Iterable[Case]) -> None:
    """Print a Markdown table of the cases that the command line selects."""
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", help="run only the cases whose names hold all of these")
    words = parser.parse_args().words
    print(
        "| work | fastcurve | fastest peer | its time | ratio | target |\n|---|--:|---|--:|--:|--:|"
    )
    for case in cases:
        if all(word in case.name for word in words):
            ours, peer, theirs = measure(case)
            missed = "" if theirs / ours >= case.target else ", missed"
            print(
                f"| {case.name} | {duration(ours)} | {peer} | {duration(theirs)} "
                f"| {ratio(theirs / ours)} | {ratio(case.target)}{missed} |",
                flush=True,
            )
