import threading

import httpx
from structlog.testing import capture_logs

from depthid.cli.wiring import listen
from depthid.workers.health import serving_health
from depthid.workers.supervisor import HUNG_S, STUCK_S, Supervisor
from tests.support.waiting import PATIENCE_S


class Worker:
    def __init__(self, step):
        self.step, self.closed = step, threading.Event()

    def close(self):
        self.closed.set()


def test_a_worker_that_fails_is_closed_and_fails_the_process():
    supervisor, worker = Supervisor(), Worker(lambda: 1 / 0)
    supervisor.start("broken", worker)
    assert supervisor.failed.wait(PATIENCE_S)
    assert worker.closed.wait(PATIENCE_S)


def test_a_worker_that_hangs_ends_the_wait(clock):
    supervisor, released = Supervisor(), threading.Event()
    supervisor.start("capture hall", Worker(released.wait))
    clock.now_s += HUNG_S + 1
    with capture_logs() as logs:
        supervisor.wait_for_failure()
    released.set()
    supervisor.stop()
    assert [entry["workers"] for entry in logs] == [["capture hall"]]


def test_a_stuck_worker_fails_the_health_check(clock, metrics):
    supervisor, released = Supervisor(), threading.Event()
    supervisor.start("capture hall", Worker(released.wait))
    listener = listen("127.0.0.1", 0, "--port")
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with serving_health(listener, metrics.registry, supervisor.stuck), httpx.Client(trust_env=False) as http:
        assert http.get(f"{url}/healthz").status_code == 200
        clock.now_s += STUCK_S + 1
        assert http.get(f"{url}/healthz").text == "stuck: capture hall\n"
        assert http.get(f"{url}/healthz").status_code == 503
        assert "depthid_bus_up" in http.get(f"{url}/metrics").text
    released.set()
    supervisor.stop()
    assert not supervisor.failed.is_set()
