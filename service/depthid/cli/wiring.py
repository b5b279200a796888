"""From settings to the things that they describe."""

import os
import socket
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from depthid.bundle.model import Bundle
from depthid.bus import Bus, BusError
from depthid.bus.connecting import redis_bus
from depthid.bus.local import LocalBus
from depthid.config import Settings
from depthid.domain.errors import InputError
from depthid.metrics import Metrics

if TYPE_CHECKING:
    from depthid.workers.hub.hub import Hub


def open_bus(settings: Settings) -> Bus:
    """Redis if a URL is set. Wrong settings are an error now; a Redis that is not there yet is waited for."""
    bus = redis_bus(settings.redis)
    if bus is None:
        return LocalBus()
    with suppress(BusError):
        bus.check()
    return bus


def open_hub(settings: Settings, bus: Bus, bundle: Bundle, metrics: Metrics) -> "Hub":
    """Claims the data folder at once, and connects to the broker if one is set."""
    from depthid.mqtt.feed import attach_mqtt
    from depthid.people.learning import learn
    from depthid.workers.hub.backup_keeper import BackupKeeper
    from depthid.workers.hub.hub import Hub
    from depthid.workers.hub.learning import Learner

    hub = Hub(settings, bus, bundle, metrics)
    if settings.mqtt.host:
        attach_mqtt(hub)
    keeper = BackupKeeper(hub.database, settings, metrics.registry)
    hub.attach(keeper)
    hub.add_job("backups", keeper.step, 1)
    if settings.gallery.learn:
        learner = Learner(hub.live.seen, partial(learn, hub.database, bundle))
        hub.attach(learner)
        hub.add_job("learning", learner.step, 0.2)
    return hub


def listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {host}:{port}: {cause}; see {flag}") from error
    # Connections inherit this. Without it, an event can wait 40 ms for the one before to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
