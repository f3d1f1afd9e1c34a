from collections.abc import Callable, Sequence

from .._arrays import Floats
from .._input import Data
from . import Fit

MOST_KNOTS: int

class SplineOptions:
    degree: int
    knot_count: int | None
    edf: float | None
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
def survey_part(part: Data, /) -> Floats: ...
def merge_surveys(parts: Sequence[Floats], /) -> Floats: ...
def distinct_quantiles(part: Data, count: int, /) -> Floats: ...
def factor_part(part: Data, whole: Floats, edges: Floats, degree: int, /) -> Floats: ...
def merge_factors(parts: Sequence[Floats], degree: int, /) -> Floats: ...
def fit_spline_parts(
    whole: Floats,
    weighting: str,
    sample: Floats,
    factors: Callable[[Floats], Floats],
    options: SplineOptions,
    /,
) -> SplineFit: ...
