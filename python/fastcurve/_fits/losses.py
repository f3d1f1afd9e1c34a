"""What a fit keeps of a loss other than least squares."""

from typing import Any

from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Mask
from .._input.rows import prepare
from .._output.storage import State
from .bands import BandedFit
from .forms import curve_from_state


class ReweightedFit(BandedFit):
    """A fit that may be robust, or of a quantile."""

    __slots__ = ()

    @property
    def robust(self) -> bool:
        """Whether the fit was made with ``robust=True``."""
        return self._fit.reweighting.robustness is not None

    @property
    def quantile(self) -> float | None:
        """The share of the points that the curve was fitted to lie above, if one was given."""
        return self._fit.reweighting.quantile

    def is_outlier(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
    ) -> Mask:
        """Return, for each point, whether a robust fit gives it no weight.

        The points may be those fitted or new ones. A weighted fit needs their `weights` or `sigma`.
        A point that is missing, masked or of weight zero is no outlier.

        Examples
        --------
        >>> import fastcurve as fc
        >>> x, y = range(8), [0, 1, 2, 30, 4, 5, 6, 7]
        >>> fc.fit_polynomial(x, y, 1, robust=True).is_outlier(x, y).nonzero()
        (array([3]),)
        """
        if not self.robust:
            raise ValueError("is_outlier needs a fit made with robust=True")
        data, _ = prepare(x, y, weights, sigma, "omit", axis=self._axis)
        return self._fit.is_outlier(data)

    def _all_traits(self) -> dict[str, Any]:
        rule = self._fit.reweighting.robustness
        traits = {"outliers": rule and rule.outliers, "quantile": self.quantile}
        return super()._all_traits() | {k: v for k, v in traits.items() if v is not None}

    def _state(self) -> State:
        return {
            **super()._state(),
            "robustness": _robustness_state(self._fit.reweighting.robustness),
            "quantile": self.quantile,
        }

    @classmethod
    def _parts(cls, state: State) -> dict[str, Any]:
        rule = _load_robustness(state["robustness"], state["statistics"]["n"])
        share = state.get("quantile")
        if share is not None and not (rule is None and 0 < share < 1):
            raise ValueError("its quantile is out of range")
        return {**super()._parts(state), "reweighting": _core.Reweighting(rule, share)}


def _robustness_state(rule: _core.Robustness | None) -> State | None:
    if rule is None:
        return None
    misfit = None if rule.misfit is None else rule.misfit.state()
    return {
        "reach": rule.reach,
        "rounding": rule.rounding,
        "misfit": misfit,
        "outliers": rule.outliers,
    }


def _load_robustness(saved: State | None, n: int) -> _core.Robustness | None:
    if saved is None:
        return None
    reach, rounding = float(saved["reach"]), float(saved["rounding"])
    if not (reach >= 0 and rounding >= 0 and 0 <= saved["outliers"] < n):
        raise ValueError("its rule for outliers is out of range")
    misfit = None if saved["misfit"] is None else curve_from_state(saved["misfit"])
    return _core.Robustness(reach, rounding, misfit, saved["outliers"])
