"""Writes a folder of files in the current format: ``python tests/saved/write.py``.

Each holds a fit to y = 1 + 2x on x = 0 .. 29, with noise of at most 0.01.
"""

import json
import pickle
from pathlib import Path

import numpy as np

import fastcurve as fc

x = np.arange(30.0)
y = 1 + 2 * x + 0.005 * np.sin(7 * x**2)
line = fc.fit_polynomial(x, y, 1)
stream = fc.CurveFitting(1)
stream.add(x, y)
saved = {
    "polynomial": line,
    "derivative": line.derivative(),
    "correlated": fc.fit_polynomial(x, 1 + 2 * x + 0.005 * np.sin(x / 2), 1, noise="correlated"),
    "dates": fc.fit_polynomial(np.datetime64("2020-01-01") + x.astype("m8[D]"), y, 1),
    "robust": fc.fit_polynomial(x, y, 1, robust=True),
    "quantile": fc.fit_polynomial(x, y, 1, quantile=0.5),
    "median_spline": fc.fit_median_spline(x, y),
    "segments": fc.fit_segments(x, y, 2),
    "jumps": fc.fit_segments(x, y, breakpoints=[14.5], jumps=True),
    "spline": fc.fit_spline(x, y),
    "bounded": fc.fit_spline(x, y, shape="increasing", bounds=(0, 100)),
    "seasonal": fc.fit_spline(x, y, season=7),
    "formula": fc.fit_model(x, y, "a + b * x"),
    "stream": stream,
    "batch": fc.fit_batch(fc.fit_spline, x, np.c_[-y, y], edf=3),
}

if __name__ == "__main__":
    folder = Path(__file__).parent / f"v{json.loads(line.to_json())['version']}"
    folder.mkdir()
    for name, value in saved.items():
        (folder / f"{name}.json").write_text(value.to_json() + "\n", encoding="utf-8")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value, protocol=4))
