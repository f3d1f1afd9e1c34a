"""What the scoreboard measures of each kind of fit.

As a program it scores the installed fastcurve: a case on each line in, its scores on each line out.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

import fastcurve as fc
from scoreboard_family import SPOILED, Curve, Sample, draw

Scores = dict[str, float]
Fitter = Callable[..., object]

MOST_PLACES = 2000  # the rows at which a fit is compared with the truth
QUANTILES = (0.05, 0.5, 0.9)
FOLDS = 10

FITTERS: dict[str, Fitter] = {
    "polynomial": lambda curve, x, y, **more: fc.fit_polynomial(x, y, curve.degree, **more),
    "degree": lambda curve, x, y, **more: fc.fit_polynomial(x, y, "auto", **more),
    "spline": lambda curve, x, y, **more: fc.fit_spline(x, y, **more),
    "segments": lambda curve, x, y, **more: fc.fit_segments(x, y, **more),
    "given-segments": lambda curve, x, y, **more: fc.fit_segments(x, y, curve.segments, **more),
    "jumps": lambda curve, x, y, **more: fc.fit_segments(x, y, jumps=True, **more),
    "levels": lambda curve, x, y, **more: fc.fit_segments(x, y, degree=0, **more),
    "monotone": lambda curve, x, y, **more: fc.fit_spline(x, y, shape="increasing", **more),
    "formula": lambda curve, x, y, **more: fc.fit_model(x, y, curve.formula, **more),
}


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def thinned(sample: Sample) -> slice:
    return slice(None, None, -(-len(sample.x) // MOST_PLACES))


def error(fit, sample: Sample, order: int = 0) -> float:
    x = sample.x[thinned(sample)]
    return rms(fit.derivative(order)(x) - sample.truth(x, order))


def holds(band: tuple[np.ndarray, np.ndarray], values: np.ndarray) -> np.ndarray:
    return (band[0] <= values) & (values <= band[1])


def of_any_fit(fit, sample: Sample) -> Scores:
    rows = thinned(sample)
    x = sample.x[rows]
    between = fit(np.linspace(x[0], x[-1], 500))
    beyond = max(between.max() - sample.clean.max(), sample.clean.min() - between.min())
    scores = {
        "error": error(fit, sample),
        "band": holds(fit.confidence_band(x), sample.truth(x)).mean(),
        "swings": beyond > 0.5 * np.ptp(sample.clean) + 1e-9,
        "edf": fit.edf,
    }
    if sample.curve.smooth:
        scores |= {"slope": error(fit, sample, 1), "curvature": error(fit, sample, 2)}
        slope = fit.derivative()
        if hasattr(slope, "confidence_band"):
            scores["slope band"] = holds(slope.confidence_band(x), sample.truth(x, 1)).mean()
    new = sample.again(np.random.default_rng(int(abs(sample.y.sum()) * 1e6)))[rows]
    fifths = np.array_split(holds(fit.prediction_band(x), new), 5)
    return scores | {f"fifth {k}": fifth.mean() for k, fifth in enumerate(fifths)}


@cache
def ideal_half_width(curve: str, design: str, noise: str, size: int) -> float:
    """Return 1.96 true deviations of a least-squares polynomial at the last x."""
    sample, rng = draw(curve, design, noise, size), np.random.default_rng(0)
    powers = np.vander(sample.x, sample.curve.degree + 1)
    influence = powers[-1] @ np.linalg.pinv(powers)
    return 1.96 * np.std([influence @ sample.again(rng) for _ in range(400 if size < 2e4 else 50)])


def of_polynomial(fit, sample: Sample, names: tuple) -> Scores:
    powers = np.vander(sample.x, fit.degree + 1, increasing=True)
    textbook = fit.residual_std * np.sqrt(np.diag(np.linalg.inv(powers.T @ powers)))
    lower, upper = fit.confidence_band(float(sample.x[-1]))
    true_coef = np.linalg.lstsq(powers, sample.truth(sample.x), rcond=None)[0]
    reach = special.stdtrit(fit.n - fit.edf, 0.975) * fit.stderr[-1]
    return {
        "textbook": np.allclose(fit.stderr, textbook, rtol=1e-8, atol=0),
        "width": (upper - lower) / 2 / ideal_half_width(*names),
        "stderr": abs(fit.coef[-1] - true_coef[-1]) <= reach,
    }


def plain(name: str, sample: Sample, names: tuple) -> Scores:
    fit = FITTERS[name](sample.curve, sample.x, sample.y)
    scores = of_any_fit(fit, sample)
    if name == "polynomial":
        scores |= of_polynomial(fit, sample, names)
    if name == "degree" and sample.curve.degree:
        scores["right"] = fit.degree == sample.curve.degree
    count = sample.curve.segments or (name != "segments" and sample.curve.levels)
    if name in ("segments", "jumps", "levels") and count:
        scores["right"] = len(fit.slopes) == count
    return scores


def robust(name: str, sample: Sample, names: tuple) -> Scores:
    """The rival is the plain fit to the data without its outliers."""
    fit = FITTERS[name](sample.curve, sample.x, sample.y, robust=True)
    rival = FITTERS[name](sample.curve, sample.x, sample.clean)
    marked = fit.is_outlier(sample.x, sample.y)
    scores = {"rival": error(rival, sample), "good marked": marked[sample.y == sample.clean].mean()}
    return of_any_fit(fit, sample) | scores


def median_spline(sample: Sample, names: tuple) -> Scores:
    return {"error": error(fc.fit_median_spline(sample.x, sample.y), sample)}


def hindsight(sample: Sample, names: tuple) -> Scores:
    """The rival is the best single smoothing, which is searched knowing the truth."""
    distinct = len(np.unique(sample.x))
    best = np.inf
    for edf in np.geomspace(2.01, min(0.7 * distinct, 500), 16):
        knots = min(distinct, max(40, int(3 * edf)))
        best = min(best, error(fc.fit_spline(sample.x, sample.y, knots=knots, edf=edf), sample))
    return {"error": error(fc.fit_spline(sample.x, sample.y), sample), "rival": best}


def quantile_spline(sample: Sample, names: tuple) -> Scores:
    """The rival is the best unpenalised basis, which is searched knowing the truth."""
    x = sample.x[thinned(sample)]
    counts = [k for k in (2, 3, 4, 6, 9, 14, 22, 40) if 10 * k <= len(np.unique(sample.x))] or [2]
    errors, rivals, bands = [], [], []
    for share in QUANTILES:
        fitter = partial(fc.fit_spline, sample.x, sample.y, quantile=share)
        fit, truth = fitter(), sample.quantile(x, share)
        errors.append(rms(fit(x) - truth))
        bands.append(holds(fit.confidence_band(x), truth).mean())
        rivals.append([rms(fitter(knots=k, smoothing=0)(x) - truth) for k in counts])
    return {"error": rms(errors), "rival": rms(np.min(rivals, axis=1)), "band": np.mean(bands)}


class Kind(NamedTuple):
    score: Callable[[Sample, tuple], Scores]
    suits: Callable[[Curve, str], bool]  # a curve and the name of a noise
    draws: float = 1  # relative to the other kinds


def fitted_kinds(name: str, suits: Callable[[Curve], object], draws: float = 1) -> dict[str, Kind]:
    return {
        name: Kind(partial(plain, name), lambda c, noise: suits(c) and noise not in SPOILED, draws),
        f"robust-{name}": Kind(partial(robust, name), lambda c, noise: suits(c), draws / 2),
    }


KINDS = {
    **fitted_kinds("polynomial", lambda curve: curve.degree, 8),
    **fitted_kinds("degree", lambda curve: curve.least_size <= 10, 2),
    **fitted_kinds("spline", lambda curve: True),
    **fitted_kinds("segments", lambda c: c.segments or (c.least_size <= 30 and not c.smooth), 2),
    **fitted_kinds("given-segments", lambda curve: (curve.segments or 0) > 1, 4),
    **fitted_kinds("jumps", lambda curve: curve.segments or curve.levels),
    **fitted_kinds("levels", lambda curve: curve.levels, 2),
    **fitted_kinds("monotone", lambda curve: curve.rises, 0.5),
    **fitted_kinds("formula", lambda curve: curve.formula, 0.5),
    "median-spline": Kind(median_spline, lambda curve, noise: curve.least_size <= 30, 0.5),
    "hindsight": Kind(hindsight, lambda curve, noise: noise.startswith(("ar0", "ma")), 0.5),
    "quantile-spline": Kind(
        quantile_spline,
        lambda curve, noise: curve.least_size <= 10 and noise in ("white", "uneven", "skewed"),
        0.5,
    ),
}


def real_files() -> dict[str, Path]:
    folder = os.environ.get("FASTCURVE_REFERENCE_DATA")
    return {path.stem: path for path in sorted(Path(folder).glob("real/*.csv"))} if folder else {}


def cross_validated(kind: str, file: str) -> Scores:
    """Return the error on held-out rows, over three shuffles. The ends are never held out."""
    x, y = np.loadtxt(real_files()[file], delimiter=",", skiprows=1, unpack=True)
    fitter = partial(FITTERS[kind.removeprefix("robust-")], None, robust=kind.startswith("robust"))
    misses = []
    for seed in range(3):
        folds = np.random.default_rng(seed).permutation(len(x)) % FOLDS
        folds[[x.argmin(), x.argmax()]] = -1
        for out in folds == np.arange(FOLDS)[:, None]:
            misses.extend(fitter(x[~out], y[~out]).residuals(x[out], y[out]))
    return {"error": rms(misses)}


def score(kind: str, *case) -> Scores:
    """Score (curve, design, noise, size, seed), or the name of a file of real data."""
    start = time.process_time()
    try:
        if len(case) == 1:
            scores = cross_validated(kind, *case)
        else:
            scores = KINDS[kind].score(draw(*case), case[:-1])
    except (AttributeError, TypeError, ValueError) as refusal:  # an older version may lack a kind
        return {"failed": 1, "reason": str(refusal)}
    scores = {name: float(value) for name, value in scores.items()}
    return scores | {"failed": 0, "seconds": time.process_time() - start}


if __name__ == "__main__":
    fc.set_num_threads(1)
    for line in sys.stdin.readlines():
        case = json.loads(line)
        print(json.dumps([case, score(*case)]), flush=True)
