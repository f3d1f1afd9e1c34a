"""The results of a batch as columns with a row for each series."""

from functools import cached_property

import numpy as np

from .. import _core
from .._input.arrays import Array, Floats


class Columns:
    """Works each part out when it is first needed."""

    def __init__(self, core: _core.Batch) -> None:
        self._core = core

    @cached_property
    def statistics(self) -> dict[str, Array]:
        return self._core.statistics()

    @cached_property
    def parameters(self) -> Floats:
        return self._core.parameters()

    @cached_property
    def errors_and_freedom(self) -> tuple[Floats, Floats]:
        return self._core.standard_errors()

    @cached_property
    def pvalues(self) -> Floats:
        errors, freedom = self.errors_and_freedom
        with np.errstate(all="ignore"):
            return _core.two_sided_p(
                self.parameters / errors, np.broadcast_to(freedom, errors.shape)
            )

    def reasons(self) -> Array:
        ok = self.statistics["ok"]
        reasons = np.full(len(ok), "", object)
        shared: dict[str, str] = {}  # most are alike, and there may be millions
        for series in np.flatnonzero(~ok).tolist():
            reason = self._core.reason(series)
            reasons[series] = shared.setdefault(reason, reason)
        return reasons

    def table(self, keys: dict[str, Array]) -> dict[str, Array]:
        """Return new arrays. A name that is taken gains an underscore."""
        ok, *statistics = self.statistics.items()
        columns = [*((name, _plain(column)) for name, column in keys.items())]
        columns += [ok, ("reason", self.reasons()), *statistics]
        for k, name in enumerate(self._core.parameter_names):
            errors = self.errors_and_freedom[0]
            columns += [(name, self.parameters[:, k]), (f"{name}_stderr", errors[:, k])]
        table: dict[str, Array] = {}
        for name, column in columns:
            while name in table:
                name += "_"
            table[name] = column.copy()
        return table


def _plain(keys: Array) -> Array:
    """Return keys in a type that both pandas and Polars take."""
    if keys.dtype.kind in "mM":
        unit = np.datetime_data(keys.dtype)
        taken = unit in (("ms", 1), ("us", 1), ("ns", 1)) or keys.dtype == "M8[D]"
        coarse = np.can_cast(keys.dtype, f"{keys.dtype.kind}8[ms]")
        return keys if taken else keys.astype(f"{keys.dtype.kind}8[{'ms' if coarse else 'ns'}]")
    return keys.astype(object) if keys.dtype.kind == "T" else keys
