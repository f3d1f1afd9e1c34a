"""The saved state of the core's curves, each in one of a few forms."""

from collections.abc import Callable

from .. import _core
from .._output.storage import State

# What rebuilds a curve from the other fields of its state.
FORMS: dict[str, Callable[..., _core.Curve]] = {
    "newton": _core.Polynomial,
    "pieces": _core.PiecewisePolynomial,
}


def curve_from_state(state: State) -> _core.Curve:
    """Rebuild a curve from what its ``state()`` gave."""
    fields = dict(state)
    return FORMS[fields.pop("form")](**fields)
