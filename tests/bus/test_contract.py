"""What both buses promise."""

import threading
import time
from contextlib import closing

import pytest

from depthid.bus import Lost
from depthid.bus.interface import BACKLOG
from depthid.bus.local import LocalBus
from depthid.bus.remote import RedisBus
from depthid.domain.identity import Gallery
from depthid.domain.messages import Control, GalleryUpdate, SensorControl, WorkerStatus
from tests.support.servers import Redis, self_signed
from tests.support.waiting import PATIENCE_S

ON_REDIS = [pytest.param(name, marks=pytest.mark.slow) for name in ("Redis", "Redis with a password and TLS")]


@pytest.fixture(params=["in-process", *ON_REDIS])
def bus(request, tmp_path):
    if request.param == "in-process":
        yield LocalBus()
        return
    password, tls = ("p@ss/w#rd ü", self_signed(tmp_path)) if "TLS" in request.param else (None, None)
    with (
        Redis(tmp_path, password=password, tls=tls) as server,
        closing(RedisBus(server.url, password=password, ca_certificate=tls and tls[0])) as bus,
    ):
        yield bus


def status(number, worker="w"):
    return WorkerStatus(worker, "bundle", number)


def test_every_reader_gets_each_later_message_once_and_in_order(bus):
    bus.publish(status(0))
    readers = [bus.subscribe(WorkerStatus), bus.subscribe(WorkerStatus, Control)]
    for number in (1, 2, 3):
        bus.publish(status(number))
    for reader in readers:
        assert reader.read(PATIENCE_S) == [status(1), status(2), status(3)]
        assert reader.read(0) == []


def test_other_kinds_are_not_delivered_and_the_read_waits(bus):
    reader = bus.subscribe(Control)
    bus.publish(status(1))
    started_s = time.monotonic()
    assert reader.read(0.05) == []
    assert time.monotonic() - started_s >= 0.04


def test_only_the_latest_retained_message_is_kept(bus):
    early = bus.subscribe(Control)
    paused = Control({"hall": SensorControl(paused=True)})
    bus.publish(Control())
    bus.publish(paused)
    assert early.read(PATIENCE_S) == bus.subscribe(Control).read(PATIENCE_S) == [paused]


def test_no_retained_message_is_missed_however_soon_it_follows_the_last(bus):
    reader = bus.subscribe(GalleryUpdate)
    for revision in range(200):
        bus.publish(GalleryUpdate(revision, Gallery("bundle")))
        assert [update.revision for update in reader.read(0)] == [revision]


@pytest.mark.parametrize("heard_before", [False, True])
def test_a_slow_reader_keeps_the_newest_and_is_told_what_it_lost(bus, heard_before):
    reader = bus.subscribe(WorkerStatus)
    if heard_before:
        bus.publish(status(-1))
        assert reader.read(PATIENCE_S) == [status(-1)]
    sent = [status(number) for number in range(BACKLOG[WorkerStatus] + 7)]
    for message in sent:
        bus.publish(message)
    assert reader.read(PATIENCE_S) == [Lost(WorkerStatus, 7), *sent[7:]]


def test_purging_erases_what_is_unread_but_not_what_is_retained(bus):
    reader = bus.subscribe(WorkerStatus)
    bus.publish(status(1))
    reader.read(PATIENCE_S)
    bus.publish(status(2))
    bus.publish(Control())
    bus.purge()
    bus.publish(status(3))
    assert reader.read(PATIENCE_S) == [Lost(WorkerStatus, 1), status(3)]
    assert bus.subscribe(Control).read(PATIENCE_S) == [Control()]


def test_threads_share_a_bus_and_wake_a_waiting_reader(bus):
    reader = bus.subscribe(WorkerStatus)

    def write(worker):
        for number in range(25):
            bus.publish(status(number, worker))

    writers = [threading.Thread(target=write, args=(worker,)) for worker in "abcd"]
    for writer in writers:
        writer.start()
    heard = []
    deadline_s = time.monotonic() + PATIENCE_S
    while len(heard) < 100 and time.monotonic() < deadline_s:
        heard += reader.read(PATIENCE_S)
    for writer in writers:
        writer.join()
    for worker in "abcd":
        assert [each.gallery_revision for each in heard if each.worker == worker] == list(range(25))


def test_the_clock_counts_seconds(bus):
    started_s, own_s = bus.now_s(), time.monotonic()
    bus.subscribe(Control).read(0.1)
    assert bus.now_s() - started_s == pytest.approx(time.monotonic() - own_s, abs=0.05)
