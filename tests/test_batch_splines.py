"""Splines of given smoothing on a shared x, which are factored once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import make_smoothing_spline

import fastcurve as fc

RNG = np.random.default_rng(0)
DESIGNS = {
    "even": np.linspace(0, 1, 150),
    "shuffled": RNG.uniform(size=150),
    "tied": RNG.integers(0, 30, 150) / 30,
    "logarithmic": np.geomspace(1e-4, 1, 150),
    "short": np.linspace(0, 1, 15),
}


def curves(x, count=11):
    rng = np.random.default_rng(1)
    return np.sin(x[:, None] * rng.uniform(1, 30, count)) + rng.normal(0, 0.2, (len(x), count))


def assert_matches_single_fits(x, y, **options):
    batch = fc.fit_batch(fc.fit_spline, x, y, **options)
    at = np.r_[x, x.min() - 0.1, x.max() + 0.1]
    for i, fit in enumerate(batch):
        alone = fc.fit_spline(x, y[:, i], **options)
        scale = 1e-9 * np.nanstd(y[:, i]) + 1e-14 * np.nanmax(np.abs(y[:, i]))
        assert_allclose(fit(at), alone(at), 1e-9, scale)
        assert_allclose(fit.confidence_band(x), alone.confidence_band(x), 1e-9, scale)
        assert_allclose(fit.to_scipy().c, alone.to_scipy().c, 1e-9, scale)
        assert_array_equal(batch(at)[i], fit(at))
        assert_array_equal(fit.knots, alone.knots)
        for name in ("smoothing", "edf", "rss", "residual_std", "r_squared"):
            assert_allclose(getattr(fit, name), getattr(alone, name), rtol=1e-8)
    return batch


def test_a_knot_at_every_x_gives_scipys_smoothing_splines():
    x = DESIGNS["even"]
    y = curves(x).T.copy()
    batch = fc.fit_batch(fc.fit_spline, x, y, axis=1, knots=x, smoothing=1e-4)
    assert batch._core.fitted_alone == 0
    assert_allclose(
        batch.fitted(x), [make_smoothing_spline(x, one, lam=1e-4)(x) for one in y], 0, 1e-9
    )


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    "options",
    [
        {"edf": 9},
        {"smoothing": 1e-3, "degree": 1},
        {"smoothing": 1e3, "sigma": 1e-3},
        {"smoothing": 0, "knots": 3, "degree": 2},
        {"edf": 7, "degree": 5, "noise": "independent"},
        {"edf": 6, "weights": lambda x: (np.arange(len(x)) % 4) * 1e30},
    ],
)
def test_series_match_single_fits(design, options):
    x = DESIGNS[design]
    options = {name: value(x) if callable(value) else value for name, value in options.items()}
    batch = assert_matches_single_fits(x, curves(x), **options)
    assert design == "logarithmic" or batch._core.fitted_alone == 0


def test_gaps_lines_offsets_and_extreme_units_match_single_fits():
    x = DESIGNS["even"]
    y = curves(x)
    y[:4, 0], y[:, 1], y[:, 2] = np.nan, 7.5, 3 * x
    y[:, 3:6] = y[:, 3:6] * [1e-140, 1e140, 1] + [0, 0, 1e6]
    batch = assert_matches_single_fits(x, y, edf=8, nan_policy="omit")
    assert batch._core.fitted_alone == 4
    assert_array_equal(batch([np.nan, np.inf])[7], batch[7]([np.nan, np.inf]))


@pytest.mark.parametrize(
    "shape", [{"shape": "convex"}, {"bounds": (-5, 5)}, {"period": 0.5}, {"season": 0.2}]
)
def test_a_shape_is_kept(shape):
    x = DESIGNS["even"]
    y = 10 * curves(x, 8)
    batch = fc.fit_batch(fc.fit_spline, x, y, edf=6, **shape)
    assert_allclose(batch.fitted(x)[:, 3], fc.fit_spline(x, y[:, 3], edf=6, **shape)(x), 1e-9)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_value_in_a_constant_series_is_named(bad):
    y = np.zeros((15, 9))
    y[4, 6] = bad
    with pytest.raises(ValueError, match=r"in series \[6\], y .* index 4"):
        fc.fit_batch(fc.fit_spline, DESIGNS["short"], y, edf=4)
