"""The language of formulas: parsing, tracing, values, calculus, equations and hostile text."""

import contextlib
import json
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from scipy.integrate import odeint

import fastcurve as fc
from kinds import FUZZ_CALLS

NAMES = {**vars(np), "erf": special.erf}
X = np.linspace(0.5, 3, 37)
UNARY = ("exp", "log", "log10", "sqrt", "abs", "sin", "cos", "tan", "arctan", "tanh", "erf")


def curve(text, x=X, **values):
    """The formula as it stands, with nothing fitted."""
    return fc.fit_model(x, np.zeros(len(x)), text, fixed=values)


def in_numpy(text, x, **values):
    with np.errstate(all="ignore"):
        return eval(text.replace("^", "**"), NAMES, {"x": x, **values}) + np.zeros_like(x)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "a", "b", "1.5", "2.", "pi"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.integers(depth))
    forms = ["({} + {})", "{} - {}", "{} * {}", "{} / ({})", "({})**({})", "({})^-3", "-{}"]
    forms += [rng.choice(UNARY) + "({})"] * 4 + ["minimum({}, {})", "maximum({}, {})"]
    return rng.choice([*forms, "where(x >= 1.77, {}, {})"]).format(a, b)


def test_random_formulas_have_numpys_values_and_the_slopes_of_those():
    rng = np.random.default_rng(0)
    checked = 0
    for _ in range(200):
        text = f"{random_formula(rng, 3)} + sin(a + b * x)"
        at = {"a": np.float64(0.71), "b": np.float64(1.23)}

        def shifted(name, step, text=text, at=at):
            moved = {"x": X, **at}
            return in_numpy(text, **{**moved, name: moved[name] + step})

        try:
            expected = in_numpy(text, X, **at)
        except ZeroDivisionError:
            continue
        if np.iscomplexobj(expected) or not (np.abs(expected) < 1e3).all():
            continue
        fit = fc.fit_model(X, expected, text, start=at, sigma=1.0)
        assert_allclose(fit(X), expected, rtol=1e-10, atol=1e-11, err_msg=text)
        fine, coarse = (
            np.array([(shifted(name, h) - shifted(name, -h)) / (2 * h) for name in "xab"])
            for h in (1e-6, 1e-4)
        )
        if np.allclose(fine, coarse, rtol=1e-5, atol=1e-7):
            checked += 1
            assert_allclose(fit.derivative()(X), fine[0], rtol=1e-6, atol=1e-6, err_msg=text)
            errors = np.sqrt(np.diag(np.linalg.inv(fine[1:] @ fine[1:].T)))
            assert_allclose([fit.errors["a"], fit.errors["b"]], errors, rtol=1e-5, err_msg=text)
    assert checked > 100


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "sqrt"])
def test_functions_are_right_to_the_last_bits(name):
    rng = np.random.default_rng(0)
    sizes = np.r_[rng.uniform(0, 708, 4000), 10 ** rng.uniform(-320, 6, 4000), 709.7, 1e3, 1e22]
    x = np.r_[sizes, -sizes, 0, 1, np.inf, -np.inf, np.nan]
    assert_allclose(
        curve(f"a * {name}(x)", a=1)(x), in_numpy(f"{name}(x)", x), rtol=6e-16, atol=4e-308
    )


@pytest.mark.parametrize("power", [0, 2, -3, 0.5, -1.5, 101])
def test_powers_follow_numpy_at_zero_and_below(power):
    x = np.array([-2, -1, 0, 1, 2, np.inf])
    assert_allclose(curve("x**a", a=power)(x), in_numpy("x**a", x, a=power), rtol=1e-13)


@pytest.mark.parametrize(
    "text",
    ["-x^2*a", "a^-x^2", "2^3^a", "a-x-1", "a/x/2", "a*-x", "+a--x", "1e1*a+.5E-1*x+2.", "a/-x*3"],
)
def test_operators_bind_as_in_python(text):
    assert_allclose(curve(text, a=1.1)(X), in_numpy(text, X, a=1.1), rtol=1e-14)


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">=", "==", "!="])
def test_where_takes_any_comparison(sign):
    text, x = f"where(x {sign} 1, a, 2 * x)", np.array([0.0, 1, 2])
    assert_array_equal(curve(text, a=7)(x), in_numpy(text, x, a=7))


