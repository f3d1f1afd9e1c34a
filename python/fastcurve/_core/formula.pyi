from collections.abc import Sequence

from numpy.typing import ArrayLike

from .._fits.method import Shared
from . import Curve, Fit, Model

class Formula:
    text: str
    names: list[str]
    def __init__(self, text: bytes, names: Sequence[str], /) -> None: ...
    def tokens(self) -> list[str]: ...

def named_formulas() -> dict[str, tuple[Formula, int]]: ...

class FormulaCurve(Curve):
    formula: Formula
    values: list[float]
    def __init__(
        self,
        formula: Formula,
        values: ArrayLike,
        domain: tuple[float, float],
        direction: ArrayLike,
        order: int,
        /,
    ) -> None: ...

class FormulaFit(Fit):
    curve: FormulaCurve
    formula: str
    states: list[int]
    def __init__(self, fit: Fit, states: list[int], /) -> None: ...
    def params(self) -> dict[str, float]: ...

class FormulaModel(Model):
    def __init__(
        self,
        shared: Shared,
        formula: Formula,
        start: dict[str, float],
        bounds: dict[str, tuple[float, float]],
        fixed: dict[str, float],
        /,
    ) -> None: ...
