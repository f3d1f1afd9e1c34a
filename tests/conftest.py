import json
import os
from pathlib import Path

import hypothesis
import matplotlib
import numpy as np
import pytest

import fastcurve as fc
from kinds import FIXED, KINDS, LEAST_SQUARES

matplotlib.use("Agg")
hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_folder():
    folder = os.environ.get("FASTCURVE_REFERENCE_DATA")
    if not folder:
        pytest.skip("FASTCURVE_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def reference(reference_folder):
    """Reads the columns of a reference file."""
    return lambda name: np.loadtxt(reference_folder / f"{name}.csv", delimiter=",", skiprows=1).T


@pytest.fixture(params=KINDS, scope="session")
def fitter(request):
    """Each fitting function in turn, as a function of x, y and the options that all share."""
    return KINDS[request.param]


@pytest.fixture(params=LEAST_SQUARES, scope="session")
def weighted_fitter(request):
    return LEAST_SQUARES[request.param]


@pytest.fixture(scope="session")
def certified(reference_folder):
    return json.loads((reference_folder / "nist/certified.json").read_text())


@pytest.fixture
def set_threads():
    before = fc.get_num_threads()
    yield fc.set_num_threads
    fc.set_num_threads(before)


@pytest.fixture(params=FIXED, scope="session")
def fixed_fitter(request):
    return FIXED[request.param]
