import math
import time

from depthid.domain.events import Event, EventType
from depthid.domain.messages import Control, SensorHealth, Snapshot, Status
from depthid.store import audit, events
from tests.api.service import SQUARE, seen
from tests.support.waiting import wait_for


def test_zones_count_people_and_a_named_person_counts_once_across_sensors(service):
    ada = service.enrol("Ada")
    service.show()
    door = service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)
    service.show(seen(1, ada), seen(2, at=(3.0, 3.0)))
    service.show(seen(1, ada), sensor="lab")
    occupancy = service.get("/v1/occupancy")
    assert (occupancy["count"], occupancy["unknown"], occupancy["zones"][0]["count"]) == (2, 1, 1)
    assert occupancy["people"] == occupancy["zones"][0]["people"] == [{"person": "Ada", "person_id": ada}]
    service.show(sensor="lab")
    service.show(seen(1, ada))
    service.show()
    service.recorded("person.left")
    person = service.get(f"/v1/people/{ada}")
    assert (person["present"], person["last_seen"]["sensor"], person["last_seen"]["zone"]) == (False, "hall", "Door")
    assert service.http.delete(f"/v1/zones/{door['zone_id']}").status_code == 204
    assert service.recorded("zone.entered", zone_id=door["zone_id"])["zone"] == "Door"


def test_bad_zones_are_refused_with_the_cause(service):
    service.show()
    good = {"sensor": "hall", "name": "Door", "polygon_xy_m": SQUARE}
    service.post("/v1/zones", **good)
    for change, status, cause in (
        ({"name": "DOOR"}, 409, "already a zone called Door"),
        ({"sensor": "attic"}, 404, "there are hall"),
        ({"polygon_xy_m": SQUARE[:2]}, 422, "3 to 64 corners"),
        ({"polygon_xy_m": [[0, 0], [1, 1], [2, 2]]}, 422, "one line"),
        ({"polygon_xy_m": [[0, 0], [1000, 0], [0, 1000]]}, 422, "metres"),
        ({"colour": "red"}, 422, "colour"),
    ):
        answer = service.http.post("/v1/zones", json=good | change)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert service.http.put("/v1/zones/2", json=good | {"name": "Desk"}).status_code == 404
    assert service.http.put("/v1/zones/1", json=good | {"name": "DOOR"}).json()["name"] == "DOOR"


def test_a_pause_is_audited_and_outlasts_a_restart(serve):
    service = serve()
    service.show()
    ignored = [[[0, 0], [0.5, 0], [0, 0.5]]]
    assert service.http.patch("/v1/sensors/hall", json={"paused": True, "ignored": ignored}).json()["paused"]
    assert {each["action"] for each in service.get("/v1/audit")["entries"]} == {"sensor.pause", "sensor.ignore"}
    service = serve()
    assert (service.control().paused, service.control().ignore) == (True, (((0, 0), (0.5, 0), (0, 0.5)),))
    service.show(status=Status.PAUSED)
    assert service.get("/v1/occupancy")["count"] is None
    assert service.command("sensors", "resume", "hall").status == 0
    wait_for(lambda: not service.control().paused)


def test_a_knock_marks_zones_for_review_once(service):
    service.show()
    service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)
    service.show(knocked_at_s=5.0)
    service.recorded("sensor.moved")
    assert service.get("/v1/zones")["zones"][0]["needs_review"]
    service.http.patch("/v1/sensors/hall", json={"needs_review": False}).raise_for_status()
    service.show(knocked_at_s=5.0)
    service.hub.registrar.step()
    assert not service.get("/v1/sensors/hall")["needs_review"]


def test_only_a_dead_sensor_can_be_removed(service):
    service.show()
    service.show(seen(1), sensor="lab")
    assert service.http.delete("/v1/sensors/lab").status_code == 409
    service.show(sensor="lab", status=Status.DOWN)
    assert service.http.delete("/v1/sensors/lab").status_code == 204
    service.recorded("track.ended", sensor="lab")
    assert service.get("/v1/occupancy")["count"] == 0


def test_without_redis_a_sensor_of_an_earlier_run_is_not_waited_for(serve):
    service = serve()
    service.show(seen(1), sensor="old")
    service.recorded("person.unknown")
    service.hub.registrar.step()
    service = serve(sensors={"hall": {}})
    service.show()
    assert service.get("/v1/occupancy")["count"] == 0
    service.recorded("track.ended", sensor="old")


def test_history_is_paged_and_expires(serve):
    service = serve()
    now_s, day_s = time.time(), 86_400
    with service.database.write() as connection:
        ages = (31, 31, 29, 3, 3, 3, 1)
        events.append_events(connection, [Event(EventType.SENSOR_UP, now_s - age * day_s, "hall") for age in ages])
        audit.record(connection, audit.LOCAL, "database.backup")
        connection.execute("UPDATE audit SET time_s = time_s - 366 * 86400")
    service = serve()
    wait_for(lambda: len(service.history("sensor.up")) == 5, "the two oldest to expire")
    assert service.get("/v1/audit")["entries"] == []
    ids, query = [], {"sensor": "hall", "limit": 2}
    while query.get("cursor", True):
        page = service.get("/v1/history", **query)
        ids.append([each["id"] for each in page["events"]])
        query["cursor"] = page["next_cursor"]
    assert ids == [[7, 6], [5, 4], [3]]
    moment = service.history("sensor.up")[1]["time"]
    assert [len(service.history("sensor.up", **{edge: moment})) for edge in ("since", "until")] == [4, 1]
    assert "timezone" in service.http.get("/v1/history", params={"since": "2026-01-01T00:00"}).json()["detail"]
    assert service.http.get("/v1/history", params={"person": "Ada"}).status_code == 422


def test_capture_is_told_the_highest_track_id_even_after_a_restart(serve):
    def is_told(service):
        return (control := service.retained(Control)) and control.last_track == 70

    service = serve()
    service.show(seen(70))
    service.show(seen(3))
    service.recorded("track.ended")
    wait_for(lambda: is_told(service))
    restarted = serve()
    wait_for(lambda: is_told(restarted))


def test_an_unsound_snapshot_is_counted_and_skipped(service):
    up, now_s = SensorHealth(Status.UP), service.bus.now_s()
    for snapshot in (
        Snapshot("lab\n", now_s, up),
        Snapshot("lab", math.nan, up),
        Snapshot("lab", now_s, up, (seen(-1),)),
    ):
        service.bus.publish(snapshot)
    service.show()
    assert [sensor["name"] for sensor in service.get("/v1/sensors")["sensors"]] == ["hall"]
    assert 'depthid_bus_malformed_total{kind="Snapshot"} 3.0' in service.http.get("/metrics").text
