import csv
import io
import json
import time
import zipfile

import cv2
import numpy as np
import pytest

from depthid.domain.events import Event, EventType
from depthid.domain.messages import GalleryUpdate, TrackPatch
from depthid.store.events import append_events
from tests.api.service import HOSTILE_NAMES, SQUARE, seen
from tests.support.figures import ADA, BO, draw, patches_of, save_recording, stand, walk
from tests.support.waiting import wait_for


def upload(service, name, **files):
    listed = [("recordings", (file_name, content)) for file_name, content in files.items()]
    return service.http.post("/v1/people", data={"name": name, "segmented": "true", "fps": "15"}, files=listed)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def gallery_ids(service):
    update = service.retained(GalleryUpdate)
    return update and {person.person_id for person in update.gallery.people}


def test_uploads_enrol_and_names_that_differ_in_case_or_form_are_one_person(service, tmp_path):
    stack = save_recording(tmp_path / "walk.npz", stand(ADA, 1)).read_bytes()
    first = upload(service, "Zoë", **{"../../walk.npz": stack}).json()
    frames = {f"walk/{n}.png": cv2.imencode(".png", draw(*people))[1] for n, people in enumerate(stand(ADA, 1.2))}
    second = upload(service, "ZOE\u0308", **{"walk.zip": zipped({name: png.tobytes() for name, png in frames.items()})})
    assert (first["created"], second.json()["created"], second.json()["person"]) == (True, False, "Zoë")
    assert [(each["name"], each["samples"]) for each in service.get("/v1/people")["people"]] == [("Zoë", 2)]
    assert [each["actor"] for each in service.get("/v1/audit")["entries"]] == ["(configured)"] * 2
    wait_for(lambda: gallery_ids(service) == {first["person_id"]})


def test_a_bad_upload_names_the_file_and_adds_nobody(serve):
    service = serve(api={"max_upload_mb": 1})
    for file_name, content, cause in (
        ("empty.npz", b"", "is empty"),
        ("film.mp4", b"film", "colour"),
        ("cut.zip", b"PK", "not a zip"),
        ("bomb.zip", zipped({"0.png": bytes(2 << 20)}), "more than the upload limit"),
        ("clash.zip", zipped({"a": b"", "a/0.png": b""}), "same path"),
    ):
        answer = upload(service, "Ada", **{file_name: content})
        assert answer.status_code == 422
        assert answer.json()["detail"].startswith(file_name)
        assert cause in answer.json()["detail"]
    assert service.get("/v1/people") == {"people": []}


def test_a_live_track_is_enrolled_with_a_guide_and_may_carry_on_as_another(service):
    def collect(track, script):
        wait_for(lambda: track in service.control().patches_until_s)
        before, patches = service.get(path)["frames"], patches_of(script)
        for patch in patches:
            service.bus.publish(TrackPatch("hall", track, patch))
        wait_for(lambda: service.get(path)["frames"] == before + len(patches))

    service.show(seen(1))
    assert service.http.post("/v1/enrolments", json={"sensor": "hall", "track": 2}).status_code == 404
    path = "/v1/enrolments/" + service.post("/v1/enrolments", sensor="hall", track=1)["enrolment_id"]
    assert service.http.post(f"{path}/finish", json={"name": "Bo"}).status_code == 409
    service.control()
    collect(1, walk(BO, (0, 4), (0, 2.5), 1.5))
    service.show(seen(2))
    progress = service.get(path)
    assert (progress["in_view"], progress["missing"]) == (False, ["back", "left", "right"])
    service.http.patch(path, json={"sensor": "hall", "track": 2}).raise_for_status()
    collect(2, walk(BO, (0, 2.5), (0, 4), 1.5))
    assert service.get(path)["missing"] == ["left", "right"]
    assert service.http.post(f"{path}/finish", json={"name": " "}).status_code == 422
    assert service.get("/v1/people") == {"people": []}
    enrolled = service.post(f"{path}/finish", name="Bo")
    assert [each["sensor"] for each in service.get(f"/v1/people/{enrolled['person_id']}/samples")["samples"]] == [
        "hall"
    ] * 2
    assert service.http.get(path).status_code == 404
    wait_for(lambda: not service.control().patches_until_s)


