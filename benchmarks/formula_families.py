"""Random problems with known parameters, for judging the search of `fit_model`.

Each family gives its formula and true values for x on [0, span] + origin, and y of size `unit`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import leastsq
from scipy.special import erf

import fastcurve as fc


class Case(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    model: str
    truth: dict[str, float]
    function: Callable


class Dice:
    """Draws places, lengths and heights in the units of one problem."""

    def __init__(self, rng, far):
        self.rng = rng
        self.span, self.unit = 10 ** rng.uniform(-12, 8, 2)
        self.origin = self.span * self.log(1, far) if far and rng.random() < 0.4 else 0.0

    def log(self, lower, upper):
        return np.exp(self.rng.uniform(np.log(lower), np.log(upper)))

    def sign(self):
        return self.rng.choice([-1, 1])

    def place(self, lower=0.15, upper=0.85):
        return self.origin + self.span * self.rng.uniform(lower, upper)

    def length(self, lower, upper):
        return self.span * self.log(lower, upper)

    def height(self):
        return self.unit * self.rng.uniform(0.3, 1)

    def level(self):
        return self.unit * self.rng.uniform(-2, 2)

    def phase(self):
        return self.rng.uniform(-3, 3)


def peaks(count, shape):
    formula = " + ".join(shape.replace("#", str(k)) for k in range(count)) + " + b"

    def truth(d):
        values = []
        for _ in range(count):
            values += [d.height(), d.place(0.1, 0.9), d.length(0.02, 0.1)]
        return [*values, d.level()]

    return formula, truth, 1e4


def decays(count):
    formula = " + ".join(f"a{k} * exp(-x / t{k})" for k in range(count))

    def truth(d):
        times = d.length(0.2, 0.6) / np.cumprod([1, *(d.log(3, 5) for _ in range(count - 1))])
        return [value for time in times for value in (d.height(), time)]

    return formula, truth, 0


def shifted_decay(d):
    rate = d.sign() / d.length(0.15, 1)
    return [d.height() * np.exp(rate * (d.origin + d.span * (rate < 0))), rate, d.level()]


def damped(d):
    time, w = d.length(0.2, 2), 2 * np.pi / d.length(0.08, 0.5)
    return [d.height() * np.exp(d.origin / time), time, w, d.phase(), d.level()]


def two_waves(d):
    first, second = ([d.height(), 2 * np.pi / d.length(0.08, 0.6), d.phase()] for _ in range(2))
    return [*first, *second, d.level()]


def rational(degree):
    top = " + ".join(f"a{k} * x**{k}" for k in range(degree + 1))
    bottom = " + ".join(f"b{k} * x**{k}" for k in range(1, degree + 1))

    def truth(d):
        pole = complex(d.place(-0.3, 1), d.length(0.15, 0.6))
        roots = [pole, pole.conjugate()] * (degree // 2)
        roots += [d.origin - d.length(0.1, 2)] * (degree % 2)
        below = np.poly(roots).real[::-1]
        above = np.poly([d.place(-1, 2) for _ in range(degree)])[::-1] * d.unit
        return [*(above / below[0]), *(below / below[0])[1:]]

    return f"({top}) / (1 + {bottom})", truth, 10


def step(d):
    low = d.level()
    return [low, low + d.height()]


GAUSSIAN = "a# * exp(-0.5 * ((x - c#) / w#)**2)"
LORENTZIAN = "a# / (1 + ((x - c#) / w#)**2)"

# The formula, its true values in order of appearance, and the most spans by which x lies from 0.
NAMED = {
    "exponential": (lambda d: [d.level(), d.sign() * d.height(), d.sign() / d.length(0.1, 1)], 1e6),
    "power": (lambda d: [d.unit * d.span ** -(k := d.sign() * d.log(0.3, 3)), k], 3),
    "gaussian": (lambda d: [d.level(), d.sign() * d.height(), d.place(), d.length(0.02, 0.3)], 1e6),
    "lorentzian": (
        lambda d: [d.level(), d.sign() * d.height(), d.place(), d.length(0.02, 0.3)],
        1e6,
    ),
    "logistic": (lambda d: [*step(d), d.sign() / d.length(0.02, 0.2), d.place()], 1e6),
    "dose_response": (lambda d: [*step(d), d.length(1e-3, 0.1), d.sign() * d.log(0.6, 3)], 0),
    "michaelis_menten": (lambda d: [d.height(), d.length(0.02, 1)], 0),
    "sine": (lambda d: [d.level(), d.height(), d.length(0.06, 1.2), d.phase()], 1e6),
}
FAMILIES = {
    **{name: (name, *entry) for name, entry in NAMED.items()},
    **{f"{k} gaussians": peaks(k, GAUSSIAN) for k in (1, 2, 3, 5)},
    **{f"{k} lorentzians": peaks(k, LORENTZIAN) for k in (2, 3)},
    **{f"{k} decays": decays(k) for k in (2, 3)},
    **{f"rational {k}": rational(k) for k in (1, 2, 3)},
    "shifted decay": ("a * exp(-b * x) + c", shifted_decay, 30),
    "damped": ("a * exp(-x / t) * cos(w * x + p) + c", damped, 20),
    "two waves": ("a * sin(v * x + p) + b * sin(w * x + q) + c", two_waves, 100),
    "peaks on a decay": (
        "a * exp(-k * x) + b * exp(-(x - c)**2 / v**2) + d * exp(-(x - e)**2 / w**2)",
        lambda d: [
            *(d.height(), 1 / d.length(0.2, 0.6)),
            *(d.height(), c := d.place(0.3, 0.5), d.length(0.06, 0.1)),
            *(d.height(), c + d.length(0.12, 0.3), d.length(0.06, 0.1)),
        ],
        0,
    ),
    "tanh": (
        "a * tanh((x - c) / w) + b",
        lambda d: [d.height(), d.place(), d.length(0.02, 0.3), d.level()],
        1e4,
    ),
    "erf": (
        "a * (1 + erf(k * (x - c)))",
        lambda d: [d.height(), d.sign() / d.length(0.02, 0.3), d.place()],
        1e4,
    ),
    "richards": (
        "a / (1 + exp(b - k * x))**(1 / m)",
        lambda d: [
            d.height(),
            (k := 1 / d.length(0.04, 0.15)) * d.place(0.3, 0.6),
            k,
            d.log(0.5, 2),
        ],
        30,
    ),
    "gompertz": (
        "a * exp(-b * exp(-k * x))",
        lambda d: [d.height(), np.exp((k := 1 / d.length(0.08, 0.3)) * d.place(0.2, 0.6)), k],
        5,
    ),
    "stretched": (
        "a * exp(-(x / t)**b) + c",
        lambda d: [d.height(), d.length(0.1, 0.5), d.log(0.5, 3), d.level()],
        0,
    ),
    "thermistor": (
        "a * exp(b / (x + c))",
        lambda d: [d.unit, (c := d.length(0.5, 5)) * d.log(5, 20), c],
        0,
    ),
    "decay over a line": (
        "exp(-k * x) / (a + b * x)",
        lambda d: [1 / d.length(0.3, 2), 1 / d.unit, 1 / d.unit / d.length(0.05, 0.5)],
        0,
    ),
    "root saturation": (
        "a * (1 - (1 + 2 * b * x)**(-0.5))",
        lambda d: [d.height(), 1 / d.length(0.1, 5)],
        0,
    ),
    "resonance": (
        "a / sqrt((c**2 - x**2)**2 + (g * x)**2)",
        lambda d: [d.unit * d.span**2, d.place(0.3, 0.8), d.length(0.03, 0.2)],
        0,
    ),
    "pseudo-voigt": (
        "a * (m / (1 + ((x - c) / w)**2) + (1 - m) * exp(-log(2) * ((x - c) / w)**2)) + b",
        lambda d: [d.height(), d.log(0.2, 0.8), d.place(), d.length(0.03, 0.1), d.level()],
        1e4,
    ),
    "lognormal": (
        "a / x * exp(-(log(x) - m)**2 / (2 * s**2))",
        lambda d: [d.unit * d.span, np.log(d.length(0.1, 0.5)), d.log(0.15, 0.7)],
        0,
    ),
    "hinge": (
        "a + b * maximum(x - c, 0)",
        lambda d: [d.level(), d.height() / d.span, d.place()],
        1e4,
    ),
}


def function_of(text, names, least_x):
    """The formula in NumPy, as `curve_fit` takes it."""
    return eval(f"lambda x, {', '.join(names)}: {text}", {**vars(np), "erf": erf, "x0": least_x})


def draw(family, seed, sizes=(50, 100, 300, 1000)):
    rng = np.random.default_rng(seed)
    model, truth, far = FAMILIES[family]
    dice = Dice(rng, far)
    n = rng.choice(sizes)
    share = np.arange(1, n + 1) / n if rng.random() < 0.6 else np.sort(rng.uniform(0.001, 1, n))
    x = dice.origin + dice.span * (1e4 ** (share - 1) if model == "dose_response" else share)
    names = fc._fits.formula_text.read_formula(model, None)[1]
    function = function_of(getattr(fc.models, model, model), names, x.min())
    values = truth(dice)
    clean = function(x, *values)
    noise = dice.log(1e-3, 0.08 if len(names) <= 5 else 0.03) * np.ptp(clean)
    y = clean + rng.normal(0, noise, n)
    return Case(x, y, model, dict(zip(names, values, strict=True)), function)


def least_rss(case):
    """What MINPACK reaches from the true values, with every parameter and y in its own units."""
    truth, unit = np.array([*case.truth.values()]), np.ptp(case.y)
    with np.errstate(all="ignore"):
        _, _, info, _, _ = leastsq(
            lambda shares: (case.function(case.x, *(shares * truth)) - case.y) / unit,
            np.ones(len(truth)),
            full_output=True,
        )
    return np.sum(info["fvec"] ** 2) * unit**2
