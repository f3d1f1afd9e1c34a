"""The search for breakpoints and for their number."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from test_segments import bent, hinges, least_rss


def covered(x, knots):
    distinct = np.unique(x)
    return np.searchsorted(distinct, knots[1:], "right") - np.searchsorted(distinct, knots[:-1])


def brute_force(x, y, segments, min_points):
    """Return the least RSS, with each breakpoint on an x or where free lines cross in a gap."""
    distinct, best = np.unique(x), np.inf
    for slots in itertools.combinations(range(1, 2 * len(distinct) - 2), segments - 1):
        places = np.array(slots)
        below, free = distinct[places // 2], places % 2 == 1
        design = np.c_[hinges(x, below), x[:, None] > below[free]]
        coef, _, rank, _ = np.linalg.lstsq(design, y, rcond=None)
        rss = np.sum((y - design @ coef) ** 2)
        if rank == len(coef) and rss < best:
            knots = below.copy()
            knots[free] -= coef[segments + 1 :] / coef[2 : segments + 1][free]
            in_gaps = ((below <= knots) & (knots <= distinct[(places + 1) // 2])).all()
            if in_gaps and covered(x, np.r_[distinct[0], knots, distinct[-1]]).min() >= min_points:
                best = rss
    return best


def zigzag(rng, segments):
    knots = np.arange(segments + 1) + np.r_[0, rng.uniform(-0.25, 0.25, segments - 1), 0]
    return knots, rng.uniform(0.7, 1.5, segments + 1) * (-1) ** np.arange(segments + 1)


def test_eight_exact_segments_are_found():
    x, knots = np.arange(200.0), [0, 20, 45, 70, 100, 125, 150, 180, 199]
    y = np.interp(x, knots, [0, 9, 2, 12, 3, 8, -4, 6, 0])
    for fit in (fc.fit_segments(x, y, 8), fc.fit_segments(x, y)):
        assert_array_equal(fit.knots, knots)
        assert fit.rss < 1e-12


def test_breakpoints_between_the_points_are_found_the_same_each_time():
    x = np.arange(60.0)
    y = np.interp(x, [0, 14.5, 40.25, 59], [0, 29, 3.25, 12.625])
    fit = fc.fit_segments(x, y, 3)
    assert_allclose(fit.breakpoints, [14.5, 40.25], rtol=0, atol=1e-12)
    assert_allclose(fit.slopes, [2, -1, 0.5], rtol=0, atol=1e-12)
    assert fc.fit_segments(x, y, 3).to_json() == fit.to_json()


@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans())
def test_two_segments_equal_brute_force(seed, min_points, tied):
    x, y = bent(40, noise=2, seed=seed)
    x = np.round(2 * x) if tied else x
    fit = fc.fit_segments(x, y, 2, min_points=min_points)
    assert_allclose(fit.rss, brute_force(x, y, 2, min_points), rtol=1e-10)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n", "segments", "min_points"), [(25, 3, 2), (25, 3, 5), (13, 4, 2)])
def test_more_segments_equal_brute_force_on_few_points(n, segments, min_points, seed):
    x, y = bent(n, noise=1, seed=seed)
    fit = fc.fit_segments(x, y, segments, min_points=min_points)
    assert_allclose(fit.rss, brute_force(x, y, segments, min_points), rtol=1e-9)


@pytest.mark.parametrize("turn", [3, 0.05])
def test_two_segments_on_large_data_equal_a_scan_of_every_gap(turn):
    rng = np.random.default_rng(5)
    x = rng.uniform(-1, 1, 50_000)
    y = turn * np.abs(x - 0.3) + rng.normal(0, 0.3, len(x))
    u, v = x[np.argsort(x)], y[np.argsort(x)]
    sums = np.cumsum([u**0, u, u * u, v, u * v], axis=1)
    lines = []
    for n, su, suu, sv, suv in (sums[:, 4:-5], sums[:, -1:] - sums[:, 4:-5]):
        slope = (n * suv - su * sv) / (n * suu - su * su)
        level = (sv - slope * su) / n
        lines.append((level, slope, level * sv + slope * suv))
    (a, b, left), (c, d, right) = lines
    cross = (c - a) / (b - d)
    best = np.argmax(np.where((u[4:-5] <= cross) & (cross <= u[5:-4]), left + right, -np.inf))
    fit = fc.fit_segments(x, y, 2)
    assert_allclose(fit.rss, least_rss(x, y, fit.breakpoints), rtol=1e-11)
    assert fit.rss <= least_rss(x, y, [cross[best]]) * (1 + 1e-11)


@pytest.mark.parametrize("n", [400, 100_000])
@pytest.mark.parametrize("segments", [1, 2, 6, 20])
def test_exact_data_gives_its_count_and_breakpoints(n, segments):
    rng = np.random.default_rng(segments)
    knots, values = zigzag(rng, segments)
    x = rng.uniform(0, segments, n)
    y = np.interp(x, knots, values)
    for fit in (fc.fit_segments(x, y, segments), fc.fit_segments(x, y)):
        assert_allclose(fit.breakpoints, knots[1:-1], rtol=0, atol=1e-11)
        assert fit.rss < 1e-24 * n


@pytest.mark.parametrize("segments", [1, 2, 3, 6, 15])
def test_auto_finds_the_true_count(segments):
    rng = np.random.default_rng(6)
    x = np.linspace(0, segments, 60 + 20 * segments)
    signals = (np.interp(x, *zigzag(rng, segments)) for _ in range(50))
    counts = [len(fc.fit_segments(x, y + rng.normal(0, 0.2, len(x))).slopes) for y in signals]
    assert counts.count(segments) >= 45


@pytest.mark.parametrize("seed", range(20))
def test_exact_steps_among_many_bends_are_found(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 1, 500))
    cells = np.sort(rng.choice(np.arange(12, 480, 12), 6, replace=False))
    cells = np.sort(np.r_[cells, cells[::3] + 6])
    breakpoints = (x[cells] + x[cells + 1]) / 2
    y = np.interp(x, [0, *breakpoints, 1], rng.normal(size=10))
    assert_allclose(fc.fit_segments(x, y, 9).breakpoints, breakpoints, rtol=1e-9)


def test_auto_takes_constant_y_and_two_points_for_one_segment():
    assert_array_equal(fc.fit_segments(np.arange(50), np.full(50, 0.1)).values, [0.1, 0.1])
    assert_array_equal(fc.fit_segments([1, 3], [5, 9]).slopes, [2])


@given(st.integers(0, 10**6), st.integers(1, 7), st.integers(2, 6), st.integers(0, 20))
def test_each_segment_covers_min_points(seed, segments, min_points, spare):
    rng = np.random.default_rng(seed)
    x = np.repeat(rng.normal(size=segments * (min_points - 1) + 1 + spare), 2)
    y = rng.standard_cauchy(len(x))
    fit = fc.fit_segments(x, y, segments, min_points=min_points)
    assert covered(x, fit.knots).min() >= min_points
    assert_allclose(fit.rss, np.sum(fit.residuals(x, y) ** 2), rtol=1e-8)


@pytest.mark.parametrize("min_points", [None, 500, 7500])
def test_min_points_holds_on_large_data_with_a_step(min_points):
    x = np.random.default_rng(7).permutation(30_000)
    y = (x > 12_345) + np.random.default_rng(8).normal(0, 0.01, len(x))
    fit = fc.fit_segments(x, y, 4, min_points=min_points)
    assert covered(x, fit.knots).min() == (min_points or 2)


def test_default_min_points_resists_a_spike_but_yields_to_few_points():
    x, y = bent(60)
    y[7] += 30
    assert covered(x, fc.fit_segments(x, y, 4).knots).min() >= 5
    assert_allclose(fc.fit_segments(x, y, 4, min_points=2)(x[7]), y[7])
    assert_allclose(fc.fit_segments(range(5), [0, 1, 0, 1, 0], 4).values, [0, 1, 0, 1, 0])


@pytest.mark.parametrize("segments", [2, "auto"])
@pytest.mark.parametrize("bend", [1, 2, 8])
def test_default_min_points_yields_to_a_clear_bend_among_few_x(bend, segments):
    x = np.repeat(np.arange(10.0), 20)
    y = 10 * np.minimum(x, bend) + np.random.default_rng(0).normal(0, 0.3, 200)
    assert_allclose(fc.fit_segments(x, y, segments).breakpoints, [bend], atol=0.03)


@pytest.mark.parametrize("slope", [0, 1])
@pytest.mark.parametrize("n", [30, 200, 20_000])
def test_default_min_points_yields_to_a_clear_step(n, slope):
    x = np.arange(n) - n // 2
    y = slope * x - 10 * (x >= 0) + np.random.default_rng(0).normal(0, 0.1, n)
    assert_allclose(fc.fit_segments(x, y).breakpoints, [-1, 0], atol=0.05)


@pytest.mark.parametrize("jumps", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_auto_stays_near_the_data_between_clusters(seed, jumps):
    x = (np.arange(8)[:, None] * 500 + np.arange(10.0)).ravel()
    y = np.random.default_rng(seed).normal(0, 1, 80).cumsum()
    fit = fc.fit_segments(x, y, jumps=jumps, noise="independent")
    assert np.abs(fit.values - (y.max() + y.min()) / 2).max() < 0.8 * np.ptp(y)


@pytest.mark.parametrize("spread", ["tied", "long-tailed", "clustered"])
def test_large_data_may_be_spread_unevenly(spread):
    rng = np.random.default_rng(9)
    x = {
        "tied": rng.integers(0, 40, 60_000) * 1.0,
        "long-tailed": rng.lognormal(0, 1, 60_000),
        "clustered": rng.integers(0, 40, 60_000) + rng.normal(0, 1e-9, 60_000),
    }[spread]
    fit = fc.fit_segments(x, hinges(x, [4.5, 25.25]) @ [1, 1, -2, 3])
    assert_allclose(fit.breakpoints, [4.5, 25.25], rtol=1e-10)


@pytest.mark.parametrize("spread", ["long-tailed", "half tied"])
def test_order_of_millions_of_skewed_rows_changes_nothing(spread):
    rng = np.random.default_rng(10)
    x = rng.lognormal(0, 1, 2_200_000)
    if spread == "half tied":
        x[::2] = 1
    y = x + rng.normal(size=len(x))  # no bend holds the knots, so any change of bins moves them
    fit, order = fc.fit_segments(x, y, 5), np.argsort(x)
    again = fc.fit_segments(x[order], y[order], 5)
    assert_allclose(again.knots, fit.knots, rtol=1e-8)
    assert_allclose(again.breakpoint_intervals(), fit.breakpoint_intervals(), rtol=1e-6)


def test_order_of_few_tied_rows_changes_no_bit():
    rng = np.random.default_rng(11)
    rows = np.array([rng.integers(0, 50, 2000), rng.normal(size=2000), rng.uniform(1, 2, 2000)])
    fits = [fc.fit_segments(x, y, 3, weights=w) for x, y, w in (rows, rows[:, ::-1])]
    assert fits[0].to_json() == fits[1].to_json()


@pytest.mark.parametrize("noise", [0, 0.02])
def test_many_sharp_bends_in_large_data_are_all_found(noise):
    rng = np.random.default_rng(12)
    knots, values = zigzag(rng, 70)
    x = rng.uniform(0, 70, 300_000)
    errors = rng.normal(0, noise, len(x))
    fit = fc.fit_segments(x, np.interp(x, knots, values) + errors)
    assert_allclose(fit.breakpoints, knots[1:-1], rtol=0, atol=noise / 4 + 1e-10)
    assert fit.rss <= errors @ errors + 1e-18


def test_many_given_breakpoints_are_exact_where_their_segments_cannot_be_summed():
    rng = np.random.default_rng(13)
    knots, values = zigzag(rng, 70)
    x = np.r_[0, 70, rng.uniform(0, 70, 300_000)]
    w = np.r_[1e12, np.ones(len(x) - 1)]
    fit = fc.fit_segments(x, np.interp(x, knots, values), breakpoints=knots[1:-1], weights=w)
    assert_allclose(fit.values, values, rtol=1e-11)


@pytest.mark.parametrize("side", [1, -1])
def test_bend_a_few_rows_from_an_end_of_large_data_is_found(side):
    x = side * np.arange(50_000.0)
    fit = fc.fit_segments(x, np.maximum(7.5 - np.abs(x), 0) + np.abs(np.abs(x) - 20_000.5) / 1e4, 3)
    assert_allclose(np.sort(np.abs(fit.breakpoints)), [7.5, 20_000.5], rtol=1e-9)


def test_bits_do_not_depend_on_threads(set_threads):
    x, y = bent(400_000)
    saved = set()
    for threads in (1, 2, 5):
        set_threads(threads)
        saved.add(fc.fit_segments(x, y).to_json())
    assert len(saved) == 1


def test_stagnant_band_data_has_one_bend_at_the_best_place(reference):
    x, y = reference("real/stagnant")
    assert_allclose(fc.fit_segments(x, y, 2).rss, brute_force(x, y, 2, 5), rtol=1e-10)
