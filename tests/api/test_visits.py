"""Visits, subjects and blind time, from the workers' snapshots to an operator's answers."""

import csv
import io
import json
import shutil
import sqlite3
import time
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pytest

from depthid.domain.identity import State
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.observation import Posture
from depthid.places.sensors import expect_sensor
from tests.api.service import AT_ONCE, SQUARE, seen
from tests.support.figures import BO
from tests.support.waiting import wait_for

LINGERING = AT_ONCE | {"leave_after_s": 600}


def replay(service, ages_s, *identities):
    """Frames from so many seconds ago, as after a delay on the bus."""
    for age_s in ages_s:
        service.bus.publish(Snapshot("hall", service.bus.now_s() - age_s, SensorHealth(Status.UP), identities))


def visits(service, **filters):
    return service.get("/v1/visits", **filters)["visits"]


def one_visit(service, is_over, **filters):
    def is_ready():
        listed = visits(service, **filters)
        return len(listed) == 1 and (listed[0]["ended"] is not None) == is_over and listed[0]

    return wait_for(is_ready, "the visit")


def ago(seconds):
    return datetime.fromtimestamp(time.time() - seconds, UTC).isoformat()


def test_a_visit_begins_when_someone_is_first_seen_and_a_window_inside_it_finds_it(service):
    ada = service.enrol("Ada")
    replay(service, range(50, 10, -1), seen(1, state=State.PENDING))
    replay(service, range(10, 0, -1), seen(1, ada))
    service.show(seen(1, ada))
    wait_for(lambda: any(each["seconds"] > 47 for each in visits(service)), "the latest frame to be saved")
    visit = one_visit(service, False, person_id=ada, since=ago(30), until=ago(25))
    assert (visit["person"], visit["seconds"]) == ("Ada", pytest.approx(50, abs=3))
    assert service.get(f"/v1/people/{ada}")["since"] == visit["began"]
    service.show()
    assert one_visit(service, True)["rooms"] == [{"room": "hall", "seconds": pytest.approx(50, abs=3)}]


def test_after_a_crash_a_stay_ends_at_its_last_sighting_and_no_filter_hides_the_outage(serve, tmp_path):
    service = serve()
    ada = service.enrol("Ada")
    replay(service, [38])
    wait_for(lambda: service.get("/v1/sensors")["sensors"])
    door = service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)["zone_id"]
    replay(service, range(37, 25, -1), seen(1, ada))
    wait_for(lambda: any(each["seconds"] > 10.5 for each in visits(service)), "progress to be saved without an event")
    with closing(sqlite3.connect(tmp_path / "killed.db")) as copy, service.database.connection() as connection:
        connection.backup(copy)  # all that a kill would leave
    service.stop()
    shutil.copyfile(tmp_path / "killed.db", service.database.path)

    service = serve()
    service.recorded("gap", 1)
    service.show()
    zone = one_visit(service, True)["zones"][0]
    assert (zone["zone"], zone["seconds"]) == ("Door", pytest.approx(11, abs=1))
    service.http.delete(f"/v1/zones/{door}").raise_for_status()
    for filters in ({"person_id": ada}, {"zone_id": door}):
        for route in ("/v1/history", "/v1/visits"):
            assert "restart" in [each["reason"] for each in service.get(route, **filters)["blind"]]
            rows = csv.DictReader(io.StringIO(service.http.get(f"{route}.csv", params=filters).text))
            assert "restart" in [row["reason"] for row in rows]
    for command in ("visits", "history"):
        out = service.command(command, "--zone", "door", "--since", "1h").out
        assert ("Ada" in out, "Not known: everywhere" in out, "(restart)" in out) == (True, True, True), out


