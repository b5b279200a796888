"""Paths and clips; and that erasure, export and expiry reach all that alerts keep."""

import io
import json
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

from depthid.alerts import clips, paths
from depthid.backups import shelf
from depthid.domain.alert import Alert, AlertConcern
from depthid.domain.messages import Preview
from depthid.domain.rule import When
from tests.alerts.receiver import SECRET
from tests.alerts.steps import add_rule, alerts_of, change, raised
from tests.api.service import SQUARE, bearer, seen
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
    kept.order(1, Alert(1, When.ON_FLOOR, 1199, 1169, AlertConcern(sensor="hall", track=1)))
    kept.order(2, Alert(1, When.ON_FLOOR, 1199, 500, AlertConcern(sensor="hall", track=1)))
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
    for person_id, track in (ada, 2), (bo, 1):
        archive = zipfile.ZipFile(io.BytesIO(service.http.get(f"/v1/people/{person_id}/export").content))
        assert [each["track"] for each in json.loads(archive.read("alerts.json"))["alerts"]] == [track]
    service.http.delete(f"/v1/people/{bo}").raise_for_status()
    assert [each["track"] for each in alerts_of(service)] == [2]


@pytest.mark.slow
def test_erasure_reaches_a_backup_that_was_made_while_the_person_was_still_a_stranger(service):
    def tracks_by_table():
        with closing(sqlite3.connect(backup)) as copy:
            tables = "alerts", "alerts JOIN alert_paths USING (alert_id)", "clip_bodies", "visit_tracks", "events"
            return [{track for (track,) in copy.execute(f"SELECT track FROM {each}")} - {None} for each in tables]

    service.show()
    add_rule(service, clip=True, quiet_s=0)
    filmed(service, seen(1), seen(2, at=ASIDE))
    wait_for(lambda: [each["has_clip"] for each in alerts_of(service)] == [True, True])
    service.show()
    service.recorded("track.ended", 2)
    shelf.add_backup(service.database, service.settings)
    [backup] = service.data.glob("backups/*.backup")
    assert tracks_by_table() == [{1, 2}] * 5
    ada = service.enrol("Ada")
    service.post("/v1/corrections", sensor="hall", track=1, person_id=ada)
    wait_for(lambda: "Ada" in [each["later_named"] for each in alerts_of(service)])
    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    assert tracks_by_table() == [{2}] * 5
    with service.database.read() as connection:
        assert ada not in str([*map(tuple, connection.execute("SELECT * FROM marks"))])


@pytest.mark.slow
def test_clips_are_still_kept_while_an_erasure_waits_for_a_disk(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("depthid.people.erasure.erasing.OBSTACLE_PATIENCE_S", 0)
    service = serve(backups={"folder": tmp_path / "usb"})
    ada = service.enrol("Ada")
    shelf.add_backup(service.database, service.settings)
    (tmp_path / "usb").rename(tmp_path / "unplugged")
    assert service.http.delete(f"/v1/people/{ada}").status_code == 503
    service.show()
    add_rule(service, clip=True)
    assert filmed(service, seen(1))["track"] == 1


def test_a_rule_whose_zone_is_removed_films_nothing_any_more(service):
    service.show()
    zone_id = service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)["zone_id"]
    add_rule(service, zone_id=zone_id, clip=True)
    wait_for(service.hub.alerting.watched_sensors)
    service.http.delete(f"/v1/zones/{zone_id}").raise_for_status()
    wait_for(lambda: not service.hub.alerting.watched_sensors(), "the filming to end")
