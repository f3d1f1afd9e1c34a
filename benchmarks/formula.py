"""Formulas, against `curve_fit` and lmfit, which always get a start within 10% of the truth."""

from collections.abc import Iterator
from functools import partial

import lmfit
import numpy as np
from scipy.optimize import curve_fit

import fastcurve as fc
from formula_families import function_of
from harness import Case, count, run

NAMED = {
    "exponential": {"offset": 1, "amplitude": 3, "rate": -0.5},
    "gaussian": {"offset": 1, "height": 3, "center": 4, "width": 1},
    "logistic": {"low": 1, "high": 4, "rate": 1.5, "center": 4},
    "power": {"amplitude": 2, "exponent": 0.6},
    "lorentzian": {"offset": 1, "height": 3, "center": 4, "width": 1},
    "dose_response": {"low": 1, "high": 4, "ec50": 3, "hill": 2},
    "michaelis_menten": {"vmax": 3, "km": 2},
    "sine": {"offset": 1, "amplitude": 2, "period": 9, "phase": 0.5},
}
WRITTEN = {
    "a decay": ("a * exp(-x / t) + c", {"a": 3, "t": 2, "c": 1}),
    "a Gaussian": ("a * exp(-0.5 * ((x - m) / s)**2) + c", {"a": 3, "m": 4, "s": 1, "c": 1}),
    "a logistic": ("a / (1 + exp(-k * (x - m))) + c", {"a": 3, "k": 1.5, "m": 4, "c": 1}),
}
HARDER = {
    "two peaks": (
        "a * exp(-((x - m) / s)**2) + b * exp(-((x - n) / t)**2)",
        {"a": 3, "m": 3, "s": 1, "b": 2, "n": 6, "t": 1.5},
    ),
    "a damped wave": ("a * exp(-x / t) * cos(w * x + p)", {"a": 3, "t": 4, "w": 2, "p": 0.5}),
    "two decays": ("a * exp(-x / s) + b * exp(-x / t)", {"a": 3, "s": 0.6, "b": 2, "t": 5}),
    "a ratio": ("(a + b * x) / (1 + c * x + d * x**2)", {"a": 1, "b": 2, "c": -0.2, "d": 0.05}),
}


def problem(text, truth, n, series=()):
    x = np.linspace(0.1, 10, n)
    function = function_of(text, truth, x[0])
    y = function(x, **truth) + np.random.default_rng(n).normal(0, 0.1, (*series, n))
    start = {name: value * (1.1, 0.9)[k % 2] for k, (name, value) in enumerate(truth.items())}
    return x, y, function, start


def params(*args, **options):
    return fc.fit_model(*args, **options).params


def loop(function, x, rows, start):
    return [curve_fit(function, x, y, start)[0] for y in rows]


def cases() -> Iterator[Case]:
    for name, (text, truth) in WRITTEN.items():
        for n, target in ((50, 4), (1000, 5), (100_000, 8)):
            x, y, function, start = problem(text, truth, n)
            peers = {"curve_fit": partial(curve_fit, function, x, y, [*start.values()])}
            ours = partial(params, x, y, text, start=start)
            yield Case(f"{name} from a start, {count(n)} points", ours, peers, target, threads=1)
        x, y, function, start = problem(text, truth, 50)
        peers = {"curve_fit": partial(curve_fit, function, x, y, [*start.values()])}
        ours = partial(params, x, y, function, start=[*start.values()])
        yield Case(f"{name} as a function, from a start, 50 points", ours, peers, 4)
    for name, (text, truth) in WRITTEN.items():
        x, rows, function, start = problem(text, truth, 50, (10_000,))
        yield Case(
            f"{name}, 1e4 series of 50 points",
            lambda x=x, rows=rows, text=text, start=start: (
                fc.fit_batch(fc.fit_model, x, rows, text, axis=1, start=start).coef
            ),
            {"a loop of curve_fit": partial(loop, function, x, rows, [*start.values()])},
            30,
        )
    for n in (50, 1000):
        for name, truth in NAMED.items():
            x, y, function, start = problem(getattr(fc.models, name), truth, n)
            peers = {"curve_fit": partial(curve_fit, function, x, y, [*start.values()])}
            yield Case(
                f"{name}, no start, {count(n)} points", partial(params, x, y, name), peers, 1
            )
        for name, (text, truth) in HARDER.items():
            x, y, function, start = problem(text, truth, n)
            peers = {"lmfit": partial(lmfit.Model(function).fit, y, x=x, **start)}
            yield Case(
                f"{name}, no start, {count(n)} points", partial(params, x, y, text), peers, 1
            )


if __name__ == "__main__":
    run(cases())
