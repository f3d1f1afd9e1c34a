"""What the fitting functions share, and how a batch finds the model behind one."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from .. import _core
from .._input.axis import NUMBERS, Axis
from .._input.options import flag, real_number
from .fit import Fit

NoiseMode = Literal["auto", "independent", "correlated"]

# robust, quantile, the noise's place in NoiseMode, and how a message writes an x.
Shared = tuple[bool, float | None, int, Callable[[float], str] | None]

_NOISE_MODES = ("auto", "independent", "correlated")
_DEFAULTS: Shared = (False, None, 0, None)

_Function = TypeVar("_Function", bound=Callable[..., Fit])


class Method(NamedTuple):
    """``model(axis, shared, ...)`` takes the function's own arguments, under the same names."""

    model: Callable[..., _core.Model]
    result: type[Fit]


METHODS: dict[Callable[..., Fit], Method] = {}


def method(
    model: Callable[..., _core.Model], result: type[Fit]
) -> Callable[[_Function], _Function]:
    """Register a fitting function, which stays as it is."""

    def register(function: _Function) -> _Function:
        METHODS[function] = Method(model, result)
        return function

    return register


def shared_options(axis: Axis, robust: Any, quantile: Any, noise: Any) -> Shared:
    """Check the types of the options that every model takes. The core checks their values."""
    if not isinstance(noise, str) or noise not in _NOISE_MODES:
        raise ValueError(f'noise must be "auto", "independent" or "correlated", got {noise!r}')
    if robust is False and quantile is None and noise == "auto" and axis is NUMBERS:
        return _DEFAULTS
    return (
        flag(robust, "robust"),
        None if quantile is None else real_number(quantile, "quantile"),
        _NOISE_MODES.index(noise),
        None if axis is NUMBERS else lambda number: str(axis.value(number)),
    )
