import os
from pathlib import Path

import pytest
from hypothesis import settings

# Workers share the cores, and training repeats exactly only with the same number of threads.
os.environ["OMP_NUM_THREADS"] = "1"
SLOW_FOLDERS = {"api", "dashboard", "deploy", "monitoring", "mqtt", "system"}  # all of their tests start servers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if item.path.parent.name in SLOW_FOLDERS:
        item.add_marker("slow")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which cannot be part of the repository."""
    folder = os.environ.get("DEPTHID_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set DEPTHID_TEST_DATA to the folder of real recordings")
    return Path(folder)


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("DEPTHID_") and name != "DEPTHID_TEST_DATA":
            monkeypatch.delenv(name)
