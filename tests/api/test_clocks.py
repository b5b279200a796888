"""Two sensor PCs, each with an identity worker, whose clocks disagree with each other and with the API's."""

import time
from contextlib import ExitStack, closing
from datetime import datetime

import pytest

from depthid.bundle.embedder import embed_patches
from depthid.bus.remote import RedisBus
from depthid.domain.messages import GalleryUpdate, SensorHealth, SensorReport, Status
from depthid.domain.observation import Observation, Sighting
from depthid.domain.plan import Placement
from depthid.metrics import Metrics
from depthid.places.sensors import SensorEdit, edit_sensor, expect_sensor
from depthid.workers.identity import IdentityWorker
from tests.api.service import Service
from tests.support.figures import ADA, patches_of, stand
from tests.support.servers import Redis
from tests.support.waiting import wait_for

PLACEMENTS = {"hall": Placement(), "lab": Placement(0, 6, 180)}
CLOCK_ERRORS_S = {"hall": -7, "lab": 12}
WALK_S = 5


@pytest.mark.slow
def test_a_walker_whom_only_one_of_them_can_recognise_is_one_named_visit(tmp_path, bundle, monkeypatch):
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(tmp_path))
        service = Service(tmp_path / "data", bundle, presence={"sensor_timeout_s": 600})
        service.bus = stack.enter_context(closing(RedisBus(redis.url)))
        stack.callback(service.start().stop)
        ada, buses, workers = service.enrol("Ada"), {}, []
        wait_for(lambda: (update := service.retained(GalleryUpdate)) and update.gallery.people)
        for name, placement in PLACEMENTS.items():
            expect_sensor(service.database, name)
            edit_sensor(service.database, "admin", name, SensorEdit(placement=placement))
            wrong_s = time.time() + CLOCK_ERRORS_S[name]
            with monkeypatch.context() as patched:
                patched.setattr("depthid.bus.remote.time.time", lambda wrong_s=wrong_s: wrong_s)
                buses[name] = stack.enter_context(closing(RedisBus(redis.url)))
            workers.append(IdentityWorker(bundle, buses[name], Metrics(), [name]))
        service.hub.notice()

        embeddings = {"hall": embed_patches(bundle, patches_of(stand(ADA, 0.1)))[0], "lab": None}
        began_s = time.time()
        while (walked_s := time.time() - began_s) < WALK_S:
            for name, bus in buses.items():
                at = PLACEMENTS[name].inverse().to_plan((-1.5 + 0.6 * walked_s, 3))
                body = Observation(1, (1, 2, 3, 4), (2, 2), at, 1.6, embedding=embeddings[name])
                sighting = Sighting(1000 + 50 * CLOCK_ERRORS_S[name] + walked_s, (body,))
                bus.publish(SensorReport(name, bus.now_s(), SensorHealth(Status.UP), bundle.id, sighting))
            for worker in workers:
                worker.step()
            time.sleep(0.1)

        assert [each["person_id"] for each in service.get("/v1/identities")["identities"]] == [ada, ada]
        assert service.get("/v1/occupancy")["count"] == 1
        (visit,) = service.get("/v1/visits")["visits"]
        assert datetime.fromisoformat(visit["began"]).timestamp() == pytest.approx(began_s, abs=2)
        assert len(service.history("person.arrived", "person.unknown")) == 1
