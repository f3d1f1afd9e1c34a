"""The class of every fit that has bands."""

from .losses import ReweightedFit


class LeastSquaresFit(ReweightedFit):
    """A fit with a model of its noise.

    Bands use Student's t on ``n - edf`` degrees of freedom, or the normal distribution if `sigma`
    was given; under a penalty they are Bayesian. They are NaN if no degree of freedom is left.
    """

    __slots__ = ()
