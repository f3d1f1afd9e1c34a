"""What a fit has found out about its noise."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Floats
from .._input.axis import Axis
from .._output.storage import State, stored_array
from .forms import curve_from_state


class Noise:
    """The noise that a fit's errors and bands allow for: ``fit.noise``.

    Examples
    --------
    >>> import numpy as np, fastcurve as fc
    >>> x = np.arange(2000)
    >>> smoothed = np.convolve(np.random.default_rng(0).normal(size=2001), [1, 1], "valid")
    >>> noise = fc.fit_polynomial(x, 0.01 * x + smoothed, 1).noise
    >>> round(noise.correlation, 1), round(noise.std(1000), 1)
    (0.5, 1.4)
    """

    __slots__ = ("_axis", "_fit")

    def __init__(self, fit: _core.Fit, axis: Axis) -> None:
        self._fit = fit
        self._axis = axis

    @property
    def correlation(self) -> float:
        """The correlation of neighbouring points; exactly 0 where none was found."""
        return self._fit.noise.correlation

    @property
    def ignores_weights(self) -> bool:
        """Whether the noise proved to be the same at any weight, as under sampling weights."""
        return self._fit.noise.ignores_weights

    @overload
    def std(self, x: float) -> float: ...
    @overload
    def std(self, x: ArrayLike) -> Floats: ...
    def std(self, x: Any) -> Any:
        """Return the standard deviation of a point of weight 1 at each x."""
        return self._fit.noise_std(self._axis.numbers(x))

    def __repr__(self) -> str:
        return f"Noise(correlation={self.correlation:.2g}, std={_std_text(self._fit)})"


def _std_text(fit: _core.Fit) -> str:
    values = fit.noise_std(np.quantile(fit.curve.domain, np.linspace(0, 1, 257)))
    least, most = values.min(), values.max()
    return f"{least:.3g} to {most:.3g}" if fit.noise.uneven else f"{most:.3g}"


def noise_notes(fit: _core.Fit) -> list[str]:
    """Return what a summary says of the noise."""
    noise = fit.noise
    if noise.is_textbook:
        return []
    lines = []
    if noise.correlation:
        lines.append(
            f"The noise is correlated along x: {noise.correlation:.2g} between neighbours."
        )
    if noise.uneven:
        lines.append(f"The level of the noise changes along x: its std is {_std_text(fit)}.")
    if noise.ignores_weights:
        lines.append("The weights do not describe the noise, which is the same at any weight.")
    lines.append("Errors and bands allow for that.")
    if noise.correlation or noise.uneven:
        lines[-1] += " The residuals of too stiff a curve look the same."
    return ["\n".join(lines)]


def noise_state(noise: _core.NoiseModel) -> State | None:
    if noise.is_textbook:
        return None
    return {
        "correlation": noise.correlation,
        "ignores_weights": noise.ignores_weights,
        "uneven": noise.uneven,
        "level": None if noise.level is None else noise.level.state(),
        "mixing": noise.mixing.tolist(),
        "gain": None if noise.gain is None else noise.gain.state(),
        "freedom": noise.freedom,
    }


def load_noise(saved: State | None) -> _core.NoiseModel | None:
    if saved is None:
        return None
    correlation, freedom = float(saved["correlation"]), float(saved["freedom"])
    mixing = stored_array(saved, "mixing")
    if not (0 <= correlation < 1 and freedom >= 1 and np.isfinite(mixing).all()):
        raise ValueError("its noise is out of range")
    level, gain = (
        None if saved[name] is None else curve_from_state(saved[name]) for name in ("level", "gain")
    )
    flags = bool(saved["ignores_weights"]), bool(saved["uneven"])
    return _core.NoiseModel(correlation, *flags, level, mixing, gain, freedom)
