"""Each series of a batch gets what a fit of its own gives."""

import pickle
import signal
import traceback
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from exact import FAMILIES, digits, exact_fit, make_data, probes


def assert_same_fit(found, alone, x):
    """Coefficients are compared on their own scale, or that of their errors if it is larger."""
    assert (found.n, found.domain, found.degree) == (alone.n, alone.domain, alone.degree)
    scale = np.fmax(np.abs(alone.coef), alone.stderr)
    assert (np.abs(found.coef - alone.coef) <= 1e-10 * scale).all()
    for name in ("stderr", "rss", "edf", "residual_std"):
        assert_allclose(getattr(found, name), getattr(alone, name), rtol=1e-10)
    assert_allclose(found.r_squared, alone.r_squared, atol=1e-10)
    rounding = 1e-15 * np.nan_to_num(alone.stderr[0] * np.sqrt(alone.n)) if not alone.degree else 0
    atol = (
        1e-12 * np.nanmax(np.abs(alone(x))) + rounding
    )  # a mean may be far smaller than its terms
    assert_allclose(found(x), alone(x), rtol=0, atol=atol)


def assert_matches_single_fits(x, y, degree, **options):
    """y is (rows, series); x and the options that are arrays have that shape or one dimension."""
    batch = fc.fit_polynomial_batch(x, y, degree, **options)
    for i in range(y.shape[1]):

        def of_series(values, i=i):
            return values[:, i] if np.ndim(values) == 2 else values

        own = {name: of_series(value) for name, value in options.items()}
        try:
            alone = fc.fit_polynomial(of_series(x), y[:, i], degree, **own)
        except ValueError:
            assert not batch.ok[i]
            assert np.isnan([*batch.coef[i], *batch.stderr[i], batch.rss[i]]).all()
            continue
        assert_same_fit(batch[i], alone, np.array(alone.domain))
        assert_array_equal(batch.coef[i], batch[i].coef)
        assert_array_equal(batch.stderr[i], batch[i].stderr)
        assert (batch.n[i], batch.rss[i]) == (batch[i].n, batch[i].rss)
    return batch


def noisy(rows, *shape, seed=0):
    rng = np.random.default_rng(seed)
    trend = np.linspace(0, 3, rows).reshape(-1, *[1] * len(shape))
    return trend + rng.normal(size=(rows, *shape))


def with_gaps(y, share=0.2):
    return np.where(np.random.default_rng(5).random(y.shape) < share, np.nan, y)


def test_a_wholly_masked_series_does_not_stop_the_batch():
    x = np.arange(4.0)
    batch = fc.fit_polynomial_batch(x, np.ma.masked_invalid(np.c_[5 - 2 * x, [np.nan] * 4]), 1)
    assert_allclose(batch.coef, [[5, -2], [np.nan, np.nan]], rtol=1e-12)
    assert (batch.ok.tolist(), batch.n.tolist()) == ([True, False], [4, 0])


def test_a_series_with_one_point_gets_no_line():
    x = np.arange(1.0, 5)
    y = np.c_[1 + 2 * x, [np.nan, np.nan, 6, np.nan]]
    batch = fc.fit_polynomial_batch(x, y, 1, nan_policy="omit")
    assert_allclose(batch.coef, [[1, 2], [np.nan, np.nan]], rtol=1e-12)
    assert_allclose(batch([0, 10]), [[1, 21], [np.nan, np.nan]], rtol=1e-12)
    assert (batch.ok.tolist(), batch.n.tolist()) == ([True, False], [4, 1])
    with pytest.raises(ValueError, match="series 1 has no fit"):
        batch[1]


def test_shared_weights_in_three_dimensions_leave_the_input_alone():
    y = np.array([1.0, 3, 2, 6, 5])[:, None, None] * np.ones((5, 2, 3))
    before = y.tobytes()
    batch = fc.fit_polynomial_batch(np.arange(5.0), y, 1, weights=[1.0, 4, 1, 9, 1])
    assert_allclose(batch.coef, np.broadcast_to([444 / 311, 430 / 311], (2, 3, 2)), rtol=1e-12)
    assert y.tobytes() == before


