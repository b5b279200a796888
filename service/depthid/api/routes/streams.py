"""The two WebSockets: events, and a sensor's live view."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, WebSocket

from depthid import schemas
from depthid.api import now
from depthid.api.fanout import Outbox
from depthid.api.guard import TheHub
from depthid.api.sockets import race
from depthid.api.streams import SUBJECTS_INTERVAL_S
from depthid.domain.events import EventType
from depthid.schemas.history import Event
from depthid.store.database import Database
from depthid.store.events import expired_through
from depthid.store.history import events_after
from depthid.workers.hub.hub import Hub

MAX_REPLAY = 10_000
REPLAY_PAGE = 200
VIEW_SILENCE_S = 1.0

ROUTERS = (router,) = (APIRouter(prefix="/v1"),)


@router.websocket("/events")
async def follow_events(socket: WebSocket, hub: TheHub) -> None:
    await socket.app.state.sockets.serve(socket, "event streams", partial(_stream_events, socket, hub))


@router.websocket("/sensors/{sensor}/live")
async def watch_sensor(socket: WebSocket, sensor: str, hub: TheHub) -> None:
    await socket.app.state.sockets.serve(socket, "live views", partial(_stream_view, socket, hub, sensor), sensor)


async def _stream_events(socket: WebSocket, hub: Hub) -> None:
    after, streams = socket.query_params.get("after"), socket.app.state.streams
    if after is not None and not re.fullmatch(r"[0-9]{1,18}", after):
        raise HTTPException(HTTPStatus.BAD_REQUEST, "`after` must be an event's id")
    wants_subjects = socket.query_params.get("subjects", "false")
    if wants_subjects not in ("true", "false"):
        raise HTTPException(HTTPStatus.BAD_REQUEST, "`subjects` must be true or false")
    with streams.events.joined() as outbox:
        last_id = streams.last_id  # all later events reach the outbox, and no earlier one does

        def heartbeat() -> str:
            return schemas.Heartbeat(last_id=streams.last_id).model_dump_json()

        async def send_all() -> None:
            await socket.send_text(now.snapshot(hub.live, last_id).model_dump_json())
            if after is not None:
                await _replay(socket, hub.database, int(after), last_id)
            pumping = _pump(socket, outbox, hub.settings.api.heartbeat_s, heartbeat)
            await (race(pumping, _send_subjects(socket, outbox)) if wants_subjects == "true" else pumping)

        await race(send_all(), outbox.overrun.wait())
    raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "too slow; connect again with ?after= the last id")


async def _send_subjects(socket: WebSocket, outbox: Outbox) -> None:
    """They are made when the client is ready for them, so a slow one skips some and is never behind."""
    while True:
        if not outbox.texts:
            await socket.send_text(socket.app.state.streams.subjects())
        await asyncio.sleep(SUBJECTS_INTERVAL_S)


async def _stream_view(socket: WebSocket, hub: Hub, sensor: str) -> None:
    def status() -> str:
        if view := now.sensor_view(hub.live, sensor):
            return view.model_dump_json()
        raise HTTPException(HTTPStatus.NOT_FOUND, "there is no such sensor")

    await socket.send_text(status())
    with socket.app.state.streams.views[sensor].joined() as outbox:
        await _pump(socket, outbox, VIEW_SILENCE_S, status)


async def _pump(socket: WebSocket, outbox: Outbox, silence_s: float, filler: Callable[[], str]) -> None:
    while True:
        try:
            async with asyncio.timeout(silence_s):
                await outbox.wait()
        except TimeoutError:
            if not outbox.texts:
                await socket.send_text(filler())
        while outbox.texts:
            await socket.send_text(outbox.texts.popleft())


async def _replay(socket: WebSocket, database: Database, after_id: int, last_id: int) -> None:
    with database.read() as connection:
        earliest_id = min(last_id, max(expired_through(connection), last_id - MAX_REPLAY))
    if not earliest_id <= after_id <= last_id:
        reason, after_id = ("unknown_id", last_id) if after_id > last_id else ("too_old", earliest_id)
        await socket.send_text(
            Event(id=after_id, type=EventType.GAP, time=schemas.now(), reason=reason).model_dump_json()
        )
    while page := await asyncio.to_thread(_page, database, after_id, last_id):
        for text in page.values():
            await socket.send_text(text)
        after_id = max(page)


def _page(database: Database, after_id: int, last_id: int) -> dict[int, str]:
    with database.read() as connection:
        stored = events_after(connection, after_id, REPLAY_PAGE)
    return {each.event_id: Event.of(each).model_dump_json() for each in stored if each.event_id <= last_id}
