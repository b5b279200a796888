"""Laying the site out: placements, rooms, the floor plan, and zones on it."""

import json
import math
import struct

import cv2
import numpy as np
import pytest

from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.observation import MountingWarning
from depthid.domain.plan import Placement
from tests.api.service import SQUARE, bearer, seen
from tests.sources.samples import depthid
from tests.support.waiting import wait_for

TRIANGLE = [[0, 0], [0.5, 0], [0, 0.5]]
ORIGIN = {"x_m": 0, "y_m": 0, "heading_deg": 0}


def picture(suffix=".png", shape=(300, 400, 3)):
    return cv2.imencode(suffix, np.full(shape, 200, np.uint8))[1].tobytes()


def test_a_site_is_laid_out_before_its_first_start(serve, tmp_path):
    (tmp_path / "plan.jpg").write_bytes(picture(".jpg"))
    for command in (
        ("zones", "draw", "Door", "--sensor", "hall", "--corners", "-1,2 1,2 1,4 -1,4"),
        ("sensors", "place", "hall", "--at", "2, -1", "--heading", 450),
        ("sensors", "place", "lab", "--beside", "hall", "--at", "0,6", "--heading", 180),
        ("sensors", "room", "hall", "Émile’s room"),
        ("zones", "draw", "Bed", "--corners", "-2,-2 0,-2 0,0 -2,0"),
        ("plan", "picture", tmp_path / "plan.jpg", "--width", 12, "--corner", "-6,-4"),
    ):
        result = depthid(*command, "--data", tmp_path / "data")
        assert result.status == 0, result.err
    service = serve()
    plan = service.get("/v1/plan")
    assert [(each["room"], *each["placement"].values()) for each in plan["sensors"]] == [
        ("Émile’s room", 2, -1, 90),
        ("lab", -4, -1, -90),
    ]
    assert (plan["picture"]["size_wh_px"], plan["picture"]["origin_xy_m"]) == ([400, 300], [-6, -4])
    service.show(seen(1))
    assert {service.recorded("zone.entered", count)["zone"] for count in (1, 2)} == {"Door", "Bed"}
    assert "there are hall, lab" in service.command("sensors", "place", "hal", "--at", "0,0", "--heading", 0).err
    assert service.command("plan").out.splitlines()[2].split() == ["lab", "lab", "-4,-1", "-90", "no"]


def test_a_floor_plan_is_kept_as_pixels_alone_and_is_in_backups(service, tmp_path):
    def upload(content, width_m=10):
        return service.http.put("/v1/plan/picture", params={"width_m": width_m}, content=content)

    huge = picture()[:16] + struct.pack(">II", 20_000, 20_000) + picture()[24:]
    for answer, status, cause in (
        (upload(b"<svg/>"), 422, "PNG or JPEG"),
        (upload(picture(".jpg")[:30]), 422, "damaged"),
        (upload(picture()[:60]), 422, "damaged"),
        (upload(huge), 422, "20000×20000"),
        (upload(picture(), "nan"), 422, "metres"),
        (service.http.get("/v1/plan/picture"), 404, "no floor plan"),
    ):
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert upload(picture(shape=(100, 4800, 4)) + b"private notes").json()["size_wh_px"] == [2400, 50]
    assert service.http.patch("/v1/plan/picture", json={"width_m": 8}).json()["width_m"] == 8
    assert service.command("backup", tmp_path / "backup").status == 0
    assert service.http.delete("/v1/plan/picture").status_code == 204
    assert service.command("restore", tmp_path / "backup", "--yes").status == 0
    served = service.http.get("/v1/plan/picture").content
    assert b"private" not in served
    assert cv2.imdecode(np.frombuffer(served, np.uint8), cv2.IMREAD_UNCHANGED).shape == (50, 2400, 4)


