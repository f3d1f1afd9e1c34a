"""Group labels of any kind, as integers that the core can sort by counting."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Mask, column, is_null
from ._dates import read_x

# Integers serve as they are while a counter for each one in their range costs little.
_COUNTERS_PER_ROW = 2
_FEW_COUNTERS = 4096


def group_rows(groups: Any, omit_nan: bool) -> tuple[_core.Groups, Array, Mask | None]:
    """Return the rows of each group, the sorted distinct labels, and the rows without a label."""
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
                return rows, rows.labels.astype(labels.dtype), None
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
    return rows, keys[rows.labels], unlabelled if unlabelled.any() else None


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
