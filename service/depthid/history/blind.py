"""The blind time that bears on a question."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from sqlite3 import Connection

from depthid import schemas
from depthid.domain.geometry import Floor
from depthid.domain.messages import SensorHealth, Status
from depthid.history.labels import Labels, read_labels
from depthid.site.occupancy import may_see
from depthid.store import sensors, zones
from depthid.store.blind import NO_HISTORY, BlindTime, read_blind
from depthid.store.events import recorded_through_s
from depthid.store.history import Search
from depthid.store.times import FOREVER_MS, Window, to_ms


def watching_sensors(
    connection: Connection, chosen: Collection[str] | None, zone_id: int | None
) -> frozenset[str] | None:
    """Those whose blindness bears on a question about these sensors and this zone. None means all."""
    zone = zones.zones_ever_drawn(connection).get(zone_id or 0)
    if zone is None:
        return None if chosen is None else frozenset(chosen)
    if zone.sensor:
        return frozenset([zone.sensor, *(chosen or ())])
    # Mountings are not stored, so a sensor counts if it would see the zone either from a wall or from overhead.
    mountings = [SensorHealth(Status.UP, floor=Floor.from_mounting(2.5, tilt_deg)) for tilt_deg in (0, 90)]
    seeing = [
        name
        for name, sensor in sensors.read_sensors(connection).items()
        if sensor.placement and any(may_see(sensor.placement, health, zone) for health in mountings)
    ]
    return frozenset([*seeing, *(chosen or ())]) if seeing else None


def blind_times(
    connection: Connection, window: Window, watching: Collection[str] | None, is_serving: bool
) -> list[BlindTime]:
    """Newest first. The time before the history begins counts only where the window has a beginning."""
    found = read_blind(connection, window)
    stopped_s = None if is_serving else recorded_through_s(connection)
    if stopped_s is not None and (window.until_s is None or stopped_s < window.until_s):
        found.insert(0, BlindTime(None, "stopped", stopped_s, None))
    return [
        replace(each, began_s=window.since_s or 0) if each.reason == NO_HISTORY else each
        for each in found
        if each.sensor is None or watching is None or each.sensor in watching
        if each.reason != NO_HISTORY or window.since_s is not None
    ]


def blind_for_events(connection: Connection, search: Search, is_serving: bool) -> list[schemas.Blind]:
    watching = watching_sensors(connection, None if search.sensor is None else [search.sensor], search.zone_id)
    times = blind_times(connection, Window(search.since_s, search.until_s), watching, is_serving)
    return describe_blind(times, read_labels(connection))


def blind_spans_ms(times: Iterable[BlindTime], sensor: str | None) -> list[tuple[int, int]]:
    """When this sensor could not see."""
    return [span_ms(each) for each in times if each.sensor in (None, sensor)]


def span_ms(time: BlindTime) -> tuple[int, int]:
    return to_ms(time.began_s), FOREVER_MS if time.ended_s is None else to_ms(time.ended_s)


def describe_blind(times: Iterable[BlindTime], labels: Labels) -> list[schemas.Blind]:
    return [
        schemas.Blind(
            sensor=each.sensor,
            room=each.sensor and labels.room(each.sensor),
            reason=each.reason,
            began=schemas.utc(each.began_s),
            ended=None if each.ended_s is None else schemas.utc(each.ended_s),
        )
        for each in times
    ]
