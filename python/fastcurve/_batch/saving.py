"""The series of a batch in its saved form: the state of each fit, or why there is none."""

from collections.abc import Iterable
from typing import cast

from .. import _core
from .._fits.fit import Fit
from .._input.arrays import Array
from .._input.axis import Axis, axis_from_state
from .._output.storage import State, Storable


def series_state(
    core: _core.Batch, result: type[Fit], fits: Iterable[Fit | None], n: Array
) -> State:
    series = []
    for index, fit in enumerate(fits):
        own = {"reason": core.reason(index), "n": n.item(index)} if fit is None else fit._state()
        own.pop("axis", None)  # which they share
        series.append(own)
    return {"fit_kind": result._kind, "parameter_names": core.parameter_names, "series": series}


def load_series(state: State, size: int) -> tuple[_core.Batch, type[Fit], Axis, list[Fit | None]]:
    result, series = Storable._classes[state["fit_kind"]], state["series"]
    if not issubclass(result, Fit) or len(series) != size:
        raise ValueError(f"it must hold {size} fits")
    shared = {"axis": state["axis"], "version": state["version"]}
    fits = [
        None if "reason" in own else cast(Fit, result._from_state(own | shared)) for own in series
    ]
    n = [own["n"] if fit is None else fit.n for own, fit in zip(series, fits, strict=True)]
    core = joined(fits, [own.get("reason", "") for own in series], n, state["parameter_names"])
    return core, result, axis_from_state(state["axis"]), fits


def joined(
    fits: list[Fit | None], reasons: list[str], n: list[int], names: list[str]
) -> _core.Batch:
    """Return the core's batch of fits that were made one by one."""
    if any(fit is None and not reason for fit, reason in zip(fits, reasons, strict=True)):
        raise ValueError("a series without a fit needs a reason")
    return _core.Batch([None if fit is None else fit._fit for fit in fits], reasons, n, names)
