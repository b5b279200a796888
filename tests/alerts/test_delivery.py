"""Through the running service to a real receiver."""

import io
import json
import time
import zipfile
from datetime import datetime

import pytest

from depthid.alerts import editing, terms
from depthid.domain.alert import Alert, AlertConcern
from depthid.domain.rule import Rule, When
from depthid.store import alerts, deliveries, rules
from depthid.store.database import Database
from depthid.store.errors import StorageError
from tests.alerts.receiver import SECRET, Receiver
from tests.alerts.steps import add_rule, alerts_of, change, delivery_becomes, raised, stranger_calls
from tests.api.service import bearer, seen
from tests.api.test_access import route_table
from tests.support.waiting import wait_for


def test_the_simplest_rule_raises_and_delivers_an_alert_on_a_fresh_site(service, receiver):
    answer = service.http.post("/v1/rules", json={"name": "Door", "when": "stranger", "notify": [receiver.url]})
    assert (answer.status_code, answer.json()["cannot_judge"]) == (201, "No sensor has reported yet.")
    service.show(seen(1))
    post, [alert] = receiver.received().json, alerts_of(service)
    assert (alert["rule"], alert["acknowledged"], alert["text"]) == ("Door", False, "A stranger was seen in hall.")
    assert alert["time"] == service.recorded("person.unknown")["time"]
    assert post["id"] == post["alert"]["id"] == alert["id"]
    assert post["message"].startswith(f"Door: A stranger was seen in hall.\nAlert {alert['id']}, at ")
    assert delivery_becomes(service, alert, "delivered")["delivered_at"]


def test_typed_names_stay_out_of_the_title_and_on_one_line(service, receiver):
    eve = service.enrol("<i>Eve</i>\r\nBcc: x")
    add_rule(service, "enters", "<script>1</script>\n\u2028Alert 1", person_id=eve, notify=[receiver.url])
    service.show()
    change(service, "/v1/sensors/hall", room="Hall\x85*2*")
    service.show(seen(1, eve))
    post = receiver.received().json
    assert post["title"] == "depthid: Someone has entered"
    assert post["message"].splitlines()[:-1] == ["<script>1</script> Alert 1: <i>Eve</i> Bcc: x arrived in Hall *2*."]


def test_a_failed_delivery_is_shown_and_outlasts_a_restart_that_doubles_nothing(serve, receiver):
    service = serve()
    service.show()
    add_rule(service, quiet_s=0, notify=[receiver.url])
    receiver.status = 503
    service.show(seen(1))
    alert = raised(service)
    assert delivery_becomes(service, alert, "failing")["error"] == "it answered with HTTP status 503"
    assert service.get("/v1/alerting")["undelivered"] == 1
    assert "depthid_alerts_undelivered 1.0" in service.http.get("/metrics").text
    service = serve()
    receiver.status = 200
    service.show(seen(1))
    delivery_becomes(service, alert, "delivered")
    service = serve()
    service.show(seen(1), seen(2, at=(4.0, 3.0)))
    second = raised(service, 2)
    delivery_becomes(service, second, "delivered")
    assert [each["track"] for each in alerts_of(service)] == [2, 1]
    assert receiver.ids() == [alert["id"], second["id"]]


def test_a_receiver_that_hangs_holds_up_neither_events_nor_other_receivers(service, receiver):
    with Receiver() as hanging:
        hanging.answering.clear()
        add_rule(service, quiet_s=0, notify=[*(f"{hanging.url}/{each}?rto=90" for each in range(19)), receiver.url])
        for track in range(3):
            stranger_calls(service, track)
        receiver.received(3)
        hanging.received(19)
        assert hanging.ids() == receiver.ids()[:1] * 19
        hanging.answering.set()
        hanging.received(3 * 19)
        assert sorted(set(hanging.ids())) == receiver.ids() == sorted(each["id"] for each in alerts_of(service))


