"""A connection that keeps the broker's retained messages equal to a wanted set, through any outage."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping

import structlog
from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo, topic_matches_sub
from paho.mqtt.enums import MQTTErrorCode

from depthid.config.api import MqttSettings
from depthid.domain.errors import InputError
from depthid.mqtt import MqttError
from depthid.mqtt.link import Link, is_confirmed
from depthid.mqtt.topics import Topics

log = structlog.get_logger()

PATIENCE_S = 5.0

CommandHandler = Callable[[str, bytes], None]  # of a topic and its payload


class Broker:
    """Connects in the background. Only the service has a last will, and sweeps away what earlier runs left."""

    def __init__(self, settings: MqttSettings, *, is_service: bool) -> None:
        self._address = f"{settings.host}:{settings.port}"
        self._topics = Topics(settings)
        self._is_service = is_service
        self._listeners: list[tuple[str, CommandHandler]] = []
        self._trouble: str | None = None
        self._lock = threading.Lock()
        self._held: dict[str, str | None] = {}  # what the broker retains; None where the payload is not known
        self._link = Link(
            settings,
            self._topics.status if is_service else None,
            on_connect=self._on_connect,
            on_message=self._on_message,
            on_trouble=self._lose,
        )
        self._connected = self._link.connected
        self._link.start()

    def listen(self, topic_filter: str, handler: CommandHandler) -> None:
        """`handler` runs on the link's thread. Retained commands, which would act at each start, are ignored."""
        self._listeners.append((topic_filter, handler))
        self._link.client.subscribe(topic_filter, 1)  # without a connection, the next one does this

    def send(self, topic: str, payload: str) -> None:
        """Not retained, and dropped while the broker is away: a late event would set off an automation wrongly."""
        if self._connected.is_set():
            self._link.publish(topic, payload, retain=False)

    def deliver(self, topic: str, payload: str) -> None:
        """Not retained. Returns once the broker has confirmed it; raises MqttError."""
        self._require_connection()
        if not is_confirmed(self._link.publish(topic, payload, retain=False), PATIENCE_S):
            raise MqttError(f"the MQTT broker at {self._address} has not confirmed the message")

    def retain(self, wanted: Mapping[str, str]) -> None:
        """Send what differs, and clear what is no longer wanted. Call it again and again."""
        if not self._connected.is_set():
            return
        wanted = {**wanted, self._topics.status: "online"}
        with self._lock:
            changes = dict.fromkeys(self._held.keys() - wanted.keys(), "")
            changes |= {topic: payload for topic, payload in wanted.items() if self._held.get(topic) != payload}
            self._held = dict(wanted)
        for topic, payload in changes.items():
            if self._publish(topic, payload).rc != MQTTErrorCode.MQTT_ERR_SUCCESS:
                with self._lock:
                    self._held[topic] = None

    def clear(self, topics: Iterable[str]) -> None:
        """Returns once the broker has confirmed this, and so all that was sent before. Raises MqttError."""
        self._require_connection()
        deadline_s = time.monotonic() + PATIENCE_S
        for sent in [self._publish(topic, "") for topic in topics]:
            if not is_confirmed(sent, deadline_s - time.monotonic()):
                raise MqttError(f"the MQTT broker at {self._address} has not confirmed the removal")

    def close(self) -> None:
        if self._is_service and self._connected.is_set():
            is_confirmed(self._publish(self._topics.status, "offline"), 1)
        self._link.close()

    def _require_connection(self) -> None:
        if not self._connected.wait(PATIENCE_S):
            raise MqttError(f"the MQTT broker at {self._address} {self._trouble or 'does not answer'}")

    def _publish(self, topic: str, payload: str) -> MQTTMessageInfo:
        return self._link.publish(topic, payload, retain=True)

    def _on_connect(self, client: Client) -> None:
        if self._is_service:
            log.info("MQTT connected", broker=self._address)
            with self._lock:
                self._held = dict.fromkeys(self._held)
            client.subscribe([(topic, 0) for topic in self._topics.changing()])
        for topic_filter, _ in self._listeners:
            client.subscribe(topic_filter, 1)
        self._trouble = None

    def _on_message(self, message: MQTTMessage) -> None:
        if message.retain:
            with self._lock:
                self._held.setdefault(message.topic, None)
            return
        for topic_filter, handler in self._listeners:
            if topic_matches_sub(topic_filter, message.topic):
                try:
                    handler(message.topic, bytes(message.payload))
                except Exception as error:  # it would end the connection's thread
                    log.error(str(error), job="MQTT command", exc_info=not isinstance(error, InputError))

    def _lose(self, trouble: str) -> None:
        if trouble != self._trouble and self._is_service:
            log.warning(f"the MQTT broker {trouble}", broker=self._address)
        self._trouble = trouble
