"""The JSON that programs see: over HTTP, on MQTT, in exports and from `--json` alike."""

from depthid.schemas.access import Token
from depthid.schemas.base import View, utc
from depthid.schemas.history import AuditEntry, Event
from depthid.schemas.live import Heartbeat, Identities, Identity, Sensor, SensorFrame, SensorView, Snapshot, now
from depthid.schemas.people import LastSeen, Person, Sample
from depthid.schemas.places import Count, Named, Occupancy, SensorSummary, Zone, ZoneCount

__all__ = [
    "AuditEntry",
    "Count",
    "Event",
    "Heartbeat",
    "Identities",
    "Identity",
    "LastSeen",
    "Named",
    "Occupancy",
    "Person",
    "Sample",
    "Sensor",
    "SensorFrame",
    "SensorSummary",
    "SensorView",
    "Snapshot",
    "Token",
    "View",
    "Zone",
    "ZoneCount",
    "now",
    "utc",
]
