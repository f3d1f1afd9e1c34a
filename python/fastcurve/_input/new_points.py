"""The weights or sigma of points that were not fitted."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, floats
from .rows import refuse_both

_NONE = np.empty(0)


def new_points(
    shape: tuple[int, ...], weights: ArrayLike | None, sigma: ArrayLike | None, of: str = "x"
) -> tuple[str, Floats]:
    """Return the name of the one that was given, or "none", and its value for each point."""
    refuse_both(weights, sigma)
    if weights is None and sigma is None:
        return "none", _NONE
    name, given = ("weights", weights) if sigma is None else ("sigma", sigma)
    spread = floats(given, name)
    try:
        return name, np.broadcast_to(spread, shape).reshape(-1)
    except ValueError:
        raise ValueError(
            f"{name} must be one value or have the shape of {of}, {shape}, got {spread.shape}"
        ) from None
