"""What both buses promise. A message's type is its topic."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

from depthid.domain.errors import UnreachableError
from depthid.domain.messages import (
    Control,
    GalleryUpdate,
    Message,
    Preview,
    SensorReport,
    Snapshot,
    TrackPatch,
    WorkerStatus,
)

Kind: TypeAlias = type[Message]

# Only the latest of these is kept, and a new subscription starts with it.
RETAINED: tuple[Kind, ...] = (GalleryUpdate, Control)

# How many of the others a reader may fall behind before it loses the oldest.
BACKLOG: dict[Kind, int] = {SensorReport: 500, Snapshot: 1000, WorkerStatus: 100, Preview: 20, TrackPatch: 100}


class BusError(UnreachableError):
    """The bus cannot be reached. The same call works again once it can."""


@dataclass(frozen=True, slots=True)
class Lost:
    """Messages that this reader will never get: trimmed, purged, lost in a restart, or never delivered to the bus."""

    kind: Kind
    count: int


@dataclass(frozen=True, slots=True)
class Malformed:
    """Stands in for an entry that is not a message of its kind."""

    kind: Kind
    error: str


@dataclass(frozen=True, slots=True)
class Emptied:
    """Redis came back without its data: whoever publishes a retained message must do so again."""


Delivery: TypeAlias = Message | Lost | Malformed | Emptied


class Subscription(Protocol):
    """Belongs to one thread."""

    def read(self, timeout_s: float) -> list[Delivery]:
        """Wait for deliveries, which are in order within each kind; [] if none came. May return early.

        Raises BusError only after a short wait, so that a loop needs no back-off of its own.
        """

    def close(self) -> None: ...


class Bus(Protocol):
    """May be shared between threads."""

    def publish(self, message: Message) -> None:
        """Never waits for a reader. Raises BusError."""

    def subscribe(self, *kinds: Kind) -> Subscription:
        """Retained messages, then whatever is published from now on. Works while the bus is unreachable."""

    def purge(self) -> None:
        """Erase all but the retained messages, each of which erased its forerunner. Raises BusError."""

    def now_s(self) -> float:
        """Seconds on a clock that all users of this bus share. Only differences mean anything."""

    def close(self) -> None: ...
