"""What a fit with named parameters adds."""

from typing import Literal

from .. import _core
from .._input.arrays import Floats
from .._input.options import whole_number
from .._output.equation import MOST_DIGITS
from .least_squares import LeastSquaresFit


class ParametricFit(LeastSquaresFit):
    """A fit that is a formula with a few coefficients."""

    __slots__ = ()

    @property
    def pvalues(self) -> Floats:
        """The two-sided p-value of each of `coef` against zero, from `stderr` and Student's t."""
        return _core.pvalues(self._fit)

    def equation(self, digits: int = 4, *, style: Literal["text", "python"] = "text") -> str:
        """Return the curve as an equation. For dates, x is ``(x - origin) / time_unit``.

        Parameters
        ----------
        digits : int
            The significant digits of each number. More are written, or x is shifted, where these
            would not hold the curve.
        style : {"text", "python"}
            "python" gives an expression in ``x`` with full precision, whatever `digits` is.

        Examples
        --------
        >>> import fastcurve as fc
        >>> fit = fc.fit_polynomial([0, 10, 20, 30], [1.2, 3.7, 4.2, 2.7], 2)
        >>> fit.equation()
        'y = 1.2 + 0.35 x − 0.01 x²'
        >>> round(eval(fit.equation(style="python"), {"x": 10}), 12)
        3.7
        """
        digits = whole_number(digits, "digits", 1, MOST_DIGITS)
        if style not in ("text", "python"):
            raise ValueError(f'style must be "text" or "python", got {style!r}')
        if style == "python":
            return self._equation_python()
        meaning = self._x_meaning()
        return f"y = {self._equation_text(digits)}" + (f", x in {meaning}" if meaning else "")

    def _equation_text(self, digits: int) -> str:
        """Return the right-hand side, with at least these digits."""
        raise NotImplementedError

    def _equation_python(self) -> str:
        raise NotImplementedError
