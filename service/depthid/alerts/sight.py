"""Which sensors a rule rests on, and when they could not see."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from sqlite3 import Connection

from depthid.domain.messages import Status
from depthid.domain.rule import Rule, When
from depthid.domain.zone import Zone
from depthid.store.blind import read_blind
from depthid.store.profiles import read_groups
from depthid.store.samples import list_samples
from depthid.store.sensors import read_sensors
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch, search_visits
from depthid.store.zones import list_zones

TRIFLE_S = 60.0  # blind time that cannot well have hidden someone's whole visit


@dataclass(frozen=True, slots=True)
class Sight:
    """What the service can see just now."""

    statuses: Mapping[str, Status]
    floorless: Collection[str] = ()  # sensors that are up, but have found no floor
    watchers: Callable[[Zone], Collection[str]] | None = (
        None  # without it, any placed sensor may see a zone of the plan
    )
    trouble: str | None = None  # what keeps every rule from being judged


def why_unjudged(connection: Connection, rule: Rule, sight: Sight) -> str | None:
    if sight.trouble:
        return sight.trouble
    if rule.zone_id is not None and _zone(connection, rule) is None:
        return "Its zone has been removed."
    if rule.sensor is not None and rule.sensor not in sight.statuses:
        return f"The sensor {rule.sensor} is not expected any more."
    if rule.group is not None and rule.group not in read_groups(connection).values():
        return f"Nobody is in the group {rule.group}."
    if rule.person_id is not None and not list_samples(connection, rule.person_id):
        return "The person has no samples, and so cannot be named."
    sensors = _sensors(connection, rule, sight.watchers)
    statuses = {name: status for name, status in sight.statuses.items() if sensors is None or name in sensors}
    if not statuses:
        return "No sensor has reported yet." if sensors is None else "No sensor sees its zone."
    if rule.when is When.SENSOR_DOWN:
        return None
    blind = [f"The sensor {name} is {status}." for name, status in sorted(statuses.items()) if status is not Status.UP]
    if rule.when is When.ON_FLOOR:
        blind += [f"The sensor {name} has found no floor." for name in sorted(statuses) if name in sight.floorless]
    return " ".join(blind) or None


def was_seen(connection: Connection, rule: Rule, person_id: str | None, since_s: float, until_s: float) -> bool | None:
    """None for no, if they may have been missed."""
    sensors = None if rule.sensor is None else frozenset([rule.sensor])
    search = VisitSearch(Window(since_s, until_s), person_id, sensors=sensors, zone_id=rule.zone_id)
    # A visit stays open while its sensor is down, but is no sighting then.
    if any(row["seen_ms"] >= 1000 * since_s for row in search_visits(connection, search, limit=50)):
        return True
    return None if blind_seconds(connection, rule, since_s, until_s) > TRIFLE_S else False


def blind_seconds(connection: Connection, rule: Rule, since_s: float, until_s: float) -> float:
    sensors, total_s, counted_s = _sensors(connection, rule), 0.0, since_s
    for blind in reversed(read_blind(connection, Window(since_s, until_s))):
        if sensors is None or blind.sensor is None or blind.sensor in sensors:
            ended_s = min(blind.ended_s or until_s, until_s)
            total_s += max(0.0, ended_s - max(blind.began_s, counted_s))
            counted_s = max(counted_s, ended_s)
    return total_s


def _zone(connection: Connection, rule: Rule) -> Zone | None:
    return next((zone for zone in list_zones(connection) if zone.zone_id == rule.zone_id), None)


def _sensors(
    connection: Connection, rule: Rule, watchers: Callable[[Zone], Collection[str]] | None = None
) -> Collection[str] | None:
    """None for all of them."""
    if zone := _zone(connection, rule):
        if zone.sensor is not None:
            return [zone.sensor]
        return (
            watchers(zone) if watchers else [name for name, each in read_sensors(connection).items() if each.placement]
        )
    return None if rule.sensor is None else [rule.sensor]
