"""One connection to the broker after another. Whatever one of them leaves unconfirmed ends with it."""

import secrets
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion

from depthid.config.api import MqttSettings
from depthid.domain.errors import InputError

KEEPALIVE_S = 15  # the broker sends the last will after one and a half of these
OVERDUE_S = 5.0  # an unconfirmed message of this age ends the connection
RETRY_S = 1.0
MAX_UNCONFIRMED = 10_000
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)  # SO_LINGER, for no seconds


class Link:
    """Connects in the background. paho would send unconfirmed messages again, so each connection has a new client."""

    def __init__(
        self,
        settings: MqttSettings,
        will_topic: str | None,
        *,
        on_connect: Callable[[Client], None],
        on_message: Callable[[MQTTMessage], None],
        on_trouble: Callable[[str], None],
    ) -> None:
        self._settings, self._will_topic = settings, will_topic
        self._on_connect, self._on_message, self._on_trouble = on_connect, on_message, on_trouble
        # One id throughout, so that the broker sends a dead connection's will before it accepts the next, not after.
        self._client_id = f"depthid{secrets.token_hex(8)}"
        self.connected = threading.Event()
        self._ended, self._closing = threading.Event(), threading.Event()
        self._unconfirmed = deque[tuple[float, MQTTMessageInfo]]()
        self.client = self._new_client()

    def start(self) -> None:
        threading.Thread(target=self._run, name="mqtt link", daemon=True).start()

    def publish(self, topic: str, payload: str, *, retain: bool) -> MQTTMessageInfo:
        sent = self.client.publish(topic, payload, qos=1, retain=retain)
        if not sent.rc:
            self._unconfirmed.append((time.monotonic(), sent))
        return sent

    def close(self) -> None:
        self._closing.set()
        if self.connected.is_set():
            self.client.disconnect()
            self._ended.wait(RETRY_S)

    def _run(self) -> None:
        while True:
            try:
                self.client.connect(self._settings.host or "", self._settings.port, KEEPALIVE_S)
            except (OSError, ValueError):
                self._lose("cannot be reached; check its address and the TLS settings")
            else:
                self._watch()
            if self._closing.wait(RETRY_S):
                return
            self.client = self._new_client()
            self._unconfirmed.clear()
            self._ended.clear()

    def _watch(self) -> None:
        self.client.loop_start()
        while not self._ended.wait(0.2):
            while self._unconfirmed and is_confirmed(self._unconfirmed[0][1], 0):
                self._unconfirmed.popleft()
            is_overdue = self._unconfirmed and time.monotonic() - self._unconfirmed[0][0] > OVERDUE_S
            if is_overdue or self._closing.is_set():
                self._lose("has stopped answering")
                _reset(self.client.socket())

    def _new_client(self) -> Client:
        settings = self._settings
        client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.max_queued_messages_set(MAX_UNCONFIRMED)
        client.on_connect = self._greet
        client.on_message = lambda _client, _data, message: self._on_message(message)
        client.on_disconnect = lambda ended, *_: self._lose("closed the connection") if ended is self.client else None
        if self._will_topic:
            client.will_set(self._will_topic, "offline", qos=1, retain=True)
        if settings.username:
            password = settings.password.get_secret_value() if settings.password else None
            client.username_pw_set(settings.username, password)
        if settings.tls or settings.ca_certificate:
            try:
                client.tls_set(str(settings.ca_certificate) if settings.ca_certificate else None)
            except OSError as error:
                raise InputError(f"{settings.ca_certificate}: not a readable PEM file (mqtt.ca_certificate)") from error
        return client

    def _greet(self, client: Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            self._lose(f"refused the connection ({reason}); check mqtt.username and mqtt.password")
        else:
            self._on_connect(client)
            self.connected.set()

    def _lose(self, trouble: str) -> None:
        self.connected.clear()
        if not (self._ended.is_set() or self._closing.is_set()):  # the first word on a connection has the cause
            self._on_trouble(trouble)
        self._ended.set()


def is_confirmed(sent: MQTTMessageInfo, patience_s: float) -> bool:
    with suppress(RuntimeError, ValueError):  # it could not even be queued
        sent.wait_for_publish(max(patience_s, 0))
        return sent.is_published()
    return False


def _reset(connection: Any) -> None:
    """After an orderly close, the kernel would deliver what it holds as soon as the cable is back."""
    if connection:
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            socket.socket.shutdown(connection, socket.SHUT_RDWR)  # wakes paho's thread, which closes it