def test_a_window_inside_an_outage_says_so_and_a_paused_room_is_not_left(service):
    ada = service.enrol("Ada")
    replay(service, [41, 40], seen(1, ada))
    service.show(status=Status.PAUSED)
    service.show(seen(1), sensor="lounge")
    service.recorded("person.unknown")
    inside = {"since": ago(30), "until": ago(20)}
    for answer in (service.get("/v1/history", **inside), service.get("/v1/visits", **inside)):
        assert [(each["sensor"], each["reason"], each["ended"]) for each in answer["blind"]] == [
            ("hall", "paused", None)
        ]
    steps = service.get("/v1/occupancy/history", room="HALL", step_s=5, **inside)["steps"]
    assert {step["mean"] for step in steps} == {None}
    person, occupancy = service.get(f"/v1/people/{ada}"), service.get("/v1/occupancy")
    assert (person["present"], person["last_seen"]["room"]) == (None, "hall")
    assert (occupancy["count"], occupancy["in_view"], occupancy["unknown_in_view"]) == (None, 1, 1)
    assert [(each["room"], each["count"]) for each in occupancy["rooms"]] == [("hall", None), ("lounge", 1)]
    service.stop()
    assert "until now (stopped)" in service.command("visits", "--since", "now").out


@pytest.mark.parametrize("is_restarted", [False, True])
def test_after_a_restore_dead_sensors_give_no_count_and_the_backups_open_visit_ends(serve, tmp_path, is_restarted):
    service = serve()
    ada = service.enrol("Ada")
    service.show(seen(1, ada))
    visit_id = one_visit(service, False)["visit_id"]
    service.hub.registrar.step()
    assert service.command("backup", tmp_path / "backup").status == 0
    service.show()
    service.show(seen(2, ada), sensor="lab")
    service.show(sensor="lab", status=Status.DOWN)
    service.hub.registrar.step()
    service.recorded("sensor.down")
    if is_restarted:
        service.stop()
    assert service.command("restore", tmp_path / "backup", "--yes").status == 0
    service = serve() if is_restarted else service
    service.hub.notice()
    wait_for(lambda: [each["visit_id"] for each in visits(service) if each["ended"]] == [visit_id])
    if not is_restarted:
        assert [each["rooms"][0]["room"] for each in visits(service) if not each["ended"]] == ["lab"]
    for status in (Status.UP, Status.DOWN):
        service.show(status=status)
        assert service.get("/v1/occupancy")["count"] is None
        assert json.loads(service.command("occupancy", "--json").out)["count"] is None
    assert {("lab", None)} < {(each["sensor"], each["ended"]) for each in service.get("/v1/visits")["blind"]}


def test_a_restart_just_after_a_sensors_first_report_keeps_its_people(serve, monkeypatch):
    monkeypatch.setattr("depthid.workers.hub.registrar.SensorRegistrar.step", lambda self: None)
    service = serve()
    service.show(seen(1))
    service.recorded("person.unknown")
    assert [each["stale"] for each in serve().get("/v1/subjects")["subjects"]] == [True]


def test_sensors_that_a_restore_brings_are_waited_for(serve, tmp_path):
    service = serve()
    for name in ("bedroom", "door"):
        expect_sensor(service.database, name)
    service.hub.notice()
    assert service.command("backup", tmp_path / "backup").status == 0
    for name in ("bedroom", "door"):
        service.http.delete(f"/v1/sensors/{name}").raise_for_status()
    service.show(seen(1))
    assert service.get("/v1/occupancy")["count"] == 1
    assert service.command("restore", tmp_path / "backup", "--yes").status == 0
    service.hub.notice()
    assert [service.get("/v1/occupancy")[key] for key in ("count", "in_view")] == [None, 1]
    wait_for(lambda: json.loads(service.command("occupancy", "--json").out)["count"] is None)


@pytest.mark.parametrize("by", ["track", "visit"])
def test_a_correction_just_after_someone_walks_out_moves_them_and_reaches_open_pages(serve, by):
    service = serve(presence=LINGERING)
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show(seen(1, ada))
    service.show()
    service.recorded("track.ended")
    which = {"sensor": "hall", "track": 1} if by == "track" else {"visit_id": visits(service)[0]["visit_id"]}
    with service.socket() as stream:
        stream.next()
        service.post("/v1/corrections", person_id=bo, **which)
        snapshot = stream.through("snapshot")[-1]
    assert [each["person"] for each in snapshot["occupancy"]["people"] + snapshot["subjects"]] == ["Bo", "Bo"]
    assert [(each["person"], each["corrected"]) for each in visits(service)] == [("Bo", True)]
    assert [(each["present"], each["last_seen"] is None) for each in service.get("/v1/people")["people"]] == [
        (False, True),
        (True, False),
    ]
    assert [each["reason"] for each in service.history("person.left")] == ["corrected"]


