"""Whether a rule has held for its time. What must be remembered goes in and comes out as notes, to be stored."""

import math
from collections.abc import Iterator
from dataclasses import replace

from depthid.domain.alert import Alert, AlertConcern
from depthid.domain.events import EventType
from depthid.domain.messages import Status
from depthid.domain.observation import Posture
from depthid.domain.plan import Point
from depthid.domain.rule import Rule, When
from depthid.site.alerts import hours
from depthid.site.alerts.bridging import LOST, REGAIN_S, bridged
from depthid.site.alerts.findings import Finding, falls, find, subject_key
from depthid.site.alerts.moment import Household, Moment, Occupant
from depthid.site.alerts.notes import Note, Notes

LINGER_S = 15.0  # what has been raised and comes back within this time is the same matter
SAME_SPOT_M = 1.0
CLOCK_SLIP_S = 5.0  # a time further ahead than this shows that the clock has been set back

_QUIET = "quiet "
_PERIOD = "period"


def judge(rule: Rule, notes: Notes, moment: Moment, household: Household) -> tuple[list[Alert], dict[str, Note]]:
    """The alerts that are new, and the notes for the next moment."""
    hearing = _Hearing(rule, notes, moment, household)
    if rule.when is When.NOT_SEEN:
        hearing.call_the_roll()
    else:
        hearing.weigh_findings()
    return hearing.alerts, hearing.notes


def turning_points_s(rule: Rule, notes: Notes) -> Iterator[float]:
    """The times at which the verdict may change though nothing happens, apart from the rule's hours."""
    for key, note in notes.items():
        if key.startswith(_QUIET):
            yield note.since_s + rule.quiet_s
        elif key.startswith(LOST):
            yield note.since_s + REGAIN_S
        elif not note.is_raised:
            yield note.since_s + rule.for_s


