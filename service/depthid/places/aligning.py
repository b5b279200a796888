"""Placing a sensor by walking through the floor that it shares with another. The footprints stay in memory."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from depthid.domain.errors import ConflictError, InputError, NotFoundError
from depthid.domain.messages import Snapshot, Status
from depthid.domain.plan import Placement
from depthid.places.sensors import SensorEdit, edit_sensor, require_sensor
from depthid.site.alignment import Alignment, Footprints, align
from depthid.store.database import Database
from depthid.store.sensors import read_sensors

MAX_OPEN = 4
ABANDONED_S = 120.0
REFIT_S = 1.0  # fitting takes a good part of a core, however many pages ask


@dataclass(slots=True, eq=False)
class Aligning:
    alignment_id: str
    reference: str
    sensor: str
    footprints: tuple[Footprints, Footprints] = field(default_factory=lambda: (Footprints(), Footprints()))
    began_s: float = field(default_factory=time.monotonic)
    asked_s: float = field(default_factory=time.monotonic)
    _fitted: tuple[float, Alignment | str] | None = None

    def fit(self, max_age_s: float = REFIT_S) -> Alignment | str:
        """The sensor on the reference's floor, or why that cannot be told yet."""
        if self._fitted is None or time.monotonic() - self._fitted[0] >= max_age_s:
            try:
                result: Alignment | str = align(*self.footprints)
            except InputError as error:
                result = str(error)
            self._fitted = (time.monotonic(), result)
        return self._fitted[1]


class Alignments:
    def __init__(self, statuses: Callable[[], Mapping[str, Status]]) -> None:
        self._statuses = statuses
        self._open: dict[str, Aligning] = {}
        self._lock = threading.Lock()

    def start(self, reference: str, sensor: str) -> Aligning:
        """Starting again for the same sensor replaces the earlier attempt, such as that of a reloaded page."""
        if reference == sensor:
            raise InputError("a sensor cannot be aligned with itself; choose another whose view overlaps its own")
        statuses = self._statuses()
        for name in (reference, sensor):
            if name not in statuses:
                raise NotFoundError(f"there is no sensor {name!a}")
            if statuses[name] is not Status.UP:
                raise ConflictError(f"{name} is {statuses[name]}; both sensors must see the walk")
        aligning = Aligning(secrets.token_hex(8), reference, sensor)
        with self._lock:
            others = {key: each for key, each in self._wanted().items() if each.sensor != sensor}
            if len(others) >= MAX_OPEN:
                raise ConflictError(f"{MAX_OPEN} alignments are under way already; finish or cancel one")
            self._open = others | {aligning.alignment_id: aligning}
        return aligning

    def get(self, alignment_id: str) -> Aligning:
        aligning = self._wanted().get(alignment_id)
        if aligning is None:
            raise NotFoundError("this alignment has been finished, cancelled, replaced or abandoned")
        aligning.asked_s = time.monotonic()
        return aligning

    def close(self, aligning: Aligning) -> None:
        with self._lock:
            self._open = {key: each for key, each in self._open.items() if each is not aligning}

    def take(self, snapshot: Snapshot) -> None:
        """A snapshot's time is on the bus's clock, so the sensors' PCs need not agree."""
        with self._lock:
            self._open = self._wanted()
        for aligning in self._open.values():
            for name, footprints in zip((aligning.reference, aligning.sensor), aligning.footprints, strict=True):
                if name == snapshot.sensor:
                    footprints.add(snapshot.seen_at_s, snapshot.identities)

    def _wanted(self) -> dict[str, Aligning]:
        return {key: each for key, each in self._open.items() if each.asked_s > time.monotonic() - ABANDONED_S}


def place_beside(database: Database, actor: str, sensor: str, reference: str, on_its_floor: Placement) -> None:
    """A reference that is not on the plan is put at its origin, unless other sensors are there to be mixed up with."""
    with database.read() as connection:
        require_sensor(connection, sensor)
        anchor = require_sensor(connection, reference)
        placed = [name for name, each in read_sensors(connection).items() if each.placement and name != sensor]
    if anchor.placement_needs_review:
        raise ConflictError(f"{reference} has been knocked; place it again, or say that it is in place, first")
    if anchor.placement is None:
        if placed:
            raise ConflictError(f"{reference} is not on the plan, where {', '.join(placed)} is; place it first")
        edit_sensor(database, actor, reference, SensorEdit(placement=Placement()))
    edit_sensor(database, actor, sensor, SensorEdit(placement=(anchor.placement or Placement()).place(on_its_floor)))
