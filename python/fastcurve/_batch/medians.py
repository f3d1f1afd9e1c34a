"""A batch of median splines, which have no model in the core and so are fitted in a loop."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import _core
from .._fits.fit import Fit
from .._fits.median_spline import fit_median_spline
from .._fits.method import shared_options
from .._fits.polynomial import polynomial_model
from .._input.arrays import Array
from .._input.axis import Axis
from .._input.grid import filled
from .._input.labels import Labels
from .._input.rows import Data
from .keys import group_of_rows
from .saving import joined


def fit_median_splines(
    data: Data,
    labels: Labels | None,
    axis: Axis,
    options: dict[str, Any],
    report: Callable[[int], object] | None,
) -> tuple[_core.Batch, list[Fit | None]]:
    # These two refuse bad options and bad values, so any later error is one series' own.
    fit_median_spline([0, 1], [0, 1], **options)
    means = polynomial_model(axis, shared_options(axis, False, None, "independent"), 0, 0.0, None)
    n = _core.fit_batch(means, data, None if labels is None else labels.rows, None).statistics()[
        "n"
    ]

    fits: list[Fit | None] = [None] * len(n)
    reasons = [""] * len(n)
    for series, (x, y) in enumerate(_each_series(data, labels)):
        try:
            fits[series] = fit = fit_median_spline(x, y, nan_policy="omit", **options)
            fit._axis = axis
        except ValueError as error:
            reasons[series] = str(error)
        if report is not None:
            report(series + 1)
    return joined(fits, reasons, n.tolist(), []), fits


def _each_series(data: Data, labels: Labels | None) -> Iterator[tuple[Array, Array]]:
    x, y, _, _, mask, _ = filled(data)
    indices: Iterable[Any] = itertools.product(*map(range, y.shape[:-1]))
    if labels is not None:
        groups = group_of_rows(labels)
        order = np.argsort(groups, kind="stable")
        indices = np.split(order, np.searchsorted(groups[order], np.arange(len(labels.keys))))[1:]
    if mask is None:
        return ((x[i], y[i]) for i in indices)
    return ((x[i][~mask[i]], y[i][~mask[i]]) for i in indices)
