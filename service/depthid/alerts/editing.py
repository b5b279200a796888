"""What operators do: change rules, arm the site, and acknowledge alerts. Each deed is audited."""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from sqlite3 import Connection
from zoneinfo import available_timezones

from depthid.alerts import notifying
from depthid.alerts.terms import settle
from depthid.alerts.wording import duration
from depthid.domain.errors import InputError
from depthid.domain.rule import Rule
from depthid.schemas.rules import RuleChange
from depthid.store import alerting, alerts, audit, deliveries, rules
from depthid.store.database import Database

MAX_RULES = 200


def save_rule(database: Database, actor: str, rule_id: int | None, change: RuleChange) -> int:
    """A new rule, without an id. Returns its id."""
    services = _services(change)  # slow, and so outside the transaction
    with database.write() as connection:
        before = None if rule_id is None else rules.require_rule(connection, rule_id)
        if before is None and len(rules.read_rules(connection)) >= MAX_RULES:
            raise InputError(f"a site has at most {MAX_RULES} rules")
        stored = settle(connection, change, before)
        is_new_question = not (before and before.enabled and _question(before.rule) == _question(stored.rule))
        if is_new_question or (before and before.rule.schedule != stored.rule.schedule):
            stored = replace(stored, rule=replace(stored.rule, in_force_s=time.time()))
        rule_id = rules.save_rule(connection, stored)
        if is_new_question or not stored.enabled:
            alerting.save_notes(connection, rule_id, {})
        if "notify" in change.model_fields_set:
            _set_recipients(
                connection, rule_id, {each for each in change.notify or () if isinstance(each, int)}, services
            )
        deed = f"changed {', '.join(sorted(change.model_fields_set)) or 'nothing'}" if before else "added"
        audit.record(connection, actor, "rule.save", detail=f"rule {rule_id}, {deed}")
    return rule_id


def remove_rule(database: Database, actor: str, rule_id: int) -> None:
    """Its alerts stay, but are not sent any more."""
    with database.write() as connection:
        rules.require_rule(connection, rule_id)
        _set_recipients(connection, rule_id, (), {})
        deliveries.cancel_for_rule(connection, rule_id)
        alerting.save_notes(connection, rule_id, {})
        rules.remove_rule(connection, rule_id)
        audit.record(connection, actor, "rule.remove", detail=f"rule {rule_id}")


def set_armed(database: Database, actor: str, is_armed: bool) -> None:
    with database.write() as connection:
        if alerting.read_arming(connection).is_armed != is_armed:
            alerting.save_arming(connection, alerting.Arming(is_armed, time.time(), actor))
            audit.record(connection, actor, "site.arm" if is_armed else "site.disarm")


def set_time_zone(database: Database, actor: str, typed: str | None) -> None:
    """None for the machine's."""
    names = {name.casefold(): name for name in available_timezones() - {"localtime"}}
    name = None if typed is None else names.get(typed.strip().casefold().replace(" ", "_"))
    if typed is not None and name is None:
        raise InputError(f"{typed!a} is not a time zone; write one such as Europe/Berlin")
    with database.write() as connection:
        before = alerting.read_time_zone(connection)
        if name != (before and before.key):
            alerting.save_time_zone(connection, name)
            for stored in rules.read_rules(connection).values():  # or a morning that is over might end once more
                rules.save_rule(connection, replace(stored, rule=replace(stored.rule, in_force_s=time.time())))
            audit.record(connection, actor, "site.time_zone", detail=name or "the machine's")


def acknowledge(database: Database, actor: str, alert_ids: Collection[int]) -> None:
    """All or none. The first to acknowledge an alert is the one who is remembered."""
    with database.write() as connection:
        for alert_id in sorted(set(alert_ids)):
            stored = alerts.get_alert(connection, alert_id)
            if stored.acknowledged_s is None:
                alerts.acknowledge(connection, alert_id, actor, time.time())
                deliveries.cancel_repeats(connection, alert_id)
                rule = f"rule {stored.alert.rule_id}" if stored.alert.rule_id else "an erased rule"
                waited = duration(max(0.0, time.time() - stored.alert.time_s))
                audit.record(
                    connection, actor, "alert.acknowledge", detail=f"{rule}, after {waited} (alert {alert_id})"
                )


def _question(rule: Rule) -> tuple[object, ...]:
    """While this stays the same, what has been raised is not raised again."""
    return rule.when, rule.person_id, rule.group, rule.zone_id, rule.sensor, rule.more_than


def _services(change: RuleChange) -> dict[str, str]:
    """By URL."""
    services = {}
    for number, entry in enumerate(change.notify or (), 1):
        if not isinstance(entry, int):
            url = entry.get_secret_value().strip()
            try:
                if not url.isprintable():
                    raise InputError("a URL has no line break or other control character")
                services[url] = notifying.service_of(url)
            except InputError as error:
                raise InputError(f"entry {number} of `notify`: {error}") from None
    return services


def _set_recipients(connection: Connection, rule_id: int, kept_ids: Collection[int], new: Mapping[str, str]) -> None:
    before = {each.recipient_id for each in rules.read_recipients(connection)[rule_id]}
    if strange := set(kept_ids) - before:
        raise InputError(f"this rule has no `notify` entry with the id {min(strange)}")
    added = {rules.add_recipient(connection, rule_id, service, url) for url, service in new.items()}
    for recipient_id in before - added - set(kept_ids):
        rules.remove_recipient(connection, recipient_id)
        deliveries.cancel_all(connection, recipient_id)
