"""The backups that the service makes by itself."""

import os
import shutil
import sqlite3
import time
import tomllib
from contextlib import closing

import pytest
from prometheus_client import CollectorRegistry

from depthid.backups import shelf
from depthid.config import Settings, load_settings
from depthid.store.database import Database
from depthid.store.errors import StorageError
from depthid.store.scratch import PREFIX
from depthid.workers.hub.backup_keeper import BackupKeeper
from tests.backups.test_rescue import FORMAT_2, finding, names_in
from tests.sources.samples import depthid
from tests.support.waiting import wait_for


def back_up_on_days(monkeypatch, settings, days):
    with Database(settings.data) as database, monkeypatch.context() as patch:
        for day in days:
            patch.setattr(shelf.time, "gmtime", lambda day=day: (2026, 3, day, 0, 0, 0, 0, 0, 0))
            assert shelf.add_backup(database, settings) == []
    return sorted(shelf.backup_folder(settings).glob("*.backup"))


def test_the_newest_are_kept_even_if_the_clock_goes_back(data, monkeypatch):
    kept = back_up_on_days(monkeypatch, Settings(data=data, backups={"keep": 3}), [11, 12, 13, 14, 1])
    assert [backup.name[16:18] for backup in kept] == ["01", "13", "14"]
    assert len(list(kept[0].parent.iterdir())) == 6
    assert names_in(kept[0]) == {"Adalberta", "Bo"}
    assert kept[0].stat().st_mode & 0o077 == 0


def test_those_from_a_clock_that_was_ahead_go_first_and_do_not_count_as_the_newest(data, monkeypatch):
    settings = Settings(data=data, backups={"keep": 3})
    for ahead in back_up_on_days(monkeypatch, settings, [28, 29]):
        os.utime(ahead.with_suffix(".toml"), (time.time() + 86_400,) * 2)
    assert shelf.newest_backup_s(data / "backups") is None
    assert [backup.name[16:18] for backup in back_up_on_days(monkeypatch, settings, [1, 2, 3])] == ["01", "02", "03"]


def test_the_settings_go_with_it_and_no_secret_does(data, monkeypatch):
    chosen = {"data": data, "sensors": {"hall": {"serial": "0123"}}, "api": {"port": 9000}}
    secrets = {"token": "hush-1", "redis": {"url": "redis://:hush-2@localhost"}, "mqtt": {"password": "hush-3"}}
    [backup] = back_up_on_days(monkeypatch, Settings(**chosen, **secrets), [1])
    assert "hush" not in str(tomllib.loads(backup.with_suffix(".toml").read_text()))
    assert load_settings(backup.with_suffix(".toml")) == Settings(**chosen)


def test_forget_reaches_them_or_says_that_it_could_not(data, tmp_path, monkeypatch):
    usb = tmp_path / "usb"
    backups = back_up_on_days(monkeypatch, Settings(data=data, backups={"folder": usb}), [1, 2])
    usb.rename(tmp_path / "unplugged")
    with pytest.raises(StorageError, match="is away"):  # a new folder in its place would seem to hold nobody
        back_up_on_days(monkeypatch, Settings(data=data, backups={"folder": usb}), [3])
    monkeypatch.setattr("depthid.people.erasure.erasing.OBSTACLE_PATIENCE_S", 0)
    refused = depthid("forget", "Adalberta", "--yes", "--data", data)
    assert (refused.status, f"{usb}: the folder of backups is away" in refused.err) == (1, True)
    (tmp_path / "unplugged").rename(usb)
    assert depthid("forget", "Adalberta", "--yes", "--data", data).status == 0
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"dalberta" in path.read_bytes()] == []
    assert [names_in(backup) for backup in backups] == [{"Bo"}] * 2


def test_a_disk_that_missed_an_erasure_catches_up_at_its_next_backup(data, tmp_path, monkeypatch):
    usb, settings = tmp_path / "usb", Settings(data=data, backups={"folder": tmp_path / "usb"})
    back_up_on_days(monkeypatch, settings, [1])
    usb.rename(tmp_path / "in the safe")
    usb.mkdir()
    assert depthid("forget", "Adalberta", "--yes", "--data", data).status == 0
    (tmp_path / "in the safe").replace(usb)
    assert [names_in(backup) for backup in back_up_on_days(monkeypatch, settings, [2])] == [{"Bo"}] * 2


def test_forget_finds_the_backups_that_a_new_pc_was_given_before_it_has_made_one(data, tmp_path):
    (tmp_path / "usb").mkdir()
    backup = shutil.copy(data / "depthid.db", tmp_path / "usb" / "scheduled-20260301T000000Z.backup")
    with Database(data) as database:
        BackupKeeper(database, Settings(data=data, backups={"folder": tmp_path / "usb"}), CollectorRegistry()).step()
    assert depthid("forget", "Adalberta", "--yes", "--data", data).status == 0
    assert names_in(backup) == {"Bo"}


