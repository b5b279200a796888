import json
from datetime import datetime

import pytest
from paho.mqtt.publish import single

from depthid.domain.messages import Status
from tests.api.service import seen
from tests.api.subscriber import retained, retained_json, subscribed
from tests.api.test_mqtt import at, entities
from tests.support.servers import Mosquitto
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as started:
        yield started


def test_rooms_last_sightings_and_activity_and_a_stranger_while_a_bedroom_is_paused(serve, broker):
    service = serve(mqtt=at(broker))
    ada = service.enrol("Ada")
    service.show(sensor="bedroom")
    service.show()
    service.http.patch("/v1/sensors/hall", json={"room": "Lounge"}).raise_for_status()
    wait_for(lambda: entities(broker).get("Ada last seen") == "None")
    activity = retained_json(broker, "homeassistant/event/depthid/activity/config")
    with subscribed(broker) as messages:
        service.show(seen(1, ada))
        wait_for(lambda: entities(broker)["Ada room"] == "Lounge")
        service.show()
        wait_for(lambda: any("person.left" in text for topic, text in messages if topic == activity["state_topic"]))
    told = [json.loads(text) for topic, text in messages if topic == activity["state_topic"]]
    assert {each["event_type"] for each in told} <= set(activity["event_types"])
    assert (told[-1]["person"], told[-1]["room"]) == ("Ada", "Lounge")
    last_seen = service.get(f"/v1/people/{ada}")["last_seen"]["time"]
    wait_for(lambda: [entities(broker)[name] for name in ("Ada room", "Ada last seen")] == ["away", last_seen])
    assert datetime.fromisoformat(last_seen).tzinfo

    service.show(sensor="bedroom", status=Status.PAUSED)
    wait_for(lambda: entities(broker)["Unknown person"] == "None")
    service.show(seen(2))
    wait_for(lambda: [entities(broker)[name] for name in ("Unknown person", "Occupancy")] == ["ON", "None"])
    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    assert ada not in str(retained(broker))


def test_a_switch_pauses_a_sensor_unless_commands_are_off(serve, broker):
    service = serve(mqtt=at(broker))
    service.show()
    wait_for(lambda: entities(broker).get("Pause hall") == "OFF")
    topic = retained_json(broker, "homeassistant/switch/depthid/pause_hall/config")["command_topic"]
    for word in ("ON", "OFF"):
        single(topic, "perhaps", 1, hostname="127.0.0.1", port=broker.port)
        single(topic, word, 1, hostname="127.0.0.1", port=broker.port)
        wait_for(lambda word=word: entities(broker)["Pause hall"] == word)
        wait_for(lambda word=word: service.control().paused == (word == "ON"))
    entries = service.get("/v1/audit")["entries"]
    assert [(each["actor"], each["action"]) for each in entries] == [
        ("(mqtt)", "sensor.resume"),
        ("(mqtt)", "sensor.pause"),
    ]
    serve(mqtt=at(broker) | {"commands": False})
    wait_for(lambda: "Sensor hall" in (listed := entities(broker)) and "Pause hall" not in listed)
