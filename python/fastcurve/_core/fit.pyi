from .._input.arrays import Floats, Mask
from .._input.rows import Data
from . import Curve, Reweighting

class Uncertainty:
    def __init__(self, components: list[Curve], errors: Floats, covariance: Floats, /) -> None: ...

class Fit:
    reweighting: Reweighting
    curve: Curve
    n: int
    rss: float
    edf: float
    residual_std: float
    r_squared: float
    weighting: str
    components: list[Curve]
    standard_errors: Floats
    covariance: Floats
    def __init__(
        self,
        curve: Curve,
        uncertainty: Uncertainty | None,
        reweighting: Reweighting,
        n: int,
        rss: float,
        edf: float,
        residual_std: float,
        r_squared: float,
        weighting: str,
    ) -> None: ...
    @staticmethod
    def measure(curve: Curve, data: Data, edf: float, /) -> Fit: ...
    def is_outlier(self, data: Data, /) -> Mask: ...
    def critical_value(self, level: float, /) -> float: ...
    def confidence_band(self, x: Floats, level: float, /) -> tuple[Floats, Floats]: ...
    def prediction_band(
        self, x: Floats, level: float, weighting: str, spread: Floats, /
    ) -> tuple[Floats, Floats]: ...
