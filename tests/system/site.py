"""A small site for real processes to run on."""

import math
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from depthid.store.database import Database
from tests.support.figures import ADA, BO, STRANGER, nobody, patches_of, save_recording, stand, together, walk
from tests.support.processes import Depthid
from tests.support.servers import Redis
from tests.support.stand_in import make_stand_in

SPOT = (-0.6, 2.8)


def _visit(figure, x_m, y_m):
    """They walk out of view, because someone who vanishes on the spot keeps their track."""
    return stand(figure, 2, at=(x_m, y_m)) + walk(figure, (x_m, y_m), (math.copysign(2.6, x_m), y_m), 1.5)


@dataclass(frozen=True)
class Parts:
    redis: Redis
    api: Depthid
    identity: Depthid
    capture: Depthid


class Site:
    """Ada and Bo are enrolled. In the looping recording of the hall, Ada and a stranger come and go."""

    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.bundle = make_stand_in(folder / "model")
        self.env = {"DEPTHID_MODEL": str(self.bundle.folder), "DEPTHID_DATA": str(self.data)}
        script = together(_visit(ADA, *SPOT), _visit(STRANGER, 0.8, 2.8)) + nobody(0.5)
        recording = save_recording(folder / "hall.npz", script)
        self.source_flags = "--source", recording, "--sensor", "hall", "--loop", "--segmented", "--fps", 15
        self.enrol("Ada", ADA)
        self.enrol("Bo", BO)

    def enrol(self, name, figure):
        with Database(self.data) as database:
            enrol(database, self.bundle, name, [Sample(patches_of(stand(figure, at=SPOT)))])

    @contextmanager
    def in_parts(self):
        """Redis and the three processes, once they name Ada."""
        with ExitStack() as stack:
            redis = stack.enter_context(Redis(self.folder))
            env = self.env | {"DEPTHID_REDIS__URL": redis.url, "DEPTHID_PRESENCE__SENSOR_TIMEOUT_S": "2"}
            commands = ["api"], ["identity"], ["capture", *self.source_flags]
            parts = Parts(redis, *(stack.enter_context(Depthid(self.folder, *each, env=env)) for each in commands))
            parts.api.wait_for_name("Ada")
            yield parts
