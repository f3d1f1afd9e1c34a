from collections.abc import Callable, Sequence

from .._fits.method import Shared
from .._fits.shapes import KnownShape
from .._input.arrays import Floats
from .._input.rows import Data
from . import Fit, Model

MOST_KNOTS: int

class Smoothing:
    number: float
    local: tuple[int, bool, Floats, Floats] | None
    def __init__(
        self, number: float, order: int, by_rank: bool, x: Floats, log2_lambda: Floats, /
    ) -> None: ...

class SplineModel(Model):
    def __init__(
        self,
        shared: Shared,
        shape: KnownShape,
        degree: int,
        knots: Floats | None,
        count: int | None,
        smoothing: Smoothing | float | None,
        edf: float | None,
        /,
    ) -> None: ...

class SplineFit(Fit):
    bounds: tuple[float, float]
    degree: int
    smoothing: Smoothing
    knots: Floats
    coef: Floats
    def __init__(
        self,
        fit: Fit,
        knots: Floats,
        coef: Floats,
        smoothing: Smoothing | float,
        bounds: tuple[float, float],
        /,
    ) -> None: ...

def summarise_part(request: Floats, part: Data, /) -> Floats: ...
def merge_parts(request: Floats, summaries: Sequence[Floats], /) -> Floats: ...
def fit_spline_parts(
    run_pass: Callable[[Floats], Floats], weighting: str, model: SplineModel, /
) -> SplineFit: ...