def test_a_damaged_backup_is_named_and_keeps_forget_from_no_other(data, monkeypatch):
    damaged, emptied, sound = back_up_on_days(monkeypatch, Settings(data=data), [1, 2, 3])
    damaged.write_bytes(b"damaged" * 1000)
    emptied.write_bytes(b"")
    monkeypatch.setattr("depthid.people.erasure.erasing.OBSTACLE_PATIENCE_S", 0)
    refused = depthid("forget", "Adalberta", "--yes", "--data", data)
    assert (refused.status, damaged.name in refused.err, "delete this backup" in refused.err) == (1, True, True)
    assert names_in(sound) == {"Bo"}
    damaged.unlink()
    assert depthid("forget", "Adalberta", "--yes", "--data", data).status == 0


def test_the_copy_from_before_an_upgrade_loses_the_persons_nameless_events_too_and_expires_on_time(tmp_path):
    with closing(sqlite3.connect(shutil.copy(FORMAT_2, tmp_path / "depthid.db"))) as old, old:
        [(bo,)] = old.execute("SELECT person_id FROM people WHERE name = 'Bo'")
        told = ("track.started", 7, None), ("person.identified", 7, bo), ("track.started", 8, None)
        old.executemany(
            "INSERT INTO events (type, track, person_id, sensor, time_ms) VALUES (?, ?, ?, 'hall', 1)", told
        )
    Database(tmp_path).close()
    [backup] = (tmp_path / "backups").iterdir()
    os.utime(backup, (time.time() - 10 * 86_400,) * 2)
    assert depthid("forget", "Bo", "--yes", "--data", tmp_path).status == 0
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("SELECT track FROM events WHERE track >= 7").fetchall() == [(8,)]
    for days, is_kept in (11, True), (9, False):
        shelf.expire_upgrade_backups(Settings(data=tmp_path, history={"retention_days": days}))
        assert backup.exists() is is_kept


def test_a_restore_first_names_the_rules_that_it_ends(data, tmp_path):
    for name, state in ("Door", "--on"), ("Night", "--off"):
        depthid("rules", "set", name, "--when", "stranger", state, "--data", data)
    depthid("backup", tmp_path / "old", "--data", data)
    depthid("rules", "set", "Night", "--on", "--data", data)
    depthid("rules", "set", "Fall", "--when", "on_floor", "--data", data)
    assert "no more alerts: Night, Fall\n" in depthid("restore", tmp_path / "old", "--data", data).err


def test_restoring_an_old_backup_names_whom_it_erases_and_can_be_undone(data, tmp_path, monkeypatch):
    Database(tmp_path / "empty").close()
    depthid("backup", tmp_path / "old", "--data", tmp_path / "empty")
    [newer] = back_up_on_days(monkeypatch, Settings(data=data), [1])
    asked = depthid("restore", tmp_path / "old", "--data", data)
    assert (asked.status, "erases them: Adalberta, Bo" in asked.err) == (2, True)
    assert "scheduled backups keep them" in asked.err
    assert names_in(data / "depthid.db") == {"Adalberta", "Bo"}
    assert depthid("restore", tmp_path / "old", "--yes", "--data", data).status == 0
    assert "people: 0 in the backup, 2 erased, 0 back from erasure" in depthid("audit", "--data", data).out
    assert depthid("forget", "Bo", "--yes", "--data", data).status == 0  # finishes the restore's erasures
    assert names_in(newer) == {"Adalberta", "Bo"}


@pytest.mark.parametrize("is_used", [False, True])
def test_a_folder_that_was_only_started_takes_the_tokens_and_any_other_says_so(data, tmp_path, is_used):
    new = tmp_path / "new"
    Database(new).close()
    for folder, name in ((data, "admin"), (data, "wall"), (new, "admin"), (new, "spare")):
        depthid("tokens", "create", name, "--data", folder)
    if is_used:
        depthid("tokens", "revoke", "spare", "--data", new)
    depthid("backup", tmp_path / "backup", "--data", data)
    result = depthid("restore", tmp_path / "backup", "--yes", "--data", new)
    assert ("do not work: admin, wall" in result.err) == is_used
    assert ("work again: admin.restored, wall" in result.out) != is_used
    assert ("wall" in depthid("tokens", "--data", new).out) != is_used


def test_their_age_shows_in_the_metrics_and_in_doctor(data):
    registry, settings = CollectorRegistry(), Settings(data=data, backups={"every_hours": 1e-5})
    assert finding(data, "backups")["status"] == "warning"
    with Database(data) as database:
        with database.write() as connection:
            connection.execute("UPDATE people SET created_at_s = created_at_s - 9000")
        keeper = BackupKeeper(database, settings, registry)
        assert registry.get_sample_value("depthid_backup_age_seconds") >= 9000, (
            "a restart does not hide that none is there"
        )
        [made] = wait_for(lambda: keeper.step() or list(data.glob("backups/*.toml")))
    assert finding(data, "backups")["status"] == "ok"
    os.utime(made, (time.time() - 72 * 3600,) * 2)
    assert registry.get_sample_value("depthid_backup_age_seconds") >= 72 * 3600
    assert finding(data, "backups")["status"] == "warning"


def test_a_running_service_removes_what_a_killed_command_leaves(data, monkeypatch):
    monkeypatch.setattr("depthid.workers.hub.backup_keeper.SWEEP_S", 0)
    with Database(data) as database:
        keeper = BackupKeeper(database, Settings(data=data), CollectorRegistry())
        (left := data / f"{PREFIX}killed").mkdir()
        (left / "depthid.db").touch()
        keeper.step()
    assert not left.exists()
