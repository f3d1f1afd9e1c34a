"""Many independent fits in one call."""

from .batch import PolynomialBatch, Results, fit_polynomial_batch

__all__ = ["PolynomialBatch", "Results", "fit_polynomial_batch"]  # pickles name the classes here
