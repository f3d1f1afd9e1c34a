"""Legal but hostile input ends in a right answer or a clear exception."""

import re
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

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


def shape_options(rng, x, y):
    shape = [None, "increasing", "convex", ("decreasing", "concave")][rng.integers(4)]
    lower = y.min(initial=0) / 2 if shape is None or rng.random() < 0.3 else None
    return {"shape": shape, "bounds": (lower, None), "degree": rng.choice([1, 3, 3, 5])}


def cycle_options(rng, x, y):
    period = np.abs(x).max(initial=1e-300) / rng.choice([0.3, 3, 7.7, 1e3])
    return {rng.choice(["period", "season"]): period, "degree": rng.choice([1, 3, 3, 5])}


def quantile_options(rng, x, y):
    method = [partial(fc.fit_polynomial, degree=1), fc.fit_spline, fc.fit_segments][rng.integers(3)]
    return {"method": method, "robust": False, "quantile": rng.choice([0.5, 0.9, 1e-3])}


OTHER_OPTIONS = {
    "quantile": quantile_options,
    "shape": shape_options,
    "cycle": cycle_options,
    "jumps": lambda rng, x, y: {"degree": 0} if rng.random() < 0.5 else {"jumps": True},
    "formula": lambda rng, x, y: {"model": rng.choice(["a + b * x", "gaussian", "exponential"])},
}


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
    if kind in ("quantile", "shape", "cycle", "jumps", "formula"):
        return x, y, options | OTHER_OPTIONS[kind](rng, x, y)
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
    "quantile": lambda x, y, method, **options: method(x, y, **options),
    "shape": fc.fit_spline,
    "cycle": fc.fit_spline,
    "jumps": fc.fit_segments,
    "formula": fc.fit_model,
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
    elif not fit.robust and fit.quantile is None and len(x) <= 150:
        check_misfit(fit, x, y, w, options)


def surely_held_degree(fit, x, y, options):
    """The degree of polynomials that the fit could have been, at no penalty; -1 for zero alone."""
    if isinstance(fit, fc.PolynomialFit):
        return -1 if "ridge" in options else fit.degree
    if options.get("bounds", [None])[0] is not None:
        return None
    if "model" in options:  # whose parameters are doubles, and must be able to hold the line
        plain = np.ptp(x) > 1e-6 * np.abs(x).max() and not is_extreme(x, y)
        return 1 if plain and options["model"] == "a + b * x" else -1
    is_level = options.get("degree") in (0, 1) or "period" in options or options.get("shape")
    return 0 if is_level else 1


def check_misfit(fit, x, y, w, options):
    """In exact arithmetic, no such polynomial is closer than the curve, and rss is its own."""
    w = [Fraction(value) ** (-2 if "sigma" in options else 1) for value in w]
    grain = Fraction(2.0**-1060)  # denormal y cannot be fitted more finely
    rounding = sum(w) * (Fraction(np.abs(y).max()) / 10**10 + grain) ** 2
    misfit = sum(a * (Fraction(b) - Fraction(c)) ** 2 for a, b, c in zip(w, y, fit(x), strict=True))

    def at_most(a, b):
        return a <= b * Fraction(1001, 1000) + 1000 * rounding

    most_degree = 7 if len(x) <= 12 else 1  # for time's sake
    if (degree := surely_held_degree(fit, x, y, options)) is not None:
        assert at_most(misfit, least_rss(x, y, w, min(degree, most_degree)))
    reported = Fraction(min(fit.rss, LARGEST))
    assert at_most(reported, misfit + grain)
    assert at_most(min(misfit, Fraction(LARGEST)), reported + grain)


def is_extreme(*columns):
    """Whether sizes lie so far from 1, or from each other, that their powers leave the doubles."""
    sizes = [np.log10(np.abs(values[values != 0])) for values in columns if values.any()]
    return any(np.abs(size).max() > 100 or np.ptp(size) > 8 for size in sizes)


