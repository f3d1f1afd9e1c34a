"""Every fitting function, on every form of input and with every option."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pwlf
import statsmodels.api as sm
from scatter_smooth import SplineSmoother
from scipy.interpolate import make_lsq_spline, make_smoothing_spline

import fastcurve as fc
import median_spline
from everything_inputs import FORMS, MOST_OBJECTS, WEIGHTED, Contest, Job, form, points
from robust import spiked, with_rlm
from segments import with_pwlf
from uncertainty import in_chunks

Peer = Callable[[np.ndarray, np.ndarray, Any], object]  # takes x, y and weights or None


def root(w: np.ndarray | None) -> np.ndarray | None:
    return None if w is None else np.sqrt(w)


def by_x(x: np.ndarray, y: np.ndarray, w: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    if (x[1:] >= x[:-1]).all():
        return x, y, w
    order = np.argsort(x)
    return x[order], y[order], None if w is None else w[order]


def polyfit(x: np.ndarray, y: np.ndarray, w: Any, degree: int = 3) -> object:
    return np.polyfit(x, y, degree, w=root(w))


def ridge(x: np.ndarray, y: np.ndarray, _: None, degree: int) -> object:
    powers = np.vander(x, degree + 1)
    return np.linalg.solve(powers.T @ powers + 1e-3 * np.eye(degree + 1), powers.T @ y)


def through_zero(x: np.ndarray, y: np.ndarray, _: None) -> object:
    return np.linalg.lstsq(np.vander(x, 4)[:, :-1], y)


def best_degree(x: np.ndarray, y: np.ndarray, _: None) -> object:
    """Choose by BIC from one QR, which holds every nested fit."""
    terms = min(16, len(x) - 2)
    r = np.linalg.qr(np.c_[np.polynomial.chebyshev.chebvander(2 * x - 1, terms - 1), y], "r")
    rss = np.cumsum(r[:0:-1, -1] ** 2)[::-1]
    k = 1 + np.argmin(len(x) * np.log(rss) + np.arange(terms) * np.log(len(x)))
    return np.linalg.solve(r[:k, :k], r[:k, -1])


def medians(x: np.ndarray, y: np.ndarray, _: None) -> object:
    """It drops the rows that would make the blocks unequal, which spares it a loop."""
    blocks = min(20, max(2, len(x) // 5))
    n = len(x) // blocks * blocks
    return median_spline.with_numpy(x[:n], y[:n], blocks)


def inner_knots(n: int) -> int:
    return 1 if n < 100 else 20


def lsq_spline(x: np.ndarray, y: np.ndarray, w: Any, degree: int = 3) -> object:
    x, y, w = by_x(x, y, w)
    knots = x[np.linspace(0, len(x) - 1, inner_knots(len(x)) + 2).astype(int)]
    knots = np.concatenate([[x[0]] * degree, knots, [x[-1]] * degree])
    try:
        return make_lsq_spline(x, y, knots, degree, root(w), method="norm-eq")
    except ValueError:  # the quicker method refuses ties
        return make_lsq_spline(x, y, knots, degree, root(w), method="qr")


def regression_spline(x: Any, y: Any, **options: Any) -> object:
    return fc.fit_spline(x, y, knots=inner_knots(len(x)), smoothing=0, **options)


def smoother(x: np.ndarray, y: np.ndarray, w: Any, **options: float) -> object:
    spline = SplineSmoother(x, w=w, n_knots=min(len(x), 200), **options)
    return spline.smooth(y) if options else spline.solve_gcv(y)


def hinges(x: np.ndarray, y: np.ndarray, _: None) -> object:
    columns = [np.ones_like(x), x, np.maximum(x - 0.3, 0), np.maximum(x - 0.7, 0)]
    return np.linalg.lstsq(np.array(columns).T, y)


def searched(x: np.ndarray, y: np.ndarray, w: Any) -> object:
    return pwlf.PiecewiseLinFit(x, y, weights=root(w), seed=1).fitfast(2, pop=2)


def searched_with_errors(x: np.ndarray, y: np.ndarray, _: None) -> object:
    model = pwlf.PiecewiseLinFit(x, y, seed=1)
    model.fitfast(2, pop=2)
    return model.standard_errors("non-linear")


def merged_halves(x: np.ndarray, y: np.ndarray) -> object:
    first, second, middle = fc.CurveFitting(3), fc.CurveFitting(3), len(x) // 2
    first.add(x[:middle], y[:middle])
    second.add(x[middle:], y[middle:])
    first.merge(second)
    return first.solve().coef


def contest(ours: Callable[..., object], peers: dict[str, Peer], name: str, n: int) -> Contest:
    given = form(name, n)
    return partial(ours, given.x, given.y, **given.options), {
        label: lambda peer=peer: peer(*given.rows()) for label, peer in peers.items()
    }


def input_jobs() -> Iterator[Job]:
    for what, ours, peers, most in (
        (
            "cubic",
            lambda x, y, **o: fc.fit_polynomial(x, y, 3, **o).coef,
            {"polyfit": polyfit},
            1e7,
        ),
        ("median spline", fc.fit_median_spline, {"NumPy": medians}, 1e7),
        ("regression spline", regression_spline, {"make_lsq_spline": lsq_spline}, 1e7),
        ("smoothing spline", fc.fit_spline, {"scatter-smooth": smoother}, 1e5),
        ("2 segments", partial(fc.fit_segments, segments=2), {"pwlf fitfast": searched}, 1e5),
    ):
        for name in FORMS:
            if name in WEIGHTED and what == "median spline":
                continue
            limit = MOST_OBJECTS if "lists" in name else most
            if name in WEIGHTED and what == "2 segments":
                limit = 1e3  # pwlf makes a square matrix of the weights
            yield Job(f"{what}, {name}", partial(contest, ours, peers, name), limit)
        make = partial(contest, ours, peers, "float64")
        yield Job(f"{what}, one thread", make, most, least=10**4, threads=1)


def option_jobs() -> Iterator[Job]:
    def job(
        name: str, ours: Callable[..., object], label: str, peer: Peer, most: float = 1e7
    ) -> Job:
        return Job(name, partial(contest, ours, {label: peer}, "float64"), most)

    def coef(degree: Any, **options: Any) -> Callable[..., object]:
        return lambda x, y: fc.fit_polynomial(x, y, degree, **options).coef

    for degree in (0, 1, 9):
        yield job(f"degree {degree}", coef(degree), "polyfit", partial(polyfit, degree=degree))
    for degree in (1, 3, 9):
        peer = partial(ridge, degree=degree)
        yield job(f"ridge, degree {degree}", coef(degree, ridge=1e-3), "normal equations", peer)
    yield job("cubic, through", coef(3, through=[(0, 0)]), "lstsq", through_zero)
    yield job('degree "auto"', coef("auto"), "one QR", best_degree, 1e6)
    yield job(
        "cubic with cov",
        lambda x, y: fc.fit_polynomial(x, y, 3).cov,
        "polyfit",
        lambda x, y, _: np.polyfit(x, y, 3, cov=True),
    )
    yield job("fc.polyfit", partial(fc.polyfit, deg=3), "polyfit", polyfit)
    yield job("CurveFitting.MAP", fc.CurveFitting(3).MAP, "polyfit", polyfit)
    yield job("CurveFitting.add and solve", partial(in_chunks, degree=3), "polyfit", polyfit)
    yield job("CurveFitting.merge", merged_halves, "polyfit", polyfit)
    yield job(
        "2 segments with intervals",
        lambda x, y: fc.fit_segments(x, y, 2).breakpoint_intervals(),
        "pwlf fitfast",
        searched_with_errors,
        1e5,
    )
    yield job(
        "median spline, threshold", partial(fc.fit_median_spline, threshold=0.5), "NumPy", medians
    )
    for degree in (1, 2, 5):
        ours, peer = partial(regression_spline, degree=degree), partial(lsq_spline, degree=degree)
        yield job(f"regression spline, degree {degree}", ours, "make_lsq_spline", peer)
    yield job(
        "spline, edf", partial(fc.fit_spline, edf=5), "scatter-smooth", partial(smoother, df=5), 1e5
    )
    peers = {
        "scatter-smooth": partial(smoother, lamval=1e-3),
        "make_smoothing_spline": lambda *rows: make_smoothing_spline(*by_x(*rows), lam=1e-3),
    }
    ours = partial(fc.fit_spline, smoothing=1e-3)
    yield Job("spline, given smoothing", partial(contest, ours, peers, "float64"), 1e5)
    yield job(
        "given breakpoints", partial(fc.fit_segments, breakpoints=[0.3, 0.7]), "lstsq", hinges
    )
    for name, ours in (
        ("3 segments, min_points", partial(fc.fit_segments, segments=3, min_points=3)),
        ('segments "auto"', fc.fit_segments),
    ):
        yield job(name, ours, "pwlf, 3 segments", lambda x, y, _: with_pwlf(x, y, 3), 1e3)


def robust_jobs() -> Iterator[Job]:
    def make(
        ours: Callable[..., object], label: str, peer: Callable[..., object], n: int
    ) -> Contest:
        x, y = points(n)
        y = spiked(y)
        return partial(ours, x, y, robust=True), {label: partial(peer, x, y)}

    def lowess(x: np.ndarray, y: np.ndarray) -> object:
        return sm.nonparametric.lowess(y, x, delta=0.01)

    for name, ours, label, peer in (
        ("cubic", partial(fc.fit_polynomial, degree=3), "RLM", with_rlm),
        ("spline", fc.fit_spline, "lowess", lowess),
        (
            "2 segments",
            partial(fc.fit_segments, segments=2),
            "pwlf, not robust",
            partial(searched, w=None),
        ),
    ):
        yield Job(f"robust {name}", partial(make, ours, label, peer), 1e5)


def jobs() -> Iterator[Job]:
    yield from input_jobs()
    yield from option_jobs()
    yield from robust_jobs()
