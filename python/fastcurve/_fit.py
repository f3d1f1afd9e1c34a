"""What every fit has."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, floats
from ._curve import Curve


class Fit(Curve):
    """A curve fitted to data. It keeps no copy of the data and no reference to it."""

    __slots__ = ("_fit",)

    def __init__(self, fit: _core.Fit) -> None:
        self._fit = fit
        self._curve = fit.curve

    @property
    def n(self) -> int:
        """The number of points used."""
        return self._fit.n

    @property
    def rss(self) -> float:
        """The weighted residual sum of squares."""
        return self._fit.rss

    def residuals(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return ``y - fit(x)``, with NaN where either is missing or masked."""
        fitted, observed = np.asarray(self(x)), floats(y, "y")
        if fitted.shape != observed.shape:
            if fitted.shape == (*observed.shape, 1) or observed.shape == (*fitted.shape, 1):
                fitted = fitted.reshape(observed.shape)  # one of the two is a column
            else:
                raise ValueError(
                    f"x and y must have the same shape, got {fitted.shape} and {observed.shape}"
                )
        with np.errstate(over="ignore", invalid="ignore"):
            return observed - fitted

    def _traits(self) -> dict[str, Any]:
        """What sets this kind of fit apart, for its repr."""
        raise NotImplementedError

    def __repr__(self) -> str:
        lower, upper = self.domain
        traits = ", ".join(f"{name}={_brief(value)}" for name, value in self._traits().items())
        return (
            f"{type(self).__name__}({traits}, n={self.n}, "
            f"domain=({lower:.10g}, {upper:.10g}), rss={self.rss:.4g})"
        )


def _brief(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    entries = [_brief(entry) for entry in value.tolist()]
    return f"[{', '.join(entries if len(entries) <= 6 else [*entries[:3], '...', entries[-1]])}]"
