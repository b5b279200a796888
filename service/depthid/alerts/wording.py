"""Rules and alerts in sentences. Nothing that is worded is stored, so a name that is changed or erased is so here."""

from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from sqlite3 import Connection
from typing import Self

from depthid.domain.alert import Alert
from depthid.domain.rule import Day, Rule, When
from depthid.history.labels import Labels, read_labels
from depthid.store.alerting import read_time_zone

# A title holds nothing that anyone typed: services put titles into headers and pages without escaping them.
TITLES = {
    When.STRANGER: "A stranger",
    When.ENTERS: "Someone has entered",
    When.LEAVES: "Someone has left",
    When.STAYS: "Someone is staying too long",
    When.NOT_SEEN: "Someone has not been seen",
    When.ON_FLOOR: "Someone is on the floor",
    When.CROWD: "Too many people",
    When.SENSOR_DOWN: "A sensor is down",
}


@dataclass(frozen=True, slots=True)
class Wording:
    labels: Labels
    time_zone: tzinfo | None

    @classmethod
    def read(cls, connection: Connection) -> Self:
        return cls(read_labels(connection), read_time_zone(connection))

    def person(self, person_id: str | None) -> str | None:
        return self.labels.people.get(person_id or "")

    def zone(self, zone_id: int | None) -> str | None:
        return self.labels.zones.get(zone_id or 0)

    def room(self, sensor: str | None) -> str | None:
        return sensor and self.labels.room(sensor)

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, self.time_zone).astimezone(self.time_zone)

    def alert(self, alert: Alert) -> str:
        concern = alert.concern
        name, zone, room = self.person(concern.person_id), self.zone(concern.zone_id), self.room(concern.sensor)
        who, lasted = name or "Someone", duration(alert.time_s - alert.began_s)
        where = f" in {zone} ({room})" if zone and room else f" in {zone or room}" if zone or room else ""
        match alert.when:
            case When.STRANGER:
                return f"A stranger was seen{where}."
            case When.ENTERS:
                return f"{who} entered {zone}." if zone else f"{who} arrived{where}."
            case When.LEAVES:
                return f"{who} left {zone}." if zone else f"{who} left, last seen{where}."
            case When.STAYS:
                return f"{who} has stayed for {lasted}, and is still{where}."
            case When.NOT_SEEN:
                doubt = " A sensor could not see for some of that time." if alert.is_unsure else ""
                hours = f"between {self.local(alert.began_s):%H:%M} and {self.local(alert.time_s):%H:%M}"
                return f"{f'{name} was not' if name else 'Nobody was'} seen{where} {hours}.{doubt}"
            case When.ON_FLOOR if alert.is_unsure:
                return f"{who} went down{where} {lasted} ago, is out of sight, and was not seen to get up."
            case When.ON_FLOOR:
                return f"{who} has been on the floor{where} for {lasted}."
            case When.CROWD:
                return f"{_people(concern.count or 0)} been{where or ' on the site'} for {lasted}."
            case When.SENSOR_DOWN:
                return f"The sensor {concern.sensor} has been down for {lasted}."

    def rule(self, rule: Rule) -> str:
        place = self.zone(rule.zone_id) or self.room(rule.sensor)
        who = self.person(rule.person_id) or (f"Anyone in the group {rule.group}" if rule.group else "Anyone")
        where = f" in {place}" if place else ""
        lasting = f" for {duration(rule.for_s)}" if rule.for_s else ""
        is_anyone = not (rule.person_id or rule.group)
        what = {
            When.STRANGER: f"A stranger is seen{where}",
            When.ENTERS: f"{who} enters {place or 'the site'}",
            When.LEAVES: f"{who} leaves {place or 'the site'}",
            When.STAYS: f"{who} stays{where or ' on the site'}",
            When.NOT_SEEN: f"Nobody is seen{where}" if is_anyone else f"{who} is not seen{where}",
            When.ON_FLOOR: f"{who} is on the floor{where}",
            When.CROWD: f"The number of people{where or ' on the site'} is over {rule.more_than}",
            When.SENSOR_DOWN: f"The sensor {rule.sensor} is down" if rule.sensor else "Any sensor is down",
        }[rule.when]
        start, end, days = rule.schedule.start, rule.schedule.end, rule.schedule.days
        hours = "" if start == end == time(0) else f", between {start:%H:%M} and {end:%H:%M}"
        on_days = "" if days == tuple(Day) else ", on " + ", ".join(day.capitalize() for day in days)
        return f"{what}{lasting}{hours}{on_days}{'' if rule.always else ', while the site is armed'}."


def duration(seconds: float) -> str:
    minutes, whole_s = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "min"), (0 if hours else whole_s, "s")]
    return " ".join(f"{number} {unit}" for number, unit in parts if number) or "a moment"


def _people(count: int) -> str:
    return "1 person has" if count == 1 else f"{count} people have"
