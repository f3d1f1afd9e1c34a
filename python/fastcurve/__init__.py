"""Fast, accurate curve fitting. A function takes data and returns an immutable, callable fit.

>>> import fastcurve as fc
>>> fit = fc.fit_polynomial([0, 1, 2, 3], [1, 2, 5, 10], 2)
>>> round(fit(4), 9)
17.0
"""

from ._batch import *  # noqa: F403
from ._config import __version__, get_num_threads, set_num_threads, show_config
from ._curve import Curve
from ._curve_fitting import CurveFitting
from ._fit import Fit
from ._least_squares import LeastSquaresFit
from ._median_spline import MedianSplineFit, fit_median_spline
from ._piecewise_linear import PiecewiseLinearFit
from ._polyfit import *  # noqa: F403
from ._polynomial import PolynomialFit, fit_polynomial
from ._segments import *  # noqa: F403
from ._spline import *  # noqa: F403
from ._storage import from_json

__all__ = [
    "Curve",
    "CurveFitting",
    "Fit",
    "LeastSquaresFit",
    "MedianSplineFit",
    "PiecewiseLinearFit",
    "PolynomialFit",
    "__version__",
    "fit_median_spline",
    "fit_polynomial",
    "from_json",
    "get_num_threads",
    "set_num_threads",
    "show_config",
]
