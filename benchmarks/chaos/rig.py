"""A site in separate processes, with witnesses that remember what it has acknowledged."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from depthid.store.database import Database
from tests.support.figures import ADA, BO, CY, STRANGER, nobody, patches_of, save_recording, stand, walk
from tests.support.processes import AUTHORISED, Depthid
from tests.support.servers import Redis, Server
from tests.support.stand_in import make_stand_in
from tests.support.waiting import wait_for

FPS = 5
RESIDENT = "Ada"


class ChaosRig:
    """Ada never leaves the lounge, so any word of a stranger there, or of her leaving, is false.

    Two strangers take turns at the door, which keeps events and alerts flowing.
    """

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.data = folder, folder / "data"
        self.temporary, self.usb, self.spare = (folder / name for name in ("tmp", "usb", "spare"))
        self.temporary.mkdir()
        self.usb.mkdir()
        bundle = make_stand_in(folder / "model")
        with Database(self.data) as database:
            enrol(database, bundle, RESIDENT, [Sample(patches_of(stand(ADA)))])
        self.newcomer = save_recording(folder / "newcomer.npz", stand(CY, 4))
        redis = stack.enter_context(Redis(folder))
        self.env = {
            "DEPTHID_MODEL": str(bundle.folder),
            "DEPTHID_DATA": str(self.data),
            "DEPTHID_REDIS__URL": redis.url,
            "DEPTHID_BACKUPS__EVERY_HOURS": "0.002",
            "DEPTHID_BACKUPS__KEEP": "2",
            "TMPDIR": str(self.temporary),
        }
        at_door = []
        for caller in (STRANGER, BO):
            at_door += stand(caller, 5, fps=FPS) + walk(caller, (0, 2.8), (2.6, 2.8), 1.2, FPS) + nobody(3, FPS)
        for sensor, script in (("lounge", stand(ADA, 2, fps=FPS)), ("door", at_door)):
            played = {"SOURCE": save_recording(folder / f"{sensor}.npz", script), "FPS": FPS, "LOOP": 1, "SEGMENTED": 1}
            self.env |= {f"DEPTHID_SENSORS__{sensor.upper()}__{key}": str(value) for key, value in played.items()}
        self.api = stack.enter_context(Depthid(folder, "api", env=self.env))
        self.heard: list[dict] = []  # by a client that resumes from its last id
        self.notified: list[int] = []  # the ids of the alerts that reached the webhook
        stack.enter_context(self._listening())
        hook = f"json://127.0.0.1:{stack.enter_context(self._webhook())}/hook"
        rule = {"name": "Stranger", "when": "stranger", "quiet_s": 0, "repeat_s": 0, "notify": [hook]}
        self.api.http.post("/v1/rules", json=rule).raise_for_status()
        # Only now, or the first stranger could be there before the rule.
        self.processes: dict[str, Server] = {"api": self.api, "redis": redis}
        for part in ("identity", "capture"):
            self.processes[part] = stack.enter_context(Depthid(folder, part, env=self.env))
        self.api.wait_for_name(RESIDENT)

    def wait_for_fresh_name(self) -> None:
        """Until the resident is named in a frame from after this call."""
        asked = datetime.now(UTC)

        def is_named() -> bool:
            seen = (each for each in self.api.get("/v1/identities")["identities"] if not each["stale"])
            return any(each["person"] == RESIDENT and datetime.fromisoformat(each["seen_at"]) > asked for each in seen)

        wait_for(is_named, "the resident to be named again")

    @contextmanager
    def _listening(self) -> Iterator[None]:
        leaving = threading.Event()

        def listen() -> None:
            while not leaving.wait(0.2):
                url = f"ws://127.0.0.1:{self.api.port}/v1/events?after={self.heard[-1]['id'] if self.heard else 0}"
                with (
                    suppress(OSError, WebSocketException),
                    connect(url, additional_headers=AUTHORISED, proxy=None) as ws,
                ):
                    while not leaving.is_set():
                        if "id" in (message := json.loads(ws.recv(2))):
                            self.heard.append(message)

        thread = threading.Thread(target=listen)
        thread.start()
        try:
            yield
        finally:
            leaving.set()
            thread.join()

    @contextmanager
    def _webhook(self) -> Iterator[int]:
        notified = self.notified

        class Hook(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                notified.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["id"])
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield server.server_port
            server.shutdown()
