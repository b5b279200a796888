import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from depthid.store import database as database_module
from depthid.store.database import DATABASE_FILE, Database, StorageError
from depthid.store.people import add_person, list_people, rename_person
from depthid.store.samples import add_sample


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "data") as opened:
        yield opened


def names(database):
    with database.read() as connection:
        return [person.name for person in list_people(connection)]


def add(database, name):
    with database.write() as connection:
        return add_person(connection, name, 0.0)


def add_migration(monkeypatch, tmp_path, script):
    folder = shutil.copytree(database_module.MIGRATIONS, tmp_path / "migrations")
    (folder / "999_later.sql").write_text(script)
    monkeypatch.setattr(database_module, "MIGRATIONS", folder)


def test_a_new_database_is_private_and_in_wal_mode(database):
    assert stat.S_IMODE(database.path.stat().st_mode) == 0o600
    with database.connection() as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"


def test_a_failed_write_leaves_nothing(database):
    def fail_halfway():
        with database.write() as connection:
            add_person(connection, "ada", 0.0)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    add(database, "bo")
    assert names(database) == ["bo"]


def test_a_reader_keeps_its_snapshot_without_holding_up_a_writer(database):
    with database.read() as connection:
        assert list_people(connection) == []
        add(database, "ada")
        assert list_people(connection) == []
    assert names(database) == ["ada"]


def test_threads_share_one_database(database):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: add(database, f"person {number}"), range(40)))
    assert len(names(database)) == 40


def test_processes_create_and_write_one_file_at_once(tmp_path):
    script = """
import pathlib, sys
from depthid.store.database import Database
from depthid.store.people import add_person
print(flush=True); sys.stdin.read()
with Database(pathlib.Path(sys.argv[1])) as database, database.write() as connection:
    add_person(connection, sys.argv[2], 0.0)
"""
    command = [sys.executable, "-c", script, tmp_path]
    writers = [subprocess.Popen([*command, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for name in "abcde"]
    for writer in writers:
        writer.stdout.readline()
        writer.stdout.close()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0] * 5
    with Database(tmp_path) as database:
        assert names(database) == list("abcde")


def test_the_revision_follows_changes_made_through_another_handle(database):
    revisions = [database.gallery_revision()]
    with Database(database.path.parent) as other:
        assert database.gallery_revision() == revisions[0]
        person = add(other, "ada")
        revisions.append(database.gallery_revision())
        with other.write() as connection:
            rename_person(connection, person.person_id, "Ada L")
        revisions.append(database.gallery_revision())
    assert len(set(revisions)) == 3


def test_a_full_disk_is_a_clear_error_and_loses_nothing(database):
    person = add(database, "ada")
    with database.connection() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="disk is full"), database.write() as connection:
        add_sample(connection, person.person_id, bytes(1 << 20), 1, 0.0, None)
    assert names(database) == ["ada"]


def test_a_later_migration_keeps_the_data(database, tmp_path, monkeypatch):
    add(database, "ada")
    add_migration(monkeypatch, tmp_path, "ALTER TABLE people ADD COLUMN note TEXT DEFAULT 'a; b';\n-- The end.\n")
    with Database(database.path.parent) as later, later.read() as connection:
        assert tuple(connection.execute("SELECT name, note FROM people").fetchone()) == ("ada", "a; b")


def test_a_migration_that_fails_is_undone(database, tmp_path, monkeypatch):
    add(database, "ada")
    add_migration(monkeypatch, tmp_path, "DELETE FROM people;\nDROP TABLE missing;\n")
    with pytest.raises(sqlite3.OperationalError):
        Database(database.path.parent)
    assert names(database) == ["ada"]


def make_newer(folder):
    with Database(folder) as database, database.write() as connection:
        connection.execute("PRAGMA user_version = 999")


def make_foreign(folder):
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


def make_text(folder):
    (folder / DATABASE_FILE).write_text("not a database\n" * 100)


def make_truncated(folder):
    Database(folder).close()
    (folder / DATABASE_FILE).write_bytes((folder / DATABASE_FILE).read_bytes()[:6000])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (make_newer, "newer"),
        (make_foreign, "another program"),
        (make_text, "not a depthid"),
        (make_truncated, "damaged"),
    ],
)
def test_an_unusable_file_is_refused_and_left_alone(tmp_path, make, cause):
    make(tmp_path)
    before = (tmp_path / DATABASE_FILE).read_bytes()
    with pytest.raises(StorageError, match=f"{DATABASE_FILE}: .*{cause}"):
        Database(tmp_path)
    assert (tmp_path / DATABASE_FILE).read_bytes() == before


@pytest.mark.parametrize("use", [Database, Database.exists])
def test_a_file_is_no_data_folder(tmp_path, use):
    (tmp_path / "notes").touch()
    with pytest.raises(StorageError, match="notes: cannot be used as the data folder"):
        use(tmp_path / "notes")