def test_corrections_renaming_export_and_erasure_reach_a_past_visit(service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show(seen(1, ada))
    service.show()
    one_visit(service, True)
    with service.socket() as stream:
        stream.next()
        assert service.command("correct", "hall", 1, "bo").status == 0
        stream.through("snapshot")
    for name in ("Ada", "Bo"):
        assert service.command("correct", "--visit", visits(service)[0]["visit_id"], name).status == 0
        assert visits(service)[0]["person"] == name
    service.http.patch(f"/v1/people/{bo}", json={"name": "Bodil"}).raise_for_status()
    assert (visits(service, person_id=ada), one_visit(service, True, person_id=bo)["person"]) == ([], "Bodil")
    assert [json.loads(service.command("visits", "--json").out)] == visits(service)
    with zipfile.ZipFile(io.BytesIO(service.http.get(f"/v1/people/{bo}/export").content)) as archive:
        assert b'"Bodil"' in archive.read("visits.csv")
    service.show(seen(2, bo))
    service.recorded("person.arrived", person_id=bo)
    service.http.delete(f"/v1/people/{bo}").raise_for_status()
    service.show()
    service.recorded("track.ended")
    with service.database.read() as connection:
        assert not connection.execute("SELECT * FROM visit_tracks WHERE track = 1").fetchall()
    assert [each["person_id"] for each in visits(service) if each["person_id"]] == []


def test_placed_sensors_give_one_subject_on_the_plan_over_rest_and_the_stream(service):
    ada = service.enrol("Ada")
    for sensor, placement in (("hall", (1, 0, 0)), ("lab", (1, 6, 180))):
        service.show(sensor=sensor)
        change = {"placement": dict(zip(("x_m", "y_m", "heading_deg"), placement, strict=True)), "room": "Lounge"}
        service.http.patch(f"/v1/sensors/{sensor}", json=change).raise_for_status()
    table = service.post("/v1/zones", name="Table", polygon_xy_m=[[0, 1], [3, 1], [3, 4], [0, 4]])
    with service.socket("/v1/events?subjects=true") as stream, service.socket() as plain:
        for age_s in range(30, -1, -1):
            for sensor, at in (("hall", (0.5, 2.0)), ("lab", (-0.5, 4.0))):
                identities = (seen(1, ada, at, posture=Posture.SITTING),)
                service.bus.publish(Snapshot(sensor, service.bus.now_s(), SensorHealth(Status.UP), identities))
            time.sleep(0.04 * bool(age_s))
        wait_for(lambda: [len(each["tracks"]) for each in stream.through("subjects")[-1]["subjects"]] == [2])
        message = stream.through("subjects")[-1]
        assert "subjects" not in [each["type"] for each in plain.through("person.arrived")]
    (subject,) = service.get("/v1/subjects")["subjects"]
    assert (subject["person"], subject["room"], subject["posture"]) == ("Ada", "Lounge", "sitting")
    assert (subject["plan_xy_m"], subject["zone_ids"]) == (pytest.approx([1.5, 2]), [table["zone_id"]])
    assert [(each["sensors"], each["count"]) for each in message["occupancy"]["rooms"]] == [(["hall", "lab"], 1)]
    identities = service.get("/v1/identities")["identities"]
    assert [(each["subject"], each["confidence"] > 0.99) for each in identities] == [(subject["subject"], True)] * 2
    service.show(seen(2, state=State.PENDING, at=(3.0, 1.0)))
    assert service.get("/v1/identities")["identities"][0]["reason"] == "partly_hidden"


def test_a_question_about_something_that_never_was_is_refused(service):
    service.show()
    service.hub.registrar.step()
    for route, query, status, cause in (
        ("/v1/visits", {"room": "Longe"}, 404, "there are hall"),
        ("/v1/visits.csv", {"person_id": "Ada"}, 404, "nobody"),
        ("/v1/visits", {"zone_id": 9}, 404, "never"),
        ("/v1/visits", {"since": ago(0), "until": ago(9)}, 422, "before"),
        ("/v1/occupancy/history", {"since": ago(86_400), "step_s": 1}, 422, "2000 steps"),
    ):
        answer = service.http.get(route, params=query)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert service.get("/v1/audit")["entries"] == []
