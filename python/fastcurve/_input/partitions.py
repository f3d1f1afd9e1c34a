"""One fit's data as Dask partitions: each becomes a small summary, and those merge in a tree."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._extras import needs
from .arrays import Array, is_single
from .axis import NUMBERS, Axis, TimeAxis, axis_from_state
from .dates import read_x
from .pairing import Columns, UnevenError, is_lazy
from .rows import Data, NanPolicy, omits_nan, prepare, refuse_both, used_rows

with needs("dask"):
    import dask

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
        columns = {"x": x, "y": y}
        for name, values in (("weights", weights), ("sigma", sigma)):
            if values is None or (not is_lazy(values) and is_single(values, name)):
                self._options[name] = values
            else:
                columns[name] = values
        self._columns = Columns(columns)

        self.axis: Axis = NUMBERS
        if self._columns.x_kind in "mMO":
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
        task = partial(_on_partition, work, self._columns.names)
        try:
            return _merge_tree(self._columns.map(task), merge)
        except UnevenError:
            # Counting the rows costs a pass, which columns of one table never need.
            self._columns.count_rows()
            return _merge_tree(self._columns.map(task), merge)


def _on_partition(work: Callable[..., Any], names: list[str], *parts: Any) -> Any:
    if len(set(map(len, parts))) > 1:
        raise UnevenError("the columns' partitions differ in length")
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
    if not known:
        return None
    times, _ = read_x([time for span in known for time in span], "x")  # in one resolution
    return np.sort(times)[[0, -1]]
