import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest

from depthid.bundle.manifest import write_manifest
from depthid.config import Settings
from depthid.domain.messages import GalleryUpdate, TrackPatch, WorkerStatus
from depthid.people.enrolment.enrolling import enrol
from depthid.people.erasure import erasing, roll_call, unserved
from depthid.recognition.sample import Sample
from depthid.store import erasures, people
from depthid.store.database import Database
from depthid.store.marks import read_mark
from depthid.workers.hub import hub
from tests.api.service import seen
from tests.api.subscriber import retained
from tests.sources.samples import depthid
from tests.support.figures import ADA, BO, patches_of, save_recording, stand, together
from tests.support.processes import DEPTHID, Depthid
from tests.support.servers import Mosquitto, Redis
from tests.support.stand_in import make_stand_in
from tests.support.waiting import wait_for

NAME, OTHER = "Zoë O'Neil", "Bartholomew"


@pytest.fixture(autouse=True)
def _brief_roll_call(monkeypatch):
    monkeypatch.setattr(roll_call, "ROLL_CALL_S", 0.3)


def traces_of(data, name):
    """Bytes that are this person's alone: the name, its key, and pieces of their sample and template."""
    with Database(data) as database, database.read() as connection:
        query = "SELECT patches, vectors FROM people JOIN samples USING (person_id) JOIN templates USING (sample_id)"
        patches, vectors = connection.execute(f"{query} WHERE name = ?", (name,)).fetchone()
    pieces = (vectors[start : start + 16] for start in range(0, len(vectors), 16))
    return [
        name.encode(),
        people.name_key(name).encode(),
        patches[200:232],
        max(pieces, key=lambda each: len(set(each))),
    ]


def found(traces, content):
    return [trace in content for trace in traces]


def on_disk(data):
    # Through another process: closing a file here would drop the locks that SQLite holds on it.
    return subprocess.run(["cat", *data.iterdir()], capture_output=True, check=True).stdout


def unfinished(data):
    with Database(data) as database, database.read() as connection:
        return erasures.unfinished_erasures(connection)


def test_with_real_processes_nothing_is_left_whether_the_service_runs_or_was_killed(tmp_path, bundle):
    data, places = tmp_path / "data", {NAME: (ADA, (-0.6, 2.8)), OTHER: (BO, (0.8, 2.8))}
    scripts = {name: stand(figure, at=at) for name, (figure, at) in places.items()}
    with Database(data) as database:
        for name, script in scripts.items():
            enrol(database, bundle, name, [Sample(patches_of(script))])
    traces, others = traces_of(data, NAME), traces_of(data, OTHER)
    source = ("--source", save_recording(tmp_path / "hall.npz", together(*scripts.values())), "--loop", "--segmented")
    with Redis(tmp_path) as redis, Mosquitto(tmp_path) as broker:
        flags = (*source, "--fps", 15, "--data", data, "--model", bundle.folder, "--redis", redis.url)
        env = {"DEPTHID_MQTT__HOST": "127.0.0.1", "DEPTHID_MQTT__PORT": str(broker.port)}
        with Depthid(tmp_path, "serve", *flags, env=env) as service:
            wait_for(lambda: service.names() == {NAME, OTHER} and NAME in retained(broker).get("depthid/occupancy", ""))
            assert all(found(traces, on_disk(data)))
            assert traces[-1] in redis.contents()

            result = depthid("forget", NAME.upper(), "--yes", "--data", data)
            assert (result.status, "Backups" in result.out) == (0, True), result.err
            assert NAME not in service.names()
            assert not any(
                found(traces, on_disk(data) + redis.contents() + "".join(retained(broker).values()).encode())
            )
            assert all(found(others, on_disk(data)))
            service.wait_for_name(OTHER)
            assert NAME not in service.log
            service.kill()
        wait_for(lambda: retained(broker)["depthid/status"] == "offline", "the last will")
        assert OTHER in str(retained(broker))
        assert others[-1] in redis.contents()

        redis.process.send_signal(signal.SIGSTOP)  # holds the command up, so that the kill finds it half done
        with subprocess.Popen([*DEPTHID, "forget", OTHER, "--yes", "--data", data]) as command:
            wait_for(lambda: unfinished(data), "the erasure to begin")
            command.kill()
        redis.process.send_signal(signal.SIGCONT)
        assert "Finished an interrupted erasure" in depthid("forget", OTHER, "--yes", "--data", data).out
        assert not any(found(others, on_disk(data) + redis.contents() + "".join(retained(broker).values()).encode()))


