"""What the hub's threads hand to one another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from depthid.domain.events import Event
from depthid.domain.messages import SensorHealth, Status
from depthid.domain.visits import SavedPart, Visit
from depthid.domain.zone import Zone
from depthid.history.labels import Labels
from depthid.site import Subject
from depthid.store.corrections import Correction, TrackKey
from depthid.store.sensors import StoredSensor


@dataclass(frozen=True, slots=True)
class Catalogue:
    """What the database said when it was last asked."""

    gallery_revision: int | None = None
    labels: Labels = field(default_factory=Labels)
    sensors: Mapping[str, StoredSensor] = field(default_factory=dict)
    zones: Sequence[Zone] = ()

    @property
    def names(self) -> Mapping[str, str]:
        """By `person_id`."""
        return self.labels.people


@dataclass(frozen=True, slots=True)
class SensorState:
    stored: StoredSensor
    health: SensorHealth
    last_frame_s: float | None  # Unix time


@dataclass(frozen=True, slots=True)
class Applied:
    """A correction that the site has been given."""

    correction: Correction
    tracks: Sequence[TrackKey]  # all that it reached; none if the visit was over


@dataclass(slots=True)
class News:
    """What is still to be recorded and sent, all as of one moment and in Unix time."""

    events: list[Event] = field(default_factory=list)
    corrections: dict[int, Applied] = field(default_factory=dict)  # by id
    needs_snapshot: bool = False  # a renaming, an erasure or a correction, which events do not tell in full
    visits: Sequence[Visit] = ()
    dropped_visit_ids: Sequence[int] = ()
    standing: Sequence[SavedPart] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)
    new_sensors: Collection[str] = ()  # the database may lack them
    subjects: Sequence[Subject] = ()
