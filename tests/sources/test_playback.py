import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.frame import Frame, UnreadableFrame
from depthid.sources.live import playback
from depthid.sources.live.playback import Playback
from depthid.sources.live.source import SourceEnded, open_source
from depthid.sources.live.timeline import BREAK_S, Timeline
from depthid.sources.options import SensorOptions
from depthid.sources.recordings.recording import RecordingOptions
from tests.sources.samples import CAMERA, room, save_frames


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now_s=0.0)
    clock.monotonic = lambda: clock.now_s
    clock.sleep = lambda seconds: setattr(clock, "now_s", clock.now_s + seconds)
    monkeypatch.setattr(playback, "time", clock)
    return clock


def frames_at(*times_s):
    return [Frame(time_s, room()[0], CAMERA) for time_s in times_s]


def test_frames_come_at_their_own_pace_and_then_end(clock):
    source = Playback(frames_at(5, 5.5, 7))
    assert [source.read(9).captured_at_s - clock.now_s for _ in range(3)] == pytest.approx([5, 5, 5])
    assert clock.now_s == pytest.approx(2)
    with pytest.raises(SourceEnded):
        source.read(9)


def test_a_frame_that_is_read_late_says_how_long_it_waited(clock):
    source = Playback(frames_at(0, 1, 2))
    source.read(9)
    clock.now_s += 1.06
    assert [source.read(9) and source.waited_s for _ in range(2)] == pytest.approx([0.06, 0])


def test_a_read_waits_no_longer_than_its_timeout(clock):
    source = Playback(frames_at(0, 1))
    source.read(0.4)
    assert [source.read(0.4) is None for _ in range(3)] == [True, True, False]
    assert clock.now_s == pytest.approx(1)


def test_a_loop_jumps_in_time_but_does_not_pause(clock):
    source = Playback(frames_at(0, 0.5), loop=True)
    assert [source.read(9).captured_at_s for _ in range(4)] == [0, 0.5, 0.5 + BREAK_S, 1 + BREAK_S]
    assert clock.now_s == pytest.approx(1.5)


def test_a_late_reader_loses_the_oldest_frames(clock):
    source = Playback(frames_at(*np.arange(10) / 4))
    source.read(1)
    clock.sleep(1)
    assert (source.read(1).captured_at_s, source.dropped) == (1, 3)


def test_a_reader_that_is_very_late_still_gets_frames(clock):
    source = Playback(frames_at(*np.arange(99) / 30))
    source.read(1)
    clock.sleep(60)
    assert source.read(1)
    assert source.dropped == playback.MAX_DROPS_IN_A_ROW


def test_unpaced_playing_neither_waits_nor_drops(clock):
    source = Playback(frames_at(0, 1, 2), paced=False)
    assert [source.read(1).captured_at_s for _ in range(2)] == [0, 1]
    assert clock.now_s == 0
    clock.sleep(60)
    assert source.read(1).captured_at_s == 2


def test_an_unreadable_frame_counts_as_dropped():
    source = Playback([UnreadableFrame("bad"), *frames_at(0)])
    assert source.read(1)
    assert (source.dropped, source.fault) == (1, None)


def test_a_looping_recording_that_vanishes_is_a_fault_until_it_is_back(tmp_path):
    source = open_source(SensorOptions(str(save_frames(tmp_path, room(1))), frames=RecordingOptions(CAMERA)), loop=True)
    (tmp_path / "1.png").unlink()
    assert source.read(5) is None
    assert "1.png" in source.fault
    save_frames(tmp_path, room(1))
    assert source.read(5)
    assert source.fault is None


@given(st.lists(st.floats(0, 1e6) | st.none()))
def test_time_never_goes_back_whatever_the_device_says(readings):
    timeline = Timeline()
    stamps = [timeline.interrupt() if reading is None else timeline.stamp(reading) for reading in readings]
    assert all(a < b for a, b in itertools.pairwise(stamp for stamp in stamps if stamp is not None))
