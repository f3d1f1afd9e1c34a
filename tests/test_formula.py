"""Fitting formulas: minima, errors and options."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import curve_fit, least_squares
from scipy.stats import t as student

import fastcurve as fc

DECAY = "a * exp(-x / tau) + c"
X = np.linspace(0, 10, 60)
NOISE = np.random.default_rng(1).normal(0, 0.05, len(X))
Y = 2 * np.exp(-X / 1.5) + 0.3 + NOISE
NIST = (
    "bennett5 boxbod chwirut1 danwood eckerle4 enso gauss1 gauss2 hahn1 kirby2 lanczos1 lanczos2 "
    "mgh09 mgh17 misra1a misra1b misra1d rat42 roszman1"
)


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


def decay_slopes(x, a, tau, c):
    return np.stack([np.exp(-x / tau), a * x / tau**2 * np.exp(-x / tau), np.ones_like(x)], -1)


def with_scipy(x, y, **options):
    return curve_fit(
        decay, x, y, [2, 1.5, 0.3], jac=decay_slopes, xtol=1e-15, ftol=1e-15, **options
    )


@pytest.mark.parametrize("name", NIST.split())
def test_nist_problems_reach_their_certified_values(name, reference, reference_folder):
    known = json.loads((reference_folder / "nist_nonlinear/certified.json").read_text())[name]
    x, y = reference(f"nist_nonlinear/{name}")
    for start in (None, *known["starts"]):
        fit = fc.fit_model(x, y, known["formula"], start=start, noise="independent")
        assert fit.params == pytest.approx(known["params"], rel=1e-8, abs=0)
        if name != "lanczos1":  # its residuals are rounding
            assert fit.errors == pytest.approx(known["stderr"], rel=1e-7, abs=0)
            assert_allclose(fit.rss, known["rss"], rtol=1e-9)


@pytest.mark.parametrize("n", [60, 40_000])
@pytest.mark.parametrize("weighting", ["none", "weights", "sigma"])
@pytest.mark.parametrize("start", [None, [2.2, 1.3, 0.2]])
def test_parameters_and_covariance_are_scipys(n, weighting, start):
    rng = np.random.default_rng(n)
    x, sigma = rng.uniform(0, 10, n), rng.uniform(0.02, 0.1, n)
    y = decay(x, 2, 1.5, 0.3) + rng.normal(0, sigma)
    given = {"none": {}, "weights": {"weights": sigma**-2}, "sigma": {"sigma": sigma}}[weighting]
    fit = fc.fit_model(x, y, DECAY, start=start, noise="independent", **given)
    coef, cov = with_scipy(x, y, sigma=sigma if given else None, absolute_sigma="sigma" in given)
    assert list(fit.params) == list(fit.errors) == ["a", "tau", "c"]
    assert_allclose(fit.coef, coef, rtol=1e-7)
    assert_allclose(fit.cov, cov, rtol=1e-6)
    assert_allclose(fit.stderr, np.sqrt(np.diag(cov)), rtol=1e-6)


def test_bands_and_pvalues_are_those_of_the_linearised_formula():
    fit, (coef, cov) = fc.fit_model(X, Y, DECAY, noise="independent"), with_scipy(X, Y)
    at = np.array([-1, 2.5, 30])
    slopes = decay_slopes(at, *coef)
    reach = student.ppf(0.975, 57) * np.sqrt(np.einsum("ij,jk,ik->i", slopes, cov, slopes))
    assert_allclose(fit.confidence_band(at), [fit(at) - reach, fit(at) + reach], rtol=1e-6)
    assert_allclose(fit.pvalues, 2 * student.sf(coef / np.sqrt(np.diag(cov)), 57), rtol=1e-4)


def test_errors_allow_for_correlated_noise():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 10, 500)
    covered = 0
    for _ in range(60):
        noise = np.convolve(rng.normal(0, 0.03, 539), 0.8 ** np.arange(40), "valid")
        fit = fc.fit_model(x, decay(x, 2, 1.5, 0.3) + noise, DECAY)
        covered += abs(fit.params["tau"] - 1.5) < 2 * fit.errors["tau"]
    assert covered >= 52  # the textbook's errors cover about half


@pytest.mark.parametrize("bounds", [{"c": (0.4, None)}, {"tau": (0.1, 1), "a": (-np.inf, 2.1)}])
def test_bounds_hold_and_are_reported(bounds):
    fit = fc.fit_model(X, Y, DECAY, bounds=bounds)
    ends = np.array([bounds.get(name, (-9, 9)) for name in fit.params], dtype=float).T
    ends = np.nan_to_num(ends, nan=9, neginf=-9)
    expected = least_squares(
        lambda p: decay(X, *p) - Y, [2, 0.9, 0.5], bounds=ends, xtol=1e-15, ftol=1e-15, gtol=1e-15
    )
    assert_allclose(fit.coef, expected.x, rtol=1e-6)
    assert set(fit.at_bound) == set(bounds)
    assert all(fit.params[name] in bounds[name] for name in bounds)
    assert ", ".join(fit.at_bound) in fit.summary().split("On a bound")[1]


def test_bounds_choose_among_minima():
    y = 3 * np.exp(-((X - 2) ** 2) * 4) + np.exp(-((X - 7) ** 2) * 4) + NOISE
    assert_allclose(fc.fit_model(X, y, "gaussian").params["center"], 2, atol=0.1)
    for options in (
        {"bounds": {"center": (5, 10), "height": (0, None)}},
        {"start": [0, 1, 6.9, 0.4]},
    ):
        assert_allclose(fc.fit_model(X, y, "gaussian", **options).params["center"], 7, atol=0.1)


def test_a_fixed_parameter_is_a_constant():
    fit = fc.fit_model(X, Y, DECAY, fixed={"tau": 1.5}, noise="independent")
    line = np.polyfit(np.exp(-X / 1.5), Y, 1, cov=True)
    assert_allclose(fit.coef, np.insert(line[0], 1, 1.5))
    assert_allclose(fit.stderr, np.insert(np.sqrt(np.diag(line[1])), 1, 0))
    assert (fit.edf, fit.at_bound) == (2, ())
    assert "Fixed: tau" in fit.summary()


@pytest.mark.parametrize(
    ("model", "y", "unknown"),
    [
        ("a * b * x + c", 2 * X + NOISE, ["a", "b"]),
        ("a * exp(b - x / tau) + c", Y, ["a", "b"]),
        (lambda x, a, unused: a * x, X + NOISE, ["unused"]),
        (DECAY, np.full(60, 3.0), ["tau"]),
        ("gaussian", np.zeros(60), ["center", "width"]),
    ],
)
def test_what_the_data_cannot_determine_has_an_infinite_error(model, y, unknown):
    fit = fc.fit_model(X, y, model)
    assert [name for name, error in fit.errors.items() if not np.isfinite(error)] == unknown
    assert all(fit.errors[name] == np.inf for name in unknown)
    assert f"cannot determine: {', '.join(unknown)}." in fit.summary()
    assert np.isfinite(fit.confidence_band(X)).all()
    assert fc.from_json(fit.to_json()).errors == fit.errors


def test_a_parameter_that_is_zero_is_determined():
    x = np.linspace(-5, 5, 41)
    assert np.isfinite(fc.fit_model(x, np.exp(-(x**2)), "gaussian").stderr).all()


@pytest.mark.parametrize("hill", [1.3, -0.7])
def test_a_dose_of_zero_is_allowed(hill):
    dose = np.repeat([0, 0.01, 0.1, 1, 10, 100], 2)
    with np.errstate(divide="ignore"):
        y = 5 + 90 / (1 + (1.5 / dose) ** hill)
    assert_allclose(fc.fit_model(dose, y, "dose_response").coef, [5, 95, 1.5, hill], rtol=1e-9)
    noisy = fc.fit_model(dose, y + 20 * NOISE[:12], fc.models.dose_response)
    assert np.isfinite([*noisy.stderr, *noisy.confidence_band(0.0)]).all()


def test_named_formulas_keep_their_conventions_from_any_start():
    y = 1 + 2 * np.sin(2 * np.pi * X / 3 - 2)
    assert_allclose(fc.fit_model(X + 7, y, "sine", start=[1, -2, -3, 8]).coef, [1, 2, 3, -2])
    y = 4 - 3 / (1 + np.exp(5 - X))
    assert_allclose(fc.fit_model(X, y, "logistic", start=[4, 1, 1, 5]).coef, [1, 4, -1, 5])
    y = 1 + 1 / (1 + (X - 5) ** 2)
    assert_allclose(fc.fit_model(X, y, "lorentzian", start=[1, 1, 5, -1]).coef, [1, 1, 5, 1])


def test_dates_count_from_the_first():
    days = np.arange(50)
    dates = np.datetime64("2020-01-01") + days
    fit = fc.fit_model(dates, 30 + 5 * np.exp(0.08 * days), "exponential")
    assert_allclose(fit.coef, [30, 5, 0.08])
    peak = np.exp(-0.5 * ((days - 20) / 3) ** 2)
    fit = fc.fit_model(dates, peak, "gaussian", fixed={"center": dates[20]})
    assert_allclose(fit.coef, [0, 1, 20, 3], atol=1e-12)


def test_the_formula_of_a_named_fit_stands_alone():
    fit = fc.fit_model(X - 4, Y, "exponential")
    assert fit.formula == "offset + amplitude * exp(rate * (x - (-4)))"
    assert_allclose(fc.fit_model(X - 4, Y, fit.formula).coef, fit.coef, rtol=1e-8)


def test_robust_and_quantile_fits_come_from_the_shared_layers():
    y = 3 * np.exp(-0.5 * (X - 4) ** 2) + NOISE
    y[[5, 17, 40, 50]] = -999, 30, 50, -20
    fit = fc.fit_model(X, y, "gaussian", robust=True)
    assert_allclose(fit.coef, [0, 3, 4, 1], atol=0.05)
    assert fit.is_outlier(X, y).nonzero()[0].tolist() == [5, 17, 40, 50]
    x = np.linspace(0, 10, 2000)
    y = decay(x, 2, 1.5, 0.3) * np.random.default_rng(0).uniform(0.5, 1.5, len(x))
    assert_allclose(fc.fit_model(x, y, DECAY, quantile=0.9).coef, [2.8, 1.5, 0.42], rtol=0.04)


def test_a_batch_gives_each_series_its_own_fit():
    rows = Y + np.random.default_rng(0).normal(0, 0.05, (5, len(X)))
    batch = fc.fit_batch(fc.fit_model, X, rows, decay, axis=1)
    for k, y in enumerate(rows):
        alone = fc.fit_model(X, y, decay)
        assert_allclose([batch.coef[k], batch.stderr[k]], [alone.coef, alone.stderr], rtol=1e-7)


@pytest.mark.parametrize("model", [DECAY, "a + b * (x + 1e4) + c * (x + 1e4)**2"])
def test_threads_change_no_bit(model, set_threads):
    x = np.random.default_rng(0).uniform(0, 10, 150_000)
    y = decay(x, 2, 1.5, 0.3) + np.sin(1e4 * x)
    found = []
    for count in (1, 3):
        set_threads(count)
        found.append(fc.fit_model(x, y, model).to_json())
    assert found[0] == found[1]


def test_ill_conditioned_errors_keep_their_digits():
    x = np.linspace(0, 10, 20_000) + 1e3
    y = np.sin(x)
    fit = fc.fit_model(x, y, "a + b * x + c * x**2", noise="independent")
    exact = fc.fit_polynomial(x, y, 2, noise="independent")
    assert_allclose([fit.coef, fit.stderr], [exact.coef, exact.stderr], rtol=1e-7)


def test_saved_fits_keep_everything():
    fit = fc.fit_model(X, Y, "exponential", fixed={"offset": 0.3}, bounds={"rate": (-0.5, 0)})
    for loaded in (fc.from_json(fit.to_json()), pickle.loads(pickle.dumps(fit))):
        assert (loaded.summary(), loaded.at_bound) == (fit.summary(), ("rate",))
        assert_array_equal(
            loaded.derivative().confidence_band(X), fit.derivative().confidence_band(X)
        )
    assert pickle.loads(pickle.dumps(fc.models.sine)).name == "sine"


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"start": {"tua": 1}}, ValueError, "start names 'tua'.*has a, tau, c"),
        ({"start": [1, 2]}, ValueError, r"each parameter \(a, tau, c\), got 2"),
        ({"start": {"a": np.nan}}, ValueError, "start must be finite"),
        ({"start": {"a": "1"}}, TypeError, "real number"),
        ({"start": {"a": 3}, "bounds": {"a": (0, 1)}}, ValueError, "outside its bounds"),
        ({"fixed": {"x": 1}}, ValueError, "fixed names 'x'"),
        ({"fixed": {1: 1}}, ValueError, "fixed names 1"),
        ({"bounds": {"a": (1, 1)}}, ValueError, "lower < upper"),
        ({"bounds": {"a": 1}}, ValueError, "must be a pair"),
        ({"bounds": (0, 1)}, TypeError, "bounds must be a dict"),
        ({"robust": True, "quantile": 0.5}, ValueError, "robust.*quantile|quantile.*robust"),
    ],
)
def test_bad_options_are_named(options, error, words):
    with pytest.raises(error, match=words):
        fc.fit_model(X, Y, DECAY, **options)


def test_data_that_no_parameters_fit_is_refused():
    with pytest.raises(ValueError, match="3 free parameters needs at least as many points, got 2"):
        fc.fit_model([1, 2], [1, 2], DECAY)
    with pytest.raises(ValueError, match="at least 2 distinct x"):
        fc.fit_model(np.ones(60), Y, DECAY)
    with pytest.raises(ValueError, match="'b' is too small for double precision"):
        fc.fit_model(X * 1e150, Y * 1e-300, "a + b * x")
    with pytest.raises(ValueError, match="not finite at every x"):
        fc.fit_model(X, Y, "a * log(-1 - x)")
