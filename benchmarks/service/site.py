"""Redis, the API and an identity worker, with the demo's people enrolled. Captures and clients are added to it."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from depthid.bundle.model import Bundle
from tests.support.processes import AUTHORISED, DEPTHID, Depthid
from tests.support.servers import Redis, Server
from tests.support.waiting import wait_for

CHECKOUT = Path(__file__).parents[2]
FILM_CAPTURE = (sys.executable, "-P", "-m", "benchmarks.service.capture")
STRIP_M = 0.5


class Site:
    def __init__(self, folder: Path, stack: ExitStack, checkout: Path = CHECKOUT) -> None:
        """Its processes run the code of `checkout`."""
        self.folder, self.data, self.bundle = folder, folder / "data", Bundle(provider="cpu")
        self.redis = stack.enter_context(Redis(folder))
        self._env = {
            "PYTHONPATH": os.pathsep.join(map(str, (checkout / "service", checkout))),
            "DEPTHID_REDIS__URL": self.redis.url,
            "DEPTHID_DATA": str(self.data),
            "DEPTHID_PROVIDER": "cpu",
            "DEPTHID_PRESENCE__ZONE_DWELL_S": "0",  # every step into a zone is an event, to give many samples
            "OPENBLAS_NUM_THREADS": "1",  # these two as `depthid` sets them, which a film's capture does not go through
            "OPENCV_FOR_THREADS_NUM": "1",
        }
        for name in ("ada", "bo", "cy"):
            recording = checkout / "service" / "depthid" / "assets" / "demo" / f"{name}.depthid"
            subprocess.run(
                [*DEPTHID, "enroll", name, recording], env=os.environ | self._env, check=True, capture_output=True
            )
        self.api = stack.enter_context(Depthid(folder, "api", env=self._env))
        self.identity = stack.enter_context(Depthid(folder, "identity", env=self._env))

    @contextmanager
    def film(self, sensor: str, film: Path, *flags: str) -> Iterator[Depthid]:
        with Depthid(self.folder, "capture", sensor, film, *flags, env=self._env, program=FILM_CAPTURE) as capture:
            wait_for(lambda: self.api.metric("depthid_sensor_up", sensor=sensor), f"{sensor} to be up")
            yield capture

    def recording(self, path: Path) -> Depthid:
        """The real `depthid capture`."""
        return Depthid(self.folder, "capture", "--source", path, "--loop", env=self._env)

    def draw_zones(self, sensor: str) -> None:
        """Narrow strips, which people cross all the time."""
        for number in range(-4, 4):
            left, right = number * STRIP_M, (number + 1) * STRIP_M
            polygon = [(left, 0), (right, 0), (right, 6), (left, 6)]
            zone = {"sensor": sensor, "name": f"{sensor} strip {number}", "polygon_xy_m": polygon}
            self.api.http.post("/v1/zones", json=zone).raise_for_status()

    @contextmanager
    def clients(self, count: int) -> Iterator[list[float]]:
        """Yields a list that gains, for each event at each client, the seconds since its frame reached depthid."""
        latencies_s: list[float] = []
        leaving = threading.Event()

        async def follow() -> None:
            url = f"ws://127.0.0.1:{self.api.port}/v1/events"
            async with connect(url, additional_headers=AUTHORISED, proxy=None) as stream:
                async for text in stream:
                    if "id" in (event := json.loads(text)) and event.get("track") is not None:
                        latencies_s.append(time.time() - datetime.fromisoformat(event["time"]).timestamp())

        async def follow_all() -> None:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(follow()) for _ in range(count)]
                await asyncio.to_thread(leaving.wait)
                for task in tasks:
                    task.cancel()

        thread = threading.Thread(target=asyncio.run, args=(follow_all(),))
        thread.start()
        try:
            wait_for(lambda: self.api.metric("depthid_websocket_clients") == count, "the clients to connect")
            latencies_s.clear()
            yield latencies_s
            assert self.api.metric("depthid_websocket_clients") == count, "a client was cut off"
        finally:
            leaving.set()
            thread.join()


def cpu_s(server: Server) -> float:
    times = psutil.Process(server.process.pid).cpu_times()
    return times.user + times.system