class _Hearing:
    def __init__(self, rule: Rule, notes: Notes, moment: Moment, household: Household) -> None:
        now_s = moment.now_s
        if rule.in_force_s > now_s + CLOCK_SLIP_S:
            rule = replace(rule, in_force_s=now_s - CLOCK_SLIP_S)
        self._rule, self._moment, self._household = rule, moment, household
        self.alerts: list[Alert] = []
        self.notes = {
            key: replace(note, since_s=now_s) if note.since_s > now_s + CLOCK_SLIP_S else note
            for key, note in notes.items()
        }

    def call_the_roll(self) -> None:
        """Once for each period, when it has ended, and so also late if the service was not running then."""
        rule, household, now_s = self._rule, self._household, self._moment.now_s
        called_s = max(rule.in_force_s, self.notes[_PERIOD].since_s if _PERIOD in self.notes else 0)
        period = hours.latest_over(rule.schedule, household.time_zone, now_s)
        if period is None or period[1] <= called_s:
            return
        self.notes[_PERIOD] = Note(period[1], AlertConcern(), is_raised=True)
        for person_id in household.meant_by(rule) if household.is_armed or rule.always else ():
            if not (was_seen := household.was_seen(rule, person_id, *period)):
                concern = AlertConcern(person_id, sensor=rule.sensor, zone_id=rule.zone_id)
                self.alerts.append(Alert(rule.rule_id, rule.when, period[1], period[0], concern, was_seen is None))

    def weigh_findings(self) -> None:
        rule, now_s = self._rule, self._moment.now_s
        findings = self._find()
        holding = {finding.key for finding in findings if finding.at_s is None}
        if rule.when is When.ON_FLOOR:
            self._follow_the_fallen(holding)
            self._note_missed_falls()
        elif rule.when is When.STRANGER:
            holding |= self._strangers_not_seen_to_go()
        for finding in findings:
            if finding.at_s is None or finding.at_s >= rule.in_force_s:
                self._weigh(finding)
        for key, note in list(self.notes.items()):
            if key.startswith(_QUIET):
                if now_s >= note.since_s + rule.quiet_s:
                    del self.notes[key]
            elif key not in holding and not key.startswith(LOST):
                self._let_lapse(key, note)

    def _strangers_not_seen_to_go(self) -> set[str]:
        """One who has been raised stays the same matter until they are named, seen elsewhere or given up."""
        there = (each for each in self._moment.occupants if each.there_since_s(self._rule) is not None)
        subjects = (*self._moment.out_of_sight, *(each.subject for each in there if each.person_id is None))
        return {key for key in map(subject_key, subjects) if key in self.notes and self.notes[key].is_raised}

    def _find(self) -> list[Finding]:
        rule, moment = self._rule, self._moment
        if rule.when in (When.ENTERS, When.LEAVES) and rule.zone_id is not None:
            moment = replace(moment, events=list(bridged(rule.zone_id, moment, self.notes)))
        findings = list(find(rule, moment, self._household))
        if rule.when is When.ON_FLOOR and (rule.person_id or rule.group):
            # Whoever went down under a name is still meant, if they lose it on the floor.
            nameless = [each for each in moment.occupants if each.person_id is None and self._had_fallen(each)]
            anyone = replace(rule, person_id=None, group=None)
            findings += find(anyone, replace(moment, occupants=nameless), self._household)
        return findings

    def _had_fallen(self, occupant: Occupant) -> bool:
        in_view = {each.subject for each in self._moment.occupants}
        lost = (note for note in self.notes.values() if note.concern.subject not in in_view)
        return subject_key(occupant.subject) in self.notes or any(_is_same_body(occupant, note) for note in lost)

    def _weigh(self, finding: Finding) -> None:
        at_s = self._moment.now_s if finding.at_s is None else finding.at_s
        since_s = at_s if finding.since_s is None else finding.since_s
        note = self.notes.get(finding.key)
        if note is None or _is_another_matter(note, finding, at_s):
            if not finding.is_current and self._rule.when is When.SENSOR_DOWN:
                return  # it is only starting
            note = Note(since_s, finding.concern)
        elif since_s < note.since_s - 1:  # a visit turns out to have begun earlier
            note = replace(note, since_s=since_s)
        note = replace(note, concern=finding.concern, lapsed_s=None, floor_xy_m=_roughly(finding.floor_xy_m))
        if finding.is_current:
            note = self._raise_if_due(note, at_s)
        if finding.key:
            self.notes[finding.key] = note

    def _raise_if_due(self, note: Note, at_s: float, is_unsure: bool = False) -> Note:
        rule, household, concern = self._rule, self._household, note.concern
        if note.is_raised or at_s < note.since_s + rule.for_s or not (household.is_armed or rule.always):
            return note
        quiet_key = _QUIET + ((concern.sensor if rule.when is When.SENSOR_DOWN else concern.person_id) or "")
        if quiet_key in self.notes and at_s < self.notes[quiet_key].since_s + rule.quiet_s:
            return note
        if not hours.covers(rule.schedule, household.time_zone, at_s):
            return note
        self.alerts.append(Alert(rule.rule_id, rule.when, at_s, note.since_s, concern, is_unsure))
        if rule.quiet_s:
            self.notes[quiet_key] = Note(at_s, AlertConcern(concern.person_id))
        return replace(note, is_raised=True)

    def _let_lapse(self, key: str, note: Note) -> None:
        rule, now_s = self._rule, self._moment.now_s
        if rule.when is When.ON_FLOOR and not note.is_raised:
            # Nobody saw them get up, and whoever falls behind a sofa is soon out of sight.
            self.notes[key] = note = self._raise_if_due(note, now_s, is_unsure=True)
            if not note.is_raised and now_s < note.since_s + rule.for_s + rule.quiet_s:
                return
        if not note.is_raised or (note.lapsed_s is not None and now_s > note.lapsed_s + LINGER_S):
            del self.notes[key]
        elif note.lapsed_s is None:
            self.notes[key] = replace(note, lapsed_s=now_s)

    def _note_missed_falls(self) -> None:
        """A crash can part the commit of a fall from its hearing, and by the next start the track may have ended."""
        moment = self._moment
        known = {*self.notes, *(subject_key(each.subject) for each in moment.occupants)}
        for fall in falls(self._rule, moment.events, self._household):
            if fall.key not in known and moment.statuses.get(fall.concern.sensor or "") is not Status.PAUSED:
                self._weigh(fall)

    def _follow_the_fallen(self, holding: set[str]) -> None:
        """Drop the notes of those who are up again, and pass on those whose body has become another subject."""
        moment = self._moment
        got_up = {event.subject for event in moment.events if event.type is EventType.PERSON_GOT_UP}
        in_view = {each.subject for each in moment.occupants}
        for key, note in list(self.notes.items()):
            concern = note.concern
            if key.startswith(_QUIET) or (key in holding and concern.subject not in got_up):
                continue
            is_paused = moment.statuses.get(concern.sensor or "") is Status.PAUSED
            if concern.subject in got_up | in_view or is_paused:
                del self.notes[key]
            elif heir := next((each for each in moment.occupants if _is_same_body(each, note)), None):
                del self.notes[key]
                if subject_key(heir.subject) in holding:
                    self.notes.setdefault(subject_key(heir.subject), replace(note, lapsed_s=None))


def _is_another_matter(note: Note, finding: Finding, at_s: float) -> bool:
    if note.lapsed_s is None:
        return False
    return at_s > note.lapsed_s + LINGER_S or (finding.since_s is not None and finding.since_s >= note.lapsed_s)


def _is_same_body(occupant: Occupant, note: Note) -> bool:
    if occupant.on_floor_since_s is None and occupant.posture in (None, Posture.ON_FLOOR):
        return False  # it cannot be said yet whether this one is down
    if occupant.person_id and note.concern.person_id:
        return occupant.person_id == note.concern.person_id
    if occupant.room_since_s < note.since_s:
        return False  # a room-mate who walks past
    if occupant.sensor != note.concern.sensor or occupant.floor_xy_m is None or note.floor_xy_m is None:
        return False
    return math.dist(occupant.floor_xy_m, note.floor_xy_m) < SAME_SPOT_M


def _roughly(xy_m: Point | None) -> Point | None:
    """A note that changes is written to the disk."""
    return xy_m and (round(xy_m[0] * 4) / 4, round(xy_m[1] * 4) / 4)
