"""Another client of the MQTT broker."""

import json
from contextlib import contextmanager

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.waiting import wait_for


@contextmanager
def subscribed(broker):
    """Yields a growing list of (topic, text), which begins with all that is retained."""
    messages = []
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, message: messages.append((message.topic, message.payload.decode()))
    client.connect("127.0.0.1", broker.port)
    client.subscribe("#")
    client.publish("test/caught-up", "yes")
    client.loop_start()
    try:
        wait_for(lambda: ("test/caught-up", "yes") in messages, "the retained messages")
        yield messages
    finally:
        client.disconnect()
        client.loop_stop()


def retained(broker):
    with subscribed(broker) as messages:
        return dict(messages[: messages.index(("test/caught-up", "yes"))])


def retained_json(broker, topic):
    return json.loads(retained(broker).get(topic, "{}"))