def test_each_series_may_have_its_own_weights():
    y = np.array([1.0, 3, 2, 6, 5])
    weights = np.c_[np.ones(5), [1, 4, 1, 9, 1]]
    batch = fc.fit_polynomial_batch(np.arange(5.0), np.c_[y, y], 1, weights=weights)
    assert_allclose(batch.coef, [[1.2, 1.1], [444 / 311, 430 / 311]], rtol=1e-12)


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 6, 12, 25])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_series_with_gaps_and_corners_match_single_fits(degree, offset):
    x = offset + 3600.0 * np.arange(120)
    y = noisy(120, 21)
    y[:, 5:15] = with_gaps(y[:, 5:15])
    y[8:, 1] = y[:-30, 2] = y[4:-4, 3] = y[20:-1, 4] = np.nan
    assert_matches_single_fits(x, y, degree, nan_policy="omit")


@pytest.mark.parametrize("ridge", [1e-300, 1e-9, 1e-3, 1.0, 30.0, 1e9, 1e300])
@pytest.mark.parametrize("degree", [0, 1, 3, 6])
@pytest.mark.parametrize("start", [-0.5, 0, 3, 2000])
def test_ridge_of_any_strength_matches_single_fits(ridge, degree, start):
    x = start + np.linspace(0, 1, 30)
    y = noisy(30, 12) * np.logspace(-4, 4, 12)
    y[:, 3] += 1e6
    y[:, 4] = 2.0
    y[:, 8:] = with_gaps(y[:, 8:])
    y[2:, 11] = np.nan
    assert_matches_single_fits(x, y, degree, ridge=ridge, nan_policy="omit")


@pytest.mark.parametrize("noise", ["float32", 1e-6, 1e-10, 1e-13])
@pytest.mark.parametrize("degree", [1, 3, 5])
@pytest.mark.parametrize("ridge", [0, 1e-9])
def test_quiet_series_keep_the_digits_of_rss(noise, degree, ridge):
    rng = np.random.default_rng(0)
    x, weights = rng.uniform(-1, 2, 30), rng.uniform(1, 2, 30)
    y = np.vander(x, degree + 1) @ rng.normal(size=(degree + 1, 19))
    y = y.astype(noise) if noise == "float32" else y + rng.normal(0, noise, y.shape)
    y[7, 1::2] = np.nan
    options = {"weights": weights, "ridge": ridge, "nan_policy": "omit"}
    batch = assert_matches_single_fits(x, y, degree, **options)
    assert batch._core.fitted_alone == 0
    for i in (0, 1, 18):
        used = ~np.isnan(y[:, i])
        exact = exact_fit(x[used], y[used, i], degree, weights=weights[used], ridge=ridge)
        assert digits(batch.coef[i], exact.coef) > 13
        assert_allclose(batch.rss[i], float(exact.rss), rtol=1e-11)


@pytest.mark.parametrize(("degree", "ridge"), [(3, 0), (3, 0.1), (6, 0)])
def test_exact_and_constant_series_need_no_general_solver(degree, ridge):
    x = np.linspace(0, 1, 40)
    y = np.vander(x, 4) @ np.random.default_rng(0).normal(size=(4, 20))
    y[:, ::2], y[:, ::4] = 273.15, 0
    batch = fc.fit_polynomial_batch(x, y, degree, ridge=ridge)
    assert batch._core.fitted_alone == 0
    assert not np.r_[batch.coef[0], batch.stderr[0], batch.rss[0]].any()
    for i in (1, 2):
        exact = exact_fit(x, y[:, i], degree, ridge=ridge)
        assert digits(batch.coef[i], exact.coef) > 13
        assert_allclose(batch.rss[i], float(exact.rss), rtol=1e-10, atol=1e-40)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("degree", [0, 1, 3, 5])
@pytest.mark.parametrize("weights", [None, np.arange(23) % 5])
def test_bits_depend_on_neither_layout_nor_position(dtype, degree, weights):
    x = np.linspace(0, 1, 23)
    y = (x[:, None] + noisy(23, 811) * np.logspace(-12, 0, 811)).astype(dtype)
    if weights is not None:
        y[weights == 0] = np.nan
    whole = fc.fit_polynomial_batch(x, y, degree, weights=weights)
    for other in (y[:, 3:], np.asfortranarray(y[:, 3:])):
        part = fc.fit_polynomial_batch(x, other, degree, weights=weights)
        assert_array_equal(part.coef, whole.coef[3:])
        assert_array_equal(part.rss, whole.rss[3:])


@pytest.mark.parametrize("degree", range(5))
@pytest.mark.parametrize("count", [1, 7, 29, 20_000])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e100, 1e-40), (1e-150, 1e200)])
def test_values_have_the_bits_of_each_members(degree, count, x_unit, y_unit):
    y = noisy(12, 30) * y_unit
    y[:, 4], y[:3, 5:9] = np.nan, np.nan
    batch = fc.fit_polynomial_batch(np.arange(12) * x_unit, y, degree, nan_policy="omit")
    inside = np.linspace(-1, 12, count) * x_unit
    for at in (inside, np.r_[inside, np.nan, np.inf, 1e300]):
        expected = [batch[i](at) if ok else np.nan * at for i, ok in enumerate(batch.ok)]
        assert_array_equal(batch(at), expected)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("degree", [1, 3, 9])
