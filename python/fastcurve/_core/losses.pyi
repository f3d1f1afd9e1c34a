from . import Curve

class Robustness:
    reach: float
    rounding: float
    misfit: Curve | None
    outliers: int
    def __init__(
        self, reach: float, rounding: float, misfit: Curve | None, outliers: int, /
    ) -> None: ...

class Reweighting:
    robustness: Robustness | None
    quantile: float | None
    def __init__(self, robustness: Robustness | None, quantile: float | None, /) -> None: ...
