"""Sensor reports to snapshots of who is there."""

import math
import secrets
import socket
import time
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import structlog

from depthid.bundle.model import Bundle
from depthid.bus import Bus, BusError
from depthid.domain.identity import Gallery, Identity, Reason, State
from depthid.domain.messages import GalleryUpdate, SensorReport, Snapshot, Status, WorkerStatus
from depthid.domain.observation import Sighting
from depthid.metrics import Metrics
from depthid.recognition.identifier import Identifier
from depthid.recognition.visitors import Visitors

log = structlog.get_logger()

# Each is a little under a whole number of frames or of capture's heartbeats, so that jitter skips none.
MOVEMENT_INTERVAL_S = 0.09
HEARTBEAT_S = 0.45
STATUS_INTERVAL_S = 1.0
FORGET_SENSOR_S = 10.0  # of silence


@dataclass(slots=True)
class _Sensor:
    identifier: Identifier | None = None  # None unless the sensor is up
    captured_at_s: float = -math.inf
    heard_s: float = -math.inf  # time.monotonic()
    sent: Snapshot | None = None
    states: dict[int, State] | None = None  # by track, as the metrics have them


class IdentityWorker:
    """Serves the given `sensors`, or all that report."""

    def __init__(
        self, bundle: Bundle, bus: Bus, metrics: Metrics, sensors: Container[str] = (), visitors: Visitors | None = None
    ) -> None:
        self._bundle, self._bus, self._metrics, self._served, self._visitors = bundle, bus, metrics, sensors, visitors
        self._name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        self._embedding_shape = (bundle.embedding_size,)
        states, _ = bundle.attend(np.ones((1, bundle.manifest.window, bundle.embedding_size), np.float32))
        self._state_size = states.shape[1]
        self._gallery = Gallery(bundle.id)
        self._revision: int | None = None
        self._gallery_fault: str | None = None
        self._sensors: dict[str, _Sensor] = {}
        self._announced_s = -math.inf
        # The gallery comes first, so that a read applies it before its reports.
        self._subscription = bus.subscribe(GalleryUpdate, SensorReport)

    def step(self) -> None:
        with suppress(BusError):
            for delivery in self._subscription.read(0.5):
                match delivery:
                    case SensorReport() if not self._served or delivery.sensor in self._served:
                        self._take_report(delivery)
                    case GalleryUpdate():
                        self._take_gallery(delivery)
        if time.monotonic() - self._announced_s >= STATUS_INTERVAL_S:
            self._announce()
            self._forget_the_absent()

    def close(self) -> None:
        self._subscription.close()

    def _take_gallery(self, update: GalleryUpdate) -> None:
        """A gallery that cannot be used still replaces the last, which may hold someone who has been erased."""
        self._gallery_fault = self._why_unusable(update.gallery)
        self._gallery = Gallery(self._bundle.id) if self._gallery_fault else update.gallery
        self._revision = update.revision
        for sensor in self._sensors.values():
            sensor.sent = None
            if sensor.identifier:
                sensor.identifier.set_gallery(self._gallery)
        self._metrics.gallery_people.labels(self._bundle.id).set(len(self._gallery.people))
        if self._gallery_fault:
            log.error("gallery refused", reason=self._gallery_fault)
        else:
            log.info("gallery loaded", people=len(self._gallery.people))
        self._announce()

    def _why_unusable(self, gallery: Gallery) -> str | None:
        if gallery.bundle_id != self._bundle.id:
            return self._other_model("the API", gallery.bundle_id)
        shapes = [rows.shape for each in gallery.people for rows in (each.templates, each.learnt) if rows is not None]
        if any(shape[1:] != (self._state_size,) or not shape[0] for shape in shapes):
            self._metrics.bus_malformed.labels(GalleryUpdate.__name__).inc()
            return "the gallery's templates do not fit the model; restart the API"
        return None

    def _other_model(self, part: str, bundle_id: str) -> str:
        return f"{part} runs bundle {bundle_id} and identity {self._bundle.id}; give every process the same model"

    def _take_report(self, report: SensorReport) -> None:
        is_other_model = report.bundle_id != self._bundle.id
        if not is_other_model and not self._is_sound(report):
            self._metrics.bus_malformed.labels(SensorReport.__name__).inc()
            return
        sensor = self._sensors.setdefault(report.sensor, _Sensor())
        sensor.heard_s = time.monotonic()
        health, identities = report.health, tuple[Identity, ...]()
        if fault := self._other_model("capture", report.bundle_id) if is_other_model else self._gallery_fault:
            health = replace(health, status=Status.DOWN, reason=fault)
        if health.status is Status.UP and report.sighting:
            identities = self._identify(report.sensor, sensor, report.sighting)
        else:
            sensor.identifier = None
        hidden = report.sighting.hidden if sensor.identifier and report.sighting else ()
        snapshot = Snapshot(report.sensor, report.seen_at_s, health, identities, self._revision, hidden)
        if _is_worth_sending(snapshot, sensor.sent):
            with suppress(BusError):
                self._bus.publish(snapshot)
            self._count(report.sensor, sensor, {each.track: each.state for each in identities})
            sensor.sent = snapshot

    def _is_sound(self, report: SensorReport) -> bool:
        """What the message's types cannot promise."""
        if report.sighting is None:
            return report.health.status is not Status.UP and math.isfinite(report.seen_at_s)
        people = report.sighting.observations
        numbers = (seen.height_m + sum(seen.position_xy_m) for seen in people)
        return math.isfinite(report.seen_at_s + report.sighting.captured_at_s + sum(numbers)) and all(
            seen.embedding is None or seen.embedding.shape == self._embedding_shape for seen in people
        )

    def _identify(self, name: str, sensor: _Sensor, sighting: Sighting) -> tuple[Identity, ...]:
        started_s = time.perf_counter()
        if sensor.identifier is None or sighting.captured_at_s < sensor.captured_at_s:  # capture has restarted
            sensor.identifier = Identifier(self._bundle, self._gallery, self._visitors)
        sensor.captured_at_s = sighting.captured_at_s
        identities = sensor.identifier.update(sighting)
        self._metrics.stage_seconds.labels(name, "identify").observe(time.perf_counter() - started_s)
        if self._revision is None:  # with no gallery yet, "unknown" would be a guess
            return tuple(map(_unjudged, identities))
        return identities

    def _count(self, name: str, sensor: _Sensor, states: dict[int, State]) -> None:
        if states == sensor.states:
            return
        tracks = Counter(states.values())
        decided = Counter(state for track, state in states.items() if state is not (sensor.states or {}).get(track))
        for state in State:
            self._metrics.tracks.labels(name, state).set(tracks[state])
            if state is not State.PENDING:
                self._metrics.decisions.labels(name, state).inc(decided[state])
        sensor.states = states

    def _announce(self) -> None:
        self._announced_s = time.monotonic()
        with suppress(BusError):
            self._bus.publish(WorkerStatus(self._name, self._bundle.id, self._revision))

    def _forget_the_absent(self) -> None:
        if self._visitors is not None:
            self._visitors.expire()
        for name, sensor in list(self._sensors.items()):
            if time.monotonic() - sensor.heard_s > FORGET_SENSOR_S:
                self._count(name, sensor, {})
                del self._sensors[name]


def _unjudged(identity: Identity) -> Identity:
    likelihoods = replace(identity.likelihoods, shortfall=Reason.NO_GALLERY, ripe=False)
    return replace(identity, state=State.PENDING, visitor=None, reason=Reason.NO_GALLERY, likelihoods=likelihoods)


def _is_worth_sending(snapshot: Snapshot, sent: Snapshot | None) -> bool:
    if sent is None or _news(snapshot) != _news(sent):
        return True
    interval_s = HEARTBEAT_S if snapshot.identities == sent.identities else MOVEMENT_INTERVAL_S
    return abs(snapshot.seen_at_s - sent.seen_at_s) >= interval_s  # Redis's clock may be set back


def _news(snapshot: Snapshot) -> object:
    """Whatever could cause an event at once."""
    health = snapshot.health
    decisions = {
        (each.track, each.state, each.person_id, each.visitor, each.likelihoods.breaks) for each in snapshot.identities
    }
    return health.status, health.reason, health.knocked_at_s, decisions
