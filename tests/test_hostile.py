"""Legal but hostile input ends in a right answer or a clear exception."""

from fractions import Fraction

import numpy as np
import pytest

import fastcurve as fc
from exact import least_rss
from kinds import FUZZ_CALLS

LARGEST = np.finfo(float).max
UNITS = [1.0, 1.0, 1.0, 1e-300, 1e300, 1e-150, 1e150, 1e-9, 1e9, 5e-324, 1e-310]


def hostile(rng, n):
    unit = rng.choice(UNITS)
    shape = rng.integers(8)
    if shape == 0:
        return np.broadcast_to(rng.normal() * unit, n)
    if shape == 1:
        return rng.integers(-2, 3, n) * unit
    if shape == 2:
        return (1 + rng.integers(0, 9, n) * 2.0**-52) * unit
    if shape == 3:
        return rng.normal(size=n) * rng.choice(UNITS, n)
    values = rng.normal(size=n) * unit
    if shape == 4 and n:
        values[rng.integers(n)] = rng.choice(UNITS)
    return values


def hostile_call(rng, kind):
    """Return x, y and the options."""
    n = rng.choice(
        [0, 1, 2, 3, 5, 12, 40, 150, 20_000], p=[0.02, 0.04, 0.04, 0.1, 0.15, 0.3, 0.24, 0.1, 0.01]
    )
    x, y, options = hostile(rng, n), hostile(rng, n), {}
    if kind != "median spline":
        if rng.random() < 0.4:
            options[rng.choice(["weights", "sigma"])] = np.abs(hostile(rng, n))
        if kind != "batch":
            options["robust"] = rng.random() < 0.2
    if kind in ("polynomial", "batch"):
        options["degree"] = rng.choice([0, 1, 1, 2, 3, 7])
        if rng.random() < 0.2:
            options["ridge"] = rng.choice(UNITS)
        elif kind == "polynomial" and rng.random() < 0.2:
            options["degree"] = "auto"
    if kind == "segments" and rng.random() < 0.6:
        options["segments"] = rng.integers(1, 4)
    if kind == "spline":
        options["degree"] = rng.choice([1, 3, 3, 5])
        options.update([{}, {}, {"knots": 2, "smoothing": 0}, {"edf": 3}][rng.integers(4)])
    return x, y, options


CALLS_BY_KIND = {
    "polynomial": fc.fit_polynomial,
    "batch": lambda x, y, **options: fc.fit_polynomial_batch(x, y[:, None], **options)[0],
    "median spline": fc.fit_median_spline,
    "segments": fc.fit_segments,
    "spline": fc.fit_spline,
}


def check_answer(fit, x, y, options):
    """Nothing is NaN, the fit survives saving, and least squares has found its least."""
    w = options.get("weights", options.get("sigma", np.ones(len(x))))
    x, y, w = x[w > 0], y[w > 0], w[w > 0]
    fitted = fit(x)
    assert fit.n == len(x)
    assert not np.isnan([*fitted, fit.rss, fit.edf, fit.r_squared]).any()
    assert fc.from_json(fit.to_json())(x).tolist() == fitted.tolist()
    assert not np.isnan(fit.solve(float(y[0]))).any()
    fit.summary()
    if not isinstance(fit, fc.LeastSquaresFit):
        return
    if fit.n > fit.edf + 1 and not fit.robust:
        assert not np.isnan(fit.confidence_band(x)).any()
    if not np.isfinite(fitted).all():
        # Heavy points can tilt the true curve beyond the range of doubles at light ones.
        assert fit.robust or (np.ptp(np.log10(w)) > 100 and np.abs(y).max() > 1e140)
    elif not fit.robust and len(x) <= 150:
        check_misfit(fit, x, y, w, options)


def surely_held_degree(fit, options):
    """The degree of polynomials that the fit could have been, at no penalty; -1 for zero alone."""
    if "ridge" in options:
        return -1
    if isinstance(fit, fc.PolynomialFit):
        return fit.degree
    return 0 if options.get("degree") == 1 else 1


def check_misfit(fit, x, y, w, options):
    """In exact arithmetic, no such polynomial is closer than the curve, and rss is its own."""
    w = [Fraction(value) ** (-2 if "sigma" in options else 1) for value in w]
    grain = Fraction(2.0**-1060)  # denormal y cannot be fitted more finely
    rounding = sum(w) * (Fraction(np.abs(y).max()) / 10**10 + grain) ** 2
    misfit = sum(a * (Fraction(b) - Fraction(c)) ** 2 for a, b, c in zip(w, y, fit(x), strict=True))

    def at_most(a, b):
        return a <= b * Fraction(1001, 1000) + 1000 * rounding

    most_degree = 7 if len(x) <= 12 else 1  # for time's sake
    assert at_most(misfit, least_rss(x, y, w, min(surely_held_degree(fit, options), most_degree)))
    reported = Fraction(min(fit.rss, LARGEST))
    assert at_most(reported, misfit + grain)
    assert at_most(min(misfit, Fraction(LARGEST)), reported + grain)


def run_call(kind, seed):
    """Return whether the call gave a fit."""
    x, y, options = hostile_call(np.random.default_rng(seed), kind)
    try:
        fit = CALLS_BY_KIND[kind](x, y, **options)
        if isinstance(fit, fc.LeastSquaresFit):
            fit.confidence_band(0.0)  # worked out on first use, so it too may be refused
    except ValueError:
        return False
    check_answer(fit, x, y, options)
    return True


@pytest.mark.parametrize("kind", CALLS_BY_KIND)
def test_hostile_values_give_an_answer_or_an_error(kind):
    assert sum(run_call(kind, seed) for seed in range(FUZZ_CALLS)) > FUZZ_CALLS / 4


@pytest.mark.parametrize("seed", [4883, 6064, 7986, 9435, 11010, 13080, 16477, 18251, 23630])
def test_polynomials_near_underflow_or_under_far_weights_are_right_or_refused(seed):
    run_call("batch" if seed == 6064 else "polynomial", seed)
