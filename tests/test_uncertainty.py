import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import fastcurve as fc
from exact import FAMILIES, exact_fit, make_data, worst_digits

AT = np.linspace(-1.5, 1.5, 7)


@pytest.mark.parametrize(
    "name", ["norris", "pontius", "filip", "wampler3", "wampler4", "wampler5", "noint1", "noint2"]
)
def test_nist_certified_errors(reference, certified, name):
    expected = certified[name]
    fit = fc.fit_polynomial(
        *reference(f"nist/{name}"), expected["degree"], through=expected.get("through")
    )
    assert_allclose(fit.stderr, expected["stderr"], rtol=1e-10)
    assert_allclose(fit.residual_std, expected["residual_std"], rtol=1e-10)
    if "through" in expected:
        assert_allclose(fit.coef, expected["coef"], rtol=1e-13)
    else:
        assert_allclose(fit.r_squared, expected["r_squared"], rtol=1e-10)


@pytest.mark.parametrize("name", ["wampler1", "wampler2"])
def test_nist_exact_data_has_no_error(reference, name):
    x, y = reference(f"nist/{name}")
    fit = fc.fit_polynomial(x, y, 5)
    assert max(*fit.stderr, fit.residual_std) < 1e-12 * y.max()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("ridge", [0, 1e-3])
@pytest.mark.parametrize(("n", "degree"), [(50, 12), (20_000, 3)])
def test_errors_equal_exact_arithmetic(family, ridge, n, degree):
    x, y, w = make_data(family, n)
    fit = fc.fit_polynomial(x, y, degree, ridge=ridge, weights=w, noise="independent")
    edf, stderr, cov = exact_fit(x, y, degree, ridge, w).uncertainty(n)
    assert_allclose(fit.edf, edf, rtol=1e-11)
    assert worst_digits(fit.stderr, stderr) >= 11
    assert_allclose(fit.cov / np.outer(stderr, stderr), cov / np.outer(stderr, stderr), atol=1e-11)


def test_stderr_is_finite_where_cov_overflows():
    x, y, _ = make_data("tiny", 50)
    fit = fc.fit_polynomial(x, y, 20, noise="independent")
    assert np.isinf(fit.cov[-1, -1])
    assert worst_digits(fit.stderr, exact_fit(x, y, 20).uncertainty(50)[1]) >= 11


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shift", [0, 1e9])
def test_bands_equal_statsmodels_wherever_x_lies(weighted, shift):
    rng = np.random.default_rng(0)
    x, y = rng.integers(-512, 512, 40) / 512, rng.normal(size=40)
    w, new_w = (rng.uniform(0.2, 5, 40), rng.uniform(0.2, 5, 7)) if weighted else (None, None)
    model = sm.WLS(y, np.vander(x, 4), 1.0 if w is None else w).fit()
    expected = model.get_prediction(np.vander(AT, 4), weights=new_w if weighted else 1.0)
    fit = fc.fit_polynomial(x + shift, y, 3, weights=w)
    assert_allclose(fit.confidence_band(AT + shift, 0.9), expected.conf_int(alpha=0.1).T, rtol=1e-9)
    assert_allclose(
        fit.prediction_band(AT + shift, weights=new_w), expected.conf_int(obs=True).T, rtol=1e-9
    )


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_known_sigma_gives_normal_bands_that_ignore_the_residuals(unit):
    fit = fc.fit_polynomial([0, 1, 2, 3], np.array([5, 1, 9, 1]) * unit, 0, sigma=2 * unit)
    z = stats.norm.ppf(0.975) * np.array([-1, 1])
    assert_allclose(fit.stderr, unit)
    assert_allclose(fit.residual_std, np.sqrt(11 / 3))
    assert_allclose(fit.confidence_band(7), (4 + z) * unit)
    assert_allclose(fit.prediction_band(7, sigma=3 * unit), (4 + z * np.sqrt(10)) * unit)


def test_band_under_ridge_is_the_posterior():
    x, y, _ = make_data("normal", 12)
    design, new = (np.vander(values, 6, increasing=True) for values in (x, AT))
    inverse = np.linalg.inv(design.T @ design + 0.5 * np.eye(6))
    freedom = 12 - np.trace(design @ inverse @ design.T)
    fit = fc.fit_polynomial(x, y, 5, ridge=0.5)
    error = np.sqrt(fit.rss / freedom * np.diag(new @ inverse @ new.T))
    assert_allclose(
        fit.confidence_band(AT)[1] - fit(AT), stats.t.ppf(0.975, freedom) * error, rtol=1e-9
    )


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 100, 2999, 3000, 10**5, 10**9])
def test_students_t_equals_scipy(freedom):
    fitting, total = fc.CurveFitting(0), fc.CurveFitting(0)
    fitting.add([0], [1])
    total.add([0], [-1])
    for bit in reversed(f"{freedom:b}"):  # by doubling, to reach 1e9 points
        if bit == "1":
            total.merge(fitting)
        fitting.merge(fitting)
    fit = total.solve()
    assert fit.n == freedom + 1
    for level in (0.01, 0.5, 0.68, 0.95, 1 - 1e-9):
        lower, upper = fit.prediction_band(0, level, sigma=1e6)
        reach = (upper - lower) / 2 / np.hypot(1e6, fit.stderr[0])
        assert_allclose(reach, stats.t.isf((1 - level) / 2, freedom), rtol=1e-10)


@pytest.mark.parametrize("n", [8, 1000])
def test_95_percent_bands_cover_95_percent(n):
    rng = np.random.default_rng(n)
    x = np.linspace(0, 1, n)
    covered = []
    for _ in range(8000):
        fit, at = fc.fit_polynomial(x, x**2 + rng.normal(0, 0.3, n), 2), rng.uniform()
        (low, high), (new_low, new_high) = fit.confidence_band(at), fit.prediction_band(at)
        covered.append((low < at**2 < high, new_low < at**2 + rng.normal(0, 0.3) < new_high))
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.01)


def test_errors_are_nan_without_a_degree_of_freedom():
    fit = fc.fit_polynomial([0, 1, 3], [1, 0, 2], 2)
    assert fit(1) == pytest.approx(0, abs=1e-15)
    assert np.isnan([*fit.stderr, *fit.cov.flat, fit.residual_std, *fit.confidence_band(2)]).all()
    assert "No degree of freedom" in fit.summary()
    assert np.isfinite(fc.fit_polynomial([0, 1, 3], [1, 0, 2], 2, sigma=1).stderr).all()


def test_summary_says_when_coef_cannot_hold_the_curve():
    x, y, _ = make_data("uniform", 50)
    assert "cannot hold" not in fc.fit_polynomial(x, y, 4).summary()
    assert "cannot hold" in fc.fit_polynomial(x + 2000, y, 4).summary()
