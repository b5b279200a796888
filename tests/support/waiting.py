"""Ports and patience. Only the standard library is used, so that `check_install` runs on a bare Python."""

import os
import socket
import time

PATIENCE_S = 90  # for what takes a second on an idle machine


def free_port():
    """A port is unguarded until its server starts, so each of pytest's workers keeps to its own share of them."""
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port // 2 % workers == worker:  # Linux hands out odd ones
            return port


def wait_for(condition, what="the condition", timeout_s=PATIENCE_S):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"waited {timeout_s} s for {what}"
        time.sleep(0.05)
    return value
