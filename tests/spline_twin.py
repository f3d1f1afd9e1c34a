"""Slow, obvious splines for the tests to compare with."""

import mpmath
import numpy as np
from scipy.interpolate import BSpline


def wavy(n, seed=0, signal=lambda x: np.sin(6 * x)):
    """Unsorted points on [0, 1], with noise of 0.2."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, n)
    return x, signal(x) + rng.normal(0, 0.2, n)


class DenseSpline:
    """The normal equations on SciPy's B-splines, with the penalty by Gauss's rule."""

    def __init__(self, x, y, knots, degree, weights):
        self.order = min(degree, 2)
        self.basis = BSpline(np.pad(knots, degree, "edge"), np.eye(len(knots) + degree - 1), degree)
        nodes, shares = np.polynomial.legendre.leggauss(4)
        half = np.diff(knots)[:, None] / 2
        bends = self.basis((knots[:-1, None] + half * (1 + nodes)).ravel(), self.order)
        self.penalty = bends.T * (half * shares).ravel() @ bends
        design = self.basis(x)
        self.gram, self.right = design.T * weights @ design, design.T @ (weights * y)
        self.squares, self.n = weights @ y**2, len(x)

    def fit(self, smoothing, at):
        """Return the values, their standard errors for noise of 1, and the edf."""
        inverse = np.linalg.inv(self.gram + smoothing * self.penalty)
        rows = self.basis(at)
        errors = np.sqrt(np.sum(rows @ inverse * rows, axis=1))
        return rows @ inverse @ self.right, errors, np.trace(inverse @ self.gram)

    def reml(self, log_smoothing):
        matrix = self.gram + np.exp(log_smoothing) * self.penalty
        left = self.squares - self.right @ np.linalg.solve(matrix, self.right)
        prior = (len(matrix) - self.order) * log_smoothing
        return (self.n - self.order) * np.log(left) + np.linalg.slogdet(matrix)[1] - prior


@mpmath.workdps(80)
def exact_fit(x, y, smoothing):
    """The cubic smoothing spline at ascending x, by Reinsch's equations in 80 digits."""
    x, y = ([mpmath.mpf(float(value)) for value in values] for values in (x, y))
    h = np.diff(x)
    size = len(x) - 2
    q = [{j: 1 / h[j], j + 1: -1 / h[j] - 1 / h[j + 1], j + 2: 1 / h[j + 1]} for j in range(size)]
    near = [range(j, min(j + 3, size)) for j in range(size)]
    a = {
        (j, k): smoothing * sum(value * q[k].get(i, 0) for i, value in q[j].items())
        + ((h[j] + h[j + 1]) / 3, h[j + 1] / 6, 0)[k - j]
        for j in range(size)
        for k in near[j]
    }
    bend = [sum(value * y[i] for i, value in column.items()) for column in q]
    for j in range(size):
        for k in near[j][1:]:
            bend[k] -= a[j, k] / a[j, j] * bend[j]
            for m in near[j][k - j :]:
                a[k, m] -= a[j, k] / a[j, j] * a[j, m]
    for j in reversed(range(size)):
        bend[j] = (bend[j] - sum(a[j, k] * bend[k] for k in near[j][1:])) / a[j, j]
        for i, value in q[j].items():
            y[i] -= smoothing * value * bend[j]
    return np.array(y, dtype=float)
