"""Checks that each folder of cpp/src includes only folders that come before it."""

import re
import sys
from pathlib import Path

LAYERS = [
    *("runtime", "simd", "linalg", "rows", "ranks", "summary", "curve", "formula"),
    *("inference", "answers", "drivers/reweighting", "drivers/fitting", "drivers/batch"),
    *("models/polynomial", "models/spline", "models/shapes", "models/segments", "models/formula"),
    *("models/lanes", "models/polyfit"),
]
SOURCES = Path(__file__).resolve().parent.parent / "cpp/src"


def layer(path: str) -> int:
    for index, folder in enumerate(LAYERS):
        if path.startswith(f"{folder}/"):
            return index
    sys.exit(f"{path} is in no folder that .ci/layers.py lists")


faults = [
    f"{name} includes {included}, which comes after it"
    for file in sorted(SOURCES.rglob("*.?pp"))
    for name in [file.relative_to(SOURCES).as_posix()]
    for included in re.findall(r'#include "(?!fastcurve/)(.+)"', file.read_text(encoding="utf-8"))
    if layer(included) > layer(name)
]
sys.exit("\n".join(faults) or None)
