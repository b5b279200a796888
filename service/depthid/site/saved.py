"""The format of the site's saved state. It holds nothing of anybody's body.

Every field whose name ends in `_s` is a moment, and adding the part's `to_unix` makes it Unix time. Parts are written
at every commit and read once, so the adding is left to the reader.
"""

from typing import Any, TypeAlias

import msgspec

from depthid.domain.events import Event
from depthid.domain.messages import Status
from depthid.domain.plan import Point
from depthid.domain.visits import SavedPart
from depthid.site.itinerary import Itinerary
from depthid.site.zones import Crossing

VERSION = 1


class SavedSensor(msgspec.Struct, tag="sensor"):
    name: str
    announced: Status
    is_confirmed: bool  # it has reported, or failed to, since the service started
    up_at_s: float | None = None


class SavedTrack(msgspec.Struct, tag="track"):
    sensor: str
    number: int
    seen_s: float
    xy_m: Point | None = None
    breaks: int = 0
    is_told_unknown: bool = False


class SavedName(msgspec.Struct, tag="name"):
    sensor: str
    number: int
    person_id: str
    score: float | None


class SavedRulingOut(msgspec.Struct, tag="ruled_out"):
    subject_id: int
    person_id: str


class SavedSubject(msgspec.Struct, tag="subject"):
    subject_id: int
    began_s: float
    lead: SavedTrack
    tracks: list[tuple[str, int]]
    person_id: str | None = None
    is_stranger: bool = False
    is_pinned: bool = False
    named_at_s: float | None = None
    crossings: list[Crossing] = []
    told_zones: list[Event] = []
    on_floor_since_s: float | None = None


class SavedVisit(msgspec.Struct, tag="visit"):
    visit_id: int
    person_id: str | None
    itineraries: list[Itinerary]
    last: Event | None
    is_recorded: bool


Saved: TypeAlias = SavedSensor | SavedTrack | SavedName | SavedRulingOut | SavedSubject | SavedVisit


def pack(saved: Saved, offset_s: float) -> SavedPart:
    fields = {"version": VERSION, "to_unix": offset_s} | msgspec.to_builtins(saved)
    return SavedPart(fields.get("person_id"), msgspec.json.encode(fields))


def unpack(part: SavedPart, offset_s: float) -> Saved | Event:
    """A database of format 2 holds the events that still stood, which have no version."""
    fields = msgspec.json.decode(part.data)
    fields = _shifted(fields, fields.pop("to_unix", 0.0) - offset_s)
    unpacked: Saved | Event = msgspec.convert(fields, Saved if "version" in fields else Event)
    return unpacked


def _shifted(value: Any, offset_s: float, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _shifted(each, offset_s, key) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_shifted(each, offset_s) for each in value]
    return value + offset_s if name.endswith("_s") and value is not None else value
