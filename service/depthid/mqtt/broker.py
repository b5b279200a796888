"""A connection that keeps the broker's retained messages equal to a wanted set, through any outage."""

import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import structlog
from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

from depthid.config.api import MqttSettings
from depthid.domain.errors import InputError
from depthid.mqtt import MqttError
from depthid.mqtt.topics import Topics

log = structlog.get_logger()

KEEPALIVE_S = 15  # the broker sends the last will after one and a half of these
PATIENCE_S = 5.0
MAX_UNCONFIRMED = 10_000


class Broker:
    """Connects in the background. Only the service has a last will, and sweeps away what earlier runs left."""

    def __init__(self, settings: MqttSettings, *, is_service: bool) -> None:
        self._address = f"{settings.host}:{settings.port}"
        self._topics = Topics(settings)
        self._is_service = is_service
        self._connected = threading.Event()
        self._trouble: str | None = None
        self._lock = threading.Lock()
        self._held: dict[str, str | None] = {}  # what the broker retains; None where the payload is not known
        self._client = client = _make_client(settings)
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_connect_fail = lambda *_: self._lose("cannot be reached; check its address and the TLS settings")
        client.on_disconnect = lambda *_: self._lose(self._trouble or "closed the connection")
        if is_service:
            client.will_set(self._topics.status, "offline", qos=1, retain=True)
        client.connect_async(settings.host or "", settings.port, KEEPALIVE_S)
        client.loop_start()

    def send(self, topic: str, payload: str) -> None:
        """Not retained, and dropped while the broker is away: a late event would set off an automation wrongly."""
        if self._connected.is_set():
            self._client.publish(topic, payload, qos=1)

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
        if not self._connected.wait(PATIENCE_S):
            raise MqttError(f"the MQTT broker at {self._address} {self._trouble or 'does not answer'}")
        deadline_s = time.monotonic() + PATIENCE_S
        for sent in [self._publish(topic, "") for topic in topics]:
            if not _is_confirmed(sent, deadline_s - time.monotonic()):
                raise MqttError(f"the MQTT broker at {self._address} has not confirmed the removal")

    def close(self) -> None:
        if self._is_service and self._connected.is_set():
            _is_confirmed(self._publish(self._topics.status, "offline"), 1)
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def _publish(self, topic: str, payload: str) -> MQTTMessageInfo:
        return self._client.publish(topic, payload, qos=1, retain=True)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            self._lose(f"refused the connection ({reason}); check mqtt.username and mqtt.password")
            return
        if self._is_service:
            log.info("MQTT connected", broker=self._address)
            with self._lock:
                self._held = dict.fromkeys(self._held)
            client.subscribe([(topic, 0) for topic in self._topics.changing()])
        self._trouble = None
        self._connected.set()

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.retain:
            with self._lock:
                self._held.setdefault(message.topic, None)

    def _lose(self, trouble: str) -> None:
        self._connected.clear()
        if trouble != self._trouble and self._is_service:
            log.warning(f"the MQTT broker {trouble}", broker=self._address)
        self._trouble = trouble


def _make_client(settings: MqttSettings) -> Client:
    client = Client(CallbackAPIVersion.VERSION2)
    client.max_queued_messages_set(MAX_UNCONFIRMED)
    client.reconnect_delay_set(1, 5)
    if settings.username:
        client.username_pw_set(settings.username, settings.password.get_secret_value() if settings.password else None)
    if settings.tls or settings.ca_certificate:
        try:
            client.tls_set(str(settings.ca_certificate) if settings.ca_certificate else None)
        except OSError as error:
            raise InputError(f"{settings.ca_certificate}: not a readable PEM file (mqtt.ca_certificate)") from error
    return client


def _is_confirmed(sent: MQTTMessageInfo, patience_s: float) -> bool:
    with suppress(RuntimeError, ValueError):  # it could not even be queued
        sent.wait_for_publish(max(patience_s, 0))
        return sent.is_published()
    return False
