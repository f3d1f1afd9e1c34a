"""The labels of a batch's groups, in one column or several."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._input.arrays import Array
from .._input.dates import read_x, tick_length
from .._input.labels import Labels, read_labels
from .._output.storage import State


class Keys:
    """Equally long columns with a row for each group, sorted by the first, then the second, ..."""

    def __init__(self, columns: dict[str, Array]) -> None:
        self.columns = columns

    @cached_property
    def array(self) -> Array:
        """The one column, or a structured array of several."""
        first, *others = self.columns.values()
        if not others:
            return first
        joined = np.empty(
            len(first), [(name, _fixed(keys).dtype) for name, keys in self.columns.items()]
        )
        for name, keys in self.columns.items():
            joined[name] = keys
        return joined

    @cached_property
    def _positions(self) -> dict[tuple[Hashable, ...], int]:
        rows = zip(*map(_comparable, self.columns.values()), strict=True)
        return {row: position for position, row in enumerate(rows)}

    def find(self, key: Any) -> int:
        """Return the position of one label, or of a tuple with one for each column."""
        key = key.item() if isinstance(key, np.void) else key
        whole = isinstance(key, tuple) and (len(self.columns) > 1 or len(key) == 1)
        labels = key if whole else (key,)
        if len(labels) != len(self.columns):
            raise KeyError(f"a key must be a tuple of {list(self.columns)}, got {key!r}")
        position = self._positions.get(tuple(_comparable(_objects([one]))[0] for one in labels))
        if position is None:
            raise KeyError(key)
        return position

    def find_rows(self, groups: Any) -> Array:
        """Return the position of each row's group, and -1 for a row without a label."""
        columns = _columns_of(groups)
        if len(columns) != len(self.columns) or (
            len(columns) > 1 and {*columns} != {*self.columns}
        ):
            raise ValueError(
                f"groups must have the columns {list(self.columns)}, got {list(columns)}"
            )
        labels, keys = read_groups(
            {name: columns[name] for name in self.columns} if len(columns) > 1 else groups, True
        )
        found = [self._positions.get(row, -1) for row in keys._positions]
        if -1 in found:
            unknown = keys.array[found.index(-1)]
            raise ValueError(f"groups holds the label {unknown}, which this batch has not fitted")
        return np.array([*found, -1])[group_of_rows(labels)]

    def for_json(self) -> "Keys":
        """Return keys of which JSON can hold all: other objects become dates, or else text."""
        return Keys({name: _without_objects(keys) for name, keys in self.columns.items()})

    def state(self) -> list[State]:
        return [{"name": name, **_column_state(keys)} for name, keys in self.columns.items()]

    @classmethod
    def from_state(cls, state: list[State], size: int) -> "Keys":
        columns = {str(saved["name"]): _column_from_state(saved) for saved in state}
        if {keys.shape for keys in columns.values()} != {(size,)}:
            raise ValueError(f"it needs {size} keys")
        return cls(columns)


def read_groups(groups: Any, omit_nan: bool) -> tuple[Labels, Keys]:
    """Read one column of labels, or a data frame or dict of several."""
    (name, first), *others = _columns_of(groups).items()
    labels = read_labels(first, omit_nan)
    columns = {name: labels.keys}
    for name, column in others:
        inner = read_labels(column, omit_nan)
        if len(inner.codes) != len(labels.codes):
            raise ValueError(
                f"the columns of groups must have the same length, got {len(labels.codes)} "
                f"and {len(inner.codes)}"
            )
        width, major, minor = max(len(inner.keys), 1), group_of_rows(labels), group_of_rows(inner)
        labels = read_labels(np.ma.array(major * width + minor, mask=(major | minor) < 0), True)
        columns = {earlier: keys[labels.keys // width] for earlier, keys in columns.items()}
        columns[name] = inner.keys[labels.keys % width]
    return labels, Keys(columns)


def group_of_rows(labels: Labels) -> Array:
    """Return each row's position among the keys, and -1 for a row without a label."""
    present = labels.rows.labels
    if len(present) == 0:
        return np.full(len(labels.codes), -1)
    ranks = np.empty(present[-1] - present[0] + 1, np.int64)
    ranks[present - present[0]] = np.arange(len(present))
    found = ranks.take(labels.codes.astype(np.int64) - present[0], mode="clip")
    return found if labels.unlabelled is None else np.where(labels.unlabelled, -1, found)


def _columns_of(groups: Any) -> dict[str, Any]:
    if type(groups) is np.ndarray and groups.dtype.names is None:
        return {"key": groups}
    names: list[Any] | None
    if isinstance(groups, Mapping):
        names = list(groups)
    elif isinstance(groups, np.ndarray):
        names = list(groups.dtype.names or ()) or None
    else:
        kind = type(groups)  # a Series would answer for a label of its index too
        found = (
            getattr(groups, name) for name in ("column_names", "columns") if hasattr(kind, name)
        )
        names = next(map(list, found), None)
    if names is None:
        name = getattr(groups, "name", None)
        return {"key" if name is None or name == "" else str(name): groups}
    if not names or len(set(map(str, names))) < len(names):
        raise ValueError(f"groups needs at least one column, and distinct names, got {names}")
    return {str(name): groups[name] for name in names}


def _objects(labels: list[Any]) -> Array:
    return np.fromiter(labels, object, len(labels))


def _fixed(keys: Array) -> Array:
    return keys.astype(object) if keys.dtype.kind == "T" else keys


def _comparable(keys: Array) -> list[Hashable]:
    """Return labels that are equal whatever container held them, and in whatever unit of time."""
    keys = read_x(keys, "groups")[0]
    if keys.dtype.kind not in "mM":
        return list(keys.tolist())
    length = tick_length(keys.dtype)
    return [(keys.dtype.kind, ticks * length) for ticks in keys.view(np.int64).tolist()]


def _without_objects(keys: Array) -> Array:
    def plain(key: Any) -> Any:
        key = key.item() if isinstance(key, np.number | np.str_) else key
        if isinstance(key, tuple):
            return tuple(map(plain, key))
        return key if isinstance(key, str | int | float) else str(key)

    keys = read_x(keys, "groups")[0] if keys.dtype.kind == "O" else keys
    return _objects(list(map(plain, keys))) if keys.dtype.kind == "O" else keys


def _column_state(keys: Array) -> State:
    kind = keys.dtype.kind
    if kind in "iumM":  # as text, because many JSON readers would round them to doubles
        whole = keys.view(np.int64) if kind in "mM" else keys
        return {"dtype": keys.dtype.name, "labels": list(map(str, whole.tolist()))}
    if kind == "S":
        return {"dtype": "bytes", "labels": [key.decode("latin-1") for key in keys.tolist()]}
    dtype = keys.dtype.name if kind in "bf" else "str" if kind == "U" else "object"
    return {"dtype": dtype, "labels": keys.tolist()}


def _column_from_state(state: State) -> Array:
    name, labels = state["dtype"], list(state["labels"])
    if name == "object":
        return _objects([tuple(key) if type(key) is list else key for key in labels])
    if name in ("str", "bytes"):
        return np.array([key.encode("latin-1") if name == "bytes" else key for key in labels], name)
    dtype = np.dtype(str(name))
    if dtype.kind not in "iumMbf":
        raise ValueError(f"unknown type of keys, {dtype}")
    return np.array(labels if dtype.kind in "bf" else list(map(int, labels)), dtype)
