"""Alerts and arming on the broker, and their entities in Home Assistant."""

import json
from collections import deque
from typing import TYPE_CHECKING

from depthid.alerts.editing import set_armed
from depthid.alerts.notifying import Notification
from depthid.domain.errors import InputError
from depthid.mqtt.discovery import Entities
from depthid.mqtt.pausing import ACTOR
from depthid.workers.hub.hub import Hub

if TYPE_CHECKING:
    from depthid.mqtt.broker import Broker

JOB = "arming"
ARMED = "{{ 'ON' if value_json.armed else 'OFF' }}"
OPEN = "{{ value_json.open }}"
TROUBLE = "{{ 'ON' if value_json.undelivered or value_json.unjudged else 'OFF' }}"


class MqttAlerts:
    def __init__(self, hub: Hub, broker: "Broker") -> None:
        self._hub, self._broker = hub, broker
        prefix = hub.settings.mqtt.topic_prefix
        self._alerts_topic, self._state_topic = f"{prefix}/alerts", f"{prefix}/alerting"
        self._command_topic = f"{prefix}/armed/set" if hub.settings.mqtt.commands else None
        self._wanted = deque[bool](maxlen=1)
        hub.alerting.send_also_by(self._send)
        if self._command_topic:
            hub.add_job(JOB, self._obey, 1)
            broker.listen(self._command_topic, self._hear)

    def retained(self, entities: Entities) -> dict[str, str]:
        topic = self._state_topic
        if self._command_topic:
            entities.add("switch", "armed", "Armed", topic, ARMED, command_topic=self._command_topic, icon="mdi:shield")
        else:
            entities.add("binary_sensor", "armed", "Armed", topic, ARMED, icon="mdi:shield")
        entities.add("sensor", "open_alerts", "Open alerts", topic, OPEN, icon="mdi:bell")
        entities.add("binary_sensor", "alert_trouble", "Alerts may be missed", topic, TROUBLE, device_class="problem")
        return {topic: self._hub.alerting.state().model_dump_json(include={"armed", "open", "undelivered", "unjudged"})}

    def _send(self, notification: Notification) -> None:
        self._broker.deliver(self._alerts_topic, json.dumps(notification.fields, ensure_ascii=False))

    def _hear(self, topic: str, payload: bytes) -> None:
        """This is the connection's thread, which must not wait for the disk."""
        if (word := payload.strip().upper()) not in (b"ON", b"OFF"):
            raise InputError(f"{topic} takes ON or OFF")
        self._wanted.append(word == b"ON")
        self._hub.wake(JOB)

    def _obey(self) -> None:
        while self._wanted:
            set_armed(self._hub.database, ACTOR, self._wanted.pop())
            self._hub.wake("alerts", "state")