def test_an_alert_that_cannot_be_stored_is_not_sent_until_it_can(service, receiver, monkeypatch):
    def fail(*_):
        raise StorageError("the disk is full")

    add_rule(service, notify=[receiver.url])
    with monkeypatch.context() as patch:
        patch.setattr("depthid.store.alerting.save_judged_event_id", fail)
        stranger_calls(service, 1)
        wait_for(lambda: "cannot be written" in (service.get("/v1/rules/1")["cannot_judge"] or ""))
        assert receiver.posts == alerts_of(service) == []
    assert receiver.received().json["id"] == raised(service)["id"]


@pytest.mark.slow
def test_the_newest_open_alert_is_repeated_under_its_id_until_a_named_token_acknowledges(
    service, receiver, monkeypatch
):
    monkeypatch.setattr(terms, "MIN_REPEAT_S", 0)
    staff, reader = bearer(service.token("staff")), bearer(service.token("read"))
    add_rule(service, quiet_s=0, repeat_s=0, notify=[receiver.url])
    stranger_calls(service, 1)
    stranger_calls(service, 2)
    newer = raised(service, 2)["id"]
    older = receiver.received().json["id"]
    receiver.received(2)
    change(service, "/v1/rules/1", repeat_s=0.5)
    reminder = receiver.received(3).json
    assert (reminder["id"], reminder["title"]) == (newer, "depthid reminder: A stranger")
    assert reminder["message"].endswith("Nobody has acknowledged it yet, nor 1 like it before.")

    path = f"/v1/alerts/{newer}/acknowledge"
    assert service.http.post(path, headers=reader).status_code == 403
    assert service.http.post(path, headers=staff).json()["acknowledged_by"] == "staff"
    assert service.post(path)["acknowledged_by"] == "staff"
    wait_for(lambda: receiver.ids().count(older) == 2, "the older one to be repeated")
    sent = receiver.ids().count(newer)
    wait_for(lambda: receiver.ids().count(older) == 3, "it to be repeated again")
    assert receiver.ids().count(newer) == sent
    assert [each["id"] for each in alerts_of(service, acknowledged=False)] == [older]


@pytest.mark.parametrize(("when", "repeated"), [(When.ON_FLOOR, [2, 3]), (When.STRANGER, [3])])
def test_nameless_falls_in_two_rooms_are_both_repeated(when, repeated):
    with Database(None) as database, database.write() as connection:
        rule_id = rules.save_rule(connection, rules.StoredRule(Rule(0, when), "Rule", True, 300, False))
        for now_s, sensor in enumerate(("hall", "hall", "bedroom"), 1):
            alerts.add_alert(connection, Alert(rule_id, when, now_s, now_s, AlertConcern(sensor=sensor)), now_s)
        assert alerts.due_repeats(connection, 299) == []
        assert sorted(alert_id for alert_id, _ in alerts.due_repeats(connection, 304)) == repeated


def test_a_removed_rules_alert_does_not_wait_for_the_broker():
    with Database(None) as database:
        with database.write() as connection:
            for name in ("Removed", "Kept"):
                rule_id = rules.save_rule(connection, rules.StoredRule(Rule(0, When.STRANGER), name, True, 0, False))
                alert_id = alerts.add_alert(connection, Alert(rule_id, When.STRANGER, 1, 1, AlertConcern()), 1)
                deliveries.make_due(connection, alert_id, [rules.MQTT])
        editing.remove_rule(database, "(local)", 1)
        with database.read() as connection:
            assert deliveries.next_due(connection, rules.MQTT.recipient_id).alert_id == alert_id


def test_the_test_button_says_how_each_delivery_went_and_stores_nothing(service, receiver):
    with Receiver() as refusing:
        refusing.status = 404
        add_rule(service, notify=[receiver.url, refusing.url])
        outcomes = service.post("/v1/rules/1/test")["deliveries"]
        assert service.command("rules", "test", "door").status == 1
    assert [(each["delivered"], each["error"]) for each in outcomes] == [
        (True, None),
        (False, "it answered with HTTP status 404"),
    ]
    assert "This is a test" in receiver.received().json["message"]
    assert alerts_of(service) == []