def test_hard_x_keeps_its_digits(family, degree):
    x, y, weights = make_data(family, 150)
    batch = fc.fit_polynomial_batch(x, np.c_[y, -y], degree, weights=weights)
    at = probes(x)
    assert digits(batch(at)[0], exact_fit(x, y, degree, weights=weights)(at)) > 13
    assert_same_fit(batch[0], fc.fit_polynomial(x, y, degree, weights=weights), at)


@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(1, 40),
    degree=st.integers(0, 5),
    spread=st.sampled_from([None, "weights", "sigma"]),
    own_x=st.booleans(),
    own_spread=st.booleans(),
    masked=st.booleans(),
    ridge=st.sampled_from([0.0, 0.0, 0.0, 0.5]),
    noise=st.sampled_from([1, 1e-3, 1e-8]),
)
def test_any_mix_of_options_matches_single_fits(
    seed, rows, degree, spread, own_x, own_spread, masked, ridge, noise
):
    rng = np.random.default_rng(seed)
    x = rng.integers(-9, 30, (rows, 11) if own_x else rows) / 7
    y = with_gaps(x.reshape(rows, -1) + noise * rng.normal(size=(rows, 11)), 0.05)
    if masked:
        y = np.ma.array(y, mask=rng.random(y.shape) < 0.1)
    options = {"ridge": ridge, "nan_policy": "omit"}
    if spread:
        size = y.shape if own_spread else rows
        options[spread] = rng.integers(0 if spread == "weights" else 1, 9, size) / 2
    assert_matches_single_fits(x, y, degree, **options)


@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1e-40, 1e40, 1e160, 1e300])
@pytest.mark.parametrize("scaled", ["x", "y", "weights", "sigma"])
def test_extreme_units_match_single_fits(unit, scaled):
    given = {"x": np.linspace(1, 2, 20), "y": noisy(20, 5)}
    given[scaled] = given.get(scaled, np.linspace(1, 3, 20)) * unit
    assert_matches_single_fits(given.pop("x"), given.pop("y"), 1, **given)


@pytest.mark.parametrize("start", [0, 10, 2000])
def test_exact_data_gives_back_its_coefficients(start):
    x, coef = start + np.arange(16.0), np.array([[0, 0, 1, 0], [3, -2, 0.5, 0], [0, 4, 0, 0]])
    batch = fc.fit_polynomial_batch(x, np.polynomial.polynomial.polyval(x, coef.T), 3, axis=1)
    assert_allclose(batch.coef, coef, atol=1e-11)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_a_stack_of_images_whose_size_is_a_power_of_two(dtype):
    x, y = np.arange(9.0), noisy(9, 32, 32).astype(dtype)
    expected = np.polyfit(x, y.reshape(9, -1).astype(float), 1)[::-1].T
    assert_allclose(fc.fit_polynomial_batch(x, y, 1).coef.reshape(-1, 2), expected, atol=1e-13)


def test_constant_series_are_exact():
    levels = np.array([0, 0.1, -1e300, 1e-300, 7])
    batch = fc.fit_polynomial_batch(1.7e9 + np.arange(9), np.ones((9, 1)) * levels, 2)
    assert_array_equal(batch.coef, np.c_[levels, np.zeros((5, 2))])
    assert_array_equal(batch.rss, 0)
    assert batch[1].r_squared == 1


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", ">f8"])
@pytest.mark.parametrize(
    "arrange", [np.ascontiguousarray, np.asfortranarray, lambda y: y.repeat(2, 1)[::-1, ::2]]
)
def test_any_axis_layout_and_type_agrees_with_numpy(axis, dtype, arrange):
    y = arrange((100 * noisy(19, 37, 6)).astype(dtype))
    x = np.sqrt(np.arange(y.shape[axis]))
    series = np.moveaxis(y, axis, 0).astype(float)
    expected = np.polyfit(x, series.reshape(len(x), -1), 2)[::-1].T.reshape(*series.shape[1:], 3)
    own_x = np.moveaxis(x[:, None, None] + 0 * series, 0, axis)
    for given_x in (x, own_x):
        batch = fc.fit_polynomial_batch(given_x, y, 2, axis=axis)
        assert_allclose(batch.coef, expected, atol=1e-9)
        assert_array_equal(batch[3, -2].coef, batch.coef[3, -2])


