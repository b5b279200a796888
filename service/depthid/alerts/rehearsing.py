"""Trying a rule on the last week."""

import time
from functools import partial
from sqlite3 import Connection

from depthid.alerts.sight import blind_seconds, was_seen
from depthid.alerts.wording import Wording
from depthid.domain.messages import Status
from depthid.domain.rule import Rule, When
from depthid.schemas.base import utc
from depthid.schemas.rules import Rehearsal, WouldHaveRaised
from depthid.site.alerts.hours import WEEK_S
from depthid.site.alerts.moment import Household
from depthid.site.alerts.replay import EVENT_TYPES, replay
from depthid.store.blind import NO_HISTORY, read_blind
from depthid.store.profiles import read_groups
from depthid.store.rule_evidence import latest_events, latest_visits
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch

MAX_VISITS = 20_000  # a busier site is tried on less than a week
MAX_EVENTS = 100_000
MAX_SHOWN = 200


def rehearse(connection: Connection, rule: Rule) -> Rehearsal:
    """As if the site had been armed throughout, with today's groups."""
    until_s = time.time()
    since_s = until_s - WEEK_S
    blind = read_blind(connection, Window(since_s))
    since_s = max([since_s, *(each.ended_s or until_s for each in blind if each.reason == NO_HISTORY)])
    visits, events = [], []
    if rule.when not in (When.NOT_SEEN, When.SENSOR_DOWN):
        visits = latest_visits(connection, VisitSearch(Window(since_s)), MAX_VISITS)
        first_s = min([since_s, *(visit.began_s for visit in visits)])
        events = latest_events(connection, EVENT_TYPES, first_s, MAX_EVENTS)
        if len(visits) == MAX_VISITS:
            since_s = max(since_s, visits[-1].began_s)
        if len(events) == MAX_EVENTS:
            since_s = max(since_s, events[0].time_s)
    outages = [
        (each.sensor, each.began_s, each.ended_s or until_s + 1)
        for each in blind
        if each.sensor and each.reason == Status.DOWN
    ]
    wording = Wording.read(connection)
    household = Household(True, wording.time_zone, read_groups(connection), partial(was_seen, connection))
    alerts = replay(rule, household, (since_s, until_s), visits, events, outages)
    shown = [
        WouldHaveRaised(
            time=utc(alert.time_s),
            text=wording.alert(alert),
            person=wording.person(alert.concern.person_id),
            person_id=alert.concern.person_id,
            sensor=alert.concern.sensor,
            zone=wording.zone(alert.concern.zone_id),
        )
        for alert in alerts[::-1][:MAX_SHOWN]
    ]
    blind_s = round(blind_seconds(connection, rule, since_s, until_s), 1)
    return Rehearsal(since=utc(since_s), until=utc(until_s), count=len(alerts), alerts=shown, blind_seconds=blind_s)
