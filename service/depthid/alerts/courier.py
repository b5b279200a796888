"""Emptying the outbox. Each recipient has a thread of its own while it has post, so a slow one holds up no other."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import structlog

from depthid.alerts import notifying
from depthid.alerts.describing import notification_of, test_notification
from depthid.alerts.notifying import Notification
from depthid.domain.errors import UnreachableError
from depthid.schemas.rules import MAX_RECIPIENTS, TestDelivery
from depthid.store import deliveries, rules
from depthid.store.database import Database, StorageError

log = structlog.get_logger()

FIRST_RETRY_S = 0.5
LAST_RETRY_S = 30.0
STORAGE_RETRY_S = 2.0

Send = Callable[[Notification], None]  # raises UnreachableError


@dataclass(slots=True)
class _Lane:
    thread: threading.Thread | None = None
    pause_s: float = 0.0  # after the latest failure
    retry_s: float = 0.0  # on the monotonic clock


class Courier:
    def __init__(self, database: Database, on_attempt: Callable[[bool], None] = lambda _: None) -> None:
        """`on_attempt` hears whether each one succeeded, after it has been noted."""
        self._database, self._on_attempt = database, on_attempt
        self._lanes: dict[int, _Lane] = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._is_warm = False
        self.send_by_mqtt: Send | None = None

    def warm_up(self) -> None:
        """Load Apprise as soon as any rule needs it. That takes most of a second, which no alert should wait for."""
        if not self._is_warm:
            with self._database.read() as connection:
                self._is_warm = bool(rules.read_recipients(connection))
            if self._is_warm:
                notifying.load_services()

    def step(self) -> None:
        """What has not been tried yet does not wait for a recipient's pause to end."""
        with self._lock:
            with self._database.read() as connection:
                waiting = deliveries.waiting_recipients(connection)
            for recipient_id, is_untried in waiting.items():
                lane = self._lanes.setdefault(recipient_id, _Lane())
                if lane.thread is None and (is_untried or time.monotonic() >= lane.retry_s):
                    lane.thread = threading.Thread(
                        target=self._run, args=(recipient_id, lane), name="delivery", daemon=True
                    )
                    lane.thread.start()

    def close(self, patience_s: float) -> None:
        """Whatever is still under way after this time stays due, and is sent again after the next start."""
        self._closing.set()
        deadline_s = time.monotonic() + patience_s
        for thread in filter(None, [lane.thread for lane in self._lanes.values()]):
            thread.join(max(0.0, deadline_s - time.monotonic()))

    def test(self, rule_id: int) -> list[TestDelivery]:
        """At once, and only once."""
        with self._database.read() as connection:
            notification = test_notification(rules.require_rule(connection, rule_id))
            recipients = rules.read_recipients(connection)[rule_id] + [rules.MQTT] * bool(self.send_by_mqtt)
            senders = [
                self._sender(rules.recipient_url(connection, each.recipient_id), each.recipient_id)
                for each in recipients
            ]
        with ThreadPoolExecutor(MAX_RECIPIENTS + 1) as pool:
            errors = list(pool.map(partial(_attempt, notification), filter(None, senders)))
        return [
            TestDelivery(service=each.service, notify_id=each.recipient_id or None, delivered=not error, error=error)
            for each, error in zip(recipients, errors, strict=True)
        ]

    def _sender(self, url: str | None, recipient_id: int) -> Send | None:
        if recipient_id == rules.MQTT.recipient_id:
            return self.send_by_mqtt
        return None if url is None else partial(notifying.send, url)

    def _run(self, recipient_id: int, lane: _Lane) -> None:
        try:
            while not self._closing.is_set() and self._deliver_next(recipient_id, lane):
                pass
        except StorageError as error:
            log.error(str(error), job="delivery")
            self._closing.wait(STORAGE_RETRY_S)
        finally:
            with self._lock:
                lane.thread = None

    def _deliver_next(self, recipient_id: int, lane: _Lane) -> bool:
        """Whether to go on."""
        with self._database.read() as connection:
            delivery = deliveries.next_due(connection, recipient_id)
            if delivery is None or (delivery.failures and time.monotonic() < lane.retry_s):
                return False
            send = self._sender(rules.recipient_url(connection, recipient_id), recipient_id)
            notification = notification_of(connection, delivery.alert_id)
        if send is None:  # its rule was erased with a person, or MQTT has been turned off
            with self._database.write() as connection:
                deliveries.cancel_all(connection, recipient_id)
            return False
        error = _attempt(notification, send)
        if error and error != delivery.error:
            log.warning(f"an alert was not delivered: {error}", alert=delivery.alert_id, service=delivery.service)
        lane.pause_s = min(2 * lane.pause_s or FIRST_RETRY_S, LAST_RETRY_S) if error else 0.0
        lane.retry_s = time.monotonic() + lane.pause_s
        self._note(delivery, error)
        self._on_attempt(error is None)
        return True

    def _note(self, delivery: deliveries.StoredDelivery, error: str | None) -> None:
        """On a full disk this waits. To give up would be to send the same message again and again."""
        while True:
            try:
                with self._database.write() as connection:
                    if error:
                        return deliveries.note_failure(connection, delivery, error)
                    return deliveries.note_delivered(connection, delivery, time.time())
            except StorageError:
                if self._closing.wait(STORAGE_RETRY_S):
                    raise


def _attempt(notification: Notification, send: Send) -> str | None:
    """Why it failed, if it did."""
    try:
        send(notification)
    except UnreachableError as error:
        return str(error)
    except Exception as error:  # only its kind, since its words may quote the URL
        return f"sending failed ({type(error).__name__})"
    return None
