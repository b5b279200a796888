from dataclasses import replace

import numpy as np
import pytest

from depthid.bundle.embedder import embed_patches
from depthid.domain.identity import EnrolledPerson, Gallery, State
from depthid.domain.messages import (
    Control,
    GalleryUpdate,
    SensorHealth,
    SensorReport,
    Snapshot,
    Status,
    WorkerStatus,
)
from depthid.domain.observation import Observation, Sighting
from depthid.workers.identity import IdentityWorker
from tests.support.figures import ADA, patches_of, stand


class Rig:
    def __init__(self, bundle, bus, metrics, clock, sensors=()):
        self.bundle, self.bus, self.clock = bundle, bus, clock
        self.snapshots, self.statuses = bus.subscribe(Snapshot), bus.subscribe(WorkerStatus)
        self.worker = IdentityWorker(bundle, bus, metrics, sensors)
        embedding = embed_patches(bundle, patches_of(stand(ADA, 0.1)))[0]
        self.ada = Observation(7, (1, 2, 3, 4), (2, 2), (0.0, 2.0), 1.6, embedding=embedding)
        templates, _ = bundle.attend(np.tile(embedding, (1, bundle.manifest.window, 1)))
        self.gallery = Gallery(bundle.id, (EnrolledPerson("ada-id", templates),))

    def send(self, message):
        self.bus.publish(message)
        self.worker.step()
        return self.snapshots.read(0)

    def see(self, *people, frames=1, **changes):
        snapshots = []
        for _ in range(frames):
            now_s = self.clock.now_s = self.clock.now_s + 1 / 30
            report = SensorReport("hall", now_s, SensorHealth(Status.UP), self.bundle.id, Sighting(now_s, people))
            snapshots += self.send(replace(report, **changes))
        return snapshots


@pytest.fixture
def rig(bundle, bus, metrics, clock):
    """With Ada in view and named."""
    rig = Rig(bundle, bus, metrics, clock)
    rig.send(GalleryUpdate(1, rig.gallery))
    assert rig.see(rig.ada, frames=60)[-1].identities[0].person_id == "ada-id"
    return rig


def test_a_name_is_counted_once(rig, metrics):
    value = metrics.registry.get_sample_value
    assert value("depthid_decisions_total", {"sensor": "hall", "state": "known"}) == 1
    assert value("depthid_tracks", {"sensor": "hall", "state": "known"}) == 1


def test_nobody_is_called_unknown_before_a_gallery_has_arrived(bundle, bus, metrics, clock):
    rig = Rig(bundle, bus, metrics, clock)
    assert {snapshot.identities[0].state for snapshot in rig.see(rig.ada, frames=60)} == {State.PENDING}
    rig.send(GalleryUpdate(1, rig.gallery))
    assert rig.see(rig.ada)[0].identities[0].person_id == "ada-id"


def test_snapshots_come_at_once_for_news_often_for_movement_and_seldom_otherwise(rig):
    still = replace(rig.ada, embedding=None)
    assert len(rig.see(still, frames=60)) in (4, 5)
    moved = [snapshot for x in range(60) for snapshot in rig.see(replace(still, position_xy_m=(x / 60, 2.0)))]
    assert len(moved) == 20
    assert rig.see()[0].identities == ()


def test_an_erased_person_is_dropped_before_the_revision_is_confirmed(rig):
    rig.statuses.read(0)
    rig.send(GalleryUpdate(-5, Gallery(rig.bundle.id)))
    assert [status.gallery_revision for status in rig.statuses.read(0)] == [-5]
    (snapshot,) = rig.see(replace(rig.ada, embedding=None))
    assert (snapshot.identities[0].state, snapshot.gallery_revision) == (State.UNKNOWN, -5)


def test_a_sensor_that_is_down_has_no_identities_and_starts_afresh(rig):
    (snapshot,) = rig.see(health=SensorHealth(Status.DOWN, "unplugged"), sighting=None)
    assert (snapshot.health.reason, snapshot.identities) == ("unplugged", ())
    assert rig.see(rig.ada)[0].identities[0].state is State.PENDING


def test_a_silent_sensor_is_forgotten(rig, clock, metrics):
    clock.now_s += 11
    rig.send(Control())
    assert metrics.registry.get_sample_value("depthid_tracks", {"sensor": "hall", "state": "known"}) == 0


def test_a_worker_serves_only_its_own_sensors(bundle, bus, metrics, clock):
    rig = Rig(bundle, bus, metrics, clock, sensors=("yard",))
    assert rig.see(rig.ada) == []
    assert rig.see(rig.ada, sensor="yard")[0].sensor == "yard"


def test_embeddings_of_another_model_are_never_compared(rig):
    (snapshot,) = rig.see(rig.ada, bundle_id="other")
    assert (snapshot.health.status, snapshot.identities) == (Status.DOWN, ())
    assert "capture runs bundle other" in snapshot.health.reason


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"bundle_id": "other"}, "same model"),
        ({"people": (EnrolledPerson("x", np.ones(3, np.float32)),)}, "do not fit"),
    ],
)
def test_an_unusable_gallery_stops_naming_until_a_good_one_comes(rig, changes, reason):
    rig.send(GalleryUpdate(2, replace(rig.gallery, **changes)))
    assert reason in rig.see(rig.ada)[0].health.reason
    rig.send(GalleryUpdate(3, rig.gallery))
    assert rig.see(rig.ada, frames=60)[-1].identities[0].person_id == "ada-id"


def test_reports_that_make_no_sense_are_counted_and_skipped(rig, metrics):
    assert rig.see(replace(rig.ada, embedding=np.ones(3, np.float32))) == []
    assert rig.see(replace(rig.ada, height_m=np.nan)) == []
    assert rig.see(rig.ada, seen_at_s=np.inf) == []
    assert rig.see(sighting=None) == []
    assert metrics.registry.get_sample_value("depthid_bus_malformed_total", {"kind": "SensorReport"}) == 4
    assert rig.see(rig.ada, frames=15)[-1].identities[0].person_id == "ada-id"
