import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2
from depthid.domain.messages import Control, Preview, SensorControl, SensorReport, Status, TrackPatch
from depthid.sources.live.source import SourceEnded
from depthid.vision.observer import ObserverOptions
from depthid.workers.capture import CaptureWorker
from depthid.workers.control import ControlFollower
from tests.support.figures import ADA, FLOOR, FPS, draw, nobody, stand


class Rig:
    """A capture worker, with this as its sensor."""

    def __init__(self, bundle, bus, metrics, clock):
        self.fault, self.dropped, self.restarts, self.waited_s = None, 0, 0, 0.0
        self.bus, self.clock, self.frame = bus, clock, None
        self.heard = bus.subscribe(SensorReport, Preview, TrackPatch)
        self.control = ControlFollower(bus)
        options = ObserverOptions(segmented=True, floor=FLOOR)
        self.worker = CaptureWorker(
            "hall", self, options, bundle=bundle, bus=bus, control=self.control, metrics=metrics
        )

    def read(self, timeout_s):
        if self.frame is SourceEnded:
            raise SourceEnded
        return self.frame

    def order(self, **wishes):
        self.bus.publish(Control({"hall": SensorControl(**wishes)}))
        self.control.step()

    def step(self, frame, seconds=1 / FPS):
        self.clock.now_s += seconds
        self.frame = frame
        self.worker.step()
        return self.heard.read(0)

    def play(self, script, kind=SensorReport):
        frames = (Frame(self.clock.now_s, draw(*people), KINECT_V2) for people in script)
        return [message for frame in frames for message in self.step(frame) if isinstance(message, kind)]


@pytest.fixture
def rig(bundle, bus, metrics, clock):
    rig = Rig(bundle, bus, metrics, clock)
    rig.order()
    return rig


def tracks(reports):
    return {seen.track for report in reports for seen in report.sighting.observations}


def test_someone_in_view_is_reported_all_the_time_and_no_picture_leaves(rig, metrics):
    rig.play(stand(ADA, 1))
    reports = rig.play(stand(ADA, 1), object)
    assert {type(report) for report in reports} == {SensorReport}
    assert max(np.diff([report.seen_at_s for report in reports])) == pytest.approx(2 / FPS)
    health = reports[-1].health
    assert (health.status, health.fps, health.size_wh_px, health.floor) == (Status.UP, 15, (512, 424), FLOOR)
    people = [seen for report in reports for seen in report.sighting.observations]
    assert any(seen.embedding is not None for seen in people)
    assert all(seen.patch is None for seen in people)
    assert metrics.registry.get_sample_value("depthid_frames_total", {"sensor": "hall"}) == 30


def test_frames_that_say_nothing_new_are_not_reported_but_every_embedding_is(rig, metrics):
    frames = (Frame(rig.clock.now_s, draw(*people), KINECT_V2) for people in stand(ADA, 6, fps=30))
    reports = [report for frame in frames for report in rig.step(frame, 1 / 30)]
    assert 6 * 10 <= len(reports) <= 6 * 15
    embedded = sum(seen.embedding is not None for report in reports for seen in report.sighting.observations)
    assert embedded == metrics.registry.get_sample_value("depthid_embeddings_total", {"sensor": "hall"}) > 20


def test_a_frame_is_dated_from_its_arrival_not_from_its_turn(rig, clock):
    rig.waited_s = 0.05
    [report] = rig.play(nobody(1 / FPS))
    assert report.seen_at_s == clock.now_s - 0.05


def test_an_empty_room_is_reported_twice_a_second(rig):
    assert len(rig.play(nobody(3))) == 6


def test_nobody_is_observed_before_the_api_has_spoken(bundle, bus, metrics, clock):
    reports = Rig(bundle, bus, metrics, clock).play(stand(ADA, 1))
    assert {(report.health.reason, report.sighting) for report in reports} == {("waiting for the API", None)}


def test_a_paused_sensor_sends_nothing_but_that_it_is_paused(rig):
    (track,) = tracks(rig.play(stand(ADA, 1)))
    rig.order(paused=True, preview_until_s=np.inf, patches_until_s={track: np.inf})
    reports = rig.play(stand(ADA, 1), object)
    assert {(report.health.status, report.sighting) for report in reports} == {(Status.PAUSED, None)}
    rig.order()
    assert tracks(rig.play(stand(ADA, 1))) == {track + 1}


