import json
import pickle
import random
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc
from kinds import FUZZ_CALLS, rising_data

SAVED = Path(__file__).parent / "saved"
GRID = np.linspace(0, 10, 7)


@pytest.fixture(scope="session")
def text(fitter):
    return fitter(*rising_data(40)).to_json()


def sealed(body):
    """The JSON with the checksum that the manual describes."""
    body = {name: value for name, value in body.items() if name != "checksum"}
    content = json.loads(json.dumps(body), parse_int=float, parse_float=lambda t: float(t) + 0.0)
    checksum = zlib.crc32(json.dumps(content, sort_keys=True).encode())
    return json.dumps({**body, "checksum": f"{checksum:08x}"})


def test_json_is_strict_even_with_nan_and_infinity():
    fit = fc.fit_polynomial([0, 1e-300], [0, 1e300], 1)
    body = json.loads(fit.to_json(), parse_constant=pytest.fail)
    assert (body["format"], body["version"], body["coef"][1]) == ("fastcurve", 2, "inf")
    assert np.isnan(fc.from_json(fit.to_json()).stderr).all()


def test_layout_and_encoding_of_the_text_do_not_matter(text):
    reformatted = json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n")
    for form in (
        reformatted,
        text.replace(".0,", ","),
        "\ufeff" + text,
        text.encode("utf-16"),
        sealed(json.loads(text)),
    ):
        assert fc.from_json(form)(GRID).tolist() == fc.from_json(text)(GRID).tolist()


def test_pickles_hold_the_fields_of_the_json_and_nothing_of_numpy(text):
    pickled = pickle.dumps(fc.from_json(text))
    assert b"numpy" not in pickled
    assert pickle.loads(pickled).to_json() == text


def test_a_newer_pickle_says_so():
    load, (fields,) = fc.fit_polynomial([0, 1], [1, 3], 1).__reduce__()
    with pytest.raises(ValueError, match="version 3, which is newer"):
        load({**fields, "version": 3})


def test_truncated_edited_and_newer_files_say_so(text):
    for length in range(0, len(text), len(text) // 40):
        with pytest.raises(ValueError, match="truncated"):
            fc.from_json(text[:length])
    with pytest.raises(ValueError, match="edited"):
        fc.from_json(text.replace('"n":40', '"n":41'))
    with pytest.raises(ValueError, match="version 3, which is newer"):
        fc.from_json(text.replace('"version":2', '"version":3'))


@pytest.mark.parametrize(
    "other", ["[]", "3", '{"a": 1}', "[" * 100_000, b"\xff\xfe\x00"], ids=range(5)
)
def test_other_text_is_refused(other):
    with pytest.raises(ValueError, match=r"not a saved|not valid JSON"):
        fc.from_json(other)


def mutated(body, rng):
    """A copy with one entry, at any depth, replaced or removed."""
    body = json.loads(json.dumps(body))
    node = body
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
            break
        node = node[key]
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(
            [
                None,
                "nan",
                "inf",
                "x",
                -1,
                0,
                3,
                2**31 - 1,
                10**30,
                1e308,
                5e-324,
                [],
                [[1]],
                {},
                True,
            ]
        )
    return body


def check_forgeries(text, count, seed=0):
    rng, refused = random.Random(seed), 0
    for _ in range(count):
        try:
            loaded = fc.from_json(sealed(mutated(json.loads(text), rng)))
            fit = loaded.solve() if isinstance(loaded, fc.CurveFitting) else loaded
            at = fit.domain
            with np.errstate(all="ignore"):
                (
                    fit(at),
                    fit.solve(5),
                    fit.integral(*at),
                    fit.derivative()(at),
                    fit.summary(),
                    fit.to_json(),
                )
                if isinstance(fit, fc.LeastSquaresFit):
                    fit.confidence_band(at)
        except ValueError:
            refused += 1
    assert refused > count / 4


def test_damaged_text_is_refused_unless_it_means_the_same(text):
    rng = random.Random(0)
    for _ in range(FUZZ_CALLS):
        at = rng.randrange(len(text))
        damaged = text[:at] + rng.choice(["", *'0123456789-.e,:[]{}" \0']) + text[at + 1 :]
        try:
            loaded = fc.from_json(damaged)
        except ValueError:
            continue
        assert json.loads(loaded.to_json()) == json.loads(text)


def test_forged_files_are_refused_or_harmless(text):
    check_forgeries(text, FUZZ_CALLS)


def test_forged_streams_and_time_axes_are_refused_or_harmless():
    fitting = fc.CurveFitting(3)
    fitting.MAP(*rising_data())
    check_forgeries(fitting.to_json(), FUZZ_CALLS)
    check_forgeries(
        fc.fit_polynomial(np.arange(5).astype("M8[D]"), [1, 2, 4, 7, 9], 1).to_json(), FUZZ_CALLS
    )


def assert_keeps(found, saved):
    """Every saved field is unchanged. A later version may add fields, or drop empty ones."""
    if not isinstance(saved, dict):
        assert found == saved
        return
    for name, value in saved.items():
        assert_keeps(found.get(name), value)


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("v*/*.*")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_files_of_every_format_version_open_whole(path):
    """Each holds a fit to y = 1 + 2x on x = 0 .. 29, with noise of at most 0.01."""
    if path.stem == "batch":
        pytest.importorskip("numpy", "2")  # whose arrays it holds
    loaded = (fc.from_json if path.suffix == ".json" else pickle.loads)(path.read_bytes())
    if path.suffix == ".json":
        saved = json.loads(path.read_text())
        del saved["version"], saved["checksum"]
        assert_keeps(json.loads(loaded.to_json()), saved)
    if path.stem == "batch":
        loaded = loaded[1]
    fit = loaded.solve() if path.stem.startswith("stream") else loaded
    x = np.arange(30)
    at = np.datetime64("2020-01-01") + x.astype("m8[D]") if path.stem.startswith("dates") else x
    assert_allclose(fit(at), 2 + 0 * x if path.stem == "derivative" else 1 + 2 * x, atol=0.02)
    if isinstance(fit, fc.LeastSquaresFit):
        assert fit.n == 30
        assert_allclose(fit.confidence_band(at), [1 + 2 * x] * 2, atol=0.03)
        assert not fit.robust or fit.is_outlier([3, 4], [7, 50]).tolist() == [False, True]
