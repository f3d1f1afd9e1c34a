"""What `everything.py` times: jobs, and the forms in which users hold their data."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from harness import Work, noisy_sine

Contest = tuple[Work, dict[str, Work]]  # our work, and the peers'
Rows = tuple[Any, Any, Any]  # x, y and weights or None, in a form that NumPy and SciPy take

DAY = np.timedelta64(1, "D")


class Job(NamedTuple):
    """`make(n)` builds the data. `most` is the largest n at which the peers finish in seconds."""

    name: str
    make: Callable[[int], Contest]
    most: float = 1e7
    least: int = 0
    threads: int | None = None


@dataclass
class Input:
    """Our arguments, and what a user must do to them for a peer, which counts in its time."""

    x: Any
    y: Any
    options: dict[str, Any] = field(default_factory=dict)
    convert: Callable[[Any, Any], Rows] = lambda x, y: (x, y, None)

    def rows(self) -> Rows:
        return self.convert(self.x, self.y)


@lru_cache(maxsize=2)
def points(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return shuffled x, spread evenly over (0, 1) so that even ten suit any fit, and y."""
    rng = np.random.default_rng(1)
    x = rng.permutation((np.arange(n) + rng.uniform(0.1, 0.9, n)) / n)
    return x, noisy_sine(x)


def tenth(n: int) -> np.ndarray:
    return np.random.default_rng(3).permutation(n) % 10 == 3


def as_arrays(x: Any, y: Any) -> Rows:
    return np.asarray(x), np.asarray(y), None


def in_days(x: Any, y: Any) -> Rows:
    return np.asarray((x - x.min()) / DAY), np.asarray(y), None


def without(dropped: np.ndarray, x: np.ndarray, y: np.ndarray) -> Rows:
    kept = ~dropped
    return x[kept], y[kept], None


def ordered(x: np.ndarray, step: int) -> Input:
    x = np.sort(x)[::step].copy()
    return Input(x, noisy_sine(x))


def dates(x: np.ndarray) -> np.ndarray:
    return np.datetime64("2024-01-01", "ns") + (x * 3e16).astype("timedelta64[ns]")


def datetimes(x: np.ndarray, y: np.ndarray) -> Input:
    def convert(x: list[dt.datetime], y: np.ndarray) -> Rows:
        first = min(x)
        return np.array([(time - first).total_seconds() for time in x]) / 86400, y, None

    return Input(dates(x).astype("datetime64[us]").tolist(), y, {}, convert)


def weighted(x: np.ndarray, y: np.ndarray, name: str) -> Input:
    spread = np.random.default_rng(2).uniform(0.5, 2, len(x))
    return Input(
        x, y, {name: spread}, lambda x, y: (x, y, spread if name == "weights" else spread**-2)
    )


def tied(x: np.ndarray, y: np.ndarray) -> Input:
    levels = min(100, len(x) * 4 // 5)
    return Input(np.floor(x * levels) / levels, y)


FORMS: dict[str, Callable[[np.ndarray, np.ndarray], Input]] = {
    "float64": Input,
    "sorted": lambda x, _: ordered(x, 1),
    "reversed": lambda x, _: ordered(x, -1),
    "heavy ties": tied,
    "float32": lambda x, y: Input(x.astype(np.float32), y.astype(np.float32)),
    "int64": lambda x, y: Input((x * 1e9).astype(np.int64), (y * 1e3).astype(np.int64)),
    "int32": lambda x, y: Input((x * 1e9).astype(np.int32), (y * 1e3).astype(np.int32)),
    "strided": lambda x, y: Input(*np.column_stack([x, y, x]).T[:2]),
    "lists": lambda x, y: Input(x.tolist(), y.tolist(), {}, as_arrays),
    "pandas": lambda x, y: Input(pd.Series(x), pd.Series(y), {}, as_arrays),
    "Polars": lambda x, y: Input(pl.Series(x), pl.Series(y), {}, as_arrays),
    "dates": lambda x, y: Input(dates(x), y, {}, in_days),
    "zoned dates": lambda x, y: Input(
        pd.Series(dates(x)).dt.tz_localize("UTC"), y, {"time_unit": DAY}, in_days
    ),
    "datetime lists": datetimes,
    "gaps": lambda x, y: Input(
        x,
        np.where(tenth(len(x)), np.nan, y),
        {"nan_policy": "omit"},
        lambda x, y: without(np.isnan(y), x, y),
    ),
    "masks": lambda x, y: Input(
        x, np.ma.array(y, mask=tenth(len(x))), {}, lambda x, y: without(y.mask, x, y.data)
    ),
    "weights": lambda x, y: weighted(x, y, "weights"),
    "sigma": lambda x, y: weighted(x, y, "sigma"),
}
WEIGHTED = ("weights", "sigma")
MOST_OBJECTS = 1e5  # beyond this, lists of Python objects only time their own conversion


def form(name: str, n: int) -> Input:
    return FORMS[name](*points(n))
