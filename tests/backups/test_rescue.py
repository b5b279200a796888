"""Backups and `doctor` when the data folder is in trouble."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from depthid.backups.making import back_up, download_backup
from depthid.store.database import Database
from depthid.store.errors import StorageError
from depthid.store.scratch import scratch_folder, sweep
from tests.sources.samples import depthid

NOBODY = 65534
FORMAT_2 = Path(__file__).parents[1] / "store" / "fixtures" / "format-2.db"


def names_in(backup):
    with closing(sqlite3.connect(backup)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM people")}


def finding(data, check):
    findings = json.loads(depthid("doctor", "--no-kinect", "--json", "--data", data).out)
    return next(each for each in findings if each["check"] == check)


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


@contextmanager
def without_root():
    is_root = os.geteuid() == 0
    os.seteuid(NOBODY if is_root else os.geteuid())
    try:
        yield
    finally:
        os.seteuid(0 if is_root else os.geteuid())


@pytest.mark.parametrize("was_killed", [False, True], ids=["closed", "with a write-ahead log"])
def test_a_read_only_folder_is_backed_up_whole(data, was_killed):
    with tempfile.TemporaryDirectory() as open_to_all:
        frozen, target = Path(open_to_all, "data"), Path(open_to_all, "out.backup")
        with Database(data) as database:
            with database.write() as connection:
                connection.execute("UPDATE people SET name = 'Cy' WHERE name = 'Bo'")
            if not was_killed:
                database.close()
            shutil.copytree(data, frozen, ignore=shutil.ignore_patterns("*-shm"))
        for path in (*frozen.iterdir(), frozen):
            path.chmod(0o555)
        frozen.parent.chmod(0o777)
        with without_root():
            [warning] = back_up(frozen, "(local)", target)
        assert "audit trail" in warning
        assert names_in(target) == {"Adalberta", "Cy"}


@pytest.mark.parametrize("page", [1, 3, 8])
def test_overwritten_pages_are_called_damage(data, tmp_path, page):
    assert finding(data, "database")["status"] == "ok"
    closed = Database(data)
    closed.close()
    overwrite(data / "depthid.db", 4096 * page, bytes(range(256)) * 32)
    with pytest.raises(StorageError, match="damaged"):
        download_backup(closed, "(local)")
    assert "damaged" in finding(data, "database")["detail"]
    result = depthid("backup", tmp_path / "out", "--data", data)
    assert result.status == 2
    assert "damaged" in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("table", "column", "offset", "bits"),
    [*(("samples", "patches", offset, 0x10) for offset in (0, 40, -1)), ("templates", "vectors", 3, 0x40)],
)
def test_a_flipped_byte_in_a_sample_is_found_and_the_rest_is_saved(data, tmp_path, table, column, offset, bits):
    with closing(sqlite3.connect(data / "depthid.db")) as connection, connection:
        blob = bytearray(connection.execute(f"SELECT {column} FROM {table} WHERE sample_id = 2").fetchone()[0])
        blob[offset] ^= bits
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE sample_id = 2", (blob,))
    assert (finding(data, "database")["status"], finding(data, "database")["detail"][-3:]) == ("failed", ": 2")
    result = depthid("backup", tmp_path / "out", "--data", data)
    assert (result.status, "sample 2 is damaged" in result.err) == (0, True)
    assert names_in(tmp_path / "out") == {"Adalberta", "Bo"}
    assert "damaged in the backup: 2\n" in depthid("restore", tmp_path / "out", "--data", data).err


def test_an_emptied_database_is_no_empty_gallery(data):
    (data / "depthid.db").write_bytes(b"")
    (data / "depthid.db-wal").write_bytes(b"the last of it")
    result = depthid("people", "--data", data)
    assert (result.status, "is empty" in result.err) == (2, True)
    assert finding(data, "database")["status"] == "failed"
    assert (data / "depthid.db-wal").read_bytes() == b"the last of it"


def test_an_upgrade_first_keeps_the_database_as_it_was(tmp_path, monkeypatch):
    migrations = shutil.copytree(Path(sys.modules[Database.__module__].MIGRATIONS), tmp_path / "migrations")
    (migrations / "999_later.sql").write_text("DELETE FROM people;")
    monkeypatch.setattr("depthid.store.database.MIGRATIONS", migrations)
    shutil.copy(FORMAT_2, tmp_path / "depthid.db")
    before = names_in(tmp_path / "depthid.db")
    Database(tmp_path).close()
    [backup] = (tmp_path / "backups").iterdir()
    assert before
    assert (backup.name, names_in(backup)) == ("before-upgrade-format-2.backup", before)
    with closing(sqlite3.connect(backup)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)


@pytest.mark.parametrize("where", ["data", "usb"])
def test_what_a_killed_job_leaves_is_removed_by_forget_and_a_running_ones_is_not(data, tmp_path, where):
    (tmp_path / "usb").mkdir()
    parent = tmp_path / "usb" if where == "usb" else None
    script = (
        "import os, sys; from pathlib import Path; from depthid.store.scratch import scratch_folder\n"
        "with scratch_folder(*map(Path, sys.argv[1:])) as folder: (folder / 'body').touch(); os._exit(9)"
    )
    with scratch_folder(data, parent) as running:
        subprocess.run([sys.executable, "-c", script, data, *filter(None, [parent])], check=False)
        assert len(list((tmp_path / where).glob("*/body"))) == 1
        assert depthid("forget", "Bo", "--yes", "--data", data).status == 0
        assert list(tmp_path.glob("*/*/body")) == []
        assert running.is_dir()
    assert sweep(data) == []
    assert list(tmp_path.glob("*/.depthid-*")) == []


def test_jobs_that_start_together_do_not_sweep_each_others_folders_away(tmp_path):
    def job(_):
        with scratch_folder(tmp_path) as folder:
            (folder / "body").write_text("whole")
            return sweep(tmp_path), (folder / "body").read_text(), folder.stat().st_mode & 0o777

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(200))) == [([], "whole", 0o700)] * 200
    assert list(tmp_path.iterdir()) == []


def test_what_another_user_left_out_of_reach_is_reported_and_stops_nothing():
    with tempfile.TemporaryDirectory() as open_to_all:
        data, private = Path(open_to_all), Path(open_to_all, "private")
        data.chmod(0o777)
        (private / "backups").mkdir(parents=True)
        with scratch_folder(data, private / "backups") as folder:
            private.chmod(0)
            with without_root():
                assert sweep(data) == [folder]
            private.chmod(0o700)
