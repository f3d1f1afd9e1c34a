"""Polynomial least squares in exact and multi-precision arithmetic, and hard data to try it on."""

import math
from fractions import Fraction

import mpmath
import numpy as np


def _one_outlier(rng, n):
    x = rng.uniform(0, 1, n)
    x[rng.integers(n)] = 1e6
    return x


FAMILIES = {
    "uniform": lambda rng, n: rng.uniform(0, 1, n),
    "normal": lambda rng, n: rng.normal(0, 1, n),
    "lognormal": lambda rng, n: rng.lognormal(0, 1.5, n),
    "log-spaced": lambda rng, n: np.logspace(-4, 4, n),
    "clusters": lambda rng, n: rng.integers(0, 2, n) + rng.normal(0, 1e-4, n),
    "outlier": _one_outlier,
    "years": lambda rng, n: rng.uniform(1950, 2025, n),
    "epoch": lambda rng, n: 1.7e9 + rng.uniform(0, 86400, n),
    "tiny": lambda rng, n: rng.uniform(0, 1e-9, n),
}


def make_data(family, n, seed=0, noise=0.1):
    """x of the family, y that is smooth in the rank of x plus noise, and weights."""
    rng = np.random.default_rng(seed)
    x = FAMILIES[family](rng, n)
    y = 1 + np.sin(5 * np.argsort(np.argsort(x)) / n) + rng.normal(0, noise, n)
    return x, y, rng.lognormal(0, 1, n)


def _integers(values):
    """Integers and a denominator that give the floats exactly."""
    ratios = [float(value).as_integer_ratio() for value in values]
    denominator = max(d for _, d in ratios)
    return np.array([n * (denominator // d) for n, d in ratios], dtype=object), denominator


def least_rss(x, y, weights, degree):
    """The exact least residual sum of squares of a polynomial, for rational weights."""
    (xs, _), (ys, y_unit) = _integers(x), _integers(y)
    # Each weight keeps 60 bits: their common denominator would make the integers huge.
    shifts = [w.denominator.bit_length() - w.numerator.bit_length() + 60 for w in weights]
    most = max(shifts)
    ws = [int(w * Fraction(2) ** k) << (most - k) for w, k in zip(weights, shifts, strict=True)]
    columns = np.array([*(xs**k for k in range(degree + 1)), ys])
    gram, previous = (columns * np.array(ws, dtype=object)) @ columns.T, 1
    for _ in range(degree + 1):  # Bareiss's elimination, which stays in integers
        pivot = gram[0, 0]
        gram = (gram[1:, 1:] * pivot - np.outer(gram[0, 1:], gram[0, 1:])) // previous
        previous = pivot
    return Fraction(gram[0, 0], previous * y_unit**2) / Fraction(2) ** most


class ExactSums:
    """The exact A and T in powers of x, for every degree up to `degree`."""

    def __init__(self, x, y, degree, weights=None):
        xs, x_unit = _integers(x)
        ys, y_unit = _integers(y)
        term, unit = _integers(np.ones(len(xs)) if weights is None else weights)
        self.squares = Fraction(int((term * ys * ys).sum()), unit * y_unit**2)
        self.moments, self.targets = [], []
        for power in range(2 * degree + 1):
            self.moments.append(Fraction(int(term.sum()), unit))
            if power <= degree:
                self.targets.append(Fraction(int((term * ys).sum()), unit * y_unit))
            term, unit = term * xs, unit * x_unit

    def fit(self, degree, ridge=0.0):
        return ExactFit(self, degree, ridge)


class ExactFit:
    """The solution of (A + ridge I) coef = T, with digits to spare for any cancellation."""

    def __init__(self, sums, degree, ridge):
        self.mp = mp = mpmath.mp.clone()
        mp.dps = 100 + 40 * degree
        moments = [mp.mpf(m.numerator) / m.denominator for m in sums.moments]
        terms = range(degree + 1)
        self.A = mp.matrix([[moments[i + j] for j in terms] for i in terms])
        self.penalised = self.A + mp.mpf(ridge) * mp.eye(degree + 1)
        T = mp.matrix([mp.mpf(t.numerator) / t.denominator for t in sums.targets[: degree + 1]])
        self.exact_coef = w = mp.lu_solve(self.penalised, T)
        self.coef = np.array([float(value) for value in w])
        squares = mp.mpf(sums.squares.numerator) / sums.squares.denominator
        self.exact_rss = squares - 2 * (w.T * T)[0] + (w.T * self.A * w)[0]
        self.rss = float(self.exact_rss)

    def uncertainty(self, n):
        """Return edf, the standard errors and the covariance."""
        inverse = self.penalised**-1
        terms = range(self.A.rows)
        edf = sum(inverse[i, j] * self.A[j, i] for i in terms for j in terms)
        cov = inverse * (self.exact_rss / (n - edf))
        errors = [float(self.mp.sqrt(cov[i, i])) for i in terms]
        return float(edf), np.array(errors), np.array(cov.tolist(), dtype=float)

    def integral(self, a, b):
        a, b = self.mp.mpf(a), self.mp.mpf(b)
        return float(sum(c * (b**k - a**k) / k for k, c in enumerate(self.exact_coef, 1)))

    def __call__(self, x, order=0):
        """Return the values of the derivative of this order."""
        descending = [c * math.perm(k, order) for k, c in enumerate(self.exact_coef)][order:][::-1]
        values = []
        for at in np.ravel(x):
            value = 0
            for coefficient in descending:
                value = value * float(at) + coefficient
            values.append(float(value))
        return np.array(values)


def exact_fit(x, y, degree, ridge=0.0, weights=None):
    return ExactSums(x, y, degree, weights).fit(degree, ridge)


def probes(x, count=60):
    """A few of the data's x: the extremes, where errors are largest, and a spread of the rest."""
    x = np.unique(x)
    return np.unique(np.r_[x[:15], x[-15:], x[:: max(1, len(x) // count)]])


def digits(found, exact):
    """-log10 of the largest error, relative to the largest exact value."""
    return -np.log10(max(np.max(np.abs(found - exact)) / np.max(np.abs(exact)), 1e-17))


def worst_digits(found, exact):
    """-log10 of the largest relative error of any one entry."""
    return -np.log10(max(np.max(np.abs(np.asarray(found) / exact - 1)), 1e-17))
