from .._fits.method import Shared
from .._input.arrays import Floats
from . import Fit, Model

MOST_SEGMENTS: int

class SegmentsFit(Fit):
    knots: Floats
    values: Floats
    profile: Floats
    def __init__(self, fit: Fit, knots: Floats, values: Floats, profile: Floats, /) -> None: ...
    def breakpoint_intervals(self, level: float, /) -> Floats: ...

def slopes_of(knots: Floats, values: Floats, /) -> Floats: ...
def intercepts_of(knots: Floats, values: Floats, /) -> Floats: ...

class SegmentsModel(Model):
    def __init__(
        self, shared: Shared, segments: int, breakpoints: Floats | None, min_points: int, /
    ) -> None: ...
