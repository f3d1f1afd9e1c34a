"""How time and memory grow from 1e6 to 1e7 points. Memory is measured by Linux and glibc."""

import ctypes
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import fastcurve as fc
from everything_inputs import Contest, Job, points
from harness import CAREFUL, Pace, Work, best_time, duration, ratio, settle, threads

SIZES = (10**6, 10**7)
MOST_TIME_GROWTH = 1.5  # times that of reading the data
MOST_MEMORY_GROWTH = 10
PAGE_MB = 2.1  # memory comes in pages of up to this size, which blurs the smaller figure

# Their peers, which the other scripts time, would take minutes at these sizes.
WITHOUT_PEERS = {
    "monotone spline": partial(fc.fit_spline, shape="increasing"),
    "periodic spline": partial(fc.fit_spline, period=0.01),
    "seasonal spline": partial(fc.fit_spline, season=0.01),
    "quantile cubic": partial(fc.fit_polynomial, degree=3, quantile=0.9),
    "quantile spline": partial(fc.fit_spline, quantile=0.9),
    "levels": partial(fc.fit_segments, segments=5, degree=0),
    "segments with jumps": partial(fc.fit_segments, segments=3, jumps=True),
    "sine formula": partial(fc.fit_model, model="sine"),
}


def jobs() -> list[Job]:
    def make(fit: Callable[..., object], n: int) -> Contest:
        return partial(fit, *points(n)), {}

    return [Job(name, partial(make, fit)) for name, fit in WITHOUT_PEERS.items()]


def time_of(work: Work, pace: Pace) -> float:
    work()
    settle()
    return min(best_time(work, pace.seconds_per_turn) for _ in range(pace.rounds))


def megabytes_of(work: Work) -> float:
    """Return by how much one call raises the peak of resident memory, its result included."""

    def peak() -> float:
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return 1024e-6 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])

    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")  # resets the peak
    before = peak()
    work()
    return max(0.0, peak() - before)


def cost(job: Job, n: int, pace: Pace) -> tuple[float, float]:
    work = job.make(n)[0]
    with threads(job.threads):
        return time_of(work, pace), megabytes_of(work)


def growth_table(jobs: list[Job], pace: Pace) -> str:
    # Every row is judged by this one figure, so it is never hurried.
    small, large = (time_of(partial(np.dot, *points(n)), CAREFUL) for n in SIZES)
    most = MOST_TIME_GROWTH * large / small
    lines = [
        f"| work | 1e6 | 1e7 | growth, at most {ratio(most)} | memory at 1e6 | at 1e7 |",
        "|---|--:|--:|--:|--:|--:|",
        f"| x @ y | {duration(small)} | {duration(large)} | {ratio(large / small)} | | |",
    ]
    jobs = [job for job in jobs if job.least < job.most and "lists" not in job.name]
    for index, job in enumerate(jobs, 1):
        (small, less), (large, more) = (cost(job, n, pace) for n in SIZES)
        slow = ", missed" if large / small > most else ""
        big = ", missed" if more > MOST_MEMORY_GROWTH * (less + PAGE_MB) else ""
        lines.append(
            f"| {job.name} | {duration(small)} | {duration(large)} | {ratio(large / small)}{slow} "
            f"| {less:.0f} MB | {more:.0f} MB{big} |"
        )
        print(f"[{index}/{len(jobs)}]", lines[-1], file=sys.stderr, flush=True)
    return "\n".join(lines)
