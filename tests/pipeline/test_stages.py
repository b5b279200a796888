import pytest

from depthid.bundle.model import DEFAULT_BUNDLE, Bundle
from depthid.domain.events import EventType
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.people.enrolment.collecting import collect_sample
from depthid.pipeline.stages import Pipeline, observer_options
from depthid.recognition.sample import embed_sample
from depthid.sources.recordings.recording import open_recording


@pytest.fixture(scope="module")
def walk():
    return open_recording(DEFAULT_BUNDLE.parent / "demo" / "ada.depthid")


@pytest.fixture(scope="module")
def bundle():
    return Bundle(None)


def told(pipeline, walk):
    events = [event for frame in walk for event in pipeline.step(frame).events] + pipeline.finish()
    return [(event.type, event.person_id) for event in events if event.type.startswith("person.")]


def test_an_enrolled_walker_arrives_and_leaves(bundle, walk):
    sample = collect_sample(walk, bundle, observer_options(walk.options))
    gallery = Gallery(bundle.id, (EnrolledPerson("ada", embed_sample(bundle, sample.patches).templates()),))
    assert told(Pipeline(bundle, gallery), walk) == [
        (EventType.PERSON_IDENTIFIED, "ada"),
        (EventType.PERSON_ARRIVED, "ada"),
        (EventType.PERSON_LEFT, "ada"),
    ]


def test_a_stranger_is_announced_once(bundle, walk):
    assert told(Pipeline(bundle, Gallery(bundle.id)), walk) == [(EventType.PERSON_UNKNOWN, None)]
