"""The operator's commands, beside a running service."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from depthid.cli import main
from depthid.domain.messages import GalleryUpdate
from tests.api.service import bearer, seen
from tests.sources.samples import depthid
from tests.support.figures import BO
from tests.support.waiting import wait_for


def lines(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_commands_say_what_the_api_says(service):
    ada = service.enrol("Ada")
    service.show()
    service.hub.registrar.step()
    assert service.command("zones", "draw", "Door", "--sensor", "hall", "--corners", " -1,2 1, 2; 1,4 -1,4").status == 0
    wait_for(lambda: service.get("/v1/occupancy")["zones"])
    service.show(seen(1, ada), seen(2, at=(3.0, 3.0)))
    service.recorded("person.arrived")
    assert lines(service.command("occupancy", "--json")) == [service.get("/v1/occupancy")]
    assert lines(service.command("zones", "--json")) == service.get("/v1/zones")["zones"]
    assert lines(service.command("audit", "--json")) == service.get("/v1/audit")["entries"]
    assert (
        lines(service.command("samples", "list", "ADA", "--json"))
        == service.get(f"/v1/people/{ada}/samples")["samples"]
    )
    assert lines(service.command("sensors", "--json"))[0].items() <= service.get("/v1/sensors/hall").items()
    found = lines(service.command("history", "--person", "ada", "--zone", "door", "--since", "1h", "--json"))
    assert found == service.history("zone.entered")
    assert service.command("people").out.splitlines()[1].split() == ["Ada", "1", "now", "hall", "Door"]
    service.stop()
    assert lines(service.command("people", "--json"))[0]["present"] is None
    assert "no service is running" in service.command("occupancy").err


def test_after_a_restart_a_silent_sensor_is_no_empty_room(serve):
    service = serve()
    service.show()
    service.hub.registrar.step()
    service.recorded("sensor.up")
    service = serve()
    service.recorded("gap")
    assert lines(service.command("occupancy", "--json"))[0]["count"] is None
    assert lines(service.command("sensors", "--json"))[0]["status"] == "starting"
    service.show()
    wait_for(lambda: lines(service.command("occupancy", "--json"))[0]["count"] == 0, "the sensor to count again")


def test_commands_change_things_and_write_files(service, tmp_path, capfdbinary):
    service.enrol("Zoë"), service.enrol("Bo", BO)
    service.show()
    service.hub.registrar.step()
    token = depthid("tokens", "--data", service.data, "create", "wall").out.strip()
    assert service.http.get("/session", headers=bearer(token)).json()["role"] == "read"
    for command in (
        ("samples", "picture", 1, tmp_path / "views.png"),
        ("people", "export", "zoë", tmp_path / "zoe.zip"),
        ("samples", "move", 1, "bo"),
        ("samples", "remove", 2),
        ("sensors", "ignore", "hall", "0,0 0.5,0 0,0.5"),
    ):
        assert service.command(*command).status == 0, command
    assert zipfile.is_zipfile(tmp_path / "zoe.zip")
    assert [each["samples"] for each in service.get("/v1/people")["people"]] == [1, 0]
    wait_for(lambda: service.control().ignore)
    service.recorded("sensor.up")
    capfdbinary.readouterr()
    with pytest.raises(SystemExit):
        main(["history", "--csv", "--data", str(service.data)])
    assert service.http.get("/v1/history.csv").content in capfdbinary.readouterr().out


def test_mistakes_get_the_cause_and_change_nothing(service, tmp_path):
    service.enrol("Ada")
    (tmp_path / "kept").write_text("kept")
    for command, cause in (
        (("forget", "Ada"), "add --yes"),
        (("forget", "Eve", "--yes"), "nobody is enrolled as Eve"),
        (("people", "export", "Ada", tmp_path / "kept"), "exists"),
        (("people", "export", "Eve", tmp_path / "new"), "nobody"),
        (("backup", tmp_path / "kept"), "exists"),
        (("backup", tmp_path / "no" / "folder"), "cannot be written"),
        (("restore", tmp_path / "kept", "--yes"), "not a depthid backup"),
        (("history", "--since", "last tuesday"), "not a time"),
        (("zones", "draw", "Door", "--sensor", "hall", "--corners", "0,0 1,5,2"), "x,y pairs"),
        (("sensors", "pause", "attic"), "no sensor"),
        (("sensors", "ignore", "hall"), "--clear"),
        (("tokens", "create", "(local)"), "letters"),
    ):
        result = service.command(*command)
        assert (result.status, cause in result.err) == (2, True), (command, result.err)
    assert "holds no database" in depthid("people", "--data", tmp_path / "new").err
    assert (tmp_path / "kept").read_text() == "kept"
    assert not (tmp_path / "new").exists()
    assert [each["action"] for each in service.get("/v1/audit")["entries"]] == ["person.enrol"]


def test_backup_and_restore_while_serving(service, tmp_path):
    ada, reader = service.enrol("Ada"), service.token("read")
    service.show(seen(1, ada))
    service.recorded("person.arrived")
    service.http.post("/session").raise_for_status()
    assert service.command("backup", tmp_path / "backup").status == 0
    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    service.http.delete("/v1/tokens/read").raise_for_status()
    service.http.patch("/v1/sensors/hall", json={"paused": True}).raise_for_status()
    service.enrol("Bo", BO)
    service.show(seen(2))
    last_id = service.recorded("track.started", sensor="hall")["id"]
    with service.socket() as stream:
        stream.next()
        assert "Ada had been erased and is back" in service.command("restore", tmp_path / "backup", "--yes").err
        while (gap := stream.through("gap")[-1])["reason"] != "restore":
            pass
    assert gap["id"] > last_id
    assert service.recorded("person.arrived")["person"] == "Ada"
    wait_for(lambda: service.retained(GalleryUpdate))
    wait_for(lambda: [each.person_id for each in service.retained(GalleryUpdate).gallery.people] == [ada])
    assert service.http.get("/v1/people", headers=bearer(reader)).status_code == 401
    assert service.get("/v1/sensors/hall")["paused"]
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        assert backup.execute("SELECT count(*) FROM sessions").fetchone() == (0,)


def test_a_downloaded_backup_restores_onto_a_new_pc_or_a_damaged_folder(service, tmp_path):
    service.enrol("Ada"), service.token("read")
    (tmp_path / "backup").write_bytes(service.http.get("/v1/backup").content)
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "depthid.db").write_bytes(b"damaged" * 1000)
    restore = ("restore", tmp_path / "backup", "--yes", "--data", tmp_path / "new")
    assert "move depthid.db* out" in depthid(*restore).err
    (tmp_path / "new" / "depthid.db").unlink()
    assert depthid(*restore).status == 0
    for listing, name in (("people", "Ada"), ("tokens", "read")):
        assert [each["name"] for each in lines(depthid(listing, "--json", "--data", tmp_path / "new"))] == [name]
