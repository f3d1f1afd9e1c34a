from collections.abc import Callable, Sequence

from .._fits.method import Shared
from .._input.arrays import Floats
from .._input.rows import Data
from . import Fit, Model

MOST_KNOTS: int

class SplineModel(Model):
    def __init__(
        self,
        shared: Shared,
        degree: int,
        knots: Floats | None,
        count: int | None,
        smoothing: float | None,
        edf: float | None,
        /,
    ) -> None: ...

class SplineFit(Fit):
    degree: int
    smoothing: float
    knots: Floats
    coef: Floats
    def __init__(self, fit: Fit, knots: Floats, coef: Floats, smoothing: float, /) -> None: ...

def summarise_part(request: Floats, part: Data, /) -> Floats: ...
def merge_parts(request: Floats, summaries: Sequence[Floats], /) -> Floats: ...
def fit_spline_parts(
    run_pass: Callable[[Floats], Floats], weighting: str, model: SplineModel, /
) -> SplineFit: ...
