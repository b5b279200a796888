"""What each kind of rule takes, and a rule's way from what was typed to what is stored, and back."""

from dataclasses import dataclass
from datetime import time
from sqlite3 import Connection
from typing import Any

from depthid.alerts.groups import spell_group
from depthid.domain.errors import InputError
from depthid.domain.rule import Day, Rule, WeeklySchedule, When
from depthid.schemas.rules import Hours, RuleChange
from depthid.store.people import clean_name, get_person
from depthid.store.rules import StoredRule
from depthid.store.sensors import read_sensors
from depthid.store.zones import list_zones

REPEAT_S = 300.0
MIN_REPEAT_S = 10.0

_WHO, _WHERE = ("person_id", "group"), ("zone_id", "sensor")


@dataclass(frozen=True, slots=True)
class Kind:
    takes: tuple[str, ...]
    needs: str | None = None
    for_s: float = 0
    quiet_s: float = 60
    always: bool = False  # disarming is about intruders, and must not silence a call for help


KINDS = {
    When.STRANGER: Kind((*_WHERE, "for_s", "clip")),
    When.ENTERS: Kind((*_WHO, "zone_id", "clip")),
    When.LEAVES: Kind((*_WHO, "zone_id", "clip")),
    When.STAYS: Kind((*_WHO, *_WHERE, "for_s", "clip"), needs="for_s"),
    When.NOT_SEEN: Kind((*_WHO, *_WHERE), needs="hours", always=True),
    When.ON_FLOOR: Kind((*_WHO, *_WHERE, "for_s", "clip"), for_s=10, quiet_s=0, always=True),
    When.CROWD: Kind((*_WHERE, "for_s", "more_than", "clip"), needs="more_than", for_s=2),
    When.SENSOR_DOWN: Kind(("sensor", "for_s"), for_s=30, always=True),
}
_PARTICULAR = frozenset(field for kind in KINDS.values() for field in kind.takes)


def settle(connection: Connection, change: RuleChange, before: StoredRule | None = None) -> StoredRule:
    """The rule after the change, with defaults filled in. Raises InputError."""
    given = _merged(change, before)
    if given.name is None or given.when is None:
        raise InputError("a rule needs a name, and `when`")
    kind = KINDS[given.when]
    _check_fields(given, kind)
    _check_references(connection, change)
    hours = given.hours or Hours()
    days = tuple(day for day in Day if day in (given.days or Day))
    if hours.start == "24:00" and days != tuple(Day):
        raise InputError("hours that start at 24:00 begin on the next day; write 00:00, and name that day")
    rule = Rule(
        before.rule.rule_id if before else 0,
        given.when,
        given.person_id,
        None if given.group is None else spell_group(connection, given.group),
        given.zone_id,
        given.sensor,
        kind.for_s if given.for_s is None else given.for_s,
        given.more_than or 0,
        WeeklySchedule(days, _clock(hours.start), _clock(hours.end)),
        kind.quiet_s if given.quiet_s is None else given.quiet_s,
        kind.always if given.always is None else given.always,
        before.rule.in_force_s if before else 0.0,
    )
    repeat_s = REPEAT_S if given.repeat_s is None else given.repeat_s
    return StoredRule(rule, clean_name(given.name), given.enabled is not False, repeat_s, bool(given.clip))


def fields_of(stored: StoredRule) -> dict[str, Any]:
    """As they would be typed."""
    rule, schedule, takes = stored.rule, stored.rule.schedule, KINDS[stored.rule.when].takes
    has_hours = schedule.start != time(0) or schedule.end != time(0) or rule.when is When.NOT_SEEN
    same = ("when", *_WHO, *_WHERE, "quiet_s", "always")
    return {field: getattr(rule, field) for field in same} | {
        "name": stored.name,
        "enabled": stored.enabled,
        "for_s": rule.for_s if "for_s" in takes else None,
        "more_than": rule.more_than if "more_than" in takes else None,
        "days": list(schedule.days),
        "hours": Hours(start=f"{schedule.start:%H:%M}", end=f"{schedule.end:%H:%M}") if has_hours else None,
        "repeat_s": stored.repeat_s,
        "clip": stored.keeps_clip,
    }


def _merged(change: RuleChange, before: StoredRule | None) -> RuleChange:
    kept = fields_of(before) if before else {}
    if before and change.when not in (None, before.rule.when):
        dropped = _PARTICULAR - set(KINDS[change.when].takes) | {"for_s", "quiet_s", "always"}
        kept = {field: value for field, value in kept.items() if field not in dropped}
    for pair in (_WHO, _WHERE):  # either takes the other's place
        if any(getattr(change, field) is not None for field in pair):
            kept |= dict.fromkeys(pair)
    return RuleChange.model_construct(**kept | {field: getattr(change, field) for field in change.model_fields_set})


def _check_fields(given: RuleChange, kind: Kind) -> None:
    for field in sorted(_PARTICULAR - set(kind.takes)):
        if getattr(given, field):
            raise InputError(f"a rule for `{given.when}` takes no `{field}`")
    if kind.needs and getattr(given, kind.needs) is None:
        raise InputError(f"a rule for `{given.when}` needs `{kind.needs}`")
    for first, second in (_WHO, _WHERE):
        if getattr(given, first) is not None and getattr(given, second) is not None:
            raise InputError(f"a rule takes `{first}` or `{second}`, not both")
    if given.when in (When.ENTERS, When.LEAVES) and not (given.zone_id or given.person_id or given.group):
        raise InputError(f"a rule for `{given.when}` needs a zone or, to be about the whole site, a person or a group")
    if given.when is When.CROWD and given.clip and not given.sensor:
        raise InputError("a clip of a crowd needs `sensor`, to say whose view is kept")
    if given.repeat_s and given.repeat_s < MIN_REPEAT_S:
        raise InputError(f"`repeat_s` is at least {MIN_REPEAT_S:g}, or 0 for no reminders")


def _check_references(connection: Connection, change: RuleChange) -> None:
    """Only new ones, so that a rule whose zone has gone can still be turned off."""
    if change.person_id is not None and get_person(connection, change.person_id) is None:
        raise InputError("nobody is enrolled with this `person_id`")
    if change.zone_id is not None and change.zone_id not in (zone.zone_id for zone in list_zones(connection)):
        raise InputError(f"there is no zone {change.zone_id}")
    if change.sensor is not None and change.sensor not in read_sensors(connection):
        raise InputError(f"there is no sensor {change.sensor!a}")


def _clock(text: str) -> time:
    hour, minute = map(int, text.split(":"))
    return time(hour % 24, minute)
