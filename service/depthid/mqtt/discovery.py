"""The entities that Home Assistant is told about."""

import json
from collections.abc import Iterable, Mapping

from depthid.domain.events import EventType
from depthid.domain.zone import Zone
from depthid.mqtt.topics import Topics

# Home Assistant shows a template's `None` as unknown, so a blind sensor never looks like an empty room.
COUNT = "{{ value_json.count }}"
PRESENT = "{{ None if value_json.present is none else 'ON' if value_json.present else 'OFF' }}"
ROOM = "{{ None if value_json.present is none else value_json.room if value_json.present else 'away' }}"
STRANGER = "{{ 'ON' if value_json.unknown_in_view else None if value_json.count is none else 'OFF' }}"
SENSOR_STATUS = "{{ value_json.status }}"

ACTIVITY_TYPES = tuple(type_ for type_ in EventType if not type_.startswith("track."))


class Entities:
    """Gathers `messages`: retained payloads by topic."""

    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self.messages: dict[str, str] = {}

    def add(self, component: str, entity: str, name: str, topic: str, template: str | None, **more: object) -> None:
        """With a template, the topic's JSON also gives the entity's attributes."""
        topics = self._topics
        configuration: dict[str, object] = {
            "name": name,
            "unique_id": f"{topics.node}_{entity}",
            "state_topic": topic,
            "availability_topic": topics.status,
            "device": {"identifiers": [topics.node], "name": topics.node, "model": "depthid"},
            "origin": {"name": "depthid"},
        }
        if template:
            configuration |= {"value_template": template, "json_attributes_topic": topic}
        self.messages[topics.discovery(component, entity)] = json.dumps(configuration | more, ensure_ascii=False)


def announcements(
    topics: Topics, names: Mapping[str, str], zones: Iterable[Zone], sensors: Iterable[str]
) -> dict[str, str]:
    entities = Entities(topics)
    add = entities.add
    counting = {"state_class": "measurement", "unit_of_measurement": "people", "icon": "mdi:account-group"}
    add("sensor", "occupancy", "Occupancy", topics.occupancy, COUNT, **counting)
    add("binary_sensor", "stranger", "Unknown person", topics.occupancy, STRANGER, device_class="occupancy")
    add("event", "activity", "Activity", topics.activity, None, event_types=ACTIVITY_TYPES)
    for person_id, name in names.items():
        add("binary_sensor", f"person_{person_id}", name, topics.person(person_id), PRESENT, device_class="presence")
        add("sensor", f"room_{person_id}", f"{name} room", topics.person(person_id), ROOM, icon="mdi:floor-plan")
    for zone in zones:
        add("sensor", f"zone_{zone.zone_id}", zone.name, topics.zone(zone.zone_id), COUNT, **counting)
    for name in sensors:
        topic = topics.sensor(name)
        add("sensor", f"sensor_{name}", f"Sensor {name}", topic, SENSOR_STATUS, entity_category="diagnostic")
    return entities.messages
