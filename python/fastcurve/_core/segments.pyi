from .._fits.method import Shared
from .._input.arrays import Floats
from . import Fit, Model

MOST_LEVELS: int
MOST_SEGMENTS: int

class SegmentsFit(Fit):
    knots: Floats
    values: Floats
    form: int
    jumps: Floats
    levels: Floats
    profile: Floats
    def __init__(
        self, fit: Fit, knots: Floats, values: Floats, profile: Floats, form: int, /
    ) -> None: ...
    def breakpoint_intervals(self, level: float, /) -> Floats: ...

def slopes_of(knots: Floats, values: Floats, /) -> Floats: ...
def intercepts_of(knots: Floats, values: Floats, /) -> Floats: ...

class SegmentsModel(Model):
    def __init__(
        self,
        shared: Shared,
        segments: int,
        breakpoints: Floats | None,
        min_points: int,
        jumps: bool,
        degree: int,
        /,
    ) -> None: ...
