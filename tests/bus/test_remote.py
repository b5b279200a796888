"""What only Redis can do wrong."""

import time
from contextlib import closing

import msgspec
import numpy as np
import pytest

from depthid.bus import BusError, Emptied, Lost, Malformed, codec
from depthid.bus.remote import FIELD, RedisBus, stream_key
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.messages import Control, GalleryUpdate, Preview, WorkerStatus
from tests.support.servers import Redis, self_signed
from tests.support.waiting import free_port, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def server(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
def bus(server):
    with closing(RedisBus(server.url)) as bus:
        yield bus


def status(number):
    return WorkerStatus("w", "bundle", number)


def read_until(reader, last):
    heard = []
    wait_for(lambda: heard.extend(reader.read(0.1)) or last in heard)
    return heard


def test_a_restart_is_reported_with_what_it_cost(server, bus):
    reader = bus.subscribe(WorkerStatus)
    bus.publish(status(1))
    assert reader.read(1) == [status(1)]
    bus.publish(status(2))
    server.kill()
    with pytest.raises(BusError, match=f"Redis at 127.0.0.1:{server.port}"):
        bus.publish(status(3))
    with pytest.raises(BusError):
        reader.read(1)
    server.start()
    bus.publish(status(4))
    assert read_until(reader, status(4)) == [Emptied(), Lost(WorkerStatus, 2), status(4)]


def test_being_emptied_without_a_restart_is_noticed_and_repeats_nothing(server, bus):
    reader = bus.subscribe(WorkerStatus)
    server.client().flushall()
    bus.publish(status(1))
    heard = read_until(reader, Emptied())
    bus.publish(status(2))
    heard += read_until(reader, status(2))
    assert [each for each in heard if each != Emptied()] == [status(1), status(2)]


def test_a_reader_may_start_before_redis(server, bus):
    server.kill()
    reader = bus.subscribe(Control)
    server.start()
    bus.publish(Control())
    assert read_until(reader, Control()) == [Control()]


def test_malformed_entries_are_stepped_over(server, bus):
    reader = bus.subscribe(WorkerStatus)
    newer = msgspec.msgpack.encode({"version": 2, "writer": "x", "number": 1, "body": 0})
    for entry in ({"other": "field"}, {FIELD: b"\xc1"}, {FIELD: codec.encode(Control(), "y", 1)}, {FIELD: newer}):
        server.client().xadd(stream_key(WorkerStatus), entry)
    bus.publish(status(1))
    *skipped, last = reader.read(1)
    assert [type(each) for each in skipped] == [Malformed] * 4
    assert "one depthid version" in skipped[-1].error
    assert last == status(1)


def test_what_is_replaced_or_purged_leaves_no_bytes(server, bus):
    templates = np.random.default_rng(0).random((1, 8), np.float32)
    bus.publish(GalleryUpdate(1, Gallery("bundle", (EnrolledPerson("erased-person", templates),))))
    bus.publish(WorkerStatus("purged-worker", "bundle", 1))
    secrets = (templates.tobytes(), b"erased-person", b"purged-worker")
    assert all(secret in server.contents() for secret in secrets)
    bus.publish(GalleryUpdate(2, Gallery("bundle")))
    bus.purge()
    assert not any(secret in server.contents() for secret in secrets)


def test_pictures_expire(server, bus):
    bus.publish(Preview("hall", 0.0, (1, 1), b"jpeg", {}, ()))
    assert 0 < server.client().ttl(stream_key(Preview)) <= 10


def test_pcs_whose_clocks_disagree_share_one(server, bus, monkeypatch):
    an_hour_ahead_s = time.time() + 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: an_hour_ahead_s)
        other = RedisBus(server.url)
    with closing(other):
        other.subscribe(Control)
        bus.subscribe(Control)
        assert other.now_s() == pytest.approx(bus.now_s(), abs=1)


@pytest.mark.parametrize("password", [None, "not-the-one"])
def test_a_wrong_password_is_an_input_error(tmp_path, password):
    with Redis(tmp_path, password="right") as server, pytest.raises(InputError, match=r"redis\.password"):
        RedisBus(server.url, password=password).check()


def test_an_untrusted_certificate_is_an_input_error(tmp_path):
    with Redis(tmp_path, tls=self_signed(tmp_path)) as server, pytest.raises(InputError, match="ca_certificate"):
        RedisBus(server.url).check()


def test_an_absent_redis_is_worth_waiting_for_and_its_password_is_not_shown():
    with pytest.raises(BusError) as error:
        RedisBus(f"redis://:hunter2@127.0.0.1:{free_port()}").check()
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("url", ["127.0.0.1:6379", "http://127.0.0.1", "redis://127.0.0.1:x", "redis://127.0.0.1?a=b"])
def test_a_bad_url_is_an_input_error(url):
    with pytest.raises(InputError, match="must look like"):
        RedisBus(url)


@pytest.mark.parametrize("query", ["?protocol=3", "?decode_responses=true"])
def test_a_url_cannot_change_how_replies_are_read(tmp_path, query):
    with Redis(tmp_path) as server, closing(RedisBus(server.url + query)) as bus:
        subscription = bus.subscribe(WorkerStatus)
        bus.publish(status := WorkerStatus("worker", "bundle", 1))
        assert subscription.read(5) == [status]
