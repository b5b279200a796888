"""uvicorn waits for ever for a request's headers, so idle sockets could take all of its connections."""

import asyncio
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADERS_PATIENCE_S = 10.0
MAX_WAITING = 250  # beyond these, the connection that has waited longest makes way

_Waiting = dict["ImpatientProtocol", asyncio.TimerHandle]


class ImpatientProtocol(HttpToolsProtocol):
    """Closes a connection that has no request under way, however slowly it goes on sending."""

    _waiting_by_loop: ClassVar[WeakKeyDictionary[asyncio.AbstractEventLoop, _Waiting]] = WeakKeyDictionary()

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._waiting = self._waiting_by_loop.setdefault(self.loop, {})
        self._start_waiting()

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline and not self.transport.is_closing():
            self._start_waiting()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _start_waiting(self) -> None:
        self._stop_waiting()
        self._waiting[self] = self.loop.call_later(HEADERS_PATIENCE_S, self._give_up)
        if len(self._waiting) > MAX_WAITING:
            next(iter(self._waiting))._give_up()

    def _stop_waiting(self) -> None:
        if timer := self._waiting.pop(self, None):
            timer.cancel()

    def _give_up(self) -> None:
        self._stop_waiting()
        self.connections.discard(self)  # at once, or it would count against the very next request
        self.transport.close()
