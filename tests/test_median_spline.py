import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from exact import make_data

X = np.linspace(-10, 10, 100)
CUBIC = 0.2 * X**3 + 0.5 * X**2 - 0.8 * X + 3


def centres_by_definition(x, y, blocks):
    order = np.argsort(x)
    x, y = x[order], y[order]
    sizes = [len(part) for part in np.array_split(x, blocks)]
    label = np.repeat(np.arange(blocks), sizes)[np.searchsorted(x, x)]  # where each run starts
    return np.array([[np.median(v[label == b]) for b in np.unique(label)] for v in (x, y)])


@pytest.mark.parametrize("order", [slice(None), np.random.default_rng(0).permutation(100)])
def test_lines_of_the_worked_example(reference, order):
    fit = fc.fit_median_spline(X[order], CUBIC[order])
    assert_allclose((fit.slopes, fit.intercepts), reference("worked/cubic_lines"), rtol=1e-12)


@pytest.mark.parametrize(
    ("threshold", "segments"), [(0, 19), (0.5, 18), (2, 12), (5, 10), (np.inf, 1)]
)
def test_threshold_drops_flat_segments(threshold, segments):
    fit = fc.fit_median_spline(X, CUBIC, threshold=threshold)
    assert len(fit.slopes) == len(fit.intercepts) == len(fit.breakpoints) + 1 == segments
    assert fit.knots[[0, -1]].tolist() == [X[2], X[-3]]


@given(
    points=st.lists(st.tuples(st.integers(0, 30), st.integers(-9, 9)), min_size=2, max_size=120),
    blocks=st.integers(2, 40),
)
def test_centres_follow_the_definition_with_ties(points, blocks):
    x, y = np.array(points, dtype=float).T
    expected = centres_by_definition(x, y, blocks)
    assume(expected.shape[1] > 1)
    fit = fc.fit_median_spline(x, y, blocks)
    assert_array_equal((fit.knots, fit.values), expected)


@pytest.mark.parametrize("family", ["uniform", "lognormal", "clusters", "outlier"])
@pytest.mark.parametrize("blocks", [2, 20, 333])
@pytest.mark.parametrize("decimals", [2, 15])
def test_large_input_follows_the_definition_in_any_order(family, blocks, decimals):
    x, y = np.round(make_data(family, 100_003)[:2], decimals)
    x[: len(x) // 3] -= 1
    expected = centres_by_definition(x, y, blocks)
    for order in (slice(None), np.argsort(x), np.argsort(-x)):
        fit = fc.fit_median_spline(x[order], y[order], blocks)
        assert_array_equal((fit.knots, fit.values), expected)
        assert (fit.n, fit.domain) == (len(x), (x.min(), x.max()))
        assert fit.rss == pytest.approx(np.sum((y - fit(x)) ** 2), rel=1e-12)


@pytest.mark.parametrize("family", ["uniform", "clusters", "outlier"])
@pytest.mark.parametrize("n", [600, 9000, 20_000])
def test_middling_input_with_gaps_follows_the_definition(family, n):
    x, y, _ = make_data(family, n)
    kept = np.arange(n) % 7 != 3
    fit = fc.fit_median_spline(x, np.where(kept, y, np.nan), nan_policy="omit")
    assert_array_equal((fit.knots, fit.values), centres_by_definition(x[kept], y[kept], 20))


@pytest.mark.parametrize(("n", "blocks"), [(2, 2), (14, 2), (15, 3), (99, 19), (5000, 20)])
def test_default_blocks_hold_five_points_or_more(n, blocks):
    assert len(fc.fit_median_spline(np.arange(n), np.ones(n)).knots) == blocks


@pytest.mark.parametrize("family", ["uniform", "lognormal"])
def test_values_interpolate_the_centres_and_continue_the_end_lines(family):
    x, y, _ = make_data(family, 5000)
    fit = fc.fit_median_spline(x, y, 50)
    for at in (x, np.sort(x), fit.knots):
        at = at.clip(fit.knots[0], fit.knots[-1])
        assert_allclose(fit(at), np.interp(at, fit.knots, fit.values), atol=1e-13)
    far = np.array([-1e3, 1e3])
    assert_allclose(fit(far), fit.intercepts[[0, -1]] + fit.slopes[[0, -1]] * far)
    assert np.isnan(fit(np.nan))


def test_gross_outliers_do_not_move_the_curve():
    y = 2 * X
    y[4::5] = 1e9
    assert_allclose(fc.fit_median_spline(X, y).slopes, 2)


def test_segment_errors_count_each_point_once():
    fit = fc.fit_median_spline([0, 1, 2, 3], [0, 0, 0, 0], 4)
    x, y = [-5, 0.5, 1, 2, 9, np.nan], [1, -2, 4, 8, -16, 32]
    assert fit.segment_errors(x, y).tolist() == [3, 4, 24]
    assert fit.segment_errors([0], [1]).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        ([3, 3, 3, 3], {}, ValueError, "at least 2 blocks"),
        ([1], {}, ValueError, "at least 2 blocks"),
        (X, {"blocks": 1}, ValueError, "blocks must be at least 2, got 1"),
        (X, {"blocks": 2.5}, TypeError, "blocks must be an integer"),
        (X, {"threshold": -1}, ValueError, "threshold must not be negative"),
        (X, {"threshold": np.nan}, ValueError, "threshold"),
    ],
)
def test_bad_options_are_named(x, options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_median_spline(x, x, **options)