@pytest.mark.parametrize("rows", [3000, 40_000])
def test_long_series_match_single_fits(rows):
    assert_matches_single_fits(np.arange(rows) / 3, with_gaps(noisy(rows, 3)), 2, nan_policy="omit")


def test_bits_depend_on_neither_threads_nor_neighbours(set_threads):
    x, y = np.arange(50.0), noisy(50, 9000)
    whole = fc.fit_polynomial_batch(x, y, 3)
    y[:, ::3] = with_gaps(y[:, ::3], 0.85)
    found = []
    for threads in (1, 3):
        set_threads(threads)
        found.append(fc.fit_polynomial_batch(x, y, 3, nan_policy="omit"))
    for name in ("coef", "stderr", "rss"):
        assert_array_equal(getattr(found[0], name), getattr(found[1], name))
    assert_array_equal(found[0].coef[1::3], whole.coef[1::3])


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_a_member_has_bands_and_saves(ridge):
    x, y, at = np.linspace(1, 4, 30), noisy(30, 3), np.array([0, 2.5, 9])
    y[3:27, 1] = y[5, 2] = np.nan
    batch = fc.fit_polynomial_batch(x, y, 3, ridge=ridge, nan_policy="omit")
    for i, fit in enumerate(pickle.loads(pickle.dumps(batch))):
        alone = fc.fit_polynomial(x, y[:, i], 3, ridge=ridge, nan_policy="omit")
        fit = fc.from_json(fit.to_json())
        assert fit.ridge == ridge
        assert_allclose(fit.cov, alone.cov, rtol=1e-10)
        assert_allclose(fit.prediction_band(at), alone.prediction_band(at), rtol=1e-10)
        assert_array_equal(fit(at), batch(at)[i])


def test_dates_share_the_earliest_origin_in_use():
    k = np.arange(6)
    dates = np.datetime64("2022-03-01") + k.astype("m8[D]")
    y = np.c_[5 + 0.25 * k, 1.0 - k]
    y[0] = y[:3, 1] = np.nan
    week = np.timedelta64(7, "D")
    for x in (dates, np.c_[dates, dates]):
        batch = fc.fit_polynomial_batch(x, y, 1, nan_policy="omit", time_unit=week)
        assert (batch.origin, batch[1].origin, batch.time_unit) == (dates[1], dates[1], week)
        assert_allclose(batch.coef, [[5.25, 1.75], [0, -7]], atol=1e-12)
        assert_allclose(pickle.loads(pickle.dumps(batch))(dates[0]), [5, 1], rtol=1e-12)


def test_shapes_of_results():
    batch = fc.fit_polynomial_batch(np.arange(5), noisy(5, 2, 3), 1)
    assert (batch(1.0).shape, batch([1, 2]).shape, batch([]).shape) == (
        (2, 3),
        (2, 3, 2),
        (2, 3, 0),
    )
    assert np.isnan(batch(np.nan)).all()
    assert repr(batch) == "PolynomialBatch(degree=1, shape=(2, 3), ok=6 of 6)"
    assert_array_equal(batch[4].coef, batch.coef[1, 1])
    assert not batch.coef.flags.writeable
    with pytest.raises(IndexError, match=r"no series \(2, 0\)"):
        batch[2, 0]
    with pytest.raises(TypeError, match="by integer position"):
        batch["a"]
    assert fc.fit_polynomial_batch([0, 1], [1, 3], 1).coef.shape == (2,)
    assert fc.fit_polynomial_batch([0, 1], np.empty((2, 0)), 1).coef.shape == (0, 2)
    assert fc.fit_polynomial_batch([], np.empty((0, 2)), 1).ok.tolist() == [False, False]


def spoiled(value, fill=1.0):
    array = np.full((6, 2, 5), fill)
    array[4, 1, 3] = value
    return array


