from .._input.arrays import Floats, Mask
from .._input.rows import Data
from . import Curve, Reweighting

class NoiseModel:
    correlation: float
    ignores_weights: bool
    uneven: bool
    level: Curve | None
    mixing: Floats
    gain: Curve | None
    freedom: float
    is_textbook: bool
    def __init__(
        self,
        correlation: float,
        ignores_weights: bool,
        uneven: bool,
        level: Curve | None,
        mixing: Floats,
        gain: Curve | None,
        freedom: float,
        /,
    ) -> None: ...

class Uncertainty:
    def __init__(
        self, components: list[Curve], errors: Floats, cov: Floats, noise: NoiseModel | None, /
    ) -> None: ...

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
    noise: NoiseModel
    freedom: float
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
    def noise_std(self, x: Floats, /) -> Floats: ...
    def critical_value(self, level: float, /) -> float: ...
    def confidence_band(self, x: Floats, level: float, /) -> tuple[Floats, Floats]: ...
    def prediction_band(
        self, x: Floats, level: float, weighting: str, spread: Floats, /
    ) -> tuple[Floats, Floats]: ...
