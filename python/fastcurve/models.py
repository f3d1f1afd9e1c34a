"""The formulas that `fit_model` knows by name. Pass one of these, or its name.

Each is the text of its formula, in which ``x0`` is the least x of the data.

>>> import fastcurve as fc
>>> fc.models.michaelis_menten
'vmax * x / (km + x)'
"""

from ._fits.formula_text import NamedFormula as _Named

__all__ = [
    "dose_response",
    "exponential",
    "gaussian",
    "logistic",
    "lorentzian",
    "michaelis_menten",
    "power",
    "sine",
]

exponential = _Named("exponential")
power = _Named("power")
gaussian = _Named("gaussian")  # width > 0
lorentzian = _Named("lorentzian")  # width > 0
logistic = _Named("logistic")  # low < high
dose_response = _Named("dose_response")  # low < high
michaelis_menten = _Named("michaelis_menten")
sine = _Named("sine")  # amplitude > 0, period > 0, and the phase within ±pi
