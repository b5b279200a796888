"""Ada and Bo are enrolled.

The sensor `hall` plays a loop in which a stranger walks a square, and Ada joins them for a while.
"""

import sys
from itertools import pairwise

import pytest

from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from depthid.store.database import Database
from tests.dashboard.steps import PREFIX, ROOT
from tests.support.figures import ADA, BO, STRANGER, nobody, patches_of, save_recording, stand, together, walk
from tests.support.processes import Depthid
from tests.support.servers import Server
from tests.support.stand_in import make_stand_in
from tests.support.waiting import free_port

FPS = 8
ADA_AT = (-0.9, 3.0)
SQUARE = [(0.3, 4.0), (0.3, 2.9), (1.4, 2.9), (1.4, 4.0), (0.3, 4.0)]


@pytest.fixture(scope="package")
def examples(tmp_path_factory):
    """The examples folder, served on an origin of its own."""
    port = free_port()
    command = [sys.executable, "-m", "http.server", port, "--bind", "127.0.0.1", "--directory", ROOT / "examples"]
    with Server(command, tmp_path_factory.mktemp("examples") / "http.log", port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="package")
def service(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("dashboard")
    bundle = make_stand_in(folder / "model")
    with Database(folder / "data") as database:
        for name, figure in (("Ada", ADA), ("Bo", BO)):
            enrol(database, bundle, name, [Sample(patches_of(stand(figure, at=ADA_AT)))])
    square = [moment for side in pairwise(SQUARE) for moment in walk(STRANGER, *side, seconds=2.5, fps=FPS)]
    script = together(square, nobody(1, FPS) + stand(ADA, 7, ADA_AT, FPS))
    hall = {"source": save_recording(folder / "hall.npz", script), "loop": True, "segmented": True, "fps": FPS}
    env = {f"DEPTHID_SENSORS__HALL__{key.upper()}": str(value) for key, value in hall.items()} | {
        "DEPTHID_SENSORS__HALL__HEIGHT_M": "1",
        "DEPTHID_SENSORS__HALL__TILT_DEG": "0",
        "DEPTHID_API__PATH_PREFIX": PREFIX,
        "DEPTHID_API__ALLOWED_ORIGINS": examples,
    }
    with Depthid(folder, "serve", "--data", folder / "data", "--model", bundle.folder, env=env) as service:
        yield service


@pytest.fixture(autouse=True)
def _tidy_up(service):
    """Leaves the service as the next test expects it, even after a failure."""
    names = {person["person_id"]: person["name"] for person in service.get("/v1/people")["people"]}
    yield
    service.start()
    service.http.patch("/v1/sensors/hall", json={"paused": False, "ignored": []}).raise_for_status()
    for zone in service.get("/v1/zones")["zones"]:
        service.http.delete(f"/v1/zones/{zone['zone_id']}").raise_for_status()
    for person in service.get("/v1/people")["people"]:
        address, name = f"/v1/people/{person['person_id']}", names.get(person["person_id"])
        (service.http.patch(address, json={"name": name}) if name else service.http.delete(address)).raise_for_status()
