"""Every kind of fit, for the suites that run over all of them."""

import os
from functools import partial

import numpy as np
from numpy.testing import assert_allclose

import fastcurve as fc

# How many hostile calls and mutated files to generate for each kind.
FUZZ_CALLS = int(os.environ.get("FASTCURVE_FUZZ_CALLS", "150"))

# These choose nothing from the number of rows.
FIXED = {
    "polynomial": partial(fc.fit_polynomial, degree=3),
    "fixed segments": partial(fc.fit_segments, segments=4, min_points=2),
    "formula": partial(fc.fit_model, model="exponential"),
}
LEAST_SQUARES = {
    **FIXED,
    "auto degree": partial(fc.fit_polynomial, degree="auto"),
    "segments": fc.fit_segments,
    "spline": fc.fit_spline,
    "regression spline": partial(fc.fit_spline, knots=3, smoothing=0),
    "monotone spline": partial(fc.fit_spline, shape="increasing"),
    "segments with jumps": partial(fc.fit_segments, jumps=True),
    "robust polynomial": partial(fc.fit_polynomial, degree=3, robust=True),
    "robust segments": partial(fc.fit_segments, robust=True),
    "robust spline": partial(fc.fit_spline, robust=True),
    "robust formula": partial(fc.fit_model, model="exponential", robust=True),
}
KINDS = {**LEAST_SQUARES, "median spline": fc.fit_median_spline}


def rising_data(n=200, seed=0):
    """Noisy points of a curve that clearly rises on [0, 10]."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, 1 + x + 0.2 * x**2 + rng.normal(0, 0.05, n)


def assert_same_fit(found, expected):
    grid = np.linspace(*expected.domain, 17)
    assert (found.n, found.domain) == (expected.n, expected.domain)
    assert_allclose(found(grid), expected(grid), rtol=1e-6, atol=1e-9)
    assert_allclose(found.rss, expected.rss, rtol=1e-6)
