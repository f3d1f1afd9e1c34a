"""Group labels of any kind, as integers that the core can sort by counting."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .arrays import Array, Mask, column, extremes, series_library
from .containers import Contents, is_null, read, rearranged
from .dates import with_times
from .units import without_unit

# Integers serve as they are while a counter for each one in their range costs little.
_COUNTERS_PER_ROW = 2
_FEW_COUNTERS = 4096
# NumPy converts this many texts in the time that Polars takes to start its queries.
_FEW_POLARS_ROWS = 2000


class Labels(NamedTuple):
    rows: _core.Groups
    keys: Array  # the sorted distinct labels
    codes: Array  # an integer for each row; `rows.labels` has those of the keys
    unlabelled: Mask | None


def read_labels(groups: Any, omit_nan: bool) -> Labels:
    if (numbered := _numbered_by_container(groups)) is not None:
        keys, ranks = _factorize(np.asarray(numbered[1]))
        codes, masked = np.append(ranks, -1)[numbered[0]], None
    else:
        labels, masked, nulls = _read(groups)
        if labels.dtype.kind in "iub" and masked is nulls is None and labels.size:
            least, most = extremes(labels)
            if most - least < _COUNTERS_PER_ROW * labels.size + _FEW_COUNTERS and most < 2**63:
                rows = _core.Groups(labels, least, most - least + 1)
                return Labels(rows, rows.labels.astype(labels.dtype), labels, None)
        keys, codes = _factorize(labels)
        if nulls is not None:
            codes[nulls] = -1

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


def _numbered_by_container(groups: Any) -> tuple[Array, Any] | None:
    """Return codes, -1 for no label, and their labels, if the container can find them itself."""
    if hasattr(groups, "factorize") and groups.dtype.kind not in "iub":
        if hasattr(getattr(groups.dtype, "pyarrow_dtype", None), "index_type"):
            return None  # Arrow's dictionary may hold a null, beside which pandas rounds integers
        held = without_unit(getattr(groups, "array", groups), "groups")
        return (held.codes, held.categories) if hasattr(held, "categories") else held.factorize()
    if (
        series_library(groups) == "polars"
        and str(groups.dtype) == "String"
        and len(groups) > _FEW_POLARS_ROWS
    ):
        import polars

        distinct = groups.unique().drop_nulls()
        codes = groups.cast(polars.Enum(distinct)).to_physical().cast(polars.Int64).fill_null(-1)
        return codes.to_numpy(), np.array(distinct.to_list(), str)
    return None


def _read(groups: Any) -> Contents:
    labels, masked, nulls = rearranged(read(groups, "groups"), lambda part: column(part, "groups"))
    if not labels.dtype.isnative:
        labels = labels.astype(labels.dtype.newbyteorder("="))
    return with_times(labels, "groups"), masked, nulls


def _factorize(labels: Array) -> tuple[Array, Array]:
    """Return the sorted distinct labels, and each row's place among them: -1 if it has none."""
    # Hashing every row and sorting the few distinct labels is far quicker than sorting the rows.
    if labels.dtype.kind not in "OT":
        codes, first_rows = _core.number_labels(np.ascontiguousarray(labels))
        distinct = labels[first_rows]
        keys, ranks = _ranked(distinct)
        return keys, np.where(distinct != distinct, -1, ranks)[codes]
    first_row: dict[Any, int] = {}
    try:
        found = map(first_row.setdefault, labels.tolist(), itertools.count())
        codes = np.fromiter(found, np.int64, len(labels))
    except TypeError as error:
        raise TypeError(f"groups must hold labels such as integers or text: {error}") from None
    present = [row for label, row in first_row.items() if not is_null(label) and label == label]
    places = np.full(len(labels), -1)
    keys, places[present] = _ranked(labels[present])
    return keys, places[codes]


def _ranked(distinct: Array) -> tuple[Array, Array]:
    try:
        return np.unique(distinct, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"groups must hold labels that can be sorted: {error}") from None