def test_nobody_is_seen_in_an_ignored_region(rig):
    rig.order(ignore=(((0.2, 0.0), (0.8, 0.0), (0.8, 1.0), (0.2, 1.0)),))
    assert not tracks(rig.play(stand(ADA, 1)))


def test_previews_come_only_until_the_request_expires(rig):
    (track,) = tracks(rig.play(stand(ADA, 1)))
    until_s = rig.bus.now_s() + 1
    rig.order(preview_until_s=until_s)
    previews = rig.play(stand(ADA, 2), Preview)
    assert 5 <= len(previews) <= 10
    assert previews[-1].seen_at_s < until_s
    picture = cv2.imdecode(np.frombuffer(previews[0].depth_jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert picture.shape == (424, 512)
    outlined = cv2.fillPoly(np.zeros_like(picture), [np.int32(part) for part in previews[0].outlines_xy_px[track]], 1)
    body = picture > 40
    assert (body & (outlined > 0)).sum() > 0.7 * (body | (outlined > 0)).sum()


def test_patches_come_only_for_the_track_asked_for_and_only_until_the_request_expires(rig):
    (track,) = tracks(rig.play(stand(ADA, 1)))
    rig.order(patches_until_s={track + 1: np.inf})
    assert not rig.play(stand(ADA, 0.5), TrackPatch)
    rig.order(patches_until_s={track: rig.bus.now_s() + 1})
    messages = rig.play(stand(ADA, 1), object)
    assert {message.track for message in messages if isinstance(message, TrackPatch)} == {track}
    assert all(each.sighting.observations[0].patch is None for each in messages if isinstance(each, SensorReport))
    assert not rig.play(stand(ADA, 0.5), TrackPatch)


def test_a_silent_sensor_is_down_and_never_an_empty_room(rig, metrics):
    rig.play(stand(ADA, 1))
    rig.fault, rig.dropped, rig.restarts = "unplugged", 4, 1
    assert rig.step(None, seconds=1) == []
    (report,) = rig.step(None, seconds=1.5)
    assert (report.health.status, report.health.reason, report.sighting) == (Status.DOWN, "unplugged", None)
    value = metrics.registry.get_sample_value
    assert value("depthid_frames_dropped_total", {"sensor": "hall"}) == 4
    assert value("depthid_sensor_restarts_total", {"sensor": "hall"}) == 1
    assert value("depthid_sensor_status", {"sensor": "hall", "status": "down"}) == 1
    assert rig.play(nobody(0.1))[0].health.status is Status.UP


def test_a_sensor_is_starting_until_its_first_frame_and_down_at_the_end(rig):
    assert rig.step(None)[0].health.status is Status.STARTING
    assert rig.step(SourceEnded)[0].health.reason == "the recording has ended"
    rig.worker.close()
    assert rig.heard.read(0)[0].health.reason == "capture was stopped"


def test_track_ids_rise_across_a_restart(rig, bundle, bus, metrics, clock, monkeypatch):
    before = tracks(rig.play(stand(ADA, 1)))
    a_second_later_s = time.time() + 1
    monkeypatch.setattr(time, "time", lambda: a_second_later_s)
    restarted = Rig(bundle, bus, metrics, clock)
    restarted.order()
    assert min(tracks(restarted.play(stand(ADA, 1)))) > max(before)


def test_track_ids_rise_even_if_the_clock_was_set_back(rig, bundle, bus, metrics, clock, monkeypatch):
    (before,) = tracks(rig.play(stand(ADA, 1)))
    monkeypatch.setattr(time, "time", lambda: 0.0)
    restarted = Rig(bundle, bus, metrics, clock)
    bus.publish(Control(last_track=before))
    restarted.control.step()
    assert tracks(restarted.play(stand(ADA, 1))) == {before + 1}


def test_one_frame_that_fails_is_survived_but_a_repeat_ends_the_process(rig, metrics):
    before = tracks(rig.play(stand(ADA, 1)))
    broken = replace(rig.frame, depth_mm=None)
    rig.step(broken)
    assert min(tracks(rig.play(stand(ADA, 1)))) > max(before)
    assert metrics.registry.get_sample_value("depthid_frames_failed_total", {"sensor": "hall"}) == 1
    with pytest.raises((AttributeError, TypeError)):
        rig.step(broken)
