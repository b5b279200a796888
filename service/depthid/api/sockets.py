"""Admitting, watching and closing WebSockets. A refusal is close code 4000 plus the HTTP status."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

import msgspec
import structlog
from fastapi import HTTPException, WebSocket, WebSocketDisconnect

from depthid.api.access import Access, Caller, is_own_page, unauthorised
from depthid.config.api import ApiSettings
from depthid.store.tokens import Role

TOKEN_PATIENCE_S = 5.0
RECHECK_S = 2.0  # how soon a revoked token's streams end
CLOSE_PATIENCE_S = 2.0
MAX_LIVE_VIEWS = 20
MAX_SIGNING_IN = 200


class _Hello(msgspec.Struct):
    token: str


class Sockets:
    def __init__(self, settings: ApiSettings, access: Access) -> None:
        self._origins, self._access = settings.allowed_origins, access
        self._limits = {
            "event streams": settings.max_websockets,
            "live views": MAX_LIVE_VIEWS,
            "sign-ins": MAX_SIGNING_IN,
        }
        self._open = Counter[str]()
        self._has_blamed_proxy = False

    async def serve(
        self, socket: WebSocket, kind: str, stream: Callable[[], Awaitable[None]], pictures_of: str | None = None
    ) -> None:
        """Run `stream` for an admitted client, until either side ends it or the client's token is revoked."""
        await socket.accept()  # first, because a browser is told nothing about a refused handshake
        try:
            caller = (await self._admit(socket)).require(Role.READ)
            if pictures_of and not caller.may_see(pictures_of):
                raise HTTPException(HTTPStatus.FORBIDDEN, "this token may not see this sensor's pictures")
            with self._counted(kind):
                await race(stream(), _until_closed(socket), self._until_revoked(caller))
        except HTTPException as refusal:
            with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):  # it may have gone, or read nothing
                async with asyncio.timeout(CLOSE_PATIENCE_S):
                    await socket.close(4000 + refusal.status_code, refusal.detail)
        except WebSocketDisconnect:
            pass

    async def _admit(self, socket: WebSocket) -> Caller:
        origin = socket.headers.get("origin")
        if origin and origin.lower() not in self._origins and not is_own_page(socket):
            raise HTTPException(HTTPStatus.FORBIDDEN, self._why_foreign(origin, socket.headers.get("host", "")))
        if caller := self._access.identify(socket):
            return caller
        try:
            with self._counted("sign-ins"):
                async with asyncio.timeout(TOKEN_PATIENCE_S):
                    message = await socket.receive()
            if message["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            hello = msgspec.json.decode(message.get("text") or message.get("bytes") or "", type=_Hello)
        except TimeoutError:
            raise unauthorised("no token was sent") from None
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            raise HTTPException(HTTPStatus.BAD_REQUEST, 'the first message must be {"token": "..."}') from None
        return self._access.by_token(socket, hello.token)

    def _why_foreign(self, origin: str, host: str) -> str:
        """A close reason has at most 123 bytes."""
        if re.sub(r"^\w+://|:\d+$", "", origin).lower() != host.lower():
            return "this origin is not in api.allowed_origins"
        why = (
            "the Host header lacks this origin's port: in nginx, pass $http_host, not $host; or see api.allowed_origins"
        )
        if not self._has_blamed_proxy:
            self._has_blamed_proxy = True
            structlog.get_logger().warning(f"a WebSocket was refused, because {why}")
        return why

    @contextmanager
    def _counted(self, kind: str) -> Iterator[None]:
        if self._open[kind] >= self._limits[kind]:
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, f"{self._limits[kind]} {kind} are open already")
        self._open[kind] += 1
        try:
            yield
        finally:
            self._open[kind] -= 1

    async def _until_revoked(self, caller: Caller) -> None:
        while self._access.still_holds(caller):
            await asyncio.sleep(RECHECK_S)
        raise unauthorised("the token has expired or been revoked, or the session has ended")


async def race(*jobs: Awaitable[object]) -> None:
    """Run them until the first ends, and end as that one did."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if all(task.exception() for task in done):  # a send that fails as the client leaves is no error
        done.pop().result()


async def _until_closed(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
