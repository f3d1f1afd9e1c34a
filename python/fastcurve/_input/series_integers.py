"""`check_integers` for each series of a batch, whose range may be far less than the data's."""

import numpy as np

from .arrays import Array, check_integers, extremes
from .grid import filled, select
from .labels import Labels
from .rows import Data, used_rows


def check_grid_integers(data: Data) -> None:
    if data[0].dtype.kind in "iu":
        _check_each_series(data[0], "x", data)
    if data[1].dtype.kind in "iu":
        _check_each_series(data[1], "y", data)


def check_grouped_integers(data: Data, labels: Labels) -> None:
    for name, values in (("x", data[0]), ("y", data[1])):
        harmless = _harmless_spread(values)
        if harmless == 0 or labels.keys.size == 0:
            continue
        used = used_rows(data)
        values, slots = values[used], labels.codes[used].astype(np.int64) - labels.rows.labels[0]
        ends = np.zeros((2, slots.max(initial=0) + 1), values.dtype)
        ends[:, slots] = values
        np.minimum.at(ends[0], slots, values)
        np.maximum.at(ends[1], slots, values)
        narrow = ((ends[1] - ends[0]).view(np.uint64) <= harmless)[slots]
        values, slots = values[narrow], slots[narrow]
        order = np.argsort(slots)
        for group in np.split(values[order], np.flatnonzero(np.diff(slots[order])) + 1):
            check_integers(group, name)


def _harmless_spread(values: Array) -> float:
    """Return a range beyond which no series of these values can fail `check_integers`."""
    if values.dtype.kind not in "iu" or values.itemsize < 8 or values.size == 0:
        return 0.0
    least, most = extremes(values)
    largest = max(-least, most)
    return 1e6 * float(np.spacing(float(largest))) if largest >= 2**52 else 0.0


def _check_each_series(values: Array, name: str, data: Data) -> None:
    harmless = _harmless_spread(values)
    if harmless == 0 or data[1].size == 0:
        return
    shared = values.size == values.shape[-1]
    if shared and (np.diff(np.unique(values)).view(np.uint64) > harmless).all():
        return
    data = filled(data)
    for index in np.ndindex(data[1].shape[:-1]):
        series = select(data, index)
        used = used_rows(series)
        check_integers((series[0] if name == "x" else series[1])[used], name)
        if shared and isinstance(used, slice):
            return  # every other series has the same values
