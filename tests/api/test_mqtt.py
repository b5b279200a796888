import json
import re
import subprocess

import jinja2
import pytest

from depthid.domain.messages import Status
from depthid.people.erasure import erasing
from depthid.store import people
from depthid.store.database import Database
from tests.api.service import HOSTILE_NAMES, SQUARE, seen
from tests.api.subscriber import retained, retained_json, subscribed
from tests.support.servers import Mosquitto, program, self_signed
from tests.support.waiting import wait_for


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path, f"allow_anonymous true\npersistence true\npersistence_location {tmp_path}/") as started:
        yield started


def at(broker):
    return {"host": "127.0.0.1", "port": broker.port}


def entities(broker):
    """Each entity's state by its name, worked out from the discovery messages as Home Assistant does."""
    held = retained(broker)
    configurations = (json.loads(text) for topic, text in held.items() if topic.startswith("homeassistant/"))
    return {
        each["name"]: jinja2.Template(each["value_template"]).render(value_json=json.loads(held[each["state_topic"]]))
        for each in configurations
        if each["state_topic"] in held and held.get(each["availability_topic"]) == "online"
    }


def test_events_and_discovered_entities_follow_the_room(serve, broker):
    service = serve(mqtt=at(broker))
    ada = service.enrol("Ada")
    service.show()
    service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)
    empty = {"Occupancy": "0", "Unknown person": "OFF", "Ada": "OFF", "Ada room": "away", "Door": "0"}
    empty["Sensor hall"] = "up"
    wait_for(lambda: entities(broker).items() >= empty.items())
    with subscribed(broker) as messages:
        service.show(seen(1, ada), seen(2, at=(3.0, 3.0)))
        entered = service.recorded("zone.entered")
        wait_for(lambda: entered in [json.loads(text) for topic, text in list(messages) if topic == "depthid/events"])
    busy = {"Occupancy": "2", "Unknown person": "ON", "Ada": "ON", "Ada room": "hall", "Door": "1"}
    wait_for(lambda: entities(broker).items() >= (empty | busy).items())
    assert retained_json(broker, f"depthid/people/{ada}")["zone"] == "Door"
    service.show(status=Status.PAUSED)
    wait_for(lambda: entities(broker).items() >= (dict.fromkeys(empty, "None") | {"Sensor hall": "paused"}).items())
    service.stop()
    assert retained(broker)["depthid/status"] == "offline"
    assert "depthid/events" not in retained(broker)


def test_hostile_names_are_in_payloads_and_never_in_topics(serve, broker):
    service = serve(mqtt=at(broker) | {"topic_prefix": "site/one"})
    for name in HOSTILE_NAMES:
        service.enrol(name)
    wait_for(lambda: entities(broker).keys() >= set(HOSTILE_NAMES))
    plain = r"site/one/(status|occupancy|alerting|(people|sightings)/\w{16})|homeassistant/\w+/site_one/\w+/config"
    assert all(re.fullmatch(plain, topic) for topic in retained(broker))


def test_what_an_earlier_run_left_is_swept_away_and_an_empty_broker_is_filled_again(serve, broker, tmp_path):
    service = serve(mqtt=at(broker))
    ada = service.enrol("Ada")
    wait_for(lambda: "Ada" in entities(broker))
    service.stop()
    with Database(service.data) as database, database.write() as connection:
        people.delete_person(connection, ada)
    serve(mqtt=at(broker) | {"discovery": False})
    wait_for(lambda: retained(broker).keys() == {"depthid/status", "depthid/occupancy", "depthid/alerting"})
    broker.stop()
    (tmp_path / "mosquitto.db").unlink()
    broker.start()
    wait_for(lambda: retained(broker).keys() == {"depthid/status", "depthid/occupancy", "depthid/alerting"})


def test_an_erasure_is_not_called_done_until_the_broker_is_back(serve, broker, monkeypatch):
    monkeypatch.setattr("depthid.mqtt.broker.PATIENCE_S", 0.5)
    monkeypatch.setattr(erasing, "OBSTACLE_PATIENCE_S", 0)
    service = serve(mqtt=at(broker))
    ada = service.enrol("Ada Lovelace")
    service.show(seen(1, ada))
    wait_for(lambda: entities(broker).get("Ada Lovelace") == "ON")
    broker.stop()
    answer = service.http.delete(f"/v1/people/{ada}")
    assert (answer.status_code, "MQTT broker" in answer.json()["detail"]) == (503, True)
    broker.start()
    wait_for(lambda: "Lovelace" not in str(retained(broker)))
    wait_for(lambda: service.command("forget", "Ada Lovelace", "--yes").status == 2, "the service to finish it")


def test_without_a_service_forget_also_clears_a_zone_that_was_removed_meanwhile(serve, broker):
    service = serve(mqtt=at(broker))
    ada = service.enrol("Ada Lovelace")
    service.show()
    zone_id = service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)["zone_id"]
    service.show(seen(1, ada))
    wait_for(lambda: "Lovelace" in retained(broker).get(f"depthid/zones/{zone_id}", ""))
    service.stop()
    assert service.command("zones", "remove", "Door").status == 0
    assert service.command("forget", "Ada Lovelace", "--yes").status == 0
    assert "Lovelace" not in str(retained(broker))


def test_password_and_tls(serve, tmp_path):
    certificate, key = self_signed(tmp_path)
    passwords = tmp_path / "passwords"
    subprocess.run([program("mosquitto_passwd", "mosquitto"), "-c", "-b", passwords, "depthid", "s3 cret"], check=True)
    with Mosquitto(tmp_path, f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}") as broker:
        secure = {"tls": True, "ca_certificate": certificate, "username": "depthid", "password": "s3 cret"}
        serve(mqtt=at(broker) | secure)
        wait_for(lambda: "u'depthid'" in broker.log, "the broker to admit the client")
