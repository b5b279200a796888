import json

import pytest

from depthid.bundle.model import Bundle
from depthid.domain.geometry import Intrinsics
from depthid.domain.identity import Gallery
from depthid.domain.plan import Placement, Plan
from depthid.domain.timing import Timing
from depthid.pipeline.stages import Pipeline
from depthid.site import Site
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from depthid.vision.observer import Observer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bundle():
    return Bundle(None)


@pytest.fixture(scope="module")
def queue(bundle, real_data):
    words = json.loads((real_data / "scenes" / "scenes.json").read_text())["queue"]["options"].split()
    flags = dict(zip(words[::2], words[1::2], strict=True))
    options = RecordingOptions(Intrinsics(*map(float, flags["--intrinsics"].split(","))), fps=float(flags["--fps"]))
    observer = Observer(bundle)
    return [observer.observe(frame) for frame in open_recording(real_data / "scenes" / "queue", options)]


def play(bundle, sightings, sensors):
    site, events, counts = Site(Timing()), [], []
    site.plan = Plan(dict.fromkeys(sensors, Placement(1, 2, 30)))
    pipelines = [Pipeline(bundle, Gallery(bundle.id), site=site, sensor=name) for name in sensors]
    for sighting in sightings:
        events += [event for pipeline in pipelines for event in pipeline.follow(sighting).events]
        counts.append(site.occupancy().count)
    return sum(event.type == "person.unknown" for event in events), counts


def test_six_real_strangers_in_a_queue_are_six_alerts(bundle, queue):
    assert play(bundle, queue, ["hall"])[0] == 6


def test_one_recording_as_two_sensors_that_are_placed_together_counts_as_one(bundle, queue):
    assert play(bundle, queue, ["hall", "twin"]) == play(bundle, queue, ["hall"])
