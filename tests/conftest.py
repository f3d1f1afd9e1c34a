import os
from pathlib import Path

import hypothesis
import matplotlib
import numpy as np
import pytest

import fastcurve as fc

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


@pytest.fixture
def set_threads():
    before = fc.get_num_threads()
    yield fc.set_num_threads
    fc.set_num_threads(before)
