from collections.abc import Callable, Sequence
from typing import Any, overload

from .._input.arrays import Array, Floats, Mask
from .._input.rows import Data
from .batch import *  # noqa: F403
from .polyfit import *  # noqa: F403
from .segments import *  # noqa: F403
from .spline import *  # noqa: F403

_Pair = tuple[float, float]

MAX_DEGREE: int
MOST_AUTO_DEGREE: int

def num_threads() -> int: ...
def set_num_threads(threads: int, /) -> None: ...
def build_info() -> dict[str, str]: ...
def read_plain_items(items: object, /) -> Array | None: ...
def tick_range(times: Array, /) -> tuple[int, int] | None: ...
def tick_offsets(
    times: Array, start: int, rest: float, multiplier: float, divisor: float, /
) -> Floats: ...
def ticks_at(
    offsets: Floats,
    ends: tuple[int, int],
    start: int,
    rest: float,
    multiplier: float,
    divisor: float,
    /,
) -> Array | None: ...

class Curve:
    @property
    def domain(self) -> _Pair: ...
    def at(self, x: float, /) -> float: ...
    def evaluate(self, x: Floats, /) -> Floats: ...
    def residuals(self, x: Floats, y: Floats, /) -> Floats: ...
    def derivative(self, order: int, /) -> Curve: ...
    def integral(self, a: float, b: float, /) -> float: ...
    def solve(self, y: float, within: _Pair | None, /) -> Floats: ...
    def inverse(self, y: Floats, within: _Pair | None, /) -> Floats | float: ...
    def state(self) -> dict[str, Any]: ...

class Polynomial(Curve):
    def __init__(
        self, nodes: Floats, scales: Floats, coef: Floats, order: int, domain: _Pair
    ) -> None: ...

class PiecewisePolynomial(Curve):
    def __init__(
        self,
        degree: int,
        breaks: Floats,
        origins: Floats,
        coef: Floats,
        scale: float,
        domain: _Pair,
    ) -> None: ...
    def piece_errors(self, x: Floats, y: Floats, /) -> Floats: ...
    @staticmethod
    def through(knots: Floats, values: Floats, domain: _Pair, /) -> PiecewisePolynomial: ...

class Uncertainty:
    def __init__(self, components: list[Curve], errors: Floats, covariance: Floats, /) -> None: ...

class Robustness:
    reach: float
    rounding: float
    misfit: Curve | None
    outliers: int
    def __init__(
        self, reach: float, rounding: float, misfit: Curve | None, outliers: int, /
    ) -> None: ...

class Fit:
    robustness: Robustness | None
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
        robustness: Robustness | None,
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

def block_medians(data: Data, blocks: Callable[[int], int], /) -> tuple[Floats, Floats, _Pair]: ...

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
    ) -> None: ...
    def state(self) -> dict[str, Any]: ...

class CurveFitting:
    degree: int
    n: int
    has_fit: bool
    fit: PolynomialFit
    @overload
    def __init__(self, degree: int, /) -> None: ...
    @overload
    def __init__(
        self, degree: int, summary: SummaryState | None, fit: PolynomialFit | None, /
    ) -> None: ...
    def summary(self) -> SummaryState | None: ...
    def MAP(self, data: Data, lam: float, /) -> None: ...
    def add(self, data: Data, y_name: str, /) -> None: ...
    def merge(self, other: CurveFitting, /) -> None: ...
    def solve(
        self, ridge: float, through: Sequence[_Pair], choose_degree: bool, /
    ) -> PolynomialFit: ...

def fit_polynomial(
    data: Data,
    degree: int,
    ridge: float,
    through: Sequence[_Pair],
    choose_degree: bool,
    robust: bool,
    /,
) -> PolynomialFit: ...
