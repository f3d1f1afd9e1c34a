"""Batches and xarray results that release 0.1.1 stored, beside what it read from them."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from fastcurve.xarray import evaluate
from test_storage import mutated, sealed

SAVED = Path(__file__).parent / "saved/v1/batches"
EXPECTED = json.loads((SAVED / "expected.json").read_text())


@pytest.mark.parametrize("name", ["routes", "ridge", "groups", "degree_21"])
def test_old_pickles_open_whole_and_save_anew(name):
    pytest.importorskip("numpy", "2")  # whose arrays they hold
    opened, expected = pickle.loads((SAVED / f"{name}.pickle").read_bytes()), EXPECTED[name]
    at = np.array(expected["at"], "M8[D]" if name == "groups" else float)
    for batch in (opened, pickle.loads(pickle.dumps(opened)), fc.from_json(opened.to_json())):
        assert isinstance(batch, fc.PolynomialBatch)
        assert_allclose(batch(at), expected["values"], rtol=1e-12)
        for member in ("coef", "stderr", "n", "rss", "ok"):
            assert_array_equal(getattr(batch, member), expected[member])
        assert name != "groups" or batch.keys.tolist() == ["a", "b", "c"]
        for i, old in enumerate(expected["fits"]):
            if old is not None:
                assert_allclose(batch[i].confidence_band(at), old["band"], rtol=1e-11)
                assert_allclose(batch[i].cov[:3, :3], old["cov"], rtol=1e-11)
                for member in ("edf", "residual_std", "r_squared", "ridge"):
                    assert_allclose(getattr(batch[i], member), old[member], rtol=1e-12)


def test_an_old_xarray_result_is_evaluated():
    result = xr.load_dataset(SAVED / "xarray.nc", engine="scipy", decode_timedelta=True)
    at, values = np.array(EXPECTED["xarray"]["at"], "M8[ns]"), EXPECTED["xarray"]["values"]
    assert_allclose(evaluate(result, at), values, rtol=1e-12)
    assert_allclose(evaluate(result.chunk(a=1).isel(b=0), at), np.array(values)[:, 0], rtol=1e-12)


def test_a_forged_batch_is_refused_or_harmless():
    groups = {"a": list("ppqqr"), "b": np.array([1, 1, 2, 2, 3], "M8[D]")}
    text = fc.fit_polynomial_batch(range(5), [1, 2, 4, 3, 0], 1, groups=groups).to_json()
    rng, refused = random.Random(0), 0
    for _ in range(400):
        try:
            batch = fc.from_json(sealed(mutated(json.loads(text), rng)))
        except ValueError:
            refused += 1
            continue
        assert batch([1.0]).shape == (3, 1)
        assert {len(column) for column in batch.table().values()} == {3}
        assert repr(batch).partition("(")[0] in batch.summary()
    assert refused > 200
