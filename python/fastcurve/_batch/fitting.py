"""Many independent fits in one call."""

import inspect
import math
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._extras import needs
from .._fits.fit import Fit
from .._fits.median_spline import MedianSplineFit, fit_median_spline
from .._fits.method import METHODS, shared_options
from .._fits.polynomial import Degree, fit_polynomial
from .._input.arrays import Mask, split_mask
from .._input.axis import Axis
from .._input.grid import prepare_grid
from .._input.options import flag, whole_number
from .._input.rows import omits_nan, prepare
from .._input.series_integers import check_grid_integers, check_grouped_integers
from .batch import Batch
from .keys import read_groups
from .layout import Layout
from .medians import fit_median_splines
from .polynomials import PolynomialBatch


def fit_batch(
    method: Callable[..., Fit],
    x: ArrayLike,
    y: ArrayLike,
    *args: Any,
    axis: int = 0,
    groups: Any = None,
    progress: bool = False,
    **options: Any,
) -> Batch:
    """Fit each of many series, as ``method(x, y, *args, **options)`` would fit it alone.

    A series that its data cannot determine gets NaN and ``ok == False``, and disturbs no other.
    Dates share one origin.

    Parameters
    ----------
    method : callable
        One of the fitting functions, such as `fit_spline`.
    x : array_like
        One-dimensional and shared by all series, or in the shape of y. It may hold dates.
    y : array_like
        Of any number of dimensions; one-dimensional with `groups`.
    *args, **options
        The method's own. `weights` and `sigma` have the shape of x or of y.
    axis : int
        The axis of y along which each series runs.
    groups : array_like, data frame or dict, optional
        A label for each row, in any order: integers, text, categories or dates; or several columns
        of them. The rows that share their labels are a series, and the results follow ``keys``.
    progress : bool
        Whether to show a bar, which needs the ``progress`` extra.

    Returns
    -------
    Batch

    Examples
    --------
    >>> import fastcurve as fc
    >>> x, y = [0, 1, 2, 3, 4], [[0, 1, 2, 1, 0], [1, 1, 1, 3, 5]]
    >>> batch = fit_batch(fc.fit_segments, x, y, breakpoints=[2], axis=1)
    >>> batch[1].slopes.round(9) + 0
    array([0., 2.])
    >>> batch.fitted([1.5, 5]).round(9)
    array([[ 1.5, -1. ],
           [ 1. ,  7. ]])
    """
    return fit_bound(method, x, y, bound_options(method, args, options), axis, groups, progress)


def fit_polynomial_batch(
    x: ArrayLike,
    y: ArrayLike,
    degree: Degree,
    *,
    axis: int = 0,
    groups: Any = None,
    progress: bool = False,
    **options: Any,
) -> PolynomialBatch:
    """Return ``fit_batch(fit_polynomial, x, y, degree, ...)``.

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
    own = bound_options(fit_polynomial, (degree,), options)
    return cast(PolynomialBatch, fit_bound(fit_polynomial, x, y, own, axis, groups, progress))


def bound_options(method: Any, args: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
    """Return every argument of ``method(x, y, *args, **options)`` by name, but for x and y."""
    if not callable(method) or not (method is fit_median_spline or method in METHODS):
        known = sorted(function.__name__ for function in (*METHODS, fit_median_spline))
        raise TypeError(f"method must be one of the functions {', '.join(known)}; got {method!r}")
    required, defaults = _parameters(method)
    own = defaults | options
    if len(args) == len(required) and len(own) == len(defaults):  # `bind` is slow
        for position, name in enumerate(required):
            own[name] = args[position]
        return own
    try:
        _, _, *given = (
            inspect.signature(method).bind(None, None, *args, **options).arguments.items()
        )
    except TypeError as error:
        raise TypeError(f"{method.__name__}(): {error}") from None
    return defaults | dict(given)


@cache
def _parameters(method: Callable[..., Fit]) -> tuple[list[str], dict[str, Any]]:
    _, _, *own = inspect.signature(method).parameters.values()
    defaults = {one.name: one.default for one in own if one.default is not one.empty}
    return [one.name for one in own if one.name not in defaults], defaults


def fit_bound(
    method: Callable[..., Fit],
    x: Any,
    y: Any,
    own: dict[str, Any],
    axis: int,
    groups: Any,
    progress: bool,
    given_axis: Axis | None = None,
) -> Batch:
    """`own` is from `bound_options`, and is used up. With `given_axis`, x is in its numbers."""
    if progress is False or not flag(progress, "progress"):
        return _fit(method, x, y, own, axis, groups, None, given_axis)
    with needs("progress"):
        from tqdm.auto import tqdm
    with tqdm(unit="fit") as bar:
        return _fit(method, x, y, own, axis, groups, bar, given_axis)


def _fit(
    method: Callable[..., Fit],
    x: Any,
    y: Any,
    own: dict[str, Any],
    axis: int,
    groups: Any,
    bar: Any,
    given_axis: Axis | None,
) -> Batch:
    nan_policy = own.pop("nan_policy")
    reading = own.pop("weights", None), own.pop("sigma", None), nan_policy, own.pop("time_unit")
    labels = None
    if groups is None:
        data, x_axis = prepare_grid(x, y, axis, *reading)
        check_grid_integers(data)
        layout = Layout(data[1].shape[:-1], int(axis) % data[1].ndim)
    else:
        whole_number(axis, "with groups, axis", -1, 0)
        labels, keys = read_groups(groups, omits_nan(nan_policy))
        if labels.unlabelled is not None:
            y = _also_masked(y, labels.unlabelled, omits_nan(nan_policy))
        data, x_axis = prepare(x, y, *reading)
        check_grouped_integers(data, labels)
        layout = Layout(labels.keys.shape, 0, keys)
    x_axis = given_axis or x_axis

    report = None if bar is None else _reporter(bar, math.prod(layout.shape))
    if method is fit_median_spline:
        core, fits = fit_median_splines(data, labels, x_axis, own, report)
        return Batch(core, MedianSplineFit, x_axis, layout, fits)
    build, result = METHODS[method]
    shared = shared_options(x_axis, own.pop("robust"), own.pop("quantile"), own.pop("noise"))
    rows = None if labels is None else labels.rows
    core = _core.fit_batch(build(x_axis, shared, **own), data, rows, report)
    one_degree = method is fit_polynomial and not isinstance(own["degree"], str)
    return (PolynomialBatch if one_degree else Batch)(core, result, x_axis, layout)


def _reporter(bar: Any, total: int) -> Callable[[int], object]:
    bar.reset(total)
    return lambda done: bar.update(done - bar.n)


def _also_masked(y: Any, rows: Mask, omit: bool) -> Any:
    values, mask = split_mask(y, "y", omit)
    if values.size != rows.size:
        raise ValueError(
            f"y and groups must have the same length, got {values.size} and {rows.size}"
        )
    rows = rows.reshape(values.shape)
    return np.ma.array(values, mask=rows if mask is None else rows | mask)
