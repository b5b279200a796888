"""Everything that crosses the bus. People appear by `person_id`, never by name.

The PCs' own clocks may disagree, so `seen_at_s`, `knocked_at_s` and every `until_s` are read from `Bus.now_s`.
"""

import enum
from dataclasses import dataclass, field
from typing import TypeAlias

from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.identity import Gallery, Identity
from depthid.domain.observation import MountingWarning, Patch, Sighting

Points: TypeAlias = tuple[tuple[float, float], ...]  # the corners of a polygon


class Status(enum.StrEnum):
    STARTING = "starting"  # no frame yet
    UP = "up"
    PAUSED = "paused"
    DOWN = "down"


@dataclass(frozen=True, slots=True)
class SensorHealth:
    status: Status
    reason: str | None = None  # why it is down
    fps: float = 0.0
    size_wh_px: tuple[int, int] | None = None
    intrinsics: Intrinsics | None = None
    floor: Floor | None = None
    over_limit: int = 0  # people left out of the latest frame
    knocked_at_s: float | None = None  # a new value is a new knock
    warnings: tuple[MountingWarning, ...] = ()
    reach_xy_m: Points = ()  # the part of its floor that it sees, up to walls and furniture


@dataclass(frozen=True, slots=True, eq=False)
class SensorReport:
    """Capture to identity.

    Sent for every frame with an embedding or a change of tracks, ten times a second while someone is in view, and
    otherwise twice a second.
    """

    sensor: str
    seen_at_s: float  # when the frame reached depthid
    health: SensorHealth
    bundle_id: str  # of the embeddings
    sighting: Sighting | None = None  # None unless the sensor is up


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Identity to API: all tracks of one sensor, so a track that is missing while the sensor is up has ended.

    Sent at once when a track, a decision or the status changes, ten times a second while people move, and otherwise
    twice a second. `identities` is empty, and says nothing about the room, unless the sensor is up.
    """

    sensor: str
    seen_at_s: float
    health: SensorHealth
    identities: tuple[Identity, ...] = ()
    gallery_revision: int | None = None  # None until a gallery has arrived; every track is pending until then
    hidden: tuple[int, ...] = ()  # tracks out of sight, for which a newly started worker has no identity


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    """Identity to API: once a second, and as soon as a new gallery is in use."""

    worker: str  # differs for each start of each worker
    bundle_id: str
    gallery_revision: int | None  # the worker holds nothing of people who are missing from this revision


@dataclass(frozen=True, slots=True, eq=False)
class GalleryUpdate:
    """API to identity; retained. The latest one counts, even if its revision is lower, as after a restore."""

    revision: int
    gallery: Gallery


@dataclass(frozen=True, slots=True)
class SensorControl:
    paused: bool = False
    ignore: tuple[Points, ...] = ()  # x and y as fractions of the frame
    preview_until_s: float = 0.0
    patches_until_s: dict[int, float] = field(default_factory=dict)  # by track


@dataclass(frozen=True, slots=True)
class Control:
    """API to all workers; retained. It is the whole state: a sensor that is missing has the defaults."""

    sensors: dict[str, SensorControl] = field(default_factory=dict)
    last_track: int = 0  # the highest id that the API knows of, on any sensor


@dataclass(frozen=True, slots=True)
class Preview:
    """Capture to API: ten times a second until `preview_until_s`."""

    sensor: str
    seen_at_s: float
    size_wh_px: tuple[int, int]
    depth_jpeg: bytes
    outlines_xy_px: dict[int, tuple[Points, ...]]  # by track: the edges of the mask's parts
    reach_xy_m: Points  # the part of the floor plan that the sensor sees


@dataclass(frozen=True, slots=True, eq=False)
class TrackPatch:
    """Capture to API: each flawless view of one track, at the bundle's rate, until its `patches_until_s`."""

    sensor: str
    track: int
    patch: Patch


Message: TypeAlias = SensorReport | Snapshot | WorkerStatus | GalleryUpdate | Control | Preview | TrackPatch
