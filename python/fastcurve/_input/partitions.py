"""One fit's data as Dask partitions: each becomes a small summary, and those merge in a tree."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._extras import needs
from .arrays import Array, column
from .axis import NUMBERS, Axis, TimeAxis, axis_from_state
from .dates import read_x
from .rows import Data, NanPolicy, omits_nan, prepare, refuse_both, used_rows

with needs("dask"):
    import dask
    import dask.array as da
    from dask.delayed import Delayed
    from dask.highlevelgraph import HighLevelGraph

Summary = TypeVar("Summary")

# Merging is cheap beside scheduling a task, so each task merges many.
_FAN_IN = 16


class Partitions:
    """A fit's data arguments, paired by position.

    If x holds dates, making this takes a pass over the data, to find the `axis` that all share.
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        weights: Any = None,
        sigma: Any = None,
        nan_policy: NanPolicy = "raise",
        time_unit: Any = None,
    ) -> None:
        omits_nan(nan_policy)
        refuse_both(weights, sigma)
        self._options: dict[str, Any] = {"nan_policy": nan_policy, "time_unit": time_unit}
        self._columns = {"x": _lazy(x, "x"), "y": _lazy(y, "y")}
        for name, values in (("weights", weights), ("sigma", sigma)):
            if not dask.is_dask_collection(values) and np.ndim(values) == 0:
                self._options[name] = values
            else:
                self._columns[name] = _lazy(values, name)

        self.axis: Axis = NUMBERS
        if self._columns["x"].dtype.kind in "mMO":
            ends = self._run(partial(_time_span, self._options), _joint_span)
            if ends is not None:
                self.axis = TimeAxis.spanning(ends, time_unit)

    def reduce(
        self, summarise: Callable[[Data], Summary], merge: Callable[[list[Summary]], Summary]
    ) -> Summary:
        """Return the merged summaries of all partitions, in one pass on the active scheduler.

        `summarise` gets a partition, perhaps an empty one, with x as the numbers of `axis`. `merge`
        gets neighbours in order, and must not change them: a task may run twice. Both functions
        and the summaries must pickle.
        """
        return self._run(partial(_prepared, summarise, self._options, self.axis.state()), merge)

    def _run(self, work: Callable[..., Summary], merge: Callable[[list[Any]], Summary]) -> Summary:
        try:
            return _merge_tree(_map(work, self._columns), merge)
        except _UnevenError:
            # Counting the rows costs a pass, which columns of one table never need.
            self._columns = {name: _counted(values) for name, values in self._columns.items()}
            return _merge_tree(_map(work, self._columns), merge)


class _UnevenError(ValueError):
    """The columns are not cut at the same rows."""


def _lazy(values: Any, name: str) -> Any:
    """Return a one-dimensional Dask array or series."""
    if not dask.is_dask_collection(values):
        array, mask = read_x(values, name)
        array = column(array if mask is None else np.ma.array(array, mask=mask), name)
        return da.from_array(array, chunks="auto" if array.dtype != object else -1, name=False)
    if isinstance(getattr(values, "data", None), da.Array):  # inside an xarray.DataArray
        values = values.data
    if isinstance(values, da.Array):
        return column(values, name)
    if not hasattr(type(values), "to_dask_array") or values.ndim != 1:
        raise TypeError(f"{name} must be a Dask array or series, got {type(values).__name__}")
    return values


def _counted(values: Any) -> Any:
    """Return an array whose chunks have known lengths."""
    array = values.copy() if isinstance(values, da.Array) else values.to_dask_array()
    return array.compute_chunk_sizes() if np.isnan(array.size) else array


def _map(work: Callable[..., Any], columns: dict[str, Any]) -> list[Any]:
    """Return work(**partition) for each partition, delayed.

    Mapping over all the columns at once lets Dask fuse the work with reading or making them.
    """
    task = partial(_on_partition, work, list(columns))
    parts = list(columns.values())
    arrays = [isinstance(part, da.Array) for part in parts]
    if all(arrays) and not any(np.isnan(part.size) for part in parts):
        parts = _cut_alike(columns)
    elif any(arrays) != all(arrays) or len({part.npartitions for part in parts}) > 1:
        raise _UnevenError
    if not any(arrays):
        options = {"align_dataframes": False, "transform_divisions": False}
        meta = {"meta": (None, object), "enforce_metadata": False}
        return list(parts[0].map_partitions(task, *parts[1:], **options, **meta).to_delayed())
    chunks = ((1,) * parts[0].npartitions,)
    mapped = da.map_blocks(task, *parts, chunks=chunks, meta=np.empty(0, object))
    return _with_sources_fused(list(mapped.to_delayed()))


def _with_sources_fused(partitions: list[Any]) -> list[Any]:
    """Join each task to those that read or make its columns, where no other task needs them.

    Dask joins only chains of its `Task` objects, so x and y would be made on different workers,
    and one of them sent to the other.
    """
    if dask.config.get("optimization.fuse.active", None) is False:
        return partitions
    graph = dict(partitions[0].dask)
    uses = Counter(key for task in graph.values() for key in getattr(task, "dependencies", ()))
    for partition in partitions:
        task = graph[partition.key]
        sources = [
            key
            for key in getattr(task, "dependencies", ())
            if uses[key] == 1 and hasattr(graph.get(key), "func") and not graph[key].dependencies
        ]
        if sources and hasattr(task, "fuse"):
            graph[partition.key] = task.fuse(*map(graph.pop, sources), task, key=partition.key)
    name = f"fused-{partitions[0].key[0]}"
    layers = HighLevelGraph.from_collections(name, graph)
    return [Delayed(partition.key, layers, layer=name) for partition in partitions]


def _cut_alike(columns: dict[str, Any]) -> list[Any]:
    for name, values in columns.items():
        if len(values) != len(columns["x"]):
            raise ValueError(
                f"x and {name} must have the same length, got {len(columns['x'])} and {len(values)}"
            )
    chunks = max(columns.values(), key=lambda values: values.npartitions).chunks
    return [values.rechunk(chunks) for values in columns.values()]


def _on_partition(work: Callable[..., Any], names: list[str], *parts: Any) -> Any:
    if len(set(map(len, parts))) > 1:
        raise _UnevenError("the columns' partitions differ in length")
    try:
        return work(**dict(zip(names, parts, strict=True)))
    except ValueError as error:
        where = " (the index counts within one partition)" if "at index" in str(error) else ""
        raise ValueError(f"{error}{where}") from None


def _prepared(
    summarise: Callable[[Data], Summary], options: dict[str, Any], axis: Any, **columns: Any
) -> Summary:
    known = None if axis is None else axis_from_state(axis)
    return summarise(prepare(**columns, **options, axis=known)[0])


def _merge_tree(level: list[Any], merge: Callable[[list[Any]], Summary]) -> Summary:
    merged = dask.delayed(merge, name="merge-summaries", pure=False)
    while len(level) > 1:
        level = [merged(level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
    result: Summary = level[0].compute()
    return result


def _time_span(options: dict[str, Any], **columns: Any) -> Array | None:
    """Return the earliest and the latest time in use; None if there is none."""
    data, axis = prepare(**columns, **options)
    if axis is NUMBERS:
        return None
    used = data[0][used_rows(data)]
    return (
        None if np.isnan(used).all() else axis.values(np.array([np.nanmin(used), np.nanmax(used)]))
    )


def _joint_span(spans: list[Array | None]) -> Array | None:
    known = [span for span in spans if span is not None]
    return np.sort(np.concatenate(known))[[0, -1]] if known else None
