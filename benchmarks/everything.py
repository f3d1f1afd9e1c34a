"""Time every public function, option and method against the fastest peer for its job."""

import argparse
import importlib
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import everything_batches
import everything_fits
import everything_growth
import everything_methods
from everything_inputs import Job
from everything_report import table, write_plot, write_table
from harness import (
    Case,
    Pace,
    Result,
    command_line,
    count,
    is_selected,
    measure,
)

TARGET = 2
SIZES = (10, 10**3, 10**5, 10**7)
SCRIPTS = (
    *("polynomial", "uncertainty", "polyfit", "batch"),
    *("median_spline", "spline", "segments", "robust"),
    *("shapes", "quantiles", "formula"),
)
PARTS = ("jobs", "capped", "growth", "targets", "cpp")


def all_jobs(words: list[str]) -> list[Job]:
    topics = everything_fits, everything_methods, everything_batches
    return [job for topic in topics for job in topic.jobs() if is_selected(job.name, words)]


def timed(case: Case, pace: Pace, progress: str) -> Result:
    result = measure(case, pace)
    print(progress, result.row(), file=sys.stderr, flush=True)
    return result


def time_jobs(words: list[str], sizes: list[int], pace: Pace, suffix: str = "") -> list[Result]:
    jobs = all_jobs(words)
    plan = [(job, n) for n in sizes for job in jobs if job.least <= n <= job.most]
    return [
        timed(
            Case(f"{job.name}{suffix}, n = {count(n)}", *job.make(n), TARGET, job.threads),
            pace,
            f"[{index}/{len(plan)}]",
        )
        for index, (job, n) in enumerate(plan, 1)
    ]


def time_capped(words: list[str], sizes: list[int], pace: Pace, cap: str) -> list[Result]:
    """Time the jobs on plain input in a new process, as the cap is read at import."""
    with (
        mock.patch.dict(os.environ, FASTCURVE_SIMD=cap),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(time_jobs, [*words, "float64"], sizes, pace, f", {cap}").result()


def time_targets(words: list[str], pace: Pace) -> list[Result]:
    return [
        timed(case, pace, f"[{script}]")
        for script in SCRIPTS
        for case in importlib.import_module(script).cases()
        if is_selected(case.name, words)
    ]


def time_cpp(folder: Path) -> str:
    source = Path(__file__).parent / "cpp"
    subprocess.run(["cmake", "-S", source, "-B", folder], check=True, stdout=sys.stderr)
    subprocess.run(["cmake", "--build", folder], check=True, stdout=sys.stderr)
    return subprocess.check_output([folder.resolve() / "timings"], encoding="utf-8").strip()


def read_arguments() -> argparse.Namespace:
    parser = command_line(__doc__)
    parser.add_argument("--out", type=Path, help="a folder for timings.md and timings.png")
    parser.add_argument("--sizes", nargs="+", type=lambda text: int(float(text)), default=SIZES)
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=(*PARTS, "all"),
        default=PARTS[:2],
        help="jobs; some with a capped instruction set; growth from 1e6 to 1e7 points; the other "
        "scripts' targets; the C++ benchmark, built in --out. Default: the first two",
    )
    parser.add_argument("--cap", choices=("baseline", "avx2"), default="baseline")
    return parser.parse_args()


def main() -> None:
    arguments = read_arguments()
    words, sizes, pace, out = arguments.words, arguments.sizes, arguments.pace, arguments.out
    parts = PARTS if "all" in arguments.parts else arguments.parts
    if out:
        out.mkdir(parents=True, exist_ok=True)

    results = time_jobs(words, sizes, pace) if "jobs" in parts else []
    if "capped" in parts:
        results += time_capped(words, sizes, pace, arguments.cap)
    targets = time_targets(words, pace) if "targets" in parts else []
    missed = [result for result in results + targets if result.missed]
    missed.sort(key=lambda result: result.ratio / result.target)
    sections = {f"Missed: {len(missed)} of {len(results + targets)}": table(missed)}
    if results:
        sections["Every job"] = table(results)
    if targets:
        sections["Targets"] = table(targets)
    if "growth" in parts:
        more = [job for job in everything_growth.jobs() if is_selected(job.name, words)]
        sections["Growth"] = everything_growth.growth_table(all_jobs(words) + more, pace)
    if "cpp" in parts:
        sections["C++"] = time_cpp((out or Path("build")) / "benchmark")

    for title, body in sections.items():
        if title not in ("Every job", "Targets"):  # the progress has shown these
            print(f"\n## {title}\n\n{body}")
    if out:
        write_table(sections, out / "timings.md")
        if results:
            write_plot(results, TARGET, out / "timings.png")


if __name__ == "__main__":
    main()
