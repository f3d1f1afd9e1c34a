from collections.abc import Callable

from .._input.arrays import Floats
from .._input.rows import Data
from . import Fit

__all__ = ["MOST_SEGMENTS", "SegmentsFit", "fit_segments", "intercepts_of", "slopes_of"]

MOST_SEGMENTS: int

class SegmentsFit(Fit):
    knots: Floats
    values: Floats
    profile: Floats
    def __init__(self, fit: Fit, knots: Floats, values: Floats, profile: Floats, /) -> None: ...
    def breakpoint_intervals(self, level: float, /) -> Floats: ...

def slopes_of(knots: Floats, values: Floats, /) -> Floats: ...
def intercepts_of(knots: Floats, values: Floats, /) -> Floats: ...
def fit_segments(
    data: Data,
    segments: int,
    breakpoints: Floats | None,
    min_points: int,
    robust: bool,
    x_value: Callable[[float], object] | None,
    /,
) -> SegmentsFit: ...
