from collections.abc import Sequence
from typing import Any

from .._fits.method import Shared
from .._input.arrays import Floats
from .._input.rows import Data
from . import Fit, Model

_Pair = tuple[float, float]

MAX_DEGREE: int
MOST_AUTO_DEGREE: int

class PolynomialModel(Model):
    degree: int
    def __init__(
        self,
        shared: Shared,
        degree: int,
        choose_degree: bool,
        ridge: float,
        through: Sequence[_Pair],
        /,
    ) -> None: ...

class PolynomialFit(Fit):
    degree: int
    ridge: float
    coef: Floats
    def __init__(self, fit: Fit, coef: Floats, ridge: float, /) -> None: ...
    def coef_error(self) -> float: ...
    def chebyshev_coef(self, range: _Pair, /) -> Floats: ...

class SummaryState:
    def __init__(
        self,
        nodes: Floats,
        weights: Floats,
        scales: Floats,
        A: Floats,
        solution: Floats,
        rss: Floats,
        n: int,
        domain: _Pair,
        weighting: str,
        residuals: Floats,
    ) -> None: ...
    def state(self) -> dict[str, Any]: ...

class CurveFitting:
    degree: int
    n: int
    has_fit: bool
    fit: PolynomialFit
    def __init__(
        self, degree: int, noise: int, summary: SummaryState | None, fit: PolynomialFit | None, /
    ) -> None: ...
    def summary(self) -> SummaryState | None: ...
    def MAP(self, data: Data, lam: float, /) -> None: ...
    def add(self, data: Data, y_name: str, /) -> None: ...
    def merge(self, other: CurveFitting, /) -> None: ...
    def solve(self, model: PolynomialModel, /) -> PolynomialFit: ...
