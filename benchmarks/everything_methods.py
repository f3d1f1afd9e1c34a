"""What a fit can do, against the same curve in NumPy, SciPy or statsmodels."""

import pickle
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from numpy.polynomial import Polynomial
from scipy import optimize, stats
from scipy.interpolate import BSpline, PPoly

import fastcurve as fc
from everything_inputs import DAY, Contest, Job, dates, form, points
from harness import Work
from robust import spiked

KNOTS = np.linspace(0.05, 0.95, 19)
ONCE = {"least": 1000, "most": 1000}  # for work that does not depend on n


class Twins:
    """A rising fit, and the peers' forms of the same curve."""

    def __init__(self, kind: str) -> None:
        self.x, noise = points(1000)
        self.y = np.exp(2 * self.x) + 0.01 * noise
        self.basis: Callable[[np.ndarray], np.ndarray]
        if kind == "cubic":
            self.fit = fc.fit_polynomial(self.x, self.y, 3)
            self.peer = Polynomial(self.fit.coef)
            self.values = {"polyval": partial(np.polyval, self.fit.coef[::-1])}
            self.basis = partial(np.vander, N=4)
            return
        if kind == "spline":
            self.fit = fc.fit_spline(self.x, self.y, knots=KNOTS, smoothing=0)
        else:
            self.fit = fc.fit_segments(self.x, self.y, breakpoints=KNOTS[2::4])
        spline = self.fit.to_scipy()
        self.peer = PPoly.from_spline(spline)
        self.values = {"PPoly": self.peer}
        self.basis = BSpline(spline.t, np.eye(len(spline.c)), spline.k)
        if kind == "segments":
            self.values["interp"] = partial(np.interp, xp=self.fit.knots, fp=self.fit.values)


twins = cache(Twins)


def call(kind: str, name: str, n: int) -> Contest:
    t, x = twins(kind), form(name, n).x
    return partial(t.fit, x), {label: partial(f, x) for label, f in t.values.items()}


def call_dates(n: int) -> Contest:
    t, x = twins("cubic"), dates(points(n)[0])
    fit = fc.fit_polynomial(dates(t.x), t.y, 3)
    coef, origin = fit.coef[::-1], fit.origin
    return partial(fit, x), {"polyval": lambda: np.polyval(coef, (x - origin) / DAY)}


def residuals(kind: str, n: int) -> Contest:
    t, (x, y) = twins(kind), points(n)
    peers = {label: lambda f=f: y - f(x) for label, f in t.values.items()}
    return partial(t.fit.residuals, x, y), peers


def segment_errors(n: int) -> Contest:
    t, (x, y) = twins("segments"), points(n)
    inner, line = t.fit.breakpoints, t.values["interp"]
    return partial(t.fit.segment_errors, x, y), {
        "NumPy": lambda: np.bincount(inner.searchsorted(x, "right"), np.abs(y - line(x)))
    }


def inverse(kind: str, n: int) -> Contest:
    t = twins(kind)
    y = t.fit(0.01 + 0.98 * points(n)[0])
    if kind == "segments":
        peers = {"interp": partial(np.interp, y, t.fit.values, t.fit.knots)}
    else:
        slope, start = t.peer.deriv() if kind == "cubic" else t.peer.derivative(), np.full(n, 0.5)
        peers = {"newton": partial(optimize.newton, lambda x: t.peer(x) - y, start, slope)}
    return partial(t.fit.inverse, y), peers


def band(kind: str, method: str, n: int) -> Contest:
    t, x = twins(kind), points(n)[0]
    model = sm.OLS(t.y, t.basis(t.x)).fit()
    cov, quantile = model.cov_params(), stats.t.ppf(0.975, model.df_resid)
    coef, noise = model.params, model.scale if method == "prediction_band" else 0.0

    def with_numpy() -> object:
        design = t.basis(x)
        centre = design @ coef
        half = quantile * np.sqrt(np.einsum("ij,ij->i", design @ cov, design) + noise)
        return centre - half, centre + half

    return partial(getattr(t.fit, method), x), {"NumPy": with_numpy}


def is_outlier(n: int) -> Contest:
    t, (x, noise) = twins("cubic"), points(n)
    y = spiked(np.exp(2 * x) + 0.01 * noise)
    fit = fc.fit_polynomial(t.x, spiked(t.y), 3, robust=True)
    curve, reach = t.values["polyval"], 4.685 * fit.residual_std
    return partial(fit.is_outlier, x, y), {"polyval": lambda: np.abs(y - curve(x)) > reach}


def single_calls(kind: str) -> dict[str, tuple[Work, str, Work]]:
    t = twins(kind)
    fit, peer, label = t.fit, t.peer, type(t.peer).__name__
    model = sm.OLS(t.y, t.basis(t.x)).fit()

    def area() -> float:
        antiderivative = peer.integ()
        return antiderivative(0.9) - antiderivative(0.1)

    def reloaded(value: Any) -> Work:
        return lambda: pickle.loads(pickle.dumps(value))

    if kind == "cubic":
        calculus = peer.deriv, area, lambda: (peer - 3.0).roots()
    else:
        calculus = peer.derivative, partial(peer.integrate, 0.1, 0.9), partial(peer.solve, 3.0)
    return {
        "call on a scalar": (partial(fit, 0.4), label, partial(peer, 0.4)),
        "derivative": (fit.derivative, label, calculus[0]),
        "integral": (partial(fit.integral, 0.1, 0.9), label, calculus[1]),
        "solve": (partial(fit.solve, 3.0), label, calculus[2]),
        "summary": (fit.summary, "statsmodels", lambda: str(model.summary())),
        # A bare curve would be no peer: a saved fit keeps its statistics and bands.
        "pickle": (reloaded(fit), "statsmodels", reloaded(model)),
        "JSON": (lambda: fc.from_json(fit.to_json()), "statsmodels' pickle", reloaded(model)),
    }


def single_call(kind: str, method: str, _: int) -> Contest:
    ours, label, peer = single_calls(kind)[method]
    return ours, {label: peer}


def jobs() -> Iterator[Job]:
    for kind in ("cubic", "spline", "segments"):
        for name in ("float64", "sorted", "float32", "strided", "pandas"):
            yield Job(f"{kind}: call, {name}", partial(call, kind, name))
        yield Job(f"{kind}: residuals", partial(residuals, kind))
        yield Job(f"{kind}: inverse", partial(inverse, kind))
        for method in ("confidence_band", "prediction_band"):
            yield Job(
                f"{kind}: {method}", partial(band, kind, method), 1e6 if kind == "spline" else 1e7
            )
        for method in single_calls(kind):
            yield Job(f"{kind}: {method}", partial(single_call, kind, method), **ONCE)
    yield Job("cubic: call, dates", call_dates)
    yield Job("cubic: is_outlier", is_outlier)
    yield Job("segments: segment_errors", segment_errors)
