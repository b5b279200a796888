"""The entities that Home Assistant is told about."""

import json
from collections.abc import Iterable, Mapping

from depthid.domain.zone import Zone
from depthid.mqtt.topics import Topics

# Home Assistant shows a template's `None` as unknown, so a blind sensor never looks like an empty room.
COUNT = "{{ value_json.count }}"
PRESENT = "{{ None if value_json.present is none else 'ON' if value_json.present else 'OFF' }}"
STRANGER = "{{ None if value_json.count is none else 'ON' if value_json.unknown else 'OFF' }}"
SENSOR_STATUS = "{{ value_json.status }}"


def announcements(
    topics: Topics, names: Mapping[str, str], zones: Iterable[Zone], sensors: Iterable[str]
) -> dict[str, str]:
    """Retained payloads by topic."""
    messages = {}

    def add(component: str, entity: str, name: str, topic: str, template: str, **more: str) -> None:
        configuration = {
            "name": name,
            "unique_id": f"{topics.node}_{entity}",
            "state_topic": topic,
            "value_template": template,
            "json_attributes_topic": topic,
            "availability_topic": topics.status,
            "device": {"identifiers": [topics.node], "name": topics.node, "model": "depthid"},
            "origin": {"name": "depthid"},
        }
        messages[topics.discovery(component, entity)] = json.dumps(configuration | more, ensure_ascii=False)

    counting = {"state_class": "measurement", "unit_of_measurement": "people", "icon": "mdi:account-group"}
    add("sensor", "occupancy", "Occupancy", topics.occupancy, COUNT, **counting)
    add("binary_sensor", "stranger", "Unknown person", topics.occupancy, STRANGER, device_class="occupancy")
    for person_id, name in names.items():
        add("binary_sensor", f"person_{person_id}", name, topics.person(person_id), PRESENT, device_class="presence")
    for zone in zones:
        add("sensor", f"zone_{zone.zone_id}", zone.name, topics.zone(zone.zone_id), COUNT, **counting)
    for name in sensors:
        add(
            "sensor",
            f"sensor_{name}",
            f"Sensor {name}",
            topics.sensor(name),
            SENSOR_STATUS,
            entity_category="diagnostic",
        )
    return messages
