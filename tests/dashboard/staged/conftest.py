import threading

import cv2
import numpy as np
import pytest

from depthid.domain.messages import Preview
from tests.api.conftest import bundle, serve  # noqa: F401
from tests.dashboard.steps import PREFIX


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def service(serve, settings):  # noqa: F811
    return serve(**settings | {"api": {"path_prefix": PREFIX} | settings.get("api", {})})


@pytest.fixture
def pictures(service):
    """Sends the hall's pictures, without which the page does not take its view for live."""
    jpeg, stopped = cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1].tobytes(), threading.Event()

    def send():
        while not stopped.wait(0.3):
            service.bus.publish(Preview("hall", service.bus.now_s(), (512, 424), jpeg, {}, ()))

    sender = threading.Thread(target=send)
    sender.start()
    yield
    stopped.set()
    sender.join()
