"""Splines over Dask arrays and series."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import fastcurve as fc
from dask_cluster import client, cluster_client  # noqa: F401
from fastcurve.dask import fit_spline
from spline_twin import wavy

X, Y = wavy(60_000)
KNOTS = np.linspace(0.1, 0.9, 9)


def lazy(values, chunks=3000):
    return da.from_array(values, chunks=chunks)


def assert_same_spline(found, expected, x):
    assert (found.n, found.domain) == (expected.n, expected.domain)
    assert_array_equal(found.knots, expected.knots)
    assert_allclose(found.confidence_band(x), expected.confidence_band(x), atol=1e-8)
    assert_allclose([found.rss, found.r_squared], [expected.rss, expected.r_squared], rtol=1e-9)


@pytest.mark.parametrize("options", [{"smoothing": 0}, {}, {"edf": 6, "degree": 2}])
@pytest.mark.parametrize("spread", [None, "weights", "sigma"])
def test_given_knots_give_the_local_fit(options, spread):
    given = {spread: np.linspace(0.01, 30, len(X))} if spread else {}
    parts = {name: lazy(values) for name, values in given.items()}
    options = {**options, "noise": "independent"}  # other noise is read from other cells
    found = fit_spline(lazy(X), lazy(Y), knots=KNOTS, **options, **parts)
    assert_same_spline(found, fc.fit_spline(X, Y, knots=KNOTS, **options, **given), X[:50])


@pytest.mark.parametrize("knots", [None, KNOTS])
def test_correlated_noise_is_not_followed_and_widens_the_band(knots):
    x = np.sort(X)
    y = np.sin(6 * x) + lfilter([0.1], [1, -0.9], np.random.default_rng(1).normal(size=len(x)))
    fit = fit_spline(lazy(x), lazy(y), knots=knots)
    textbook = fc.fit_spline(x, y, knots=fit.knots, smoothing=fit.smoothing, noise="independent")
    assert fit.edf < 20
    widening = np.ptp(fit.confidence_band(0.5)) / np.ptp(textbook.confidence_band(0.5))
    assert widening == pytest.approx(np.sqrt(1.9 / 0.1), rel=0.25)


def test_tiny_and_empty_partitions_give_the_local_fit():
    x, y = X[:90], Y[:90]
    chunks = ((1, 0, 2, 40, 47),)
    assert_same_spline(fit_spline(lazy(x, chunks), lazy(y, chunks)), fc.fit_spline(x, y), x)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_count_of_knots_goes_near_the_quantiles_of_all_partitions(ordered):
    x = np.sort(X) ** 3 if ordered else X**3
    chunks = ((45_000, *[1000] * 15),)
    fit = fit_spline(lazy(x, chunks), lazy(Y, chunks), knots=4, smoothing=0)
    assert_allclose(np.mean(x[:, None] <= fit.knots, axis=0), np.linspace(0, 1, 6), atol=0.01)


def test_default_knots_grow_to_fine_detail():
    truth = np.sin(2 * np.pi * 400 * X)
    fit = fit_spline(lazy(X), lazy(truth + Y - np.sin(6 * X)))
    assert np.std(fit(X) - truth) < 0.06


def counted(values, chunks):
    """Return the values as a Dask array, and a list that grows with each partition read."""
    reads = []
    return lazy(values, chunks).map_blocks(lambda part: reads.append(1) or part, meta=X[:0]), reads


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(
    ("options", "spread", "passes"),
    [
        ({"knots": KNOTS}, lambda u: u, 1),
        ({"knots": 9, "smoothing": 0}, lambda u: u, 1),
        ({}, lambda u: 1e9 + u, 1),
        ({"edf": 12, "degree": 5}, lambda u: np.arcsinh(9 * u), 1),
        ({}, lambda u: np.exp(12 * u), 2),
        ({}, lambda u: np.round(u, 1), 2),
    ],
)
def test_one_pass_serves_unless_x_is_crowded(options, spread, passes, ordered):
    u, y = wavy(210_000)
    order = np.argsort(u) if ordered else slice(None)
    x, y = spread(u[order]), y[order]
    parts, reads = counted(x, 70_000)
    found = fit_spline(parts, lazy(y, 70_000), **options)
    assert len(reads) == 3 * passes
    same = {"knots": found.knots, "smoothing": found.smoothing, "degree": found.degree}
    local = fc.fit_spline(x, y, **same)
    assert_allclose(found(x[::5000]), local(x[::5000]), atol=1e-8)
    assert_allclose([found.rss, found.edf], [local.rss, local.edf], rtol=1e-9)
    # Where the curve is too stiff, each reads the noise from cells of its own.
    widths = [np.ptp(fit.confidence_band(x[::5000]), axis=0) for fit in (found, local)]
    assert_allclose(*widths, rtol=0.15 if "edf" in options else 1e-6)
    assert found.rss == pytest.approx(fc.fit_spline(x, y, **options).rss, rel=1e-3)


def test_partitions_in_their_own_units_give_the_local_fit():
    order = np.argsort(X)
    sizes = np.repeat([0, 1e-200, -3, 1e6], 15_000)
    x, y, weights = X[order], sizes * (5 + Y[order]), np.repeat([1e-9, 1, 1e9, 3], 15_000)
    found = fit_spline(lazy(x), lazy(y), weights=lazy(weights), knots=KNOTS, smoothing=1e-3)
    expected = fc.fit_spline(x, y, weights=weights, knots=KNOTS, smoothing=1e-3)
    assert_allclose(found(x), expected(x), atol=1e-3)
    assert found.rss == pytest.approx(expected.rss, rel=1e-9)


def test_series_of_dates_with_gaps_give_the_local_fit():
    times = pd.date_range("2022-03-01", periods=400, freq="h")
    table = pd.DataFrame({"t": times, "y": np.where(X[:400] < 0.1, np.nan, Y[:400])})
    parts = dd.from_pandas(table, npartitions=5)
    options = {"knots": times[[100, 250]], "nan_policy": "omit"}
    found = fit_spline(parts.t, parts.y, **options)
    assert_same_spline(found, fc.fit_spline(table.t, table.y, **options), times)


def test_bad_options_are_refused_before_any_pass():
    unreadable = lazy(X).map_blocks(lambda _: 1 / 0, meta=X[:0])
    with pytest.raises(ValueError, match="smoothing=0 needs knots"):
        fit_spline(unreadable, lazy(Y), smoothing=0)


def test_no_usable_row_is_refused():
    with pytest.raises(ValueError, match="no points are left"):
        fit_spline(lazy(X), lazy(Y * np.nan), nan_policy="omit")


@pytest.mark.usefixtures("client")
def test_worker_processes_fit_and_report_bad_values():
    found = fit_spline(lazy(X), lazy(Y))
    assert np.std(found(X) - np.sin(6 * X)) < 0.006
    again = fc.fit_spline(X, Y, knots=found.knots, smoothing=found.smoothing)
    assert_same_spline(found, again, X[:50])
    with pytest.raises(ValueError, match="y has a missing value"):
        fit_spline(lazy(X), lazy(np.where(X[7000] == X, np.nan, Y)))


def test_partitions_that_workers_already_hold_give_the_local_fit(client):  # noqa: F811
    x, y = client.persist([lazy(X), lazy(Y)])
    assert_same_spline(fit_spline(x, y + 0, knots=KNOTS), fc.fit_spline(X, Y, knots=KNOTS), X[:50])
