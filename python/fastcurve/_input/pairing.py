"""Dask columns, paired row by row only where it is certain which rows belong together.

That is so if each column has a fixed order, or if all of them come out of the very same shuffles in
one graph. Partitions then pair if they are equally long, and are cut alike if not.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._extras import needs
from .arrays import column
from .dates import read_x
from .shuffles import shuffles
from .units import without_unit

with needs("dask"):
    import dask
    import dask.array as da
    from dask.delayed import Delayed
    from dask.highlevelgraph import HighLevelGraph

_ONE_FRAME = (
    "put all the columns into one frame before the shuffle, merge or sort, as by "
    "frame.assign(w=...), and pass columns of the result"
)


class UnevenError(ValueError):
    """The columns are not cut at the same rows."""


class Columns:
    """One-dimensional Dask arrays and series by name, the first of which is x."""

    def __init__(self, columns: dict[str, Any]) -> None:
        self.names = list(columns)
        self._parts = [_lazy(values, name) for name, values in columns.items()]
        self.x_kind: str = self._parts[0].dtype.kind
        self._lengths: list[tuple[int, ...]] | None = None
        self._refuse_mixed_orders(self._parts)

        # The optimiser reads and shuffles only what a column needs, and merges its partitions to
        # suit. So it may treat two columns of one frame differently, and then must not be used.
        self._optimised = _optimised_together(self._parts)
        if not any(isinstance(part, da.Array) for part in self._parts):
            cut_apart = _partitioned_alike(self._parts) and not _partitioned_alike(self._optimised)
            if cut_apart or len(set(map(shuffles, self._optimised))) > 1:
                self._optimised = self._parts
        else:
            self._refuse_mixed_orders(self._optimised)

    def map(self, task: Callable[..., Any]) -> list[Any]:
        """Return ``task(*partitions)`` for each run of rows, delayed.

        If this or a task raises `UnevenError`, call `count_rows` and try again.
        """
        if self._lengths is not None:
            return self._map_pieces(task, self._lengths)
        # Mapping over all the columns at once lets Dask fuse the work with reading or making them.
        parts = self._parts
        arrays = [isinstance(part, da.Array) for part in parts]
        if all(arrays) and not any(np.isnan(part.size) for part in parts):
            self._refuse_other_lengths([len(part) for part in parts])
            chunks = max(parts, key=lambda part: part.npartitions).chunks
            parts = [part.rechunk(chunks) for part in parts]
        elif any(arrays) != all(arrays) or not _partitioned_alike(parts):
            raise UnevenError
        if not any(arrays):
            mapped = _map_series(task, parts)
            return _partitions(mapped if self._optimised is parts else mapped.optimize())
        chunks = ((1,) * parts[0].npartitions,)
        mapped = da.map_blocks(task, *parts, chunks=chunks, meta=np.empty(0, object))
        return _with_sources_fused(list(mapped.to_delayed()))

    def count_rows(self) -> None:
        """Find the length of every partition, which no shuffle leaves to chance."""
        lengths = [
            part.chunks[0]
            if isinstance(part, da.Array) and not np.isnan(part.size)
            else tuple(map(dask.delayed(len), _partitions(part)))
            for part in self._optimised
        ]
        self._lengths = list(dask.compute(*lengths))
        self._refuse_other_lengths(list(map(sum, self._lengths)))

    def _map_pieces(self, task: Callable[..., Any], lengths: list[tuple[int, ...]]) -> list[Any]:
        """Cut wherever any column is cut, so that each piece lies in one partition of each."""
        bounds = [np.cumsum([0, *counts]) for counts in lengths]
        cuts = np.unique(np.concatenate(bounds)).tolist()
        partitions = [_partitions(part) for part in self._optimised]
        pieces = []
        for begin, end in zip(cuts, cuts[1:] or cuts, strict=False):
            places = [int(np.searchsorted(at[:-1], begin, "right")) - 1 for at in bounds]
            starts = [begin - int(at[place]) for at, place in zip(bounds, places, strict=True)]
            piece = dask.delayed(partial(_on_piece, task, starts, end - begin), pure=False)
            pieces.append(piece(*(own[i] for own, i in zip(partitions, places, strict=True))))
        return pieces

    def _refuse_mixed_orders(self, parts: list[Any]) -> None:
        of_x, *others = map(shuffles, parts)
        for name, own in zip(self.names[1:], others, strict=True):
            if own != of_x:
                raise ValueError(
                    f"the rows of x and {name} cannot be paired: Dask's shuffles leave rows in no "
                    f"fixed order, and these two do not come out of the same one; {_ONE_FRAME}"
                )

    def _refuse_other_lengths(self, lengths: list[int]) -> None:
        for name, length in zip(self.names, lengths, strict=True):
            if length != lengths[0]:
                raise ValueError(
                    f"x and {name} must have the same length, got {lengths[0]} and {length}"
                )


def is_lazy(values: Any) -> bool:
    return bool(dask.is_dask_collection(values))


def _lazy(values: Any, name: str) -> Any:
    """Return a one-dimensional Dask array or series."""
    if not is_lazy(values):
        array, mask = read_x(values, name)
        array = column(array if mask is None else np.ma.array(array, mask=mask), name)
        return da.from_array(array, chunks="auto" if array.dtype != object else -1, name=False)
    if hasattr(type(values), "dims"):  # an xarray.DataArray
        values = values.data
    values = without_unit(values, name)
    if isinstance(values, da.Array):
        return column(values, name)
    if not hasattr(type(values), "to_dask_array") or values.ndim != 1:
        raise TypeError(f"{name} must be a Dask array or series, got {type(values).__name__}")
    return values


def _partitions(part: Any) -> list[Any]:
    """Like `to_delayed`, which in some releases optimises a series even when told not to."""
    if isinstance(part, da.Array):
        return list(part.to_delayed(optimize_graph=False))
    keys = part.__dask_keys__()
    name = f"delayed-{keys[0][0]}"
    layers = HighLevelGraph.from_collections(name, part.__dask_graph__())
    return [Delayed(key, layers, layer=name) for key in keys]


def _partitioned_alike(parts: list[Any]) -> bool:
    return len({part.npartitions for part in parts}) == 1


def _map_series(task: Callable[..., Any], series: list[Any]) -> Any:
    options = {"align_dataframes": False, "transform_divisions": False}
    meta = {"meta": (None, object), "enforce_metadata": False}
    return series[0].map_partitions(task, *series[1:], **options, **meta)


def _optimised_together(parts: list[Any]) -> list[Any]:
    """Return the series as the optimiser makes them for one task, and the arrays as they are."""
    series = [part for part in parts if not isinstance(part, da.Array)]
    if not series:
        return parts
    planned = iter(_map_series(_on_piece, series).optimize(fuse=False).expr.args)
    return [part if isinstance(part, da.Array) else type(part)(next(planned)) for part in parts]


def _on_piece(task: Callable[..., Any], starts: list[int], length: int, *partitions: Any) -> Any:
    by_position = (getattr(partition, "iloc", partition) for partition in partitions)
    return task(*(rows[at : at + length] for rows, at in zip(by_position, starts, strict=True)))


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
