"""Fast, accurate curve fitting. A function takes data and returns an immutable, callable fit.

>>> import fastcurve as fc
>>> fit = fc.fit_polynomial([0, 1, 2, 3], [1, 2, 5, 10], 2)
>>> round(fit(4), 9)
17.0
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from . import models
from ._batch import Batch, PolynomialBatch, fit_batch, fit_polynomial_batch
from ._config import __version__, get_num_threads, set_num_threads, show_config
from ._fits.answers import ParametricFit
from ._fits.curve import Curve
from ._fits.curve_fitting import CurveFitting
from ._fits.fit import Fit
from ._fits.formula import FormulaFit, fit_model
from ._fits.least_squares import BandedCurve, LeastSquaresFit
from ._fits.median_spline import MedianSplineFit, fit_median_spline
from ._fits.piecewise_linear import PiecewiseLinearFit
from ._fits.polyfit import polyfit
from ._fits.polynomial import PolynomialFit, fit_polynomial
from ._fits.segments import SegmentsFit, fit_segments
from ._fits.spline import SplineFit, fit_spline
from ._output.storage import _from_saved, from_json  # noqa: F401 (pickles name the first)

__all__ = [
    "BandedCurve",
    "Batch",
    "Curve",
    "CurveFitting",
    "Fit",
    "FormulaFit",
    "LeastSquaresFit",
    "MedianSplineFit",
    "ParametricFit",
    "PiecewiseLinearFit",
    "PolynomialBatch",
    "PolynomialFit",
    "SegmentsFit",
    "SplineFit",
    "__version__",
    "fit_batch",
    "fit_median_spline",
    "fit_model",
    "fit_polynomial",
    "fit_polynomial_batch",
    "fit_segments",
    "fit_spline",
    "from_json",
    "get_num_threads",
    "models",
    "polyfit",
    "set_num_threads",
    "show_config",
]


def __getattr__(name: str) -> _ModuleType:
    """Import `plot` on first use, as Matplotlib is optional and slow to load."""
    if name == "plot":
        return _import_module(".plot", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
