"""A real Dask cluster for tests: worker processes on loopback, with no dashboard.

To use `client` in a test module, import it and `cluster_client`.
"""

import logging
from contextlib import contextmanager

import dask
import pytest
from distributed import Client, LocalCluster


@contextmanager
def local_client(workers=2):
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        # Even without a dashboard, the scheduler serves HTTP, by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture(scope="module")
def cluster_client():
    with local_client() as connected:
        yield connected


@pytest.fixture
def client(cluster_client):
    """Makes the module's cluster the active scheduler for one test."""
    with dask.config.set(scheduler=cluster_client):
        yield cluster_client