def test_no_answer_command_or_audit_entry_shows_a_url(service, receiver, capfd):
    ada = service.enrol("Ada")
    receiver.status = 500
    texts = [json.dumps(add_rule(service, "enters", person_id=ada, notify=[receiver.url]))]
    service.show(seen(1, ada))
    alert = raised(service)
    delivery_becomes(service, alert, "failing")
    for notify in (
        f"nosuch://{SECRET}",
        [f"nosuch://{SECRET}"],
        [f"{receiver.url}\nx"],
        [receiver.url * 200],
        [[SECRET]],
    ):
        answer = service.http.patch("/v1/rules/1", json={"notify": notify})
        assert answer.status_code == 422
        texts.append(answer.text)
    paths = {path for method, path in route_table(service.app) if method == "GET"} - {"/v1/backup"}
    texts += [service.http.get(path).text for path in paths]
    texts.append(service.http.get(f"/v1/alerts/{alert['id']}").raise_for_status().text)
    with zipfile.ZipFile(io.BytesIO(service.http.get(f"/v1/people/{ada}/export").content)) as export:
        texts += [export.read(name).decode("latin-1") for name in export.namelist()]
    texts.append(service.http.post("/v1/rules/1/test").text)
    commands = ["rules", "--json"], ["alerts"], ["audit"], ["rules", "set", "Door", "--notify", f"x://{SECRET}"]
    texts += [str(service.command(*each)) for each in commands]
    assert [text for text in (*texts, *capfd.readouterr()) if SECRET in text or f":{receiver.port}" in text] == []


def test_a_url_is_kept_by_its_id_and_one_that_is_dropped_is_not_tried_any_more(service, receiver):
    with Receiver() as wrong:
        wrong.status = 404
        _, kept = add_rule(service, notify=[wrong.url, receiver.url])["notify"]
        service.show(seen(1))
        alert = raised(service)
        delivery_becomes(service, alert, "failing")
        assert change(service, "/v1/rules/1", name="Hall")["notify"][1] == kept
        assert change(service, "/v1/rules/1", notify=[kept["id"]])["notify"] == [kept]
    delivery_becomes(service, alert, "cancelled")
    assert service.http.patch("/v1/rules/1", json={"notify": [99]}).status_code == 422
    assert service.http.delete("/v1/rules/1").status_code == 204
    assert [each["rule"] for each in alerts_of(service)] == ["Hall"]


def test_a_restore_sends_no_old_alert_uses_no_id_again_and_does_not_disarm_or_arm(service, receiver, tmp_path):
    add_rule(service, quiet_s=0, always=True, notify=[receiver.url])
    receiver.status = 503
    stranger_calls(service, 1)
    old = raised(service)
    delivery_becomes(service, old, "failing")
    assert service.command("backup", tmp_path / "backup.db").status == 0
    receiver.status = 200
    stranger_calls(service, 2)
    lost = raised(service, 2)
    receiver.received(2)
    delivery_becomes(service, old, "delivered")
    change(service, "/v1/alerting", armed=False)

    assert service.command("restore", tmp_path / "backup.db", "--yes").status == 0
    assert [each["id"] for each in alerts_of(service)] == [old["id"]]
    assert service.hub.alerting._raiser.repeat(time.time() + 86_400) is False
    stranger_calls(service, 3)
    new = raised(service, 2)
    delivery_becomes(service, new, "delivered")
    assert receiver.ids()[2:] == [new["id"]]
    assert new["id"] > lost["id"] > old["id"] >= int(datetime.fromisoformat(old["time"]).timestamp()) - 1
    assert service.get("/v1/alerting")["armed"] is False
