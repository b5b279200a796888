"""The bus within one process. Messages are frozen, so they are handed over without encoding."""

import threading
import time
import weakref
from collections import Counter, deque

from depthid.bus.interface import BACKLOG, RETAINED, Delivery, Kind, Lost
from depthid.domain.messages import Message


class LocalSubscription:
    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        self._queues = {kind: deque[Message](maxlen=BACKLOG.get(kind, 1)) for kind in kinds}
        self._lost = Counter[Kind]()
        self._changed = threading.Condition()

    def offer(self, message: Message) -> None:
        kind = type(message)
        with self._changed:
            queue = self._queues.get(kind)
            if queue is None:
                return
            if len(queue) == BACKLOG.get(kind):
                self._lost[kind] += 1
            queue.append(message)
            self._changed.notify()

    def purge(self) -> None:
        with self._changed:
            for kind, queue in self._queues.items():
                if queue and kind not in RETAINED:
                    self._lost[kind] += len(queue)
                    queue.clear()

    def read(self, timeout_s: float) -> list[Delivery]:
        with self._changed:
            self._changed.wait_for(lambda: self._lost or any(self._queues.values()), timeout_s)
            deliveries: list[Delivery] = [Lost(kind, count) for kind, count in self._lost.items()]
            self._lost.clear()
            for queue in self._queues.values():
                deliveries += queue
                queue.clear()
            return deliveries

    def close(self) -> None:
        with self._changed:
            self._queues = {}


class LocalBus:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._retained: dict[Kind, Message] = {}
        self._subscriptions = weakref.WeakSet[LocalSubscription]()

    def publish(self, message: Message) -> None:
        with self._lock:
            if type(message) in RETAINED:
                self._retained[type(message)] = message
            for subscription in self._subscriptions:
                subscription.offer(message)

    def subscribe(self, *kinds: Kind) -> LocalSubscription:
        subscription = LocalSubscription(kinds)
        with self._lock:
            for message in self._retained.values():
                subscription.offer(message)
            self._subscriptions.add(subscription)
        return subscription

    def purge(self) -> None:
        with self._lock:
            for subscription in self._subscriptions:
                subscription.purge()

    def now_s(self) -> float:
        return time.monotonic()

    def close(self) -> None:
        with self._lock:
            self._retained.clear()
