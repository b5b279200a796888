"""What the site holds in the end, against what it acknowledged on the way."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.chaos.blows import Blows
from benchmarks.chaos.rig import RESIDENT, ChaosRig
from tests.support.waiting import wait_for

ONCE_A_TRACK = ("track.started", "track.ended", "person.unknown")


def reckon(rig: ChaosRig, blows: Blows) -> tuple[dict[str, int], list[str]]:
    """How many things were checked, and the faults."""
    wait_for(lambda: rig.api.get("/v1/alerts")["alerts"], "the stranger to raise an alert")
    events, alerts = _all(rig, "/v1/history", "events"), _all(rig, "/v1/alerts", "alerts")
    with suppress(AssertionError):  # what is still missing is then a fault
        wait_for(lambda: rig.heard and rig.heard[-1]["id"] >= max(events) and not _undelivered(rig, alerts))
    faults = [
        *_people_faults(rig, blows),
        *_event_faults(rig, events),
        *_alert_faults(rig, events, alerts),
        *(f"{path} outlived the next start" for path in sorted(blows.leftovers)),
    ]
    people = {"enrolments": len(blows.enrolled), "erasures": len(blows.erased)}
    return people | {"events": len(events), "alerts": len(alerts)}, faults


def _all(rig: ChaosRig, route: str, key: str) -> dict[int, dict]:
    found, page = {}, {"next_cursor": ""}
    while (cursor := page["next_cursor"]) is not None:
        page = rig.api.get(route, limit=100, **({"cursor": cursor} if cursor else {}))
        found |= {each["id"]: each for each in page[key]}
    return found


def _people_faults(rig: ChaosRig, blows: Blows) -> Iterator[str]:
    samples = {person["name"]: person["samples"] for person in rig.api.get("/v1/people")["people"]}
    yield from (f"{name} was enrolled, and is gone" for name in {RESIDENT, *blows.enrolled} - samples.keys())
    yield from (f"{name} was erased, and is back" for name in blows.erased & samples.keys())
    yield from (f"{name} has {count} samples" for name, count in samples.items() if count != 1)


def _event_faults(rig: ChaosRig, events: dict[int, dict]) -> Iterator[str]:
    heard = [event for event in list(rig.heard) if event["id"] <= max(events)]
    if [event["id"] for event in heard] != sorted(events):
        yield "the client did not hear each stored event once and in order"
    yield from (f"event {each['id']} is not stored as it was sent" for each in heard if events.get(each["id"]) != each)
    told = Counter((event["type"], event["sensor"], event["track"]) for event in events.values())
    yield from (f"{key} was told {count} times" for key, count in told.items() if count > 1 and key[0] in ONCE_A_TRACK)
    for event in events.values():
        is_in_lounge = event["sensor"] == "lounge" or event["person"] == RESIDENT
        if is_in_lounge and event["type"] in ("person.unknown", "person.left", "person.retracted"):
            yield f"a false {event['type']}: event {event['id']}"


def _alert_faults(rig: ChaosRig, events: dict[int, dict], alerts: dict[int, dict]) -> Iterator[str]:
    yield from (f"alert {number} never reached the webhook" for number in _undelivered(rig, alerts))
    raised = Counter(alert["subject"] for alert in _all(rig, "/v1/alerts", "alerts").values())
    for event in events.values():
        if event["type"] == "person.unknown" and raised[event["subject"]] != 1:
            story = [(each["time"], each["type"]) for each in events.values() if each["subject"] == event["subject"]]
            yield f"event {event['id']} raised {raised[event['subject']]} alerts; its subject's events: {story}"


def _undelivered(rig: ChaosRig, alerts: dict[int, dict]) -> set[int]:
    return alerts.keys() - set(rig.notified)
