"""Judging what has been committed, and storing the alerts with their deliveries in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from sqlite3 import Connection

from depthid.alerts.sight import was_seen
from depthid.domain.alert import Alert
from depthid.domain.messages import Status
from depthid.site.alerts.findings import EVENT_TYPES
from depthid.site.alerts.judge import judge
from depthid.site.alerts.moment import Household, Moment
from depthid.site.alerts.notes import Notes
from depthid.site.subject import Subject
from depthid.store import alerting, alerts, deliveries, rules
from depthid.store.database import Database
from depthid.store.people import names_by_id
from depthid.store.profiles import read_groups
from depthid.store.rule_evidence import events_between_ids
from depthid.store.zones import list_zones


@dataclass(frozen=True, slots=True)
class Raised:
    alert_id: int
    alert: Alert
    keeps_clip: bool


@dataclass(frozen=True, slots=True)
class _Ruling:
    alerts: list[tuple[Alert, rules.StoredRule]]
    notes: dict[int, Notes]  # by rule, where they have changed
    had_events: bool


class Raiser:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.for_all: Sequence[rules.Recipient] = ()  # get every rule's alerts
        with database.read() as connection:
            self._judged_id = alerting.judged_event_id(connection)

    def step(
        self, now_s: float, last_event_id: int, subjects: Sequence[Subject], statuses: Mapping[str, Status]
    ) -> list[Raised]:
        """`subjects` are as they were when that event was committed. If this raises, nothing has been judged."""
        moment, raised = Moment.of(now_s, subjects, (), statuses), []
        with self._database.read() as connection:
            ruling = self._rule(connection, moment, last_event_id)
        if ruling.alerts or ruling.notes or ruling.had_events:
            with self._database.write() as connection:
                # Again, since a rule or a person may have gone meanwhile.
                raised = self._store(connection, self._rule(connection, moment, last_event_id), now_s)
                alerting.save_judged_event_id(connection, last_event_id)
        self._judged_id = last_event_id
        return raised

    def repeat(self, now_s: float) -> bool:
        """Make the reminders due whose time has come, and say whether there are any."""
        with self._database.read() as connection:
            if not alerts.due_repeats(connection, now_s):
                return False
        with self._database.write() as connection:
            recipients = rules.read_recipients(connection)
            for alert_id, rule_id in alerts.due_repeats(connection, now_s):
                alerts.note_repeat(connection, alert_id, now_s)
                deliveries.make_due(connection, alert_id, [*recipients[rule_id], *self.for_all])
        return True

    def _rule(self, connection: Connection, moment: Moment, last_event_id: int) -> _Ruling:
        enabled = [stored for stored in rules.read_rules(connection).values() if stored.enabled]
        if not enabled:
            return _Ruling([], {}, had_events=False)
        since_s = min(stored.rule.in_force_s for stored in enabled)
        events = events_between_ids(connection, EVENT_TYPES, self._judged_id, last_event_id, since_s)
        enrolled = {None, *names_by_id(connection)}
        there = [each for each in moment.occupants if each.person_id in enrolled]
        moment = replace(moment, occupants=there, events=events)
        household = Household(
            alerting.read_arming(connection).is_armed,
            alerting.read_time_zone(connection),
            read_groups(connection),
            partial(was_seen, connection),
        )
        zone_ids = {None, *(zone.zone_id for zone in list_zones(connection))}
        before, ruling = alerting.read_notes(connection), _Ruling([], {}, had_events=bool(events))
        for stored in enabled:
            if (rule := stored.rule).zone_id in zone_ids:  # nobody leaves a zone by its being removed
                raised, notes = judge(rule, before[rule.rule_id], moment, household)
                ruling.alerts.extend((alert, stored) for alert in raised)
                if notes != before[rule.rule_id]:
                    ruling.notes[rule.rule_id] = notes
        return ruling

    def _store(self, connection: Connection, ruling: _Ruling, now_s: float) -> list[Raised]:
        recipients, raised = rules.read_recipients(connection), []
        for alert, stored in sorted(ruling.alerts, key=lambda pair: pair[0].time_s):
            alert_id = alerts.add_alert(connection, alert, now_s)
            deliveries.make_due(connection, alert_id, [*recipients[stored.rule.rule_id], *self.for_all])
            raised.append(Raised(alert_id, alert, stored.keeps_clip))
        for rule_id, notes in ruling.notes.items():
            alerting.save_notes(connection, rule_id, notes)
        return raised
