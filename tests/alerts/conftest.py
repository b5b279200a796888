import pytest

from tests.alerts.receiver import Receiver
from tests.api.conftest import bundle, serve, service  # noqa: F401


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