OMIT = {"nan_policy": "omit"}


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"y": spoiled(np.nan)}, ValueError, r"series \[1, 3\], y has a missing .* index 4"),
        ({"y": spoiled(np.inf), **OMIT}, ValueError, "y must be finite"),
        ({"y": spoiled(np.inf, np.nan), **OMIT}, ValueError, "y must be finite"),
        ({"x": [0, 1, 2, 3, np.nan, 5], "y": spoiled(np.inf), **OMIT}, ValueError, "y must be fin"),
        ({"x": [0, 1, np.nan, 3, 4, 5]}, ValueError, "x has a missing"),
        ({"weights": spoiled(-1), **OMIT}, ValueError, "weights must be finite and not negative"),
        ({"weights": spoiled(np.nan)}, ValueError, "weights has a missing"),
        ({"sigma": spoiled(0)}, ValueError, "sigma must be positive"),
        ({"sigma": spoiled(np.inf)}, ValueError, "sigma must be positive"),
        ({"sigma": 1, "weights": 1}, ValueError, "not both"),
        ({"x": np.arange(5)}, ValueError, "x must have length 6"),
        ({"weights": np.ones((2, 5))}, ValueError, "weights must have length 6"),
        ({"x": 1_750_000_000_000_000_000 + 50 * np.arange(6)}, ValueError, "cannot tell apart"),
        ({"axis": 3}, ValueError, "axis must be between -3 and 2"),
        ({"y": 1.0}, ValueError, "y must have at least one dimension"),
        ({"ridge": -1}, ValueError, "ridge"),
        ({"degree": "best"}, TypeError, "degree must be an integer"),
        ({"y": spoiled(1) * 1j}, TypeError, "y must hold real numbers"),
        ({"time_unit": np.timedelta64(1, "h")}, TypeError, "time_unit is for dates"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        fc.fit_polynomial_batch(**{"x": np.arange(6), "y": spoiled(2), "degree": 1, **change})


def test_a_float32_cube_is_not_copied():
    y = np.ones((2000, 40, 50), np.float32)
    y[0, 0] = np.nan
    dates = np.datetime64("2020-01-01") + np.arange(len(y)).astype("m8[D]")
    tracemalloc.start()
    try:
        batch = fc.fit_polynomial_batch(dates, y, 1, nan_policy="omit")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert batch.ok.all()
    assert peak < y.nbytes / 10


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("options", [{"sigma": 1}, {"sigma": 1, "ridge": 1}, {"robust": True}])
def test_a_signal_stops_a_long_call(options):
    y = np.broadcast_to(noisy(20_000, 1), (20_000, 10**6))  # 2e10 points, which take no memory
    x = np.arange(len(y))

    def interrupt_the_core(number, frame):
        if "_core.fit_batch" in traceback.extract_stack(frame)[-1].line:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt_the_core)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            fc.fit_polynomial_batch(x, y, 1, **options)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def wandering(rows, count, correlation=0.6):
    y = np.random.default_rng(3).normal(size=(rows, count))
    for row in range(1, rows):
        y[row] += correlation * y[row - 1]
    return y


def test_one_in_twenty_trendless_correlated_series_seems_to_have_a_trend():
    x, y = np.arange(480.0), wandering(480, 600)
    share = (fc.fit_polynomial_batch(x, y, 1).pvalues[:, 1] < 0.05).mean()
    assert 0.02 < share < 0.09
    assert (
        fc.fit_polynomial_batch(x, y, 1, noise="independent").pvalues[:, 1] < 0.05
    ).mean() > 0.25


@pytest.mark.parametrize("noise", ["auto", "correlated"])
@pytest.mark.parametrize("rows", ["even", "shuffled", "tied", "gaps", "own", "weighted", "long"])
def test_errors_follow_the_noise_as_those_of_single_fits_do(rows, noise):
    rng, n = np.random.default_rng(0), 4200 if rows == "long" else 90
    count = 3 if noise == "correlated" or rows == "long" else 60
    x, options = (
        np.arange(n) // (2 if rows == "tied" else 1),
        {"nan_policy": "omit", "noise": noise},
    )
    y = wandering(n, count, np.linspace(0, 0.5, count))  # on both sides of the tests' thresholds
    y[:, ::3] *= np.geomspace(1, 3, n)[:, None]
    if rows == "shuffled":
        order = rng.permutation(n)
        x, y = x[order], y[order].astype("f4")
    if rows == "own":
        x = x[:, None] * rng.choice([-1, 1], count)
    if rows == "weighted":
        options["weights"] = rng.integers(0, 9, n)
    assert_matches_single_fits(x, with_gaps(y) if rows == "gaps" else y, 1, **options)


def test_errors_that_are_read_later_ignore_changes_to_the_data():
    x, y, weights = np.arange(100.0), wandering(100, 4), np.ones(100)
    expected = fc.fit_polynomial_batch(x, y, 1, weights=weights).stderr
    batch = fc.fit_polynomial_batch(x, y, 1, weights=weights)
    x[:] = y[:] = weights[:] = 0
    assert_array_equal(batch.stderr, expected)
