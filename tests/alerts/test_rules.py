"""Making rules over HTTP and on the command line, and what they then say."""

import json
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from depthid.alerts.raising import Raiser
from depthid.domain.messages import Status
from depthid.domain.observation import Posture
from tests.alerts.steps import add_rule, alerts_of, change, raised, stranger_calls
from tests.api.service import SQUARE, bearer, seen
from tests.support.waiting import wait_for

REFUSED = [
    ({"when": "stays"}, "needs `for_s`"),
    ({"when": "crowd"}, "needs `more_than`"),
    ({"when": "not_seen"}, "needs `hours`"),
    ({"when": "enters"}, "needs a zone"),
    ({"when": "stranger", "group": "staff"}, "takes no `group`"),
    ({"when": "sensor_down", "clip": True}, "takes no `clip`"),
    ({"when": "on_floor", "zone_id": 9}, "no zone 9"),
    ({"when": "on_floor", "sensor": "attic"}, "no sensor 'attic'"),
    ({"when": "on_floor", "person_id": "x"}, "nobody is enrolled"),
    ({"when": "on_floor", "person_id": "x", "group": "y"}, "not both"),
    ({"when": "on_floor", "repeat_s": 1}, "at least 10"),
    ({"when": "on_floor", "hours": {"start": "25:00"}}, "hours.start"),
    ({"when": "on_floor", "days": ["fri"], "hours": {"start": "24:00", "end": "06:00"}}, "begin on the next day"),
    ({"when": "on_floor", "days": []}, "days"),
    ({"when": "on_floor", "name": "\u200b"}, "empty"),
    ({"when": "on_floor", "notify": ["http://127.0.0.1/hook"]}, "write json://"),
]


def test_a_rule_that_makes_no_sense_is_refused_with_the_reason(service):
    for fields, reason in REFUSED:
        answer = service.http.post("/v1/rules", json={"name": "Rule"} | fields)
        assert (answer.status_code, reason in answer.json()["detail"]) == (422, True), (fields, answer.text)
    assert service.get("/v1/rules")["rules"] == []


def test_a_change_touches_only_what_it_names_and_a_new_kind_brings_its_defaults(service):
    ada = service.enrol("Ada")
    rule = add_rule(service, "on_floor", person_id=ada, days=["sun", "sat"], hours={"start": "22:00", "end": "6:00"})
    assert rule["description"] == "Ada is on the floor for 10 s, between 22:00 and 06:00, on Sat, Sun."
    assert change(service, "/v1/rules/1", name="Night") == rule | {"name": "Night"}
    assert change(service, "/v1/rules/1", group="Residents", hours=None, days=None)["description"] == (
        "Anyone in the group Residents is on the floor for 10 s."
    )
    changed = change(service, "/v1/rules/1", when="stranger")
    assert [changed[field] for field in ("group", "for_s", "quiet_s", "always")] == [None, 0, 60, False]
    assert service.http.patch("/v1/rules/1", json={}, headers=bearer(service.token("staff"))).status_code == 403


def test_a_rule_says_when_it_cannot_be_judged(service):
    service.show()
    service.show(sensor="attic")
    zone = service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)["zone_id"]
    add_rule(service, zone_id=zone)
    add_rule(service)
    add_rule(service, "enters", group="staff")
    add_rule(service, "on_floor", sensor="hall")
    add_rule(service, "sensor_down", for_s=0)

    def reasons():
        return [each["cannot_judge"] for each in service.get("/v1/rules")["rules"]]

    service.show(sensor="attic", status=Status.DOWN)
    lacking = ["Nobody is in the group staff.", "The sensor hall has found no floor.", None]
    assert reasons() == [None, "The sensor attic is down.", *lacking]
    assert raised(service)["text"] == "The sensor attic has been down for a moment."
    service.show(status=Status.PAUSED)
    assert reasons()[0] == "The sensor hall is paused."
    service.http.delete(f"/v1/zones/{zone}")
    assert reasons()[0] == "Its zone has been removed."
    change(service, "/v1/rules/1", enabled=False)
    assert service.get("/v1/alerting")["unjudged"] == 3


def test_a_disarmed_site_stays_so_and_raises_only_what_always_counts(serve):
    service = serve()
    add_rule(service)
    add_rule(service, "sensor_down", "Sensors", for_s=0)
    assert service.command("alerts", "disarm").status == 0
    service = serve()
    stranger_calls(service, 1)
    service.show(status=Status.DOWN)
    raised(service)
    service.show(seen(2))
    assert change(service, "/v1/alerting", armed=True)["changed_by"] == "(configured)"
    raised(service, 2)
    assert [(each["rule"], each["track"]) for each in alerts_of(service)] == [("Door", 2), ("Sensors", None)]
    assert [each["action"] for each in service.get("/v1/audit")["entries"]][:2] == ["site.arm", "site.disarm"]


