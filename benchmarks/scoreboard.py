"""How right the fits are: errors, coverage and automatic choices on data with a known truth.

    python benchmarks/scoreboard.py --quick
    python benchmarks/scoreboard.py --kind spline --noise white --by curve --against OLD

Each design is run with the first noise, and each noise with the first design. Real data is read
from the folder that FASTCURVE_REFERENCE_DATA names.
"""

import argparse
import hashlib
import itertools
import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from scoreboard_family import CURVES, DESIGNS, NOISES, SIZES
from scoreboard_kinds import KINDS, real_files
from scoreboard_report import FIELDS, LEGEND, Results, print_kind, print_real

HERE = Path(__file__).parent
CROSS_VALIDATED = ("degree", "spline", "segments", "robust-spline")
DRAWS = 4
FULL_DRAWS_UP_TO = 1000  # larger sizes get fewer draws, unless --draws is given
QUICK = {
    "kind": ["polynomial", "degree", "spline", "segments", "robust-polynomial", "robust-spline"],
    "noise": ["white", "ar0.6", "uneven", "heavy", "rounded", "outliers"],
    "sizes": [100, 1000],
    "draws": 1,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=LEGEND, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    for name, known in {"kind": KINDS, "curve": CURVES, "design": DESIGNS, "noise": NOISES}.items():
        listed = {"choices": known, "default": list(known), "help": ", ".join(known)}
        add(f"--{name}", nargs="+", metavar="NAME", **listed)
    add("--sizes", nargs="+", type=lambda text: int(float(text)), default=SIZES)
    add("--draws", type=int, help="for each cell; kinds with few curves take a multiple")
    add("--seed", type=int, default=0, help="that of the first draw")
    add("--crossed", action="store_true", help="run every design with every noise")
    add("--quick", action="store_true", help="fewer kinds, noises, sizes and draws by default")
    add("--real", choices=["yes", "no", "only"], default="yes", help="cross-validate on real data")
    add("--by", nargs="+", choices=FIELDS, default=["noise"], help="what a row of a table is")
    add("--worst", type=int, default=3, help="how many of the worst cells to name")
    add("--of", default=sys.executable, help="the version to score, given as for --against")
    add("--against", help="another version: a Python interpreter, or a folder that holds fastcurve")
    add("--cache", type=Path, default=Path.home() / ".cache" / "fastcurve-scoreboard")
    if parser.parse_args().quick:
        parser.set_defaults(**QUICK)
    return parser.parse_args()


def cases(options: argparse.Namespace) -> Iterator[tuple]:
    for kind, noise, design, curve, size in itertools.product(
        options.kind, options.noise, options.design, options.curve, options.sizes
    ):
        paired = options.crossed or design == options.design[0] or noise == options.noise[0]
        if paired and size >= CURVES[curve].least_size and KINDS[kind].suits(CURVES[curve], noise):
            draws = options.draws or DRAWS * min(1, FULL_DRAWS_UP_TO / size)
            for seed in range(math.ceil(draws * KINDS[kind].draws)):
                yield kind, curve, design, noise, size, options.seed + seed


def scores_of(version: str, wanted: list[tuple], cache: Path) -> Results:
    """Run, in that version, the cases that its file in the cache lacks."""
    python, environment = version, dict(os.environ)
    if Path(version).is_dir():
        python, environment["PYTHONPATH"] = sys.executable, version
    locate = "import importlib.util as u; print(u.find_spec('fastcurve').origin)"
    origin = subprocess.check_output([python, "-c", locate], env=environment, text=True)
    package = Path(origin.strip()).parent
    sources = [HERE / "scoreboard_family.py", HERE / "scoreboard_kinds.py"]
    sources += sorted(path for path in package.rglob("*") if path.suffix in (".py", ".so", ".pyd"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    file = cache / f"{digest.hexdigest()[:16]}.jsonl"
    cache.mkdir(parents=True, exist_ok=True)

    def stored() -> Results:
        return {tuple(case): s for case, s in map(json.loads, file.read_text().splitlines())}

    with file.open("a") as output:
        known = stored()
        missing = "".join(f"{json.dumps(case)}\n" for case in wanted if case not in known)
        if missing:
            command = [python, HERE / "scoreboard_kinds.py"]
            run = {"stdout": output, "env": environment, "text": True, "check": True}
            subprocess.run(command, input=missing, **run)
            known = stored()
    return {case: known[case] for case in wanted}


def main() -> None:
    options = parse()
    drawn = [] if options.real == "only" else list(cases(options))
    kinds = [kind for kind in options.kind if kind in CROSS_VALIDATED and options.real != "no"]
    real = list(itertools.product(kinds, real_files()))
    ours = scores_of(options.of, drawn + real, options.cache)
    other = scores_of(options.against, drawn + real, options.cache) if options.against else {}
    for kind, own in itertools.groupby(drawn, key=lambda case: case[0]):
        print_kind(kind, {case: ours[case] for case in own}, other, options.by, options.worst)
    if real:
        print_real({case: ours[case] for case in real}, other)


if __name__ == "__main__":
    main()
