"""The result of a batch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._fits.fit import Fit
from .._input.arrays import Array, Floats, Mask, floats
from .._input.axis import NUMBERS, Axis
from .._output.storage import State, Storable
from .._output.text import Report, Summarised, facts, report, table
from .layout import Layout
from .saving import load_series, series_state
from .table import Columns

_SHOWN_ROWS = 10


class Batch(Storable, Summarised, kind="batch"):
    """The result of `fit_batch`. It is immutable and keeps no reference to the data.

    ``batch[i]`` is the fit of one series. As in `numpy.ndarray.item`, the position is a whole
    index, or one integer that counts through all the series.
    """

    __slots__ = ("__weakref__", "_axis", "_columns", "_core", "_fits", "_layout", "_result")

    def __init__(
        self,
        core: _core.Batch,
        result: type[Fit],
        axis: Axis,
        layout: Layout,
        fits: Sequence[Fit | None] | None = None,
    ) -> None:
        """`fits` are those of the core as Python has them, if they were made there."""
        self._core, self._result, self._axis, self._layout = core, result, axis, layout
        self._fits, self._columns = fits, Columns(core)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of y without `axis`, or that of `keys`."""
        return self._layout.shape

    @property
    def keys(self) -> Array | None:
        """The sorted distinct labels of `groups`, with a field for each of several columns."""
        return None if self._layout.keys is None else self._shaped(self._layout.keys.array)

    @property
    def ok(self) -> Mask:
        """Whether its data determine each series' fit. The others have NaN; `table` says why."""
        return self._statistic("ok")

    @property
    def n(self) -> NDArray[np.int64]:
        """The number of usable points in each series, fitted or not."""
        return self._statistic("n")

    @property
    def rss(self) -> Floats:
        """The weighted residual sum of squares of each series."""
        return self._statistic("rss")

    @property
    def edf(self) -> Floats:
        """The effective degrees of freedom of each fit."""
        return self._statistic("edf")

    @property
    def residual_std(self) -> Floats:
        """The `residual_std` of each fit."""
        return self._statistic("residual_std")

    @property
    def r_squared(self) -> Floats:
        """The `r_squared` of each fit."""
        return self._statistic("r_squared")

    @property
    def parameter_names(self) -> tuple[str, ...]:
        """The names that any of the fits gives its parameters, in the order of `coef`."""
        return tuple(self._core.parameter_names)

    @property
    def coef(self) -> Floats:
        """The parameters, of shape ``(*shape, count)``, if every fit has the same ones."""
        return self._shaped(self._with_parameters("coef").parameters)

    @property
    def stderr(self) -> Floats:
        """The standard errors of `coef`."""
        return self._shaped(self._with_parameters("stderr").errors_and_freedom[0])

    @property
    def pvalues(self) -> Floats:
        """The two-sided p-values of `coef`, against zero."""
        return self._shaped(self._with_parameters("pvalues").pvalues)

    @property
    def origin(self) -> Any:
        """The earliest date that any series uses, or a zero duration; None if x held numbers."""
        return self._axis.origin

    @property
    def time_unit(self) -> Any:
        """The duration that counts as 1 in x; None if x held numbers."""
        return self._axis.time_unit

    def __call__(self, x: ArrayLike) -> Floats:
        """Return every curve at every x, of shape ``(*shape, *x.shape)``. See also `fitted`."""
        at = self._axis.numbers(x)
        return self._core.evaluate(at).reshape(self.shape + at.shape)

    def fitted(self, x: ArrayLike, *, groups: Any = None) -> Floats:
        """Return the curves' values, laid out as the y that was fitted.

        x is shared, or differs from series to series, and may have any length along `axis`. A batch
        of groups needs each row's label in `groups`, and gives one number for each row.

        Examples
        --------
        >>> import fastcurve as fc
        >>> batch = fc.fit_batch(fc.fit_polynomial, [0, 1, 2], [[1, 5], [3, 4], [5, 3]], 1)
        >>> batch.fitted([0, 1, 10])
        array([[ 1.,  5.],
               [ 3.,  4.],
               [21., -5.]])
        """
        return self._layout.values(self._core, self._axis.numbers(x), groups)

    def residuals(self, x: ArrayLike, y: ArrayLike, *, groups: Any = None) -> Floats:
        """Return ``y - fitted(x)``, with NaN where either is missing or masked."""
        values, observed = self.fitted(x, groups=groups), floats(y, "y")
        if groups is not None and observed.shape == (len(values), 1):
            observed = observed[:, 0]
        if observed.shape != values.shape:
            raise ValueError(f"y must have the shape {values.shape}, got {observed.shape}")
        with np.errstate(all="ignore"):
            return np.subtract(observed, values, out=values)

    def get(self, key: Any) -> Any:
        """Return the fit of one label, or of a tuple of labels; without groups, of a position."""
        keys = self._layout.keys
        return self[key] if keys is None else self._checked_fit(keys.find(key), repr(key))

    def table(self) -> dict[str, Array]:
        """Return columns with a row for each series, for a `DataFrame` of pandas or Polars.

        They are the keys or positions, ``ok``, ``reason``, the statistics, and each parameter with
        its ``_stderr``: NaN where a fit has no such parameter.
        """
        return self._columns.table(self._layout.labels(np.arange(len(self))))

    def summary(self) -> Report:
        """Return the first and last rows of `table`, for printing."""
        half, size, ok = _SHOWN_ROWS // 2, len(self), self.ok.reshape(-1)
        rows = (
            [*range(size)] if size <= _SHOWN_ROWS else [*range(half + 1), *range(size - half, size)]
        )
        few = _core.Batch(  # the errors of all may take a while
            [self._core.fit(row) if ok[row] else None for row in rows],
            [self._core.reason(row) for row in rows],
            self.n.reshape(-1)[rows].tolist(),
            self.parameter_names,
        )
        columns = Columns(few).table(self._layout.labels(np.array(rows, int)))
        shown = {
            name: column
            for name, column in columns.items()
            if name not in ("reason", "rss") or name in self._layout.names
        }
        head = self._traits()
        if self._axis is not NUMBERS:
            head.update(origin=self.origin, time_unit=self._axis.unit_text)
        note = (
            "" if ok.all() else f"The first that is not ok: {self._core.reason(int(ok.argmin()))}."
        )
        return report([facts(type(self).__name__, head), table(shown, 5, _SHOWN_ROWS), note])

    def to_json(self) -> str:
        """Return strict JSON for `fastcurve.from_json`. Labels such as intervals become text."""
        keys = self._layout.keys
        layout = replace(self._layout, keys=keys and keys.for_json())
        return Storable.to_json(
            type(self)(self._core, self._result, self._axis, layout, self._fits)
        )

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, position: int | tuple[int, ...]) -> Any:
        return self._checked_fit(self._layout.find(position), position)

    def __repr__(self) -> str:
        traits = ", ".join(f"{name}={value}" for name, value in self._traits().items())
        return f"{type(self).__name__}({traits})"

    def _traits(self) -> dict[str, Any]:
        ok = f"{np.count_nonzero(self.ok)} of {len(self)}"
        return {"kind": self._result._kind, "shape": self.shape, "ok": ok}

    def _fit(self, series: int) -> Any:
        if self._fits is not None:
            return self._fits[series]
        return self._result(self._core.fit(series), self._axis)

    def _checked_fit(self, series: int, name: object) -> Any:
        if reason := self._core.reason(series):
            raise ValueError(f"series {name} has no fit: {reason}; check batch.ok first")
        return self._fit(series)

    def _shaped(self, column: Array) -> Array:
        view = column.reshape(self.shape + column.shape[1:])
        view.flags.writeable = False
        return view

    def _statistic(self, name: str) -> Array:
        return self._shaped(self._columns.statistics[name])

    def _with_parameters(self, name: str) -> Columns:
        if not self._core.parameter_names:
            raise AttributeError(f"this batch has no {name}, as none of its fits names parameters")
        if not self._core.has_common_parameters:
            raise AttributeError(
                f"this batch has no {name}, as its fits differ in their parameters; use table()"
            )
        return self._columns

    def _state(self) -> State:
        fits = (self._fit(series) if ok else None for series, ok in enumerate(self.ok.flat))
        return {
            "axis": self._axis.state(),
            **self._layout.state(),
            **series_state(self._core, self._result, fits, self.n),
        }

    @classmethod
    def _from_state(cls, state: State) -> "Batch":
        layout = Layout.from_state(state)
        core, result, axis, fits = load_series(state, math.prod(layout.shape))
        return cls(core, result, axis, layout, fits)
