"""The site's state and events, for MQTT."""

import json
import threading
from collections.abc import Collection, Sequence

from depthid import schemas
from depthid.config.api import MqttSettings
from depthid.history.whereabouts import Whereabouts
from depthid.mqtt import open_broker
from depthid.mqtt.discovery import announcements
from depthid.mqtt.topics import Topics
from depthid.store.history import StoredEvent
from depthid.workers.hub.live import Live
from depthid.workers.hub.news import Catalogue
from depthid.workers.hub.outlet import Outlet


class MqttFeed(Outlet):
    def __init__(self, settings: MqttSettings, live: Live) -> None:
        self._live, self._topics, self._has_discovery = live, Topics(settings), settings.discovery
        self._broker = open_broker(settings, is_service=True)
        self._lock = threading.Lock()  # so that an older state is never sent after a newer
        self._announced: tuple[Catalogue, dict[str, str]] | None = None

    def send_events(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        for each in stored:
            self._broker.send(self._topics.events, schemas.Event.of(each).model_dump_json())

    def publish_state(self) -> None:
        with self._lock:
            catalogue = self._live.catalogue
            self._broker.retain(self._announcements(catalogue) | self._state(catalogue, self._live.whereabouts()))

    def erase(self, person_ids: Collection[str]) -> None:
        """Raises MqttError unless the broker confirms that it retains nothing of these people."""
        topics = [topic for person_id in person_ids for topic in self._topics.about(person_id)]
        self._broker.clear(topics)  # waits for a connection, without which the next line does nothing
        self.publish_state()
        self._broker.clear(topics)

    def close(self) -> None:
        self._broker.close()

    def _announcements(self, catalogue: Catalogue) -> dict[str, str]:
        if not self._has_discovery:
            return {}
        if self._announced is None or self._announced[0] != catalogue:
            self._announced = (
                catalogue,
                announcements(self._topics, catalogue.names, catalogue.zones, catalogue.sensors),
            )
        return self._announced[1]

    def _state(self, catalogue: Catalogue, whereabouts: Whereabouts) -> dict[str, str]:
        topics, occupancy = self._topics, whereabouts.occupancy
        state = {topics.occupancy: occupancy.model_dump_json(exclude={"zones", "rooms"})}
        state |= {topics.zone(zone.zone_id): zone.model_dump_json() for zone in occupancy.zones}
        state |= {topics.sensor(name): json.dumps({"status": status}) for name, status in whereabouts.statuses.items()}
        for person_id, name in catalogue.names.items():
            person = {"person": name, "person_id": person_id, "present": whereabouts.is_present(person_id)}
            visit = whereabouts.visiting.get(person_id)
            place = {"sensor": visit.sensor if visit else None, "zone": visit.zone if visit else None}
            state[topics.person(person_id)] = json.dumps(person | place, ensure_ascii=False)
        return state
