import json

import pytest
from paho.mqtt.publish import single

from tests.alerts.steps import add_rule, delivery_becomes, raised
from tests.api.service import seen
from tests.api.subscriber import retained, retained_json, subscribed
from tests.api.test_mqtt import at, broker, entities  # noqa: F401
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def publish(to, topic, payload):
    single(topic, payload, qos=1, hostname="127.0.0.1", port=to.port)


def test_an_alert_waits_for_the_broker_and_is_not_retained(serve, broker):  # noqa: F811
    service = serve(mqtt=at(broker))
    add_rule(service, quiet_s=0)
    with subscribed(broker) as messages:
        service.show(seen(1))
        sent = wait_for(lambda: [json.loads(text) for topic, text in list(messages) if topic == "depthid/alerts"])
    assert [(each["id"], each["rule"]) for each in sent] == [(raised(service)["id"], "Door")]
    broker.stop()
    service.show(seen(1), seen(2, at=(4.0, 3.0)))
    second = raised(service, 2)
    assert second["deliveries"][0]["state"] != "delivered"
    broker.start()
    delivery_becomes(service, second, "delivered", "MQTT")
    wait_for(lambda: entities(broker).get("Open alerts") == "2")
    assert "depthid/alerts" not in retained(broker)


def test_home_assistants_switch_arms_the_site_unless_that_is_turned_off(serve, broker):  # noqa: F811
    service = serve(mqtt=at(broker))
    wait_for(lambda: entities(broker).get("Armed") == "ON")
    command_topic = retained_json(broker, "homeassistant/switch/depthid/armed/config")["command_topic"]
    publish(broker, command_topic, "perhaps")
    publish(broker, command_topic, "OFF")
    wait_for(lambda: entities(broker).get("Armed") == "OFF")
    assert service.get("/v1/alerting")["changed_by"] == "(mqtt)"

    service = serve(mqtt=at(broker) | {"commands": False})
    wait_for(lambda: "homeassistant/switch/depthid/armed/config" not in retained(broker))
    publish(broker, command_topic, "ON")
    wait_for(lambda: entities(broker).get("Armed") == "OFF")
    assert service.get("/v1/alerting")["armed"] is False
