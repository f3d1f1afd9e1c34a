"""Many independent fits in one call."""

from .batch import Batch
from .fitting import fit_batch, fit_polynomial_batch
from .polynomials import PolynomialBatch, Results

# Pickles of format version 1 name PolynomialBatch and Results here.
__all__ = ["Batch", "PolynomialBatch", "Results", "fit_batch", "fit_polynomial_batch"]