def test_hours_are_the_sites_and_whoever_was_not_seen_in_them_is_raised(service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo")
    for person_id, group in (ada, "Residents"), (bo, " residents"):
        assert change(service, f"/v1/people/{person_id}/profile", group=group)["group"] == "Residents"
    assert service.http.patch("/v1/alerting", json={"time_zone": "../Berlin"}).status_code == 422
    assert change(service, "/v1/alerting", time_zone="asia/kathmandu")["local_time"].endswith("+05:45")
    there = datetime.now(ZoneInfo("Asia/Kathmandu"))
    start, end = (f"{there + timedelta(hours=hours):%H:%M}" for hours in (-1, 1))
    add_rule(service, "not_seen", group="RESIDENTS", hours={"start": start, "end": end})
    service.show(seen(1, ada))
    service.recorded("person.arrived")
    assert alerts_of(service) == []
    Raiser(service.database).step(time.time() + 3700, 0, [], {})
    doubt = "A sensor could not see for some of that time."
    assert [each["text"] for each in alerts_of(service)] == [f"Bo was not seen between {start} and {end}. {doubt}"]


@pytest.mark.slow
def test_a_fall_is_raised_by_the_clock_though_no_frame_brings_news(service):
    ada = service.enrol("Ada")
    add_rule(service, "on_floor", for_s=1.6)

    def is_told():
        service.show(seen(1, ada, posture=Posture.ON_FLOOR))
        return service.history("person.on_floor")

    wait_for(is_told)
    alert = raised(service)
    assert (alert["person"], alert["text"][:34]) == ("Ada", "Ada has been on the floor in hall ")
    assert datetime.fromisoformat(alert["time"]) - datetime.fromisoformat(alert["began"]) >= timedelta(seconds=1.599)


def test_trying_a_rule_shows_what_it_raised_and_saves_nothing(service):
    service.show()
    add_rule(service, quiet_s=0)
    for track in range(3):
        stranger_calls(service, track)
    raised(service, 3)
    tried = service.post("/v1/rules/try", name="Trial", when="stranger", quiet_s=0)
    told = [[(each["time"], each["text"]) for each in found] for found in (tried["alerts"], alerts_of(service))]
    assert told[0] == told[1]
    assert service.post("/v1/rules/try", name="Trial", when="stranger", quiet_s=3600)["count"] == 1
    assert json.loads(service.command("rules", "set", "Door", "--quiet", "1h", "--try", "--json").out)["count"] == 1
    assert [each["quiet_s"] for each in service.get("/v1/rules")["rules"]] == [0]
    first = service.get("/v1/alerts", limit=2)
    assert first["alerts"] + alerts_of(service, cursor=first["next_cursor"]) == alerts_of(service)


def test_the_commands_set_list_and_acknowledge(service):
    service.enrol("Ada")
    service.show()
    service.post("/v1/zones", sensor="hall", name="Bath", polygon_xy_m=SQUARE)
    terms = "--when", "stays", "--person", "ada", "--zone", "bath", "--for", "30m", "--hours", "22-6.30"
    assert service.command("rules", "set", "Long bath", *terms, "--days", "Friday - Mon").out.startswith(
        "Added rule 1: Ada stays in Bath for 30 min, between 22:00 and 06:30, on Mon, Fri, Sat, Sun, while the site"
    )
    changed = service.command("rules", "set", "1", "--clear", "hours", "--clear", "days", "--always")
    assert changed.out == "Changed rule 1: Ada stays in Bath for 30 min.\n"
    for wrong in ("--for", "soon"), ("--for", "99d"), ("--days", "x"), ("--hours", "22"), ("--clear", "name"):
        assert service.command("rules", "set", "1", *wrong).status == 2
    assert service.command("rules", "set", "Door", "--when", "stranger").status == 0
    service.show(seen(1))
    raised(service)
    assert "A stranger was seen in Bath (hall)." in service.command("alerts", "--open").out
    assert service.command("alerts", "acknowledge", "--all").out == "Alerts acknowledged: 1.\n"
    assert alerts_of(service)[0]["acknowledged_by"] == "(local)"
    details = [each["detail"] for each in service.get("/v1/audit")["entries"]]
    assert details[0].startswith("rule Door, after ")
    assert details[1:3] == ["rule Door, added", "rule Long bath, changed always, days, hours"]
    assert "(Europe/Berlin)" in service.command("alerts", "time-zone", "Europe/Berlin").out
    assert service.command("rules", "remove", "long BATH").status == 0
    assert "Long bath" not in service.command("rules").out


def test_a_profile_is_kept_cleared_and_its_note_hidden_from_readers(service):
    ada = service.enrol("Ada")
    path = f"/v1/people/{ada}/profile"
    assert service.command("profiles", "set", "ada", "--group", "staff", "--consent", "2024-03-01").status == 0
    profile = change(service, path, note="Deaf in\r\none ear ")
    assert [profile[field] for field in ("group", "note", "consent_date")] == [
        "staff",
        "Deaf in\none ear",
        "2024-03-01",
    ]
    for role, note in ("staff", profile["note"]), ("read", None):
        listed = service.http.get("/v1/profiles", headers=bearer(service.token(role))).json()
        assert listed == {"profiles": [profile | {"note": note}], "groups": ["staff"]}
    for wrong in {"consent_date": "2999-01-01"}, {"note": "\x1b[2J"}, {"group": "\u200b"}:
        assert service.http.patch(path, json=wrong).status_code == 422
    assert change(service, path, group="", consent_date=None) == profile | {"group": None, "consent_date": None}
    assert "Deaf" not in json.dumps(service.get("/v1/audit"))
