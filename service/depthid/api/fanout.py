"""One text, encoded once, for many WebSocket clients. Only the event loop touches these."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

MAX_BACKLOG = 1000  # messages that a client may be behind


class Outbox:
    def __init__(self, keep: int | None) -> None:
        self.texts = deque[str](maxlen=keep)
        self.overrun = asyncio.Event()
        self._filled = asyncio.Event()

    def put(self, texts: Sequence[str]) -> None:
        if len(self.texts) > MAX_BACKLOG:
            self.overrun.set()
        else:
            self.texts.extend(texts)
            self._filled.set()

    async def wait(self) -> None:
        while not self.texts:
            self._filled.clear()
            await self._filled.wait()


class Fanout:
    """With `keep`, a slow client skips all but so many of the latest messages. Without, it is overrun."""

    def __init__(self, keep: int | None = None) -> None:
        self._keep = keep
        self._outboxes = set[Outbox]()

    def __len__(self) -> int:
        return len(self._outboxes)

    @contextmanager
    def joined(self) -> Iterator[Outbox]:
        outbox = Outbox(self._keep)
        self._outboxes.add(outbox)
        try:
            yield outbox
        finally:
            self._outboxes.remove(outbox)

    def send(self, texts: Sequence[str]) -> None:
        for outbox in self._outboxes:
            outbox.put(texts)
