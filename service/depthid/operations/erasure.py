"""Erasing a person. The rows go in one transaction; whoever holds the data folder then removes every copy."""

import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from depthid.bundle.manifest import read_manifest
from depthid.bus import BusError
from depthid.domain.errors import InputError
from depthid.domain.messages import WorkerStatus
from depthid.mqtt import MqttError
from depthid.operations.errors import UnfinishedError
from depthid.operations.people import require_person
from depthid.store import audit, erasures
from depthid.store.database import Database
from depthid.store.people import name_key

NOT_COVERED = "Backups, exports, recordings and whatever subscribers have stored are not covered; erase those yourself."
PATIENCE_S = 300.0  # rewriting a large database on a slow disk takes minutes
OBSTACLE_PATIENCE_S = 5.0  # for the service to try again
ROLL_CALL_S = 1.5  # every running worker reports within this time
GONE_S = 10.0  # of silence, after which a worker counts as stopped


def begin(database: Database, actor: str, person_id: str) -> str:
    """Returns the name that the person had."""
    with database.write() as connection:
        person = require_person(connection, person_id)
        erasures.begin_erasure(connection, person_id)
        audit.record(connection, actor, "person.forget", person_id)
    return person.name


def model_warnings(name: str, models: Iterable[Path]) -> list[str]:
    """A network that was trained on someone cannot be made to forget them."""
    warnings = []
    for folder in dict.fromkeys(models):
        try:
            if name_key(name) in map(name_key, read_manifest(folder).trained_on):
                warnings.append(f"The model in {folder} was trained on this person; train it again without them.")
        except InputError as error:
            warnings.append(f"Whether the model was trained on this person could not be checked: {error}")
    return warnings


def attempt(database: Database, person_ids: Collection[str], steps: Iterable[Callable[[], None]]) -> bool:
    """Take every step that can be taken. The erasures end if all succeed; otherwise the reasons are noted."""
    obstacles = []
    for step in steps:
        try:
            step()
        except (InputError, BusError, MqttError) as error:
            obstacles.append(str(error))
    with database.write() as connection:
        if obstacles:
            erasures.note_obstacle(connection, person_ids, "; ".join(obstacles))
        else:
            erasures.end_erasures(connection, person_ids)
    return not obstacles


def wait_until_erased(database: Database, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Raises UnfinishedError, with the obstacle, unless every erasure ends."""
    started_s = time.monotonic()
    while True:
        meanwhile()
        with database.read() as connection:
            unfinished = erasures.unfinished_erasures(connection)
        if not unfinished:
            return
        obstacle = next(filter(None, unfinished.values()), None)
        if time.monotonic() - started_s > (OBSTACLE_PATIENCE_S if obstacle else PATIENCE_S):
            raise UnfinishedError(
                f"the person is no longer enrolled, but the erasure is not finished: {obstacle or 'it is slow'}."
                " A running service keeps trying, and so does `depthid forget` when it is repeated"
            )
        time.sleep(0.05)


class RollCall:
    """Which gallery each running identity worker holds. One thread may `hear` while another asks."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[int | None, float]] = {}
        self._began_s = time.monotonic()

    def hear(self, status: WorkerStatus) -> None:
        self._heard = self._running() | {status.worker: (status.gallery_revision, time.monotonic())}

    def begin_again(self) -> None:
        """While the bus was away, silence meant nothing."""
        self._began_s = time.monotonic()

    def all_hold(self, revision: int | None) -> bool:
        has_listened = time.monotonic() - self._began_s >= ROLL_CALL_S
        return has_listened and all(held == revision for held, _ in self._running().values())

    def _running(self) -> dict[str, tuple[int | None, float]]:
        limit_s = time.monotonic() - GONE_S
        return {worker: heard for worker, heard in self._heard.items() if heard[1] > limit_s}
