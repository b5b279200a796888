"""Clearing erased people from the broker while no service runs."""

from collections.abc import Collection
from contextlib import closing

from depthid.config import Settings
from depthid.config.api import MqttSettings
from depthid.mqtt import open_broker
from depthid.mqtt.topics import Topics
from depthid.store import zones
from depthid.store.database import Database
from depthid.store.marks import read_mark


def erase_from_broker(database: Database, settings: Settings, person_ids: Collection[str]) -> None:
    with database.read() as connection:
        noted, zone_ids = read_mark(connection, "mqtt"), zones.ids_ever_given(connection)
    mqtt = settings.mqtt
    if mqtt.host is None:
        if noted is None:
            return
        mqtt = MqttSettings.model_validate_json(noted).model_copy(update={"password": mqtt.password})
    topics = Topics(mqtt)
    # The counts list people too, even a removed zone's. The service sends the current ones again when it starts.
    counts = [topics.occupancy, *map(topics.zone, zone_ids)]
    with closing(open_broker(mqtt, is_service=False)) as broker:
        broker.clear([*counts, *(topic for person_id in person_ids for topic in topics.about(person_id))])
