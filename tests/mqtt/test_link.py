"""The connection to a real broker, through a relay whose cable can be pulled."""

import select
import socket
import socketserver
import threading
from contextlib import closing, suppress

import pytest
from paho.mqtt.publish import single

from depthid.config.api import MqttSettings
from depthid.mqtt import link, open_broker
from tests.api.subscriber import subscribed
from tests.support.servers import Mosquitto
from tests.support.waiting import wait_for


class Relay(socketserver.ThreadingTCPServer):
    """While it is not `plugged`, bytes vanish and no connection is closed."""

    daemon_threads, plugged, connections = True, True, 0

    def finish_request(self, near, _address):
        self.connections += 1
        with socket.create_connection(("127.0.0.1", self.broker_port)) as far, suppress(OSError):
            while True:
                source = select.select([near, far], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                if self.plugged:
                    (far if source is near else near).sendall(data)


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as started:
        yield started


def connect_to(port):
    return closing(open_broker(MqttSettings(host="127.0.0.1", port=port), is_service=True))


def test_events_that_a_silent_link_swallowed_are_never_sent_late(broker, monkeypatch):
    monkeypatch.setattr(link, "OVERDUE_S", 1.5)
    with Relay(("127.0.0.1", 0), None) as relay, subscribed(broker) as messages:
        relay.broker_port = broker.port
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        with connect_to(relay.server_address[1]) as client:

            def arrives(text):
                client.send("depthid/events", text)
                return ("depthid/events", text) in list(messages)

            wait_for(lambda: arrives("before"))
            relay.plugged = False
            client.send("depthid/events", "late")
            wait_for(lambda: client._trouble == "has stopped answering", "the silence to be noticed")
            relay.plugged = True
            wait_for(lambda: arrives("after"))
        relay.shutdown()
    assert relay.connections > 1
    assert ("depthid/events", "late") not in list(messages)


def test_commands_arrive_but_retained_ones_do_not_and_a_failing_one_ends_nothing(broker):
    def publish(text, retain=False):
        single("depthid/hall/set", text, qos=1, retain=retain, hostname="127.0.0.1", port=broker.port)

    heard = []
    publish("old", retain=True)
    with connect_to(broker.port) as client:
        client.listen("depthid/+/set", lambda _topic, payload: heard.append(int(payload)))
        client.listen("depthid/+/set", lambda _topic, payload: payload == b"old" and heard.append(payload))
        wait_for(lambda: publish("not a number") or publish("1") or heard)
    assert set(heard) == {1}
