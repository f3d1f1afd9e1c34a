"""Quantile curves, against pyqreg2, statsmodels and mgcv-rust."""

from collections.abc import Iterator
from functools import partial

import mgcv_rust
import numpy as np
import pyqreg
import statsmodels.api as sm

import fastcurve as fc
from harness import Case, count, noisy_sine, run

SHARE = 0.9


def with_pyqreg(design: np.ndarray, y: np.ndarray) -> object:
    return pyqreg.QuantReg(y, design).fit(SHARE)


def with_statsmodels(design: np.ndarray, y: np.ndarray) -> object:
    return sm.QuantReg(y, design).fit(SHARE)


def cases() -> Iterator[Case]:
    for n, of_cubic, of_spline in ((10**3, 2, 2), (10**5, 5, 10)):
        x = np.linspace(0, 1, n)
        y, design = noisy_sine(x), np.vander(x, 4)
        name = f"quantile cubic, {count(n)} points"
        cubic = partial(fc.fit_polynomial, x, y, 3, quantile=SHARE)
        yield Case(name, cubic, {"pyqreg2": partial(with_pyqreg, design, y)}, of_cubic)
        if n > 10**3:
            yield Case(name, cubic, {"statsmodels": partial(with_statsmodels, design, y)}, 50)
        gam = partial(mgcv_rust.fit_quantile, x[:, None], y, SHARE, [12], preset="fast_oos")
        spline = partial(fc.fit_spline, x, y, quantile=SHARE)
        yield Case(f"quantile spline, {count(n)} points", spline, {"mgcv-rust": gam}, of_spline)


if __name__ == "__main__":
    run(cases())
