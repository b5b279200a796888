"""From the hub's threads to the WebSocket clients."""

import asyncio
import base64
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from depthid import schemas
from depthid.api import now
from depthid.api.fanout import Fanout
from depthid.domain.messages import Preview
from depthid.store.history import StoredEvent
from depthid.workers.hub.live import Live
from depthid.workers.hub.outlet import Outlet

SUBJECTS_INTERVAL_S = 0.2


class Streams(Outlet):
    def __init__(self, live: Live, last_id: int, observe_latency: Callable[[float], None]) -> None:
        self._live, self._observe_latency = live, observe_latency
        self._loop: asyncio.AbstractEventLoop | None = None
        self.events = Fanout()
        self.last_id = last_id  # of the events that `events` has been given
        self._subjects = (-math.inf, "")  # when they were last encoded, and as what
        self.views = defaultdict[str, Fanout](lambda: Fanout(keep=1))  # by sensor

    def attach(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self._loop = loop

    def subjects(self) -> str:
        """Encoded once for all the clients that ask at about the same time. Only the event loop calls this."""
        if time.monotonic() - self._subjects[0] >= SUBJECTS_INTERVAL_S:
            self._subjects = (time.monotonic(), now.subjects_now(self._live).model_dump_json())
        return self._subjects[1]

    def watched_sensors(self) -> list[str]:
        return [name for name, viewers in list(self.views.items()) if viewers]

    def send_events(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        if loop := self._loop:
            texts = [schemas.Event.of(each).model_dump_json() for each in stored]
            loop.call_soon_threadsafe(self._deliver, stored, texts, with_snapshot)

    def send_preview(self, preview: Preview) -> None:
        loop, viewers = self._loop, self.views.get(preview.sensor)
        if loop and viewers and (view := now.sensor_view(self._live, preview.sensor)):
            frame = schemas.SensorFrame(
                type="frame",
                sensor=view.sensor,
                identities=view.identities,
                size_wh_px=preview.size_wh_px,
                picture=f"data:image/jpeg;base64,{base64.b64encode(preview.depth_jpeg).decode()}",
                outlines_xy_px=preview.outlines_xy_px,
                reach_xy_m=preview.reach_xy_m,
            )
            loop.call_soon_threadsafe(viewers.send, [frame.model_dump_json()])

    def _deliver(self, stored: Sequence[StoredEvent], texts: Sequence[str], with_snapshot: bool) -> None:
        if stored or with_snapshot:  # what was encoded before must not follow what is sent now
            self._subjects = (-math.inf, "")
        if stored:
            self.last_id = stored[-1].event_id
            self.events.send(texts)
        if with_snapshot and self.events:
            self.events.send([now.snapshot(self._live, self.last_id).model_dump_json()])
        # This runs after the clients' tasks, which have just been woken.
        asyncio.get_running_loop().call_soon(self._measure, stored)

    def _measure(self, stored: Sequence[StoredEvent]) -> None:
        for each in stored:
            if each.event.track is not None:
                self._observe_latency(max(0.0, time.time() - each.event.time_s))
