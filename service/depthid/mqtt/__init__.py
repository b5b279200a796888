"""Events and retained state on an MQTT broker, with Home Assistant discovery. It needs the `mqtt` extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from depthid.config.api import MqttSettings
from depthid.domain.errors import InputError, UnreachableError

if TYPE_CHECKING:
    from depthid.mqtt.broker import Broker


class MqttError(UnreachableError):
    """The broker cannot be reached, or has not confirmed."""


def open_broker(settings: MqttSettings, *, is_service: bool) -> "Broker":
    if find_spec("paho") is None:
        raise InputError("mqtt.host is set, but the MQTT client is not installed: pip install 'depthid[mqtt]'")
    from depthid.mqtt.broker import Broker

    return Broker(settings, is_service=is_service)
