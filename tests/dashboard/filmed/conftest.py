"""Ada and Bo are enrolled.

The sensor `hall` plays a loop in which a stranger walks a square, and Ada joins them for a while.
"""

from itertools import pairwise

import pytest

from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from depthid.store.database import Database
from tests.dashboard.steps import PREFIX
from tests.support.figures import ADA, BO, STRANGER, nobody, patches_of, save_recording, stand, together, walk
from tests.support.processes import Depthid
from tests.support.stand_in import make_stand_in

FPS = 8
ADA_AT = (-0.9, 3.0)
SQUARE = [(0.3, 4.0), (0.3, 2.9), (1.4, 2.9), (1.4, 4.0), (0.3, 4.0)]


@pytest.fixture(scope="package")
def service(tmp_path_factory):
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
    }
    with Depthid(folder, "serve", "--data", folder / "data", "--model", bundle.folder, env=env) as service:
        yield service


@pytest.fixture(autouse=True)
def _tidy_up(service):
    """Leaves the service as the next test expects it, even after a failure."""
    yield
    service.start()
    service.http.patch("/v1/sensors/hall", json={"paused": False}).raise_for_status()
