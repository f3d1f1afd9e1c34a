from . import Curve, Fit

class CyclicCurve(Curve):
    period: float
    trend: Curve | None
    def __init__(
        self,
        start: float,
        period: float,
        cycle: Curve,
        trend: Curve | None,
        domain: tuple[float, float],
        /,
    ) -> None: ...

def trend_of(fit: Fit, /) -> Fit: ...
def season_of(fit: Fit, /) -> Fit: ...
