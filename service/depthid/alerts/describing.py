"""Rules and alerts as JSON shows them, and as a notification tells them."""

import time
from collections.abc import Sequence
from sqlite3 import Connection

from depthid.alerts.notifying import Notification
from depthid.alerts.sight import Sight, why_unjudged
from depthid.alerts.terms import fields_of
from depthid.alerts.wording import TITLES, Wording
from depthid.schemas.alerts import AlertingState, AlertNotice, AlertView, AlertWithPath, Delivery, PathPoint
from depthid.schemas.base import utc
from depthid.schemas.rules import Notified, RuleView
from depthid.store import alerting, alerts, deliveries, rules
from depthid.store.alert_traces import read_path


def describe_rules(connection: Connection, sight: Sight) -> dict[int, RuleView]:
    wording, recipients = Wording.read(connection), rules.read_recipients(connection)
    return {
        rule_id: RuleView(
            **fields_of(stored),
            id=rule_id,
            description=wording.rule(stored.rule),
            person=wording.person(stored.rule.person_id),
            zone=wording.zone(stored.rule.zone_id),
            notify=[Notified(id=each.recipient_id, service=each.service) for each in recipients[rule_id]],
            cannot_judge=why_unjudged(connection, stored.rule, sight) if stored.enabled else None,
        )
        for rule_id, stored in rules.read_rules(connection).items()
    }


def describe_state(connection: Connection, sight: Sight) -> AlertingState:
    arming, zone = alerting.read_arming(connection), alerting.read_time_zone(connection)
    enabled = [stored.rule for stored in rules.read_rules(connection).values() if stored.enabled]
    return AlertingState(
        armed=arming.is_armed,
        changed_at=utc(arming.changed_s) if arming.changed_s else None,
        changed_by=arming.changed_by,
        time_zone=zone.key if zone else None,
        local_time=utc(int(time.time())).astimezone(zone),
        open=alerts.count_open(connection),
        undelivered=deliveries.count_failing(connection),
        unjudged=sum(why_unjudged(connection, rule, sight) is not None for rule in enabled),
    )


def describe_alerts(connection: Connection, found: Sequence[alerts.StoredAlert]) -> list[AlertView]:
    wording, sent = Wording.read(connection), deliveries.deliveries_of(connection, [each.alert_id for each in found])
    return [
        AlertView(
            **dict(_notice(each, wording)),
            deliveries=list(map(Delivery.of, sent[each.alert_id])),
            has_clip=each.has_clip,
        )
        for each in found
    ]


def describe_with_path(connection: Connection, stored: alerts.StoredAlert) -> AlertWithPath:
    path = list(map(PathPoint.of, read_path(connection, stored.alert_id)))
    return AlertWithPath(**dict(describe_alerts(connection, [stored])[0]), path=path)


def notification_of(connection: Connection, alert_id: int) -> Notification:
    wording, stored = Wording.read(connection), alerts.get_alert(connection, alert_id)
    notice = _notice(stored, wording)
    lines = [
        f"{notice.rule}: {notice.text}",
        f"Alert {alert_id}, at {wording.local(stored.alert.time_s):%H:%M:%S on %d %b}.",
    ]
    if notice.later_named:
        lines.append(f"It is now taken to be {notice.later_named}.")
    if notice.acknowledged:
        lines.append(f"It has been acknowledged by {notice.acknowledged_by}.")
    elif notice.repeats:
        earlier = alerts.count_open_before(connection, alert_id)
        lines.append("Nobody has acknowledged it yet" + (f", nor {earlier} like it before." if earlier else "."))
    title = f"depthid{' reminder' if notice.repeats else ''}: {TITLES[notice.when]}"
    return Notification(title, "\n".join(lines), notice.model_dump(mode="json"))


def test_notification(stored: rules.StoredRule) -> Notification:
    text = "This is a test. Nothing has happened."
    fields = {"id": None, "test": True, "rule": stored.name, "rule_id": stored.rule.rule_id, "text": text}
    return Notification("depthid: A test", f"{stored.name}: {text}", fields, is_test=True)


def _notice(stored: alerts.StoredAlert, wording: Wording) -> AlertNotice:
    alert, concern = stored.alert, stored.alert.concern
    return AlertNotice(
        id=stored.alert_id,
        rule=stored.rule or "An erased rule",
        rule_id=alert.rule_id,
        when=alert.when,
        time=utc(alert.time_s),
        began=utc(alert.began_s),
        text=wording.alert(alert),
        person=wording.person(concern.person_id),
        person_id=concern.person_id,
        later_named=None if stored.visit_person_id == concern.person_id else wording.person(stored.visit_person_id),
        subject=concern.subject,
        sensor=concern.sensor,
        track=concern.track,
        room=wording.room(concern.sensor),
        zone=wording.zone(concern.zone_id),
        zone_id=concern.zone_id,
        acknowledged=stored.acknowledged_s is not None,
        acknowledged_by=stored.acknowledged_by,
        acknowledged_at=utc(stored.acknowledged_s) if stored.acknowledged_s else None,
        repeats=stored.repeats,
    )
