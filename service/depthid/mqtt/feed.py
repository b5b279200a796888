"""The site's state and events, for MQTT."""

import json
import threading
from collections.abc import Callable, Collection, Mapping, Sequence

from depthid import schemas
from depthid.config.api import MqttSettings
from depthid.history.whereabouts import Whereabouts
from depthid.mqtt import open_broker
from depthid.mqtt.alerts import MqttAlerts
from depthid.mqtt.discovery import ACTIVITY_TYPES, Entities, announcements
from depthid.mqtt.pausing import PauseSwitches
from depthid.mqtt.sightings import Sightings
from depthid.mqtt.topics import Topics
from depthid.store.history import StoredEvent
from depthid.workers.hub.hub import Hub
from depthid.workers.hub.live import Live
from depthid.workers.hub.news import Catalogue
from depthid.workers.hub.outlet import Outlet

# Adds its entities, and returns the retained payloads, by topic, that it wants now. It is called once a second.
Part = Callable[[Entities], Mapping[str, str]]


def attach_mqtt(hub: Hub) -> "MqttFeed":
    feed = MqttFeed(hub.settings.mqtt, hub.live)
    feed.parts.append(Sightings(hub, feed.topics).retained)
    feed.parts.append(MqttAlerts(hub, feed.broker).retained)
    if hub.settings.mqtt.commands:
        switches = PauseSwitches(hub, feed.topics)
        feed.parts.append(switches.retained)
        feed.broker.listen(feed.topics.pause("+"), switches.hear)
    hub.attach(feed, feed.publish_state)
    return feed


class MqttFeed(Outlet):
    def __init__(self, settings: MqttSettings, live: Live) -> None:
        self._live, self.topics, self._has_discovery = live, Topics(settings), settings.discovery
        self.broker = open_broker(settings, is_service=True)
        self.parts: list[Part] = []
        self._lock = threading.Lock()  # so that an older state is never sent after a newer
        self._announced: tuple[Catalogue, dict[str, str]] | None = None

    def send_events(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        for each in stored:
            event = schemas.Event.of(each)
            self.broker.send(self.topics.events, event.model_dump_json())
            if self._has_discovery and event.type in ACTIVITY_TYPES:
                activity = {"event_type": event.type, **event.model_dump(mode="json", exclude={"type"})}
                activity["room"] = event.sensor and self._live.catalogue.labels.room(event.sensor)
                self.broker.send(self.topics.activity, json.dumps(activity, ensure_ascii=False))

    def publish_state(self) -> None:
        with self._lock:
            catalogue, entities = self._live.catalogue, Entities(self.topics)
            state = self._state(catalogue, self._live.whereabouts())
            for part in self.parts:
                state |= part(entities)
            announced = self._announcements(catalogue) | entities.messages if self._has_discovery else {}
            self.broker.retain(announced | state)

    def erase(self, person_ids: Collection[str]) -> None:
        """Raises MqttError unless the broker confirms that it retains nothing of these people."""
        topics = [topic for person_id in person_ids for topic in self.topics.about(person_id)]
        self.broker.clear(topics)  # waits for a connection, without which the next line does nothing
        self.publish_state()
        self.broker.clear(topics)

    def close(self) -> None:
        self.broker.close()

    def _announcements(self, catalogue: Catalogue) -> dict[str, str]:
        if self._announced is None or self._announced[0] != catalogue:
            self._announced = (
                catalogue,
                announcements(self.topics, catalogue.names, catalogue.zones, catalogue.sensors),
            )
        return self._announced[1]

    def _state(self, catalogue: Catalogue, whereabouts: Whereabouts) -> dict[str, str]:
        topics, occupancy = self.topics, whereabouts.occupancy
        state = {topics.occupancy: occupancy.model_dump_json(exclude={"zones", "rooms"})}
        state |= {topics.zone(zone.zone_id): zone.model_dump_json() for zone in occupancy.zones}
        for name, status in whereabouts.statuses.items():
            is_paused = name in catalogue.sensors and catalogue.sensors[name].paused
            sensor = {"status": status, "paused": is_paused, "room": catalogue.labels.room(name)}
            state[topics.sensor(name)] = json.dumps(sensor, ensure_ascii=False)
        for person_id, name in catalogue.names.items():
            person = {"person": name, "person_id": person_id, "present": whereabouts.is_present(person_id)}
            visit = whereabouts.visiting.get(person_id)
            place = {key: visit and getattr(visit, key) for key in ("sensor", "zone", "room")}
            state[topics.person(person_id)] = json.dumps(person | place, ensure_ascii=False)
        return state