def test_samples_can_be_seen_moved_and_removed(service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    picture = cv2.imdecode(
        np.frombuffer(service.http.get("/v1/samples/1/picture").content, np.uint8), cv2.IMREAD_GRAYSCALE
    )
    assert all(0.1 < np.mean(tile > 0) < 0.6 for tile in np.hsplit(picture, 6))
    assert service.http.patch("/v1/samples/1", json={"person_id": bo}).json()["person_id"] == bo
    assert service.get(f"/v1/people/{ada}")["needs_samples"]
    wait_for(lambda: gallery_ids(service) == {bo})
    assert [service.http.delete("/v1/samples/1").status_code for _ in range(2)] == [204, 404]
    assert service.get(f"/v1/people/{bo}")["samples"] == 1


def test_falling_scores_ask_for_samples_until_some_are_added(serve, tmp_path):
    service = serve()
    ada = service.enrol("Ada")
    with service.database.write() as connection:
        connection.execute("UPDATE samples SET recorded_at_s = 0")
        times_s = {days: time.time() - days * 86_400 for days in range(9, 0, -1)}
        ends = [
            Event(EventType.TRACK_ENDED, at_s, "hall", days, ada, score=0.8 + days / 50)
            for days, at_s in times_s.items()
        ]
        append_events(connection, ends, service.bundle.id)
    service = serve()
    wait_for(lambda: service.get(f"/v1/people/{ada}")["needs_samples"])
    upload(service, "Ada", **{"new.npz": save_recording(tmp_path / "new.npz", stand(ADA, 1)).read_bytes()})
    assert not service.get(f"/v1/people/{ada}")["needs_samples"]


def test_a_new_name_reaches_history_and_open_streams(service):
    ada, _ = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show(seen(1, ada))
    service.recorded("person.arrived")
    assert service.http.patch(f"/v1/people/{ada}", json={"name": "BO"}).status_code == 409
    with service.socket() as stream:
        stream.next()
        assert service.command("people", "rename", "ada", "Ada L").status == 0
        assert stream.through("snapshot")[-1]["identities"][0]["person"] == "Ada L"
    assert service.recorded("person.arrived")["person"] == "Ada L"


def test_a_correction_holds_against_the_recogniser_and_marks_history(service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show(seen(1, ada))
    service.recorded("person.identified")
    service.post("/v1/corrections", sensor="hall", track=1, person_id=bo)
    service.show(seen(1, ada))
    assert [(each["person"], each["corrected"]) for each in service.get("/v1/identities")["identities"]] == [
        ("Bo", True)
    ]
    service.show()
    service.recorded("track.ended")
    assert [(each["person"], each["mistaken"]) for each in service.history("person.identified")] == [
        ("Ada", True),
        ("Bo", False),
    ]
    assert [each["last_seen"] is None for each in service.get("/v1/people")["people"]] == [True, False]
    assert service.command("correct", "hall", 1, "ada").status == 0
    assert [each["last_seen"] is None for each in service.get("/v1/people")["people"]] == [False, True]
    assert service.command("correct", "hall", 9).status == 2


@pytest.mark.parametrize("name", [HOSTILE_NAMES[0], HOSTILE_NAMES[-1]])
def test_an_export_has_one_persons_data_and_no_name_in_a_path(service, name):
    person_id, bo = service.enrol(name), service.enrol("Bo", BO)
    service.show(seen(1, person_id), seen(2, bo))
    service.recorded("person.arrived", 2)
    answer = service.http.get(f"/v1/people/{person_id}/export")
    assert answer.headers["content-disposition"] == f'attachment; filename="depthid-person-{person_id}.zip"'
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        frames = [f"samples/1/{file}" for file in ("000.png", "001.png", "002.png", "frames.json")]
        assert archive.namelist() == ["person.json", "alerts.json", "history.csv", "visits.csv", *frames]
        assert json.loads(archive.read("person.json"))["name"] == name
        assert {row["person"] for row in csv.DictReader(io.StringIO(archive.read("history.csv").decode()))} == {name}
        depth_mm = cv2.imdecode(np.frombuffer(archive.read(frames[0]), np.uint8), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(depth_mm, patches_of(stand(ADA, 0.4))[0].depth_mm)
    assert service.get("/v1/audit")["entries"][0]["action"] == "person.export"


def test_hostile_names_stay_text_in_json_csv_and_tables(service):
    service.show()
    service.post("/v1/zones", sensor="hall", name="@SUM(1)", polygon_xy_m=SQUARE)
    names = (*HOSTILE_NAMES, '[red]"x";-1')
    service.show(*(seen(track, service.enrol(name)) for track, name in enumerate(names)))
    service.recorded("zone.entered", len(names))
    assert [each["person"] for each in service.get("/v1/identities")["identities"]] == list(names)
    content = service.http.get("/v1/history.csv", params={"type": "zone.entered"}).content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {row["person"] for row in rows} == {*names, "'=1+1"} - {"=1+1"}
    assert {row["zone"] for row in rows} == {"'@SUM(1)"}
    table = service.command("people").out
    assert all(name in table for name in names)
    for unfit in ("", "a\0b", "\ud800", "x" * 101):
        body = json.dumps({"sensor": "hall", "name": unfit, "polygon_xy_m": SQUARE})
        assert (
            service.http.post("/v1/zones", content=body, headers={"Content-Type": "application/json"}).status_code
            == 422
        )


def test_an_upload_refuses_the_options_that_the_command_line_refuses(service, tmp_path):
    files = [("recordings", ("walk.npz", save_recording(tmp_path / "walk.npz", stand(ADA, 1)).read_bytes()))]

    def send(**options):
        return service.http.post(
            "/v1/people", data={"name": "Ada", "segmented": "true", "fps": "15"} | options, files=files
        )

    for options, cause in (({"tilt": "20"}, "sensor-height"), ({"intrinsics": "1,2,3"}, "four numbers")):
        answer = send(**options)
        assert answer.status_code == 422
        assert cause in answer.json()["detail"]
    assert send(sensor_height="1", tilt="0", intrinsics="").is_success
