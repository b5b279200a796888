"""The JSON that programs see: over HTTP, on MQTT, in exports and from `--json` alike."""

from depthid.schemas.access import Token
from depthid.schemas.base import ResponseModel, utc
from depthid.schemas.history import AuditEntry, Event
from depthid.schemas.live import (
    Heartbeat,
    Identities,
    Identity,
    Sensor,
    SensorFrame,
    SensorView,
    SiteSubject,
    Snapshot,
    SubjectsNow,
    now,
)
from depthid.schemas.people import LastSeen, Person, Sample
from depthid.schemas.places import Count, Named, Occupancy, RoomCount, SensorSummary, Zone, ZoneCount
from depthid.schemas.visits import Blind, Totals, Visit, Visits

__all__ = [
    "AuditEntry",
    "Blind",
    "Count",
    "Event",
    "Heartbeat",
    "Identities",
    "Identity",
    "LastSeen",
    "Named",
    "Occupancy",
    "Person",
    "ResponseModel",
    "RoomCount",
    "Sample",
    "Sensor",
    "SensorFrame",
    "SensorSummary",
    "SensorView",
    "SiteSubject",
    "Snapshot",
    "SubjectsNow",
    "Token",
    "Totals",
    "Visit",
    "Visits",
    "Zone",
    "ZoneCount",
    "now",
    "utc",
]
