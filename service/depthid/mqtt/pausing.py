"""A switch that pauses each sensor."""

from depthid.domain.errors import InputError
from depthid.mqtt.discovery import Entities
from depthid.mqtt.topics import Topics
from depthid.places.sensors import SensorEdit, edit_sensor
from depthid.workers.hub.hub import Hub

ACTOR = "(mqtt)"  # in the audit trail
JOB = "pausing"
PAUSED = "{{ 'ON' if value_json.paused else 'OFF' }}"


class PauseSwitches:
    def __init__(self, hub: Hub, topics: Topics) -> None:
        self._hub, self._topics = hub, topics
        self._wanted: dict[str, bool] = {}  # by sensor
        hub.add_job(JOB, self._obey, 1)

    def retained(self, entities: Entities) -> dict[str, str]:
        for name in self._hub.live.catalogue.sensors:
            more = {"command_topic": self._topics.pause(name), "icon": "mdi:eye-off"}
            entities.add("switch", f"pause_{name}", f"Pause {name}", self._topics.sensor(name), PAUSED, **more)
        return {}

    def hear(self, topic: str, payload: bytes) -> None:
        """This is the connection's thread, which must not wait for the disk."""
        name, word = topic.split("/")[-2], payload.strip().upper()
        if name not in self._hub.live.catalogue.sensors or word not in (b"ON", b"OFF"):
            raise InputError(f"{topic[:200]!a}: a pause switch takes ON or OFF, for a sensor that exists")
        self._wanted[name] = word == b"ON"
        self._hub.wake(JOB)

    def _obey(self) -> None:
        while self._wanted:
            name, paused = self._wanted.popitem()
            edit_sensor(self._hub.database, ACTOR, name, SensorEdit(paused=paused))
            self._hub.notice()
            self._hub.wake("state")
