"""Today's names for what history keeps by id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection

from depthid.store.people import names_by_id
from depthid.store.sensors import read_room_names
from depthid.store.zones import zone_names


@dataclass(frozen=True, slots=True)
class Labels:
    people: Mapping[str, str] = field(default_factory=dict)
    rooms: Mapping[str, str] = field(default_factory=dict)  # by sensor
    zones: Mapping[int, str] = field(default_factory=dict)  # removed ones too

    def room(self, sensor: str) -> str:
        return self.rooms.get(sensor, sensor)


def read_labels(connection: Connection) -> Labels:
    return Labels(names_by_id(connection), read_room_names(connection), zone_names(connection))
