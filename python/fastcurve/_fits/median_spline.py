"""The median spline: straight lines through the medians of blocks of points."""

from typing import Any

from numpy.typing import ArrayLike

from .. import _core
from .._input.options import real_number, whole_number
from .._input.rows import NanPolicy, prepare
from .._output.storage import State
from .piecewise_linear import PiecewiseLinearFit

_MOST_DEFAULT_BLOCKS = 20
_LEAST_DEFAULT_BLOCK_SIZE = 5  # the median of one or two points resists nothing


class MedianSplineFit(PiecewiseLinearFit, kind="median_spline"):
    """The result of `fit_median_spline`. It is no least-squares fit, so it has no bands."""

    __slots__ = ()

    @classmethod
    def _from_state(cls, state: State) -> "MedianSplineFit":
        return cls(*cls._load(state), *cls._load_vertices(state))


def fit_median_spline(
    x: ArrayLike,
    y: ArrayLike,
    blocks: int | None = None,
    *,
    threshold: float = 0.0,
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> MedianSplineFit:
    """Fit a piecewise-linear curve that resists outliers.

    The points are ordered by x and cut into blocks of equal size, as by `numpy.array_split`; equal
    x stay in one block. Straight lines join the blocks' centres, (median x, median y).

    Parameters
    ----------
    x, y : array_like
        The points, in any order. x may hold dates or durations.
    blocks : int, optional
        At least 2. The default is ``min(20, max(2, n // 5))``.
    threshold : float
        A centre is dropped if the absolute slope to it from the last one kept is below this. The
        first and last are always kept.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error or leaves its row out.
    time_unit : timedelta64, optional
        For dates and durations, the length that counts as 1; one day by default.

    Returns
    -------
    MedianSplineFit

    Examples
    --------
    >>> fit = fit_median_spline([0, 1, 2, 3, 4, 5], [0, 2, 4, 6, 8, 999], blocks=2)
    >>> fit.knots, fit.slopes
    (array([1., 4.]), array([2.]))
    """
    wanted = None if blocks is None else whole_number(blocks, "blocks", 2)
    threshold = real_number(threshold, "threshold")
    if not threshold >= 0:
        raise ValueError(f"threshold must not be negative or NaN, got {threshold}")
    data, axis = prepare(x, y, None, None, nan_policy, time_unit)

    def count_blocks(n: int) -> int:
        default = min(_MOST_DEFAULT_BLOCKS, max(2, n // _LEAST_DEFAULT_BLOCK_SIZE))
        return min(wanted or default, n)

    knots, values, domain = _core.block_medians(data, count_blocks)
    if len(knots) < 2:
        raise ValueError(
            "a median spline needs at least 2 blocks with distinct x, but all points fall in one "
            f"(around x = {axis.value(float(knots[0]))}), as equal x stay together; "
            "use more blocks or more distinct x"
        )
    if threshold > 0:
        kept = _steep_centres(knots.tolist(), values.tolist(), threshold)
        knots, values = knots[kept], values[kept]
    curve = _core.PiecewisePolynomial.through(knots, values, domain)
    return MedianSplineFit(_core.Fit.measure(curve, data, len(knots)), axis, knots, values)


def _steep_centres(x: list[float], y: list[float], threshold: float) -> list[int]:
    kept = [0]
    for i in range(1, len(x) - 1):
        if abs((y[i] - y[kept[-1]]) / (x[i] - x[kept[-1]])) >= threshold:
            kept.append(i)
    return [*kept, len(x) - 1]
