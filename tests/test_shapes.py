"""Splines with a shape or bounds."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import BSpline
from scipy.optimize import nnls

import fastcurve as fc
from spline_twin import DenseSpline

SHAPES = [
    *("increasing", "decreasing", "convex", "concave"),
    *(("increasing", "concave"), ("increasing", "convex"), ("concave", "decreasing")),
]
FAR = np.r_[-1e6, -50, np.linspace(-2, 12, 2801), 50, 1e6]


def wavy(seed, n=120):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, np.tanh(x - 5) + 0.3 * np.sin(2 * x) + rng.normal(0, 0.2, n)


def assert_has_shape(fit, shape, at=FAR):
    slopes = fit.derivative()(at)
    signs = {"increasing": slopes, "decreasing": -slopes}
    signs |= {"convex": np.diff(slopes), "concave": -np.diff(slopes)}
    for name in np.atleast_1d(shape):
        assert signs[name].min() > -1e-11


def programme(x, y, w, fit, shape, bounds):
    """The coefficients from a dense quadratic programme, solved through its dual."""
    degree, knots = fit.degree, np.pad(fit.knots, fit.degree, mode="edge")
    design = BSpline.design_matrix(x, knots, degree).toarray()
    size = design.shape[1]
    normal = (
        design.T @ (w[:, None] * design)
        + fit.smoothing * DenseSpline(x, y, fit.knots, degree, x * 0).penalty
    )
    places = np.convolve(knots[1:-1], np.ones(degree) / degree, "valid")
    slopes = np.diff(np.eye(size), axis=0) / np.diff(places)[:, None]
    rules = {"increasing": slopes, "decreasing": -slopes}
    rules |= {"convex": np.diff(slopes, axis=0), "concave": -np.diff(slopes, axis=0)}
    parts = [(rules[name], 0) for name in np.atleast_1d(shape or [])]
    parts += [
        (sign * np.eye(size), sign * end)
        for sign, end in zip((1, -1), bounds, strict=True)
        if end is not None
    ]
    matrix = np.vstack([rows for rows, _ in parts])
    least = np.concatenate([np.full(len(rows), value) for rows, value in parts])
    free = np.linalg.solve(normal, design.T @ (w * y))
    whiten = np.linalg.inv(np.linalg.cholesky(normal)).T
    stacked = np.vstack([(matrix @ whiten).T, least - matrix @ free])
    stacked /= np.linalg.norm(stacked, axis=0)
    target = np.eye(size + 1)[-1]
    rest = stacked @ nnls(stacked, target, maxiter=10_000)[0] - target
    return free - whiten @ rest[:-1] / rest[-1]


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
@pytest.mark.parametrize(
    ("shape", "bounds"),
    [
        *((shape, (None, None)) for shape in SHAPES),
        (None, (-0.8, 0.7)),
        ("increasing", (-0.8, 0.7)),
        ("convex", (-0.6, None)),
        ("concave", (-0.9, 0.5)),
    ],
)
def test_given_smoothing_gives_the_quadratic_programme(shape, bounds, degree):
    x, y = wavy(degree)
    w = np.random.default_rng(0).uniform(0.5, 2, len(x))
    fit = fc.fit_spline(
        x, y, knots=14, degree=degree, smoothing=0.02, weights=w, shape=shape, bounds=bounds
    )
    assert_allclose(fit.to_scipy().c, programme(x, y, w, fit, shape, bounds), atol=1e-8, rtol=0)
    assert_allclose(fit.rss, w @ fit.residuals(x, y) ** 2)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from(SHAPES),
    n=st.sampled_from([5, 40, 700]),
    degree=st.integers(1, 5),
)
def test_a_shape_holds_at_every_x(seed, shape, n, degree):
    assert_has_shape(fc.fit_spline(*wavy(seed, n), shape=shape, degree=degree), shape)


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), shape=st.sampled_from([None, "increasing"]))
def test_a_probability_and_its_band_stay_between_0_and_1(seed, shape):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 300)
    fit = fc.fit_spline(
        x, rng.random(300) < 1 / (1 + np.exp(-2 * (x - 5))), bounds=(0, 1), shape=shape
    )
    for each in (fit, fc.from_json(fit.to_json()), pickle.loads(pickle.dumps(fit))):
        values = np.array([each(FAR), *each.confidence_band(FAR)])
        assert 0 <= values.min() <= values.max() <= 1
        assert_array_equal(values[0], fit(FAR))


def test_a_straight_end_turns_flat_at_a_bound():
    x = np.arange(6.0)
    fit = fc.fit_spline(x, 1 + x, bounds=(0, 8))
    assert_allclose(fit([-5, -0.5, 6, 100]), [0, 0.5, 7, 8], atol=1e-12)


def test_a_fit_that_has_the_shape_anyway_is_unchanged():
    x = np.linspace(0, 10, 200)
    y = (x + 3) ** 2 + np.random.default_rng(0).normal(0, 0.01, 200)
    free = fc.fit_spline(x, y)
    fit = fc.fit_spline(x, y, shape=("increasing", "convex"), bounds=(0, 500))
    assert_array_equal(fit(x), free(x))
    assert_array_equal(fit.confidence_band(x), free.confidence_band(x))


def test_data_of_the_opposite_shape_gives_a_constant():
    x = np.linspace(0, 10, 3000)
    assert_allclose(
        fc.fit_spline(x, 7 - x, knots=x, smoothing=1, shape="increasing")(x), 2, atol=1e-9
    )


@pytest.mark.parametrize("loss", [{"robust": True}, {"quantile": 0.8}])
def test_a_shape_holds_under_any_loss(loss):
    x, y = wavy(0, 400)
    y[::25] += 30
    fit = fc.fit_spline(x, y, shape="increasing", **loss)
    assert_has_shape(fit, "increasing")
    assert np.abs(fit(x) - np.tanh(x - 5)).max() < 1


def test_bands_cover_a_curve_with_a_flat_stretch():
    x, covered = np.linspace(0, 10, 200), []
    truth = np.maximum(x - 5, 0) ** 2 / 10
    for seed in range(40):
        y = truth + np.random.default_rng(seed).normal(0, 0.2, 200)
        lower, upper = fc.fit_spline(x, y, shape="increasing").confidence_band(x)
        covered.append((lower < truth) & (truth < upper))
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"shape": "rising"}, ValueError, "shape must be one of"),
        ({"shape": ("convex", "concave")}, ValueError, 'both "convex" and "concave"'),
        ({"bounds": (1, 0)}, ValueError, "lower < upper"),
        ({"bounds": (np.nan, 0)}, ValueError, "lower < upper"),
        ({"bounds": 1}, TypeError, "bounds must be a pair"),
        ({"period": 0}, ValueError, "period must be positive"),
        ({"season": np.inf}, ValueError, "season must be positive and finite"),
        ({"period": 1, "season": 1}, ValueError, "period or season"),
        ({"period": 1, "shape": "convex"}, ValueError, "shape does not combine with period"),
        ({"season": 1, "bounds": (0, None)}, ValueError, "bounds does not combine with season"),
        ({"season": 20}, ValueError, "more than one period"),
        ({"period": 3, "knots": 0}, ValueError, "at least 3 knots in a period"),
    ],
)
def test_bad_options_are_named(options, error, words):
    with pytest.raises(error, match=words):
        fc.fit_spline(*wavy(0), **options)
