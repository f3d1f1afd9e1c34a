"""Many independent polynomial fits in one call."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._fits.polynomial import PolynomialFit
from .._input.arrays import Array, Floats, Mask, split_mask
from .._input.axis import Axis, axis_from_state
from .._input.grid import prepare_grid
from .._input.labels import read_labels
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, omits_nan, prepare
from .._input.series_integers import check_grid_integers, check_grouped_integers
from .._output.storage import VERSION, refuse_newer

_STORED = (
    *("degree", "ridge", "weighting"),
    *("coef", "stderr", "rss", "n", "route", "curves", "designs", "hard"),
)


class Results:
    """A `_core.Batch` in a pickle."""

    def __init__(self, core: _core.Batch) -> None:
        self.core = core

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self.core, name) for name in _STORED}
        used = self.core.designs_in_use()  # the other rows are uninitialised memory
        return {**state, "designs": (used, self.core.designs[used])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        used, rows = state["designs"]
        designs = np.empty((len(used), rows.shape[1]))
        designs[used] = rows
        self.core = _core.Batch(**{**state, "designs": designs})


class PolynomialBatch:
    """The result of `fit_polynomial_batch`. It is immutable and keeps no reference to the data.

    ``batch[i]`` is the `PolynomialFit` of one series. As in `numpy.ndarray.item`, the position is a
    whole index, or one integer that counts through all the series.
    """

    __slots__ = ("_axis", "_core", "_keys")

    def __init__(self, core: _core.Batch, axis: Axis, keys: Array | None) -> None:
        self._core, self._axis, self._keys = core, axis, keys

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of y without `axis`, or that of `keys`."""
        return tuple(self._core.route.shape)

    @property
    def keys(self) -> Array | None:
        """The sorted distinct labels of `groups`; None for series along an axis."""
        return None if self._keys is None else _read_only(self._keys)

    @property
    def degree(self) -> int:
        """The degree of every polynomial."""
        return self._core.degree

    @property
    def coef(self) -> Floats:
        """The coefficients of 1, x, x**2, ..., of shape ``(*shape, degree + 1)``."""
        return _read_only(self._core.coef)

    @property
    def stderr(self) -> Floats:
        """The standard errors of `coef`."""
        return _read_only(self._core.stderr)

    @property
    def n(self) -> NDArray[np.int64]:
        """The number of usable points in each series, fitted or not."""
        return _read_only(self._core.n)

    @property
    def rss(self) -> Floats:
        """The weighted residual sum of squares of each series."""
        return _read_only(self._core.rss)

    @property
    def ok(self) -> Mask:
        """Whether each series has enough distinct x for a fit. The others have NaN."""
        return np.asarray(self._core.route != 0)

    @property
    def origin(self) -> Any:
        """The earliest date that any series uses, or a zero duration; None if x held numbers."""
        return self._axis.origin

    @property
    def time_unit(self) -> Any:
        """The duration that counts as 1 in x; None if x held numbers."""
        return self._axis.time_unit

    def __call__(self, x: ArrayLike) -> Floats:
        """Return every curve at every x, of shape ``(*shape, *x.shape)``."""
        return self._core(self._axis.numbers(x))

    def __len__(self) -> int:
        return self._core.route.size

    def __getitem__(self, position: int | tuple[int, ...]) -> PolynomialFit:
        index, shape = (
            (position, self.shape) if isinstance(position, tuple) else ((position,), (len(self),))
        )
        try:
            index = tuple(map(operator.index, index))
        except TypeError:
            raise TypeError(f"a batch is indexed by integer position, got {position!r}") from None
        if len(index) != len(shape) or not all(
            -size <= i < size for i, size in zip(index, shape, strict=True)
        ):
            raise IndexError(f"there is no series {position} in a batch of shape {self.shape}")
        series = 0
        for i, size in zip(index, shape, strict=True):
            series = series * size + i % size
        if not self._core.route.item(series):
            raise ValueError(
                f"series {position} has no fit: it has {self._core.n.item(series)} usable "
                f"points, with too few distinct x for degree {self.degree}; check batch.ok first"
            )
        return PolynomialFit(self._core.fit(series), self._axis)

    def __repr__(self) -> str:
        fitted = f"{np.count_nonzero(self._core.route)} of {len(self)}"
        return f"PolynomialBatch(degree={self.degree}, shape={self.shape}, ok={fitted})"

    def __getstate__(self) -> tuple[Any, ...]:
        return VERSION, Results(self._core), self._axis.state(), self._keys

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        refuse_newer(state[0])
        _, results, axis, self._keys = state
        self._core, self._axis = results.core, axis_from_state(axis)


def fit_polynomial_batch(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    *,
    axis: int = 0,
    groups: ArrayLike | None = None,
    ridge: float = 0.0,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> PolynomialBatch:
    """Fit a polynomial to each of many series, as `fit_polynomial` would to each alone.

    A series with too few distinct x gets NaN and ``ok == False``. Dates share one origin.

    Parameters
    ----------
    x : array_like
        One-dimensional and shared by all series, or in the shape of y. It may hold dates.
    y : array_like
        Of any number of dimensions; one-dimensional with `groups`.
    degree : int
        From 0 to 100.
    axis : int
        The axis of y along which each series runs.
    groups : array_like, optional
        A label for each row, in any order: integers, text, categories or dates. The rows that share
        a label are a series, and the results follow the sorted labels, given in ``keys``.
    weights, sigma : array_like, optional
        As for `fit_polynomial`, in the shape of x or of y.
    ridge, nan_policy, time_unit
        As for `fit_polynomial`.

    Returns
    -------
    PolynomialBatch

    Examples
    --------
    >>> batch = fit_polynomial_batch([0, 1, 2], [[1, 5], [3, 4], [5, 3]], 1)
    >>> batch.coef
    array([[ 1.,  2.],
           [ 5., -1.]])
    >>> batch[1](10.0)
    -5.0
    >>> fit_polynomial_batch([0, 0, 1, 1], [1, 5, 3, 4], 1, groups=["b", "a", "b", "a"]).keys
    array(['a', 'b'], dtype='<U1')
    """
    degree = whole_number(degree, "degree", 0, _core.MAX_DEGREE)
    ridge = real_number(ridge, "ridge")
    if groups is None:
        data, x_axis = prepare_grid(x, y, axis, weights, sigma, nan_policy, time_unit)
        check_grid_integers(data)
        return PolynomialBatch(_core.fit_grid(data, degree, ridge), x_axis, None)

    whole_number(axis, "with groups, axis", -1, 0)
    labels = read_labels(groups, omits_nan(nan_policy))
    if labels.unlabelled is not None:
        y = _also_masked(y, labels.unlabelled)
    data, x_axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    check_grouped_integers(data, labels)
    return PolynomialBatch(_core.fit_groups(data, labels.rows, degree, ridge), x_axis, labels.keys)


def _also_masked(y: Any, rows: Mask) -> Any:
    values, mask = split_mask(y, "y")
    if values.size != rows.size:
        raise ValueError(
            f"y and groups must have the same length, got {values.size} and {rows.size}"
        )
    rows = rows.reshape(values.shape)
    return np.ma.array(values, mask=rows if mask is None else rows | mask)


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