def test_a_walk_places_a_sensor_and_a_knock_flags_the_placement(service):
    truth = Placement(1, 6, 160)
    for sensor in ("hall", "lab"):
        service.show(sensor=sensor)
    service.http.patch("/v1/sensors/hall", json={"placement": ORIGIN | {"x_m": 10}}).raise_for_status()
    path = "/v1/alignments/" + service.post("/v1/alignments", reference="hall", sensor="lab")["alignment_id"]
    assert (service.get(path)["placement"], service.http.post(f"{path}/finish").status_code) == (None, 409)
    began_s = service.bus.now_s() - 30
    for step in range(150):
        at = (1.5 * math.sin(step / 11), 3 + 1.2 * math.sin(step / 7))
        for sensor, xy_m in (("hall", at), ("lab", truth.inverse().to_plan(at))):
            near_side = tuple(np.multiply(xy_m, 1 - 0.12 / math.hypot(*xy_m)).tolist())  # all that a sensor sees
            body = seen(1, at=near_side)
            service.bus.publish(Snapshot(sensor, began_s + step / 5, SensorHealth(Status.UP), (body,)))
    service.show(sensor="lab")
    placed = service.post(f"{path}/finish")
    assert placed["placement"] == pytest.approx({"x_m": 11, "y_m": 6, "heading_deg": 160}, abs=0.05)
    assert service.http.get(path).status_code == 404

    service.show(sensor="lab", knocked_at_s=5.0)
    service.recorded("sensor.moved")
    assert [each["placement_needs_review"] for each in service.get("/v1/plan")["sensors"]] == [False, True]
    assert not service.http.patch("/v1/sensors/lab", json={"placement": ORIGIN}).json()["placement_needs_review"]
    assert service.http.patch("/v1/sensors/lab", json={"placement": None}).json()["placement"] is None


def test_two_admins_do_not_overwrite_each_other(service):
    service.show()
    door = {"sensor": "hall", "name": "Door", "polygon_xy_m": SQUARE}
    read = {"revision": service.post("/v1/zones", **door)["revision"]}
    assert service.http.put("/v1/zones/1", json=door | read | {"polygon_xy_m": TRIANGLE}).is_success
    for late in (service.http.put("/v1/zones/1", json=door | read), service.http.delete("/v1/zones/1", params=read)):
        assert (late.status_code, "someone else has changed Door" in late.json()["detail"]) == (409, True)
    assert service.get("/v1/zones")["zones"][0]["polygon_xy_m"] == TRIANGLE

    read = {"revision": service.get("/v1/sensors/hall")["revision"]}
    service.http.patch("/v1/sensors/hall", json={"paused": True}).raise_for_status()
    changes = ({"ignored": [TRIANGLE]}, {"ignored": []})
    assert [service.http.patch("/v1/sensors/hall", json=read | each).status_code for each in changes] == [200, 409]
    assert service.get("/v1/sensors/hall")["ignored"] == [TRIANGLE]


def test_the_audit_trail_says_what_and_whose_and_stores_no_name(service):
    ada = service.enrol("Ada")
    service.post("/v1/zones", name="Ada's chair", polygon_xy_m=SQUARE)
    service.http.delete("/v1/zones/1").raise_for_status()
    service.http.get("/v1/visits.csv", params={"person_id": ada, "zone_id": 1, "since": "2026-03-01T01:00+01:00"})
    service.http.get("/v1/history.csv")
    assert [(each["action"], each["person"], each["detail"]) for each in service.get("/v1/audit")["entries"][:3]] == [
        ("history.export", None, "everyone's events"),
        ("history.export", "Ada", "visits, in the zone Ada's chair, since 2026-03-01 00:00 UTC"),
        ("zone.remove", None, "zone Ada's chair, on the plan"),
    ]
    with service.database.read() as connection:
        assert not connection.execute("SELECT * FROM audit WHERE detail LIKE '%Ada%'").fetchall()
    assert [each["removed"] for each in service.get("/v1/zones", removed=True)["zones"]] == [True]


def test_staff_may_pause_for_a_set_time_and_do_nothing_else_to_a_sensor(service):
    def as_staff(**change):
        return service.http.patch("/v1/sensors/hall", json=change, headers=staff).status_code

    service.show()
    staff = bearer(service.token("staff"))
    assert [as_staff(paused=True), as_staff(pause_minutes=5, room="x"), as_staff(ignored=[])] == [403] * 3
    assert [as_staff(paused=True, pause_minutes=5), as_staff(paused=False), as_staff(pause_minutes=0.001)] == [200] * 3
    wait_for(lambda: not service.get("/v1/sensors/hall")["paused"], "the pause to end")
    assert [service.get("/v1/audit")["entries"][0][key] for key in ("actor", "action")] == ["(timer)", "sensor.resume"]
    service.http.patch("/v1/sensors/hall", json={"paused": True}).raise_for_status()
    assert [as_staff(paused=False), as_staff(pause_minutes=1)] == [403] * 2


def test_a_sensors_warnings_reach_the_api_and_the_command(service):
    service.show(warnings=(MountingWarning("rotated", "It seems to hang upside down."),))
    wait_for(lambda: [each["code"] for each in service.get("/v1/sensors/hall")["warnings"]] == ["rotated"])
    service.stop()
    result = service.command("sensors", "--json")
    assert (json.loads(result.out)["warnings"][0]["code"], "upside down" in result.err) == ("rotated", True)
