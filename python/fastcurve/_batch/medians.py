"""A batch of median splines, which have no model in the core and so are fitted in a loop."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .. import _core
from .._fits.fit import Fit
from .._fits.median_spline import fit_median_spline
from .._fits.method import shared_options
from .._fits.polynomial import polynomial_model
from .._input.axis import Axis
from .._input.grid import filled, select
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
    for series, (x, y, _, _, mask, _) in enumerate(_each_series(data, labels)):
        if mask is not None:
            x, y = x[~mask], y[~mask]
        try:
            fits[series] = fit = fit_median_spline(x, y, nan_policy="omit", **options)
            fit._axis = axis
        except ValueError as error:
            reasons[series] = str(error)
        if report is not None:
            report(series + 1)
    return joined(fits, reasons, n.tolist(), []), fits


def _each_series(data: Data, labels: Labels | None) -> Iterator[Data]:
    if labels is None:
        data = filled(data)
        return (select(data, index) for index in np.ndindex(data[1].shape[:-1]))
    groups = group_of_rows(labels)
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], np.arange(len(labels.keys)))
    return (select(data, rows) for rows in np.split(order, starts)[1:])
