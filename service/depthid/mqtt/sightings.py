"""When and where each person was last seen."""

import json
import time

from depthid import schemas
from depthid.history.whereabouts import last_recorded
from depthid.mqtt.discovery import Entities
from depthid.mqtt.topics import Topics
from depthid.workers.hub.hub import Hub

REREAD_S = 30.0  # a correction of the past, or expiry, makes no event


class Sightings:
    def __init__(self, hub: Hub, topics: Topics) -> None:
        self._hub, self._topics = hub, topics
        self._recorded: dict[str, schemas.LastSeen | None] = {}
        self._read_for: object = None

    def retained(self, entities: Entities) -> dict[str, str]:
        labels, whereabouts = self._hub.live.catalogue.labels, self._hub.live.whereabouts()
        occasion = (self._hub.recorder.last_id, labels, set(whereabouts.visiting), time.monotonic() // REREAD_S)
        if occasion != self._read_for:
            with self._hub.database.read() as connection:
                self._recorded = {each: last_recorded(connection, each, labels) for each in labels.people}
            self._read_for = occasion
        state = {}
        for person_id, name in labels.people.items():
            topic, last = self._topics.sighting(person_id), whereabouts.visiting.get(person_id)
            if last:  # to the minute, or Home Assistant would record a new state every second
                last = last.model_copy(update={"time": last.time.replace(second=0, microsecond=0)})
            last = last or self._recorded[person_id]
            state[topic] = last.model_dump_json() if last else json.dumps(dict.fromkeys(schemas.LastSeen.model_fields))
            template = "{{ value_json.time }}"
            entities.add("sensor", f"seen_{person_id}", f"{name} last seen", topic, template, device_class="timestamp")
        return state
