"""Group labels of any kind, as integers that the core can sort by counting."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, Mask, check_integers, column, is_null
from ._dates import read_x
from ._grid import harmless_spread
from ._input import Data, used_rows

# Integers serve as they are while a counter for each one in their range costs little.
_COUNTERS_PER_ROW = 2
_FEW_COUNTERS = 4096


class Labels(NamedTuple):
    rows: _core.Groups
    keys: Array  # the sorted distinct labels
    codes: Array  # an integer for each row; `rows.labels` has those of the keys
    unlabelled: Mask | None


def read_labels(groups: Any, omit_nan: bool) -> Labels:
    if hasattr(groups, "factorize") and groups.dtype.kind not in "iub":
        codes, distinct = groups.factorize()  # pandas hashes text and categories without copies
        keys, ranks = _ranked(np.asarray(distinct))
        codes, masked = np.append(ranks, -1)[codes], None
    else:
        labels, masked = _read(groups)
        if labels.dtype.kind in "iub" and masked is None and labels.size:
            least, most = int(labels.min()), int(labels.max())
            if most - least < _COUNTERS_PER_ROW * labels.size + _FEW_COUNTERS and most < 2**63:
                rows = _core.Groups(labels, least, most - least + 1)
                return Labels(rows, rows.labels.astype(labels.dtype), labels, None)
        keys, codes = _factorize(labels)

    unlabelled = codes < 0
    missing = unlabelled if masked is None else unlabelled & ~masked
    if not omit_nan and missing.any():
        raise ValueError(
            f"groups has a missing label at index {missing.argmax()}; "
            'pass nan_policy="omit" to leave such rows out'
        )
    if masked is not None:
        unlabelled |= masked
        codes[masked] = -1
    rows = _core.Groups(codes, 0, len(keys))
    return Labels(rows, keys[rows.labels], codes, unlabelled if unlabelled.any() else None)


def check_grouped_integers(data: Data, labels: Labels) -> None:
    """Apply `check_integers` to each group, whose range may be far less than the data's."""
    for name, values in (("x", data[0]), ("y", data[1])):
        harmless = harmless_spread(values)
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


def _read(groups: Any) -> tuple[Array, Mask | None]:
    if isinstance(groups, list | tuple) and any(isinstance(label, str) for label in groups):
        mixed = len(set(map(type, groups))) > 1  # NumPy would turn NaN and numbers into text
        groups = np.array(groups, dtype=object if mixed else None)
    labels, masked = read_x(groups, "groups")
    return column(labels, "groups"), None if masked is None else column(masked, "groups")


def _factorize(labels: Array) -> tuple[Array, Array]:
    """Return the sorted distinct labels, and each row's place among them: -1 if it has none."""
    if labels.dtype.kind not in "OUST":
        keys, codes = np.unique(labels, return_inverse=True)
        return keys, np.where(labels != labels, -1, codes)
    # Hashing every row and sorting the few distinct labels is far quicker than sorting the rows.
    entries = labels.tolist()
    try:
        places = dict.fromkeys(entries, -1)
    except TypeError as error:
        raise TypeError(f"groups must hold labels such as integers or text: {error}") from None
    present = [label for label in places if not is_null(label) and label == label]
    keys, ranks = _ranked(np.fromiter(present, labels.dtype, len(present)))
    places.update(zip(present, ranks.tolist(), strict=True))
    return keys, np.fromiter(map(places.__getitem__, entries), np.int64, len(entries))


def _ranked(distinct: Array) -> tuple[Array, Array]:
    try:
        return np.unique(distinct, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"groups must hold labels that can be sorted: {error}") from None