def explains(message, x, y, options):
    """Whether the input has the fault that the refusal names."""
    w = options.get("weights", options.get("sigma", np.ones(len(x))))
    if "sigma must be positive" in message:
        return not w.all()
    if "sigma must span" in message:
        return np.ptp(np.log10(w[w > 0])) > 140
    x, y, w = x[w > 0], y[w > 0], w[w > 0]
    distinct = len(np.unique(x))
    if re.search("are empty|no points are left", message):
        return distinct == 0
    if found := re.search(r"needs at least (\d+) distinct", message):
        # Gaps some 300 orders below the range of x count as none.
        return distinct < int(found[1]) or np.diff(np.unique(x)).min() < 1e-280 * np.ptp(x)
    if found := re.search(r"formula with (\d+) free", message):
        return distinct < int(found[1])
    if "2 blocks with distinct x" in message:
        return np.sum(x == x.max()) >= len(x) // 2
    if "more than one period" in message:
        return np.ptp(x) <= options["season"]
    if "2 or more places" in message:
        period = options.get("period") or options["season"]
        turns = np.unique((x - x.min()) % period) / period
        return np.minimum(turns, 1 - turns).max() < 1e-6
    if re.search("undetermined between|edf must be at most|cannot tell the season", message):
        return distinct < 10 or is_extreme(x, w)
    if "did not converge" in message:  # no peak or decay need be in noise
        return options["model"] != "a + b * x" or is_extreme(x, y, w)
    words = "double precision|orders of magnitude|normal float64|not finite at|must be positive"
    return bool(re.search(words, message)) and is_extreme(x, y, w)


def run_call(kind, seed):
    """Return whether the call gave a fit."""
    x, y, options = hostile_call(np.random.default_rng(seed), kind)
    try:
        fit = CALLS_BY_KIND[kind](x, y, **options)
        if isinstance(fit, fc.LeastSquaresFit):
            fit.confidence_band(0.0)  # worked out on first use, so it too may be refused
    except ValueError as error:
        refusal = str(error)
    else:
        check_answer(fit, x, y, options)
        return True
    assert explains(refusal, x, y, options), (seed, refusal)
    return False


@pytest.mark.parametrize("kind", CALLS_BY_KIND)
def test_hostile_values_give_a_right_answer_or_a_refusal_that_they_explain(kind):
    assert sum(run_call(kind, seed) for seed in range(FUZZ_CALLS)) > FUZZ_CALLS / 2


TINY = 5e-324
NEAR = 1e-300 * (1 + 2.0**-52 * np.array([1, 4, 3, 7, 3]))


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    ("x", "y", "weights", "degree", "expected"),
    [
        # Each x has a coefficient of its own, so the curve is the weighted mean of y there.
        (
            TINY * np.array([1, 0, -1, -2, 1]),
            [-2, 1, 2, -1, 4],
            [2, 1, 1e-14, 1e-298, 1],
            3,
            [0, 1, 2, -1, 0],
        ),
        (
            NEAR,
            [1e150, -9e149, 2e149, -1e150, 6e149],
            [1, 1e-310, 3, 1, 1],
            3,
            [1e150, -9e149, 3e149, -1e150, 3e149],
        ),
        (
            [0, 0, 1e-300, 1e-300, 2e-300],
            [1, 3, 2, -2, 1],
            [1e299, 1e299, 1e149, 1e-9, 1],
            2,
            [2, 2, 2, 2, 1],
        ),
        (
            TINY * np.array([0, 0, 1, 2, 2]),
            [2, -1, 1, 0, 2],
            [1e9, 1e-9, 1e-9, 1e-10, 1e-10],
            2,
            [2, 2, 1, 1, 1],
        ),
        # A line takes a far x exactly, and the weighted mean of a huddle.
        (
            [1e-311, 3e-311, -7e-311, 1],
            [2, -1, 0, 1],
            [1e300, 1e300, 1e-300, 1e150],
            1,
            [0.5, 0.5, 0.5, 1],
        ),
        (
            [0, 0.1, 7e149, 1e300],
            [3e-311, 6e-311, 9e-311, -3e-310],
            [1, 1, 1, 1],
            1,
            [6e-311] * 3 + [-3e-310],
        ),
    ],
    ids=[
        "denormal x",
        "x a few units apart",
        "far weights on ties",
        "light ties",
        "a huddle",
        "denormal y",
    ],
)
def test_polynomials_near_underflow_or_under_far_weights(x, y, weights, degree, expected, batch):
    fit = CALLS_BY_KIND["batch" if batch else "polynomial"](
        x, np.array(y), degree=degree, weights=weights
    )
    assert_allclose(fit(x), expected, rtol=0, atol=1e-10 * np.abs(y).max())


def test_a_parabola_on_gaps_beyond_the_range_of_doubles_is_refused():
    with pytest.raises(ValueError, match="too many orders of magnitude"):
        fc.fit_polynomial([-TINY, 0, TINY, 1], [1e9, -1e9, 2e9, 0], 2)
