"""Paths and clips; and that erasure, export and expiry reach all that alerts keep."""

import io
import json
import time
import zipfile

import pytest

from depthid.alerts import clips, paths
from depthid.domain.alert import Alert, Concern
from depthid.domain.messages import Preview
from depthid.domain.rule import When
from tests.alerts.receiver import SECRET
from tests.alerts.steps import add_rule, alerts_of, change, raised
from tests.api.service import bearer, seen
from tests.support.figures import BO
from tests.support.waiting import wait_for

ASIDE = (4.0, 3.0)


@pytest.fixture(autouse=True)
def _briefly(monkeypatch):
    monkeypatch.setattr(clips, "HALF_S", 0.3)
    monkeypatch.setattr(clips, "LATE_S", 0)
    monkeypatch.setattr(paths, "SAVE_INTERVAL_S", 0)


def outline(track):
    return (((track, 0.0), (track, 9.0), (5.0, 5.0)),)


def picture(now_s, *tracks):
    return Preview("hall", now_s, (512, 424), b"depth", {track: outline(track) for track in tracks}, ())


def filmed(service, *identities):
    """Show these, with pictures, until an alert has its clip."""
    wait_for(lambda: service.control().preview_until_s, "pictures to be wanted")

    def with_clip():
        service.bus.publish(picture(service.bus.now_s(), *(each.track for each in identities)))
        service.show(*identities)
        return next((each for each in alerts_of(service) if each["has_clip"]), None)

    return wait_for(with_clip, "a clip")


def tracks_in(clip):
    return {(body["outlines_xy_px"][0][0][0], body["is_subject"]) for each in clip["frames"] for body in each["bodies"]}


def test_a_path_leads_up_to_the_alert_and_on_and_no_picture_is_asked_for_unless_a_rule_keeps_clips(service):
    service.show()
    change(service, "/v1/sensors/hall", placement={"x_m": 10, "y_m": 0, "heading_deg": 90})
    add_rule(service)
    service.show(seen(1, at=(0.0, 3.0)))
    alert = raised(service)

    def path():
        return [(each["position_xy_m"], each["plan_xy_m"]) for each in service.get(f"/v1/alerts/{alert['id']}")["path"]]

    wait_for(path)
    service.show(seen(1, at=(0.5, 3.0)))
    wait_for(lambda: path() == [([0, 3], [7, 0]), ([0.5, 3], [7, 0.5])])
    assert service.control().preview_until_s == 0
    assert service.http.get(f"/v1/alerts/{alert['id']}/clip").status_code == 404


def test_the_clip_of_a_fall_is_of_the_going_down(monkeypatch):
    monkeypatch.setattr(clips, "HALF_S", 5)
    kept = clips.Clips()
    for second in range(1000, 1200):
        kept.note(picture(second, 1), second)
        assert kept.take_finished(second) == {}
    kept.order(1, Alert(1, When.ON_FLOOR, 1199, 1169, Concern(sensor="hall", track=1)))
    kept.order(2, Alert(1, When.ON_FLOOR, 1199, 500, Concern(sensor="hall", track=1)))
    assert [(clip.began_s, clip.frames_at_s[-1]) for clip in kept.take_finished(1199).values()] == [(1164, 10)]
    assert kept.take_finished(1205)[2].began_s == 1194


def test_a_clip_is_kept_from_tokens_that_may_not_see_its_sensor_and_expires_before_its_alert(serve):
    service = serve()
    service.show()
    add_rule(service, clip=True)
    path = f"/v1/alerts/{filmed(service, seen(1))['id']}/clip"
    assert tracks_in(service.get(path)) == {(1, True)}
    kept_out = service.post("/v1/tokens", name="night", role="staff", hidden_sensors=["hall"])["token"]
    assert service.http.get(path, headers=bearer(kept_out)).status_code == 403
    assert service.http.get(path, headers=bearer(service.token("staff"))).status_code == 200
    service = serve(alerts={"clip_retention_days": 1e-9})
    wait_for(lambda: service.http.get(path).status_code == 404, "the clip to expire")
    assert service.http.delete("/v1/rules/1").is_success
    assert len(alerts_of(service)) == 1
    service = serve(history={"retention_days": 1e-9})
    wait_for(lambda: alerts_of(service) == [], "the alert to expire")
    with service.database.read() as connection:
        assert connection.execute("SELECT * FROM rules").fetchall() == []


def test_someone_who_stood_by_gets_and_loses_their_own_silhouette_only(service):
    ada = service.enrol("Ada")
    service.show(seen(1, ada, ASIDE))
    add_rule(service, clip=True)
    alert = filmed(service, seen(1, ada, ASIDE), seen(2))
    path = f"/v1/alerts/{alert['id']}/clip"
    assert tracks_in(service.get(path)) == {(1, False), (2, True)}
    archive = zipfile.ZipFile(io.BytesIO(service.http.get(f"/v1/people/{ada}/export").content))
    assert tracks_in(json.loads(archive.read(f"clips/{alert['id']}.json"))) == {(1, False)}
    service.show()
    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    assert tracks_in(service.get(path)) == {(2, True)}


def test_export_and_erasure_reach_rules_notes_and_the_alerts_from_before_someone_was_named(service, receiver):
    ada = service.enrol("Adalberta")
    change(service, f"/v1/people/{ada}/profile", note="Takes warfarin", group="residents")
    service.show()
    add_rule(service, clip=True)
    add_rule(service, "enters", "Adalberta is home", person_id=ada, notify=[receiver.url])
    as_stranger = filmed(service, seen(1))
    service.post("/v1/corrections", sensor="hall", track=1, person_id=ada)
    raised(service, 2)
    assert service.get(f"/v1/alerts/{as_stranger['id']}")["later_named"] == "Adalberta"
    service.show()
    service.recorded("person.left")

    archive = zipfile.ZipFile(io.BytesIO(service.http.get(f"/v1/people/{ada}/export").content))
    exported = json.loads(archive.read("alerts.json"))
    assert [each["when"] for each in exported["alerts"]] == ["stranger", "enters"]
    assert exported["alerts"][0]["path"]
    assert [each["name"] for each in exported["rules"]] == ["Adalberta is home"]
    assert json.loads(archive.read("person.json"))["profile"]["note"] == "Takes warfarin"
    assert not any(SECRET.encode() in archive.read(name) for name in archive.namelist())

    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    time.sleep(0.3)  # for a job that might bring something back
    assert alerts_of(service) == []
    assert [each["name"] for each in service.get("/v1/rules")["rules"]] == ["Door"]
    stored = b"".join(path.read_bytes() for path in service.data.glob("depthid.db*"))
    assert not any(word.encode() in stored for word in ("Adalberta", "warfarin", SECRET, 'floor_xy_m":[0'))


def test_an_alert_under_a_wrong_name_is_erased_with_the_person_whom_it_really_showed(service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show()
    add_rule(service, "stays", person_id=ada, for_s=0, quiet_s=0)
    for track in (1, 2):
        service.show(seen(track, ada))
        raised(service, track)
        service.show()
        service.recorded("person.left", track)
    service.post("/v1/corrections", sensor="hall", track=1, person_id=bo)
    wait_for(lambda: [each["later_named"] for each in alerts_of(service)] == [None, "Bo"])
    service.http.delete(f"/v1/people/{bo}").raise_for_status()
    assert [each["track"] for each in alerts_of(service)] == [2]
