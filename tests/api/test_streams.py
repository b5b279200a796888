import base64
import socket
import time
from contextlib import ExitStack

from depthid.api import fanout
from depthid.domain.messages import Control, Preview, SensorHealth, Snapshot, Status
from depthid.store import events
from depthid.workers.hub.live import gap
from tests.api.service import AT_ONCE, seen
from tests.support.processes import TOKEN
from tests.support.waiting import wait_for


def test_a_snapshot_comes_first_then_events_that_are_already_in_history(service):
    ada = service.enrol("Ada")
    with service.socket(headers={}) as stream:
        stream.connection.send(f'{{"token": "{TOKEN}"}}')
        assert stream.next()["identities"] == []
        service.show(seen(1, ada))
        messages = stream.through("person.arrived")
    assert [each["type"] for each in messages] == ["sensor.up", "track.started", "person.identified", "person.arrived"]
    assert (messages[2]["person"], messages[2]["person_id"]) == ("Ada", ada)
    assert service.history() == messages
    with service.socket() as stream:
        snapshot = stream.next()
    assert (snapshot["identities"][0]["person"], snapshot["last_id"]) == ("Ada", messages[-1]["id"])


def test_a_client_resumes_across_a_restart_and_nothing_is_announced_twice(serve):
    service = serve()
    ada = service.enrol("Ada")
    service.show(seen(1, ada))
    after = service.recorded("track.started")["id"]
    service.recorded("person.arrived")
    service = serve()
    service.show(seen(1, ada))
    service.show()
    with service.socket(f"/v1/events?after={after}") as stream:
        snapshot, *messages = stream.through("person.left")
    assert snapshot["type"] == "snapshot"
    assert [each["id"] for each in messages] == list(range(after + 1, after + 1 + len(messages)))
    told = [(each["type"], each["reason"]) for each in messages if each["reason"] != "silence"]
    assert told == [
        ("person.identified", None),
        ("person.arrived", None),
        ("gap", "restart"),
        ("track.ended", None),
        ("person.left", None),
    ]


def test_a_client_is_told_when_what_it_missed_is_gone(service):
    service.show(seen(1))
    last_id = service.recorded("person.unknown")["id"]
    with service.database.write() as connection:
        events.expire_events(connection, time.time() + 1)
    for after, reason in ((0, "too_old"), (10**9, "unknown_id")):
        with service.socket(f"/v1/events?after={after}") as stream:
            message = stream.through("gap")[-1]
        assert (message["reason"], message["id"]) == (reason, last_id)


def test_heartbeats_limits_and_bad_openings(serve):
    service = serve(api={"heartbeat_s": 0.05, "max_websockets": 1})
    for path, hello in (("/v1/events", "[]"), ("/v1/events", "{"), ("/v1/events?after=x", f'{{"token":"{TOKEN}"}}')):
        with service.socket(path, headers={}) as stream:
            stream.connection.send(hello)
            assert stream.close_code() == 4400
    with service.socket() as stream:
        assert stream.through("heartbeat")[-1]["last_id"] == 0
        with service.socket() as surplus:
            assert surplus.close_code() == 4429


def test_a_client_that_stops_reading_is_cut_off_while_others_miss_nothing(service, monkeypatch):
    with ExitStack() as stack, socket.socket() as narrow:
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        narrow.connect(("127.0.0.1", service.port))
        monkeypatch.setattr(fanout, "MAX_BACKLOG", 10)
        monkeypatch.setattr("depthid.api.sockets.CLOSE_PATIENCE_S", 60)
        slow = stack.enter_context(service.socket(sock=narrow, max_queue=1))
        quick = stack.enter_context(service.socket())
        quick.next()
        wait_for(lambda: len(service.app.state.streams.events) == 2)
        for number in range(1, 500):
            service.hub.live.announce(gap("x" * 100_000, None))
            assert quick.next()["id"] == number
            if len(service.app.state.streams.events) == 1:
                break
        assert slow.close_code() == 4408


def test_a_dead_sensor_is_stale_and_never_an_empty_room(serve):
    service = serve(presence=AT_ONCE | {"sensor_timeout_s": 0.3})
    assert service.client().get("/readyz").status_code == 503
    ada = service.enrol("Ada")
    service.bus.publish(Snapshot("hall", service.bus.now_s(), SensorHealth(Status.UP), (seen(1, ada),)))
    assert service.recorded("sensor.down")["reason"] == "its capture or identity process is silent"
    answer = service.get("/v1/identities")
    assert [(each["person"], each["stale"]) for each in answer["identities"]] == [("Ada", True)]
    assert answer["sensors"][0]["status"] == "down"
    assert service.get("/v1/occupancy")["count"] is service.get(f"/v1/people/{ada}")["present"] is None
    assert 'depthid_sensor_up{sensor="hall"} 0.0' in service.http.get("/metrics").text
    assert not service.history("person.left")


def test_a_full_disk_leaves_naming_alive_and_is_recorded_as_a_gap(service, monkeypatch):
    ada = service.enrol("Ada")

    def fill_the_disk(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")
        try:
            connection.execute("INSERT INTO marks VALUES ('big', zeroblob(1000000))")
        finally:
            connection.execute("PRAGMA max_page_count = 1000000")

    with service.socket() as stream:
        stream.next()
        with monkeypatch.context() as patched:
            patched.setattr(events, "append_events", fill_the_disk)
            service.show(seen(1, ada))
            snapshot = stream.next()
        assert snapshot["identities"][0]["person"] == "Ada"
        assert "disk is full" in snapshot["storage_error"]
        assert stream.through("gap")[-1]["reason"] == "storage"
    assert service.get("/v1/identities")["storage_error"] is None
    assert "depthid_storage_errors_total 0.0" not in service.http.get("/metrics").text


def test_snapshots_that_make_no_sense_are_skipped(service):
    health, now_s = SensorHealth(Status.UP), service.bus.now_s()
    for snapshot in (
        Snapshot("a/#", now_s, health),
        Snapshot("nan", float("nan"), health),
        Snapshot("big", now_s, health, (seen(2**63),)),
    ):
        service.bus.publish(snapshot)
    service.show(seen(1))
    service.recorded("person.unknown")
    assert [each["name"] for each in service.get("/v1/sensors")["sensors"]] == ["hall"]
    assert service.client().get("/readyz").status_code == 200


def test_pictures_are_asked_for_only_while_someone_watches(service):
    def is_wanted():
        control = service.retained(Control)
        return bool(control and "hall" in control.sensors and control.sensors["hall"].preview_until_s)

    service.show(seen(1))
    assert not is_wanted()
    with service.socket("/v1/sensors/hall/live") as stream:
        wait_for(is_wanted)
        service.bus.publish(Preview("hall", 0.0, (512, 424), b"JPEG", {1: (((0, 0), (9, 0), (9, 9)),)}, ()))
        frame = stream.through("frame")[-1]
    assert base64.b64decode(frame["picture"].partition(",")[2]) == b"JPEG"
    assert list(frame["outlines_xy_px"]) == [str(frame["identities"][0]["track"])]
    wait_for(lambda: not is_wanted())
    with service.socket("/v1/sensors/attic/live") as stream:
        assert stream.close_code() == 4404
