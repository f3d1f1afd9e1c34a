"""`fit_batch` with every kind of fit: its members, its layout and its table."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc

CALLS = {
    "line": (fc.fit_polynomial, (1,), {}),
    "automatic degree": (fc.fit_polynomial, ("auto",), {}),
    "through": (fc.fit_polynomial, (3,), {"through": [(0, 0)]}),
    "robust line": (fc.fit_polynomial, (), {"degree": 1, "robust": True}),
    "quantile line": (fc.fit_polynomial, (1,), {"quantile": 0.8}),
    "spline": (fc.fit_spline, (), {}),
    "spline by edf": (fc.fit_spline, (), {"edf": 6}),
    "robust spline": (fc.fit_spline, (), {"edf": 6, "robust": True}),
    "rising spline": (fc.fit_spline, (), {"edf": 6, "shape": "increasing"}),
    "bounded spline": (fc.fit_spline, (), {"smoothing": 0.1, "bounds": (None, 1.5)}),
    "segments": (fc.fit_segments, (), {}),
    "two segments": (fc.fit_segments, (2,), {"sigma": 0.1}),
    "jumps": (fc.fit_segments, (), {"jumps": True}),
    "levels": (fc.fit_segments, (), {"degree": 0, "robust": True}),
    "formula": (fc.fit_model, ("a * sqrt(0.01 + (x - n)**2) + ok",), {}),
    "function": (fc.fit_model, (lambda x, a, b: a + b * x**2,), {"quantile": 0.3}),
    "median spline": (fc.fit_median_spline, (5,), {}),
}
STATISTICS = ("n", "edf", "rss", "residual_std", "r_squared")

X = np.linspace(0, 4, 60)


def series(count=5):
    """Return (rows, count), of which the second has a gap and the third is empty."""
    rng = np.random.default_rng(0)
    y = np.abs(X[:, None] - rng.uniform(1, 3, count)) + rng.normal(0, 0.1, (len(X), count))
    y[:, 0] = X + rng.normal(0, 0.1, len(X))
    y[7:12, 1] = y[:, 2] = np.nan
    return y


def assert_same(found, alone):
    assert type(found) is type(alone)
    assert_allclose(found(X), alone(X), rtol=1e-9, atol=1e-11)
    if hasattr(alone, "confidence_band"):
        assert_allclose(found.confidence_band(X), alone.confidence_band(X), 1e-8, 1e-11)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("name", CALLS)
def test_each_series_gets_its_single_fit(name, grouped):
    (method, args, options), y = CALLS[name], series()
    options = {**options, "nan_policy": "omit"}
    if grouped:
        order = np.random.default_rng(1).permutation(y.size)
        x, labels = X.repeat(5)[order], np.tile(np.arange(5), len(X))[order]
        batch = fc.fit_batch(method, x, y.ravel()[order], *args, groups=labels, **options)
        fitted = batch.fitted(x, groups=labels)[order.argsort()].reshape(y.shape)
    else:
        batch = fc.fit_batch(method, X, y, *args, **options)
        fitted = batch.fitted(X)
    assert batch.ok.tolist() == [True, True, False, True, True]
    assert np.isnan([*fitted[:, 2], batch.edf[2], batch.r_squared[2]]).all()
    assert "no points" in batch.table()["reason"][2]
    for i in np.flatnonzero(batch.ok):
        alone = method(X, y[:, i], *args, **options)
        assert_same(batch[i], alone)
        assert_array_equal(fitted[:, i], batch[i](X))
        for statistic in STATISTICS:
            assert_allclose(getattr(batch, statistic)[i], getattr(alone, statistic), rtol=1e-8)
        if hasattr(alone, "coef") and hasattr(batch, "coef"):
            for member in ("coef", "stderr", "pvalues"):
                assert_allclose(getattr(batch, member)[i], getattr(alone, member), 1e-7, 1e-12)


@pytest.mark.parametrize("name", CALLS)
def test_a_batch_saves_whole_and_alike_on_any_threads(name, set_threads):
    (method, args, options), y, texts = CALLS[name], series(12).T.reshape(3, 4, -1), []
    dates = np.datetime64("2024-01-01") + (X * 86400).astype("m8[s]")
    options = {key: value for key, value in options.items() if key != "through"}
    for threads in (1, 3):
        set_threads(threads)
        batch = fc.fit_batch(method, dates, y, *args, axis=2, nan_policy="omit", **options)
        texts.append(batch.to_json())
    assert texts[0] == texts[1]
    for loaded in (fc.from_json(texts[0]), pickle.loads(pickle.dumps(batch))):
        assert (type(loaded), repr(loaded)) == (type(batch), repr(batch))
        assert loaded.to_json() == texts[0]
        assert_array_equal(loaded.fitted(dates), batch.fitted(dates))
        assert pd.DataFrame(loaded.table()).equals(pd.DataFrame(batch.table()))
        assert loaded[1, 1](dates[3]) == batch[1, 1](dates[3])


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize("own_x", [False, True])
def test_fitted_values_lie_as_y_does_also_when_it_is_a_cube(axis, own_x):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(6, 6, 6)) if own_x else np.arange(6.0)
    at = x if own_x else np.moveaxis(x[:, None, None], 0, axis)
    y = at * np.expand_dims(rng.normal(size=(6, 6)), axis)
    batch = fc.fit_polynomial_batch(x, y, 1, axis=axis)
    assert_allclose(batch.fitted(x), y, atol=1e-12)
    assert_allclose(batch.fitted(at.take([1, 4], axis)), y.take([1, 4], axis), atol=1e-12)
    assert_allclose(batch.residuals(x, np.ma.masked_less(y + 1, 1)), np.where(y < 0, np.nan, 1))
    with pytest.raises(ValueError, match="y must have the shape"):
        batch.residuals(x, y[:, :5])
    with pytest.raises(ValueError, match="x must be one-dimensional or have y's shape"):
        batch.fitted(np.ones((6, 6)))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_several_keys_name_the_groups(frame):
    plate, well = ["q", "p", "p", None] * 3, [2**62, 2**62, -5, 1] * 3
    groups, x = frame({"plate": plate, "n": well}), np.arange(12.0)
    y = x * np.tile([1, 2, 3, 4], 3)
    batch = fc.fit_polynomial_batch(x, y, 1, groups=groups, nan_policy="omit")
    for found in (batch, fc.from_json(batch.to_json())):
        assert found.keys.tolist() == [("p", -5), ("p", 2**62), ("q", 2**62)]
        assert_allclose([found.get(key).coef[1] for key in found.keys], [3, 2, 1])
        assert_allclose(found.fitted(x, groups=groups), np.where(x % 4 == 3, np.nan, y), atol=1e-12)
    assert_allclose(batch.fitted([10], groups={"n": [-5], "plate": ["p"]}), [30])
    for table in (pd.DataFrame(batch.table()), pl.DataFrame(batch.table())):
        assert list(table.columns)[:5] == ["plate", "n", "ok", "reason", "n_"]
        assert (list(table["plate"]), list(table["reason"])) == (["p", "p", "q"], [""] * 3)
        assert_allclose(table["coef_1"], [3, 2, 1])
    with pytest.raises(KeyError):
        batch.get(("q", -5))
    with pytest.raises(ValueError, match="which this batch has not fitted"):
        batch.fitted([1], groups={"plate": ["q"], "n": [-5]})
    with pytest.raises(ValueError, match="groups has a missing label at index 3"):
        fc.fit_polynomial_batch(x, y, 1, groups=groups)


@pytest.mark.parametrize(
    ("labels", "key"),
    [
        (np.array([0.5, np.inf]), np.inf),
        (np.array([b"a", b"\xff"]), b"\xff"),
        (np.array([False, True]), True),
        (np.array([0, 2**64 - 1], "u8"), 2**64 - 1),
        (np.array(["2023", "2024"], "M8[s]"), pd.Timestamp("2024")),
        (np.array([1, 2], "m8[h]"), np.timedelta64(120, "m")),
        (pd.Series(["a", "b"], name="site"), "b"),
    ],
)
def test_a_label_of_any_type_finds_its_fit_after_saving(labels, key):
    batch = fc.fit_polynomial_batch([0, 0], [1, 2], 0, groups=labels)
    loaded = fc.from_json(batch.to_json())
    assert loaded.keys.dtype == batch.keys.dtype
    assert loaded.get(key)(0.0) == 2
    assert loaded.residuals([0, 0], [5, 5], groups=labels).tolist() == [4, 3]
    assert pl.DataFrame(loaded.table()).columns[0] == getattr(labels, "name", "key")


def test_labels_that_json_lacks_become_dates_or_text():
    when = pd.Series(pd.date_range("2024", periods=2, tz="Asia/Tokyo"))
    groups = {"when": when, "bin": pd.cut([1, 3], [0, 2, 4])}
    batch = fc.fit_polynomial_batch([0, 0], [1, 2], 0, groups=groups)
    assert pickle.loads(pickle.dumps(batch)).get((when[1], pd.Interval(2, 4)))(0.0) == 2
    assert fc.from_json(batch.to_json()).get((when[1], "(2, 4]"))(0.0) == 2


def test_fits_that_differ_in_their_parameters_have_a_table_but_no_coef():
    batch = fc.fit_batch(fc.fit_segments, X, series()[:, [0, 3]])
    assert not hasattr(batch, "coef")
    table = batch.table()
    assert_allclose(table["slope_0"], [1, -1], atol=0.1)
    assert_allclose(table["slope_1"], [np.nan, 1], atol=0.1)
    assert_array_equal(table["breakpoint_0"], [np.nan, *batch[1].breakpoints])


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (fc.fit_spline, {"knots": [2.5]}),
        (fc.fit_spline, {"edf": 12}),
        (fc.fit_segments, {"breakpoints": [2.5]}),
        (fc.fit_segments, {"segments": 6}),
        (fc.fit_polynomial, {"degree": 9, "robust": True}),
    ],
)
def test_options_that_only_one_series_cannot_meet_fail_only_that_one(method, options):
    batch = fc.fit_batch(method, X, series()[:, 0], groups=np.arange(60) > 4, **options)
    assert (batch.ok.tolist(), batch.n.tolist()) == ([False, True], [5, 55])
    with pytest.raises(ValueError, match="series False has no fit"):
        batch.get(False)


@pytest.mark.parametrize(
    ("method", "options", "error", "message"),
    [
        (np.polyfit, {}, TypeError, "method must be one of the functions"),
        (fc.fit_spline, {"edf": -1}, ValueError, "edf must be"),
        (fc.fit_spline, {"blocks": 3}, TypeError, r"fit_spline\(\).*'blocks'"),
        (fc.fit_polynomial, {}, TypeError, "missing a required argument: 'degree'"),
        (fc.fit_median_spline, {"threshold": -1}, ValueError, "threshold must not be negative"),
        (fc.fit_median_spline, {}, ValueError, r"series \[1\], y has a missing .* index 7"),
        (fc.fit_segments, {}, ValueError, r"series \[1\], y has a missing .* index 7"),
    ],
)
def test_a_bad_option_or_value_fails_the_call(method, options, error, message):
    with pytest.raises(error, match=message):
        fc.fit_batch(method, X, series(), **options)


@pytest.mark.parametrize("name", ["line", "spline", "median spline"])
def test_the_progress_bar_reaches_its_end(name, capsys):
    method, args, _ = CALLS[name]
    fc.fit_batch(method, X, series(40), *args, nan_policy="omit", progress=True)
    assert "40/40" in capsys.readouterr().err


def test_a_batch_prints_the_ends_of_its_table_with_labels_as_text():
    labels = np.array([f"<b>{k:02}" for k in range(30)]).repeat(3)[:-2]
    batch = fc.fit_polynomial_batch(np.arange(88), np.arange(88) % 2, 1, groups=labels)
    text, html = str(batch), batch._repr_html_()
    assert [k for k in range(30) if f"<b>{k:02}" in text] == [0, 1, 2, 3, 4, 25, 26, 27, 28, 29]
    assert "29 of 30" in text
    assert "at least 2 distinct x" in text
    assert "&lt;b&gt;29" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("x", "degree"),
    [(np.repeat(10.0 ** np.arange(-3, 4), 2), 3), (np.arange(30.0), 20), (2.0 ** np.arange(20), 6)],
)
@pytest.mark.parametrize("gaps", [False, True])
def test_uneven_x_and_high_degrees_need_no_single_fits(x, degree, gaps):
    y = np.random.default_rng(0).normal(size=(len(x), 50)) + (100 / (1 + 1 / (x + 1)))[:, None]
    y[5, :: 2 if gaps else 50] = np.nan
    batch = fc.fit_polynomial_batch(x, y, degree, nan_policy="omit")
    assert batch._core.fitted_alone == 0
    for i in (0, 1):
        alone = fc.fit_polynomial(x, y[:, i], degree, nan_policy="omit")
        assert_allclose((batch.coef[i] - alone.coef) / alone.stderr, 0, atol=1e-10)
        assert_allclose(batch.stderr[i], alone.stderr, rtol=1e-10)