def test_calculus_finds_a_peak_a_millionth_as_wide_as_the_range():
    peak = curve("exp(-0.5 * ((x - c) / 1e-6)**2)", c=1.234)
    assert_allclose(peak.integral(-1e9, 1e9), 1e-6 * math.sqrt(2 * math.pi), rtol=1e-9)
    half = 1e-6 * math.sqrt(2 * math.log(2))
    assert_allclose(peak.solve(0.5, within=(-np.inf, np.inf)) - 1.234, [-half, half], rtol=1e-8)


def test_calculus_follows_waves_corners_and_singularities():
    wave = curve("sin(w * x)", w=1000)
    assert_allclose(wave.solve(0), np.pi * np.arange(160, 955) / 1000)
    assert_allclose(wave.integral(0, 3), (1 - math.cos(3000)) / 1000, rtol=1e-9)
    assert_allclose(wave.derivative(6)(X), -1e18 * np.sin(1000 * X), rtol=1e-12)
    with pytest.raises(ValueError, match="narrower range"):
        wave.solve(0, within=(0, np.inf))
    corner = curve("abs(x - c) + maximum(x - 2, 0)", c=1)
    assert_array_equal(corner.derivative()([0, 1, 2]), [-1, 1, 2])
    assert_allclose([corner.integral(0, 3), *corner.solve(0)], [3, 1])
    assert_allclose(curve("x**a", a=-0.5).integral(0, 4), 4)
    for text in ("1 / (x - a)", "sqrt(x - a)"):
        with pytest.raises(ValueError, match="the integral does not"):
            curve(text, a=0.1).integral(-1, 2)
    with pytest.raises(ValueError, match="too many operations"):
        curve("exp(a * sin(x**2))", a=1).derivative(1000)


def test_equations_hold_the_curve():
    fit = curve("c - a*exp(-b*x) + c^2 + b*-x + 007", a=-2.123456, b=-0.5, c=-1e-7)
    assert fit.equation(3) == "y = −1e-07 + 2.12 * exp(0.5 * x) + (−1e-07)^2 − 0.5 * −x + 7"
    assert_allclose(in_numpy(fit.equation(style="python"), X), fit(X), rtol=1e-15)
    far = curve("exp(-(x - c)**2 / w)", 1e6 + X, c=1e6 + 1.23456789, w=1 / 3)
    assert far.equation() == "y = exp(−(x − 1000001.235)^2 / 0.3333)"


@pytest.mark.parametrize(
    "function",
    [
        lambda t, b, a: a * np.exp(-t / b) - (a - t) / (2 * b) - -((t ** (1 / b)) ** 2),
        lambda x, b, a: np.where((x > 1) & ~(x >= 2) | (x < 0.6), a, b * x) + (x > 2.5) * a,
        lambda x, b, a: np.float64(2) ** (a * x) + np.polyval([b, 2, a], x) + np.zeros_like(x),
        lambda x, b, a: a * special.erfc(x) + special.expit(b * x) + special.ndtr(x) + np.sinc(x),
        lambda x, b, a: a * np.cosh(x) + b * np.log1p(np.asarray(x)) + np.clip(x, 1, None),
        lambda x, b, a: a * np.square(abs(x)) + b * np.sqrt(2 * np.pi) * np.heaviside(x - 1, 0.5),
    ],
)
def test_a_function_becomes_the_same_formula(function):
    y = function(X, 1.3, 0.7)
    fit = fc.fit_model(X, y, function)
    assert list(fit.params) == ["b", "a"]
    assert_allclose(fit.coef, [1.3, 0.7], rtol=1e-9)
    assert_allclose(in_numpy(fit.formula, X, **fit.params), y, rtol=1e-9)


