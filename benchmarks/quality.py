"""How right the default fits are beside their best peers', on seeded data with a known truth."""

import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
import statsmodels.api as sm
from mgcv_rust import Gam
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import curve_fit

import fastcurve as fc
import formula_families
from scoreboard_family import CURVES, draw
from shapes import with_pygam

Row = tuple[str, str, dict[str, str]]  # the question, our answer, and the peers'


def slope_coverage(noise: str, size: int = 500, draws: int = 1000) -> Row:
    covered = np.zeros(3)
    for seed in range(draws):
        sample = draw("line", "even", noise, size, seed)
        ols = sm.OLS(sample.y, sm.add_constant(sample.x))
        intervals = (
            fc.fit_polynomial(sample.x, sample.y, 1).derivative().confidence_band(0.5),
            ols.fit().conf_int()[1],
            ols.fit(cov_type="HAC", cov_kwds={"maxlags": round(size**0.5)}).conf_int()[1],
        )
        covered += [lower < 2 < upper for lower, upper in intervals]
    ours, plain, newey_west = (f"{share:.0%}" for share in covered / draws)
    question = f"a 95% interval holds the slope, {noise} noise, {size} points"
    return question, ours, {"OLS": plain, "Newey-West": newey_west}


def relative_errors(question: str, samples, ours, peers: dict) -> Row:
    """Each peer's error over ours, as a geometric mean."""
    logs = [
        [
            np.log(np.mean((fit(s.x, s.y) - s.truth(s.x)) ** 2)) / 2
            for fit in (ours, *peers.values())
        ]
        for s in samples
    ]
    mean = np.mean(logs, axis=0)
    return (
        question,
        "1",
        {name: f"{np.exp(log - mean[0]):.2f}" for name, log in zip(peers, mean[1:], strict=True)},
    )


def spline_errors(noise: str) -> Row:
    def mgcv(x, y):
        return Gam(k_default=100).fit(x[:, None], y).predict(x[:, None])

    return relative_errors(
        f"a spline's error on {len(CURVES)} curves, {noise} noise, 1,000 points",
        (draw(curve, "even", noise, 1000, seed) for curve, seed in product(CURVES, range(3))),
        lambda x, y: fc.fit_spline(x, y)(x),
        {"SciPy": lambda x, y: make_smoothing_spline(x, y)(x), "mgcv-rust, 100 knots": mgcv},
    )


def monotone_errors() -> Row:
    rising = [name for name, curve in CURVES.items() if curve.rises]
    return relative_errors(
        f"a monotone spline's error on {len(rising)} curves, 100 and 1,000 points",
        (
            draw(curve, "random", "white", size, seed)
            for curve, size, seed in product(rising, (100, 1000), range(5))
        ),
        lambda x, y: fc.fit_spline(x, y, shape="increasing")(x),
        {"pyGAM": lambda x, y: with_pygam(x, y, "increasing").predict(x)},
    )


def minima_reached(draws: int = 20) -> Row:
    def ours(case):
        return fc.fit_model(case.x, case.y, case.model).rss

    def scipys(case):
        found = curve_fit(case.function, case.x, case.y)[0]
        return np.sum((case.function(case.x, *found) - case.y) ** 2)

    def reaches(fit, case):
        try:
            return fit(case) <= (1 + 1e-6) * formula_families.least_rss(case)
        except (ValueError, RuntimeError):  # it did not converge
            return False

    cases = [
        formula_families.draw(*key) for key in product(formula_families.FAMILIES, range(draws))
    ]
    shares = [f"{np.mean([reaches(fit, case) for case in cases]):.0%}" for fit in (ours, scipys)]
    question = f"the best fit is found with no start, {len(formula_families.FAMILIES)} formulas"
    return question, shares[0], {"curve_fit": shares[1]}


def rows() -> Iterator[Row]:
    yield slope_coverage("ar0.6")
    yield slope_coverage("ar0.9")
    yield spline_errors("white")
    yield spline_errors("ar0.6")
    yield monotone_errors()
    yield minima_reached()


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers'
    print("| question | fastcurve | peers |\n|---|--:|---|")
    for question, answer, others in rows():
        peers = "; ".join(f"{name} {value}" for name, value in others.items())
        print(f"| {question} | {answer} | {peers} |", flush=True)
