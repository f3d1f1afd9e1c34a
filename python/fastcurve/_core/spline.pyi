from collections.abc import Callable, Sequence

from .._input.arrays import Floats
from .._input.rows import Data
from . import Fit

MOST_KNOTS: int

class SplineOptions:
    def __init__(
        self,
        degree: int,
        knots: Floats | None,
        count: int | None,
        smoothing: float | None,
        edf: float | None,
        x_text: Callable[[float], str] | None,
        /,
    ) -> None: ...

class SplineFit(Fit):
    degree: int
    smoothing: float
    knots: Floats
    coef: Floats
    def __init__(self, fit: Fit, knots: Floats, coef: Floats, smoothing: float, /) -> None: ...

def fit_spline(data: Data, options: SplineOptions, robust: bool, /) -> SplineFit: ...
def summarise_part(request: Floats, part: Data, /) -> Floats: ...
def merge_parts(request: Floats, summaries: Sequence[Floats], /) -> Floats: ...
def fit_spline_parts(
    run_pass: Callable[[Floats], Floats], weighting: str, options: SplineOptions, /
) -> SplineFit: ...
