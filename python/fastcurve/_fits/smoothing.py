"""The smoothing of an automatic spline, where one number cannot say it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.options import flag, real_number, whole_number
from .._output.storage import State, stored_array


class LocalSmoothing(float):
    """The penalty ``integral(2**log2_lambda(x) * (derivative of f of this order)**2)``.

    `fit_spline` takes it as `smoothing`. Anywhere else it is a float: the number that restricted
    maximum likelihood chooses for the plain penalty.

    Attributes
    ----------
    order : int
    by_rank : bool
        Whether differences of the coefficients stand in for the derivative.
    x, log2_lambda : ndarray
        The factor along x. Dates are counted in the fit's `time_unit` from its `origin`.
    """

    def __new__(
        cls, number: float, order: int, by_rank: bool, x: ArrayLike, log2_lambda: ArrayLike
    ) -> "LocalSmoothing":
        return super().__new__(cls, number)

    def __init__(
        self, number: float, order: int, by_rank: bool, x: ArrayLike, log2_lambda: ArrayLike
    ) -> None:
        self.order, self.by_rank = whole_number(order, "order", 1, 5), flag(by_rank, "by_rank")
        self.x, self.log2_lambda = np.array(x, float), np.array(log2_lambda, float)

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalSmoothing, self._fields()

    def _fields(self) -> tuple[float, int, bool, Any, Any]:
        return float(self), self.order, self.by_rank, self.x, self.log2_lambda


def from_core(smoothing: _core.Smoothing) -> float:
    local = smoothing.local
    return smoothing.number if local is None else LocalSmoothing(smoothing.number, *local)


def to_core(smoothing: Any) -> "_core.Smoothing | float":
    if isinstance(smoothing, LocalSmoothing):
        return _core.Smoothing(*smoothing._fields())
    return real_number(smoothing, "smoothing")


def smoothing_state(smoothing: float) -> State:
    state: State = {"smoothing": float(smoothing)}
    if isinstance(smoothing, LocalSmoothing):
        state["penalty"] = {
            "order": smoothing.order,
            "by_rank": smoothing.by_rank,
            "x": smoothing.x.tolist(),
            "log2_lambda": smoothing.log2_lambda.tolist(),
        }
    return state


def stored_smoothing(state: State) -> float:
    number, local = float(state["smoothing"]), state.get("penalty")
    if local is None:
        return number
    x, log2_lambda = stored_array(local, "x"), stored_array(local, "log2_lambda")
    return LocalSmoothing(number, local["order"], local["by_rank"], x, log2_lambda)