def test_a_function_is_called_once_and_may_take_a_list():
    calls = []
    fit = fc.fit_model(X, 2 * X + 1, lambda x, *p: calls.append(x) or p[0] * x + p[1], start=[1, 1])
    assert (len(calls), fit.params) == (1, pytest.approx({"p0": 2, "p1": 1}))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x, a: a if x > 0 else 0, r"`if`.*np\.where"),
        (lambda x, a: math.exp(a * x), r"math\.exp.*np\.exp"),
        (lambda x, a: special.gamma(a * x), "uses gamma"),
        (lambda x, a: a * np.cumsum(x), r"np\.cumsum"),
        (lambda x, a: [a * v for v in x], "loop"),
        (lambda x, a: a * (x - x.mean()), r"\.mean"),
        (lambda x, a: odeint(lambda y, t: -a * y, 1.0, x), "odeint.*closed form"),
        (lambda x, *p: p[0], "start must be a sequence"),
        (3, "model must be"),
    ],
)
def test_a_function_that_is_no_formula_is_told_what_to_write(function, words):
    with pytest.raises(TypeError, match=words):
        fc.fit_model(X, X, function)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" ", "empty"),
        ("2 * x", "no parameter"),
        ("gausian", "no model is named 'gausian'.*gaussian"),
        ("a * gamma(x)", "unknown function 'gamma' at character 5"),
        ("τ x", "an operator such as . at character 3"),
        ("a * (x", "never closes the bracket from character 5"),
        ("a * x)", "at character 6"),
        ("a *", "ends where"),
        ("a * exp", "is a function"),
        ("minimum(a)", "takes 2 arguments, got 1"),
        ("a * (x < 1)", "first argument of where"),
        ("where(x, a, 1)", "first argument of where"),
        ("where(0 < x < 1, a, 1)", "one comparison"),
        ("1e999 * a", "out of range"),
        ("np.exp(a * x)", "write functions bare"),
        ("y = a * x", "right-hand side"),
        ("__import__('os').system('true')", "unknown"),
        ("a − x\ud800\0", "unknown sign at character 3"),
        pytest.param("a" + " " * 10_000, "at most 10,000 characters", id="long"),
        pytest.param("+".join(f"p{k}" for k in range(51)), "at most 50 parameters", id="wide"),
    ],
)
def test_text_that_is_no_formula_is_refused_with_its_fault(text, words):
    with pytest.raises(ValueError, match=words):
        fc.fit_model(X, X, text)


@pytest.mark.parametrize(
    ("before", "after", "times"),
    [("(", ")", 4990), ("--", "", 4990), ("abs(", ")", 1990), ("", "*1", 4990), ("", "+0", 4990)],
)
def test_the_deepest_nesting_is_fitted(before, after, times):
    fit = fc.fit_model(X, 2 * X, before * times + "a*x" + after * times)
    assert_allclose([abs(fit.params["a"]), fit.derivative()(1.0)], 2)


def test_damaged_text_is_fitted_or_refused():
    rng = np.random.default_rng(0)
    pieces = [*"()(),+-*/^<=!.e1xa_ τ\n", "**", "where(", "exp(", "1e308", "\0", "\udc80"]
    fitted = 0
    for _ in range(6 * FUZZ_CALLS):
        parts = list(random_formula(rng, 2) + "*b")
        for at in rng.integers(len(parts), size=rng.integers(1, 3)):
            parts[at] = pieces[rng.integers(len(pieces))] + parts[at] * rng.integers(2)
        with contextlib.suppress(ValueError):
            fit = fc.fit_model(X[::4], np.sin(X[::4]), "".join(parts))
            assert np.isfinite(fit(X[::4])).all()
            fitted += 1
            fit.summary(), fit.equation(), fit.solve(0.5), fit.integral(1, 2)
    assert fitted > FUZZ_CALLS / 4


@pytest.mark.parametrize(
    "damage",
    [
        {"text": "exec(a)"},
        {"text": "a * x + b + other"},
        {"text": "(" * 10**6},
        {"text": 1},
        {"names": ["a", "a"]},
        {"names": ["a", "b); import os"]},
        {"values": [1.0]},
        {"values": [1.0, math.nan]},
        {"direction": [1.0]},
        {"direction": [1.0, 1.0]},
        {"order": 1},
        {"order": -1},
        {"order": 10**30},
    ],
    ids=lambda damage: json.dumps(damage)[:30],
)
def test_a_damaged_formula_does_not_load(damage):
    load, (state, *rest) = fc.fit_model(X, np.exp(X), "a * exp(b * x)").__reduce__()
    state = pickle.loads(pickle.dumps(state))
    state["curve"].update(damage)
    with pytest.raises(ValueError, match="saved"):
        load(state, *rest)
