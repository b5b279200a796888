"""Real walkers, with the built-in bundle. `pytest -s` prints the counts that the model card gives."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

from depthid.bundle.model import Bundle
from depthid.domain.geometry import Intrinsics
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from depthid_train.evaluation.footage import embedded, observe, templates_of
from depthid_train.evaluation.verdicts import Pass, judge

pytestmark = pytest.mark.slow

QUEUE = RecordingOptions(intrinsics=Intrinsics(567.90, 568.86, 312.12, 242.57), fps=4.5)
WALKERS = RecordingOptions(intrinsics=Intrinsics(285.6, 285.6, 160, 120), fps=13)


@pytest.fixture(scope="module")
def model():
    return Bundle()


def tracks_in(folder, options, model):
    """Each track's own sightings, the longest first."""
    tracks = defaultdict(list)
    for sighting in observe(open_recording(folder, options), model.manifest.rate_hz):
        for seen in sighting.observations:
            tracks[seen.track].append(replace(sighting, observations=(seen,), hidden=()))
    return sorted(tracks.values(), key=len, reverse=True)


def outcomes(enrolments, probes, model):
    """How each probe ends with everyone enrolled, and whether it is ever named with its own person left out."""
    people = [EnrolledPerson(str(n), templates_of(each, model)) for n, each in enumerate(enrolments)]
    counts = Counter()
    for person, sightings in zip(people, probes, strict=True):
        visit = Pass(person.person_id, embedded(sightings, model), 0.0)
        result = judge(visit, model, Gallery(model.id, tuple(people)))
        as_stranger = judge(visit, model, Gallery(model.id, tuple(each for each in people if each is not person)))
        counts.update(
            passes=1,
            named=int(result.last_name == visit.person),
            unknown=int(result.ended_unknown),
            ever_misnamed=int(bool(result.names - {visit.person})),
            named_as_a_stranger=int(bool(as_stranger.names)),
        )
    return counts


def both_ways(title, first, second, model):
    counts = outcomes(first, second, model)
    counts.update(outcomes(second, first, model))
    print(f"\n{title}: {dict(counts)}")
    return counts


def test_the_queues_walkers_seen_only_from_their_other_side(real_data, model):
    walks = tracks_in(real_data / "scenes/queue", QUEUE, model)[:6]
    turns = [np.argmax([each.observations[0].position_xy_m[1] for each in walk]) for walk in walks]
    outward, back = zip(
        *((walk[:turn], walk[turn + 1 :]) for walk, turn in zip(walks, turns, strict=True)), strict=True
    )
    counts = both_ways("Outward legs and returns", outward, back, model)
    assert (counts["passes"], counts["ever_misnamed"], counts["named_as_a_stranger"]) == (12, 0, 0)


def test_five_people_without_legs_on_their_other_visit(real_data, model):
    first, second = (
        [tracks_in(real_data / f"walkers/p{person}_v{visit}", WALKERS, model)[0] for person in range(1, 6)]
        for visit in (1, 2)
    )
    counts = both_ways("First and second visits", first, second, model)
    assert (counts["passes"], counts["ever_misnamed"]) == (10, 0)
