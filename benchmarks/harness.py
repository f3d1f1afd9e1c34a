"""Times fastcurve against its peers, in turns, so that both meet the same machine."""

import argparse
import itertools
import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fastcurve as fc

Work = Callable[[], object]

SECONDS_PER_SAMPLE = 0.002  # quick calls are timed in batches of about this length
SECONDS_TO_DWARF_SETUP = 0.1  # a first call may be cold, so a quicker one is repeated
# After a call, BLAS threads spin for a while, which would take a core from whatever is timed next.
SECONDS_OF_QUIET = 0.01
MOST_SECONDS_TO_SETTLE = 0.3

HEADER = (
    "| work | fastcurve | fastest peer | its time | ratio | target |\n|---|--:|---|--:|--:|--:|"
)


class Pace(NamedTuple):
    rounds: int
    seconds_per_turn: float


CAREFUL = Pace(3, 0.08)
QUICK = Pace(1, 0.008)


@dataclass
class Case:
    """`target` is the least acceptable ratio of the fastest peer's time to ours."""

    name: str
    ours: Work
    peers: dict[str, Work]
    target: float
    threads: int | None = None


class Result(NamedTuple):
    name: str
    ours: float
    peer: str
    theirs: float
    target: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def missed(self) -> bool:
        return self.ratio < self.target

    def row(self) -> str:
        return (
            f"| {self.name} | {duration(self.ours)} | {self.peer} | {duration(self.theirs)} "
            f"| {ratio(self.ratio)} | {ratio(self.target)}{', missed' if self.missed else ''} |"
        )


def settle() -> None:
    """Wait until no thread of this process is at work."""
    for _ in range(round(MOST_SECONDS_TO_SETTLE / SECONDS_OF_QUIET)):
        before = time.process_time()
        time.sleep(SECONDS_OF_QUIET)
        if time.process_time() - before < 0.1 * SECONDS_OF_QUIET:
            return


def best_time(work: Work, seconds: float) -> float:
    """Return the least seconds per call in one turn."""
    best, calls = math.inf, 1
    deadline = time.perf_counter() + seconds
    for sample in itertools.count():
        start = time.perf_counter()
        for _ in range(calls):
            work()
        end = time.perf_counter()
        best = min(best, (end - start) / calls)
        calls = max(1, int(SECONDS_PER_SAMPLE / best))
        if end > deadline and (sample > 0 or best > SECONDS_TO_DWARF_SETUP):
            break
    return best


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    before = fc.get_num_threads()
    fc.set_num_threads(count or before)
    yield
    fc.set_num_threads(before)


def measure(case: Case, pace: Pace = CAREFUL) -> Result:
    ours, peers = math.inf, dict.fromkeys(case.peers, math.inf)
    with threads(case.threads), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the peers' warnings of poor conditioning
        case.ours()  # an adapter's first call may import for longer than a turn
        for _ in range(pace.rounds):
            settle()
            ours = min(ours, best_time(case.ours, pace.seconds_per_turn))
            for name, work in case.peers.items():
                peers[name] = min(peers[name], best_time(work, pace.seconds_per_turn))
    fastest = min(peers, key=peers.__getitem__)
    return Result(case.name, ours, fastest, peers[fastest], case.target)


def duration(seconds: float) -> str:
    unit, size = ("µs", 1e-6) if seconds < 1e-3 else ("ms", 1e-3) if seconds < 1 else ("s", 1)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def ratio(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}×"


def count(n: int) -> str:
    return str(n) if n < 1000 else f"{n:.0e}".replace("e+0", "e")


def noisy_sine(x: np.ndarray, seed: int = 0) -> np.ndarray:
    return np.sin(6 * x) + np.random.default_rng(seed).normal(0, 0.2, x.shape)


def command_line(description: str | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("words", nargs="*", help="run only the cases whose names hold all of these")
    parser.add_argument(
        "--quick",
        dest="pace",
        action="store_const",
        const=QUICK,
        default=CAREFUL,
        help="one round of short turns",
    )
    return parser


def is_selected(name: str, words: Iterable[str]) -> bool:
    return all(word in name for word in words)


def run(cases: Iterable[Case]) -> None:
    """Print a Markdown table of the cases that the command line selects."""
    arguments = command_line().parse_args()
    print(HEADER)
    for case in cases:
        if is_selected(case.name, arguments.words):
            print(measure(case, arguments.pace).row(), flush=True)