def test_history_goes_with_the_person_and_only_theirs(service):
    zoe, other = service.enrol(NAME), service.enrol(OTHER, BO)
    service.show(seen(1), seen(2, other))
    service.show(seen(1, zoe), seen(2, other))
    service.recorded("person.arrived", 2)
    enrolment = service.post("/v1/enrolments", sensor="hall", track=1)["enrolment_id"]
    service.bus.publish(TrackPatch("hall", 1, patches_of(stand(ADA, 0.1))[0]))
    wait_for(lambda: service.get(f"/v1/enrolments/{enrolment}")["frames"])
    theirs = [each for each in service.history() if each["track"] != 1]
    service.http.delete(f"/v1/people/{zoe}").raise_for_status()
    assert service.history() == theirs
    assert service.http.get(f"/v1/enrolments/{enrolment}").status_code == 404
    service.show(seen(1, zoe), seen(2, other))  # was under way
    assert [each["state"] for each in service.get("/v1/identities")["identities"]] == ["unknown", "known"]
    entry = service.get("/v1/audit")["entries"][0]
    assert (entry["action"], entry["person"], entry["person_id"]) == ("person.forget", None, zoe)


def test_it_waits_for_a_worker_that_holds_the_old_gallery(service, monkeypatch):
    for module in (roll_call, hub):
        monkeypatch.setattr(module, "GONE_S", 600)
    zoe = service.enrol(NAME)
    wait_for(lambda: (update := service.retained(GalleryUpdate)) and update.gallery.people)
    service.bus.publish(WorkerStatus("slow", service.bundle.id, service.retained(GalleryUpdate).revision))
    service.show()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(service.http.delete, f"/v1/people/{zoe}")
        wait_for(lambda: not service.retained(GalleryUpdate).gallery.people)
        with pytest.raises(TimeoutError):
            answer.result(1.5)
        service.bus.publish(WorkerStatus("slow", service.bundle.id, service.retained(GalleryUpdate).revision))
        assert answer.result().status_code == 200


def test_the_next_start_finishes_an_erasure(serve):
    service = serve()
    zoe = service.enrol(NAME)
    traces = traces_of(service.data, NAME)
    service.stop()
    with Database(service.data) as database:  # while it is open, the WAL stays as a kill would leave it
        people_before = on_disk(service.data)
        erasing.begin(database, "(local)", zoe)
        assert found(traces, on_disk(service.data)) == found(traces, people_before) == [True] * 4
        serve()
        wait_for(lambda: not unfinished(service.data))
        assert not any(found(traces, on_disk(service.data)))


def test_a_restore_erases_those_whom_the_backup_lacks(service, tmp_path):
    service.command("backup", tmp_path / "backup")
    service.enrol(NAME)
    traces = traces_of(service.data, NAME)
    assert service.command("restore", tmp_path / "backup", "--yes").status == 0
    wait_for(lambda: not unfinished(service.data))
    assert not any(found(traces, on_disk(service.data)))


def test_a_reader_or_an_absent_redis_means_no_success(serve, monkeypatch, tmp_path):
    monkeypatch.setattr("depthid.store.database.BUSY_TIMEOUT_S", 0.2)
    monkeypatch.setattr(erasures, "CHECKPOINT_PATIENCE_S", 0)
    monkeypatch.setattr(erasing, "OBSTACLE_PATIENCE_S", 0)
    redis = Redis(tmp_path, password="swordfish")
    service = serve(redis={"url": redis.url.replace("//", "//:swordfish@")})
    service.enrol(NAME)
    service.stop()
    assert b"swordfish" not in on_disk(service.data)
    with closing(sqlite3.connect(service.database.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM people;")
        result = service.command("forget", NAME, "--yes")
    assert (result.status, result.out) == (1, "")
    assert "another program is reading it" in result.err
    assert f"Redis at 127.0.0.1:{redis.port}" in result.err
    with redis:
        assert "redis.password" in service.command("forget", NAME, "--yes").err
        monkeypatch.setenv("DEPTHID_REDIS__PASSWORD", "swordfish")
        assert service.command("forget", NAME, "--yes").status == 0


def test_the_redis_that_is_noted_keeps_its_database_number_and_loses_its_password(tmp_path):
    settings = Settings.model_validate({"redis": {"url": "redis://main-pc?password=secret&db=2"}})
    with Database(tmp_path) as database:
        unserved.note_destinations(database, settings)
        with database.read() as connection:
            assert read_mark(connection, "redis_url") == "redis://main-pc?db=2"


def test_it_warns_that_a_model_trained_on_the_person_remembers_them(serve, tmp_path):
    tuned = make_stand_in(tmp_path / "tuned")
    write_manifest(tuned.folder, msgspec.structs.replace(tuned.manifest, trained_on=(NAME.upper(),)))
    service = serve(model=tuned.folder)
    service.enrol(NAME), service.enrol(OTHER, BO)
    assert f"{tuned.folder} was trained on this person" in service.command("forget", NAME, "--yes").err
    assert "trained" not in service.command("forget", OTHER, "--yes").err
