import time

import pytest

from depthid.bus.local import LocalBus
from depthid.metrics import Metrics
from tests.support.stand_in import make_stand_in


class Clock:
    def __init__(self):
        self.now_s = 1000.0

    def __call__(self):
        return self.now_s


@pytest.fixture
def clock(monkeypatch):
    """`time.monotonic`, and so the in-process bus's clock, stands still until a test moves it."""
    monkeypatch.setattr(time, "monotonic", Clock())
    return time.monotonic


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def bus():
    return LocalBus()


@pytest.fixture
def metrics():
    return Metrics()
