from dataclasses import replace

import pytest

from depthid.domain.identity import Identity, Likelihoods, State
from depthid.domain.messages import TrackPatch
from depthid.domain.observation import Posture
from depthid.people import editing, learning
from depthid.people.enrolment.enrolling import enrol
from depthid.people.gallery import load_gallery
from depthid.recognition import lessons
from depthid.recognition.sample import Sample
from depthid.site import Seen
from depthid.store.samples import list_samples
from depthid.workers.hub.learning import RETRY_S, Learner
from tests.support.figures import ADA, BO, Figure, patches_of, stand

DAY_S = 86_400


def run(taller_m, at=(0, 2.8)):
    return patches_of(stand(Figure(ADA.height_m + taller_m, ADA.shoulders_m), 0.6, at))


@pytest.fixture
def learn(database, bundle, monkeypatch):
    monkeypatch.setattr(lessons, "FAMILIAR", 0.99)  # the stand-in names only what is very similar
    ada = enrol(database, bundle, "ada", [Sample(run(0))]).person.person_id
    enrol(database, bundle, "bo", [Sample(patches_of(stand(BO, 0.6)))])
    return lambda day, *runs: learning.learn(database, bundle, ada, "hall", runs, day * DAY_S)


def learnt(database):
    with database.read() as connection:
        return {sample.sample_id: sample.learnt for sample in list_samples(connection)}


def test_only_something_new_of_the_right_person_is_learnt_and_once_a_day(learn, database, bundle):
    assert learn(0, run(0, at=(0.01, 2.8))) is None
    assert learn(0, run(0.16)) is None
    assert learn(0, run(-0.2)) is None
    assert learn(0, run(-0.2), run(0.025)) == 3
    assert learn(0.1, run(-0.025)) is None
    assert learnt(database) == {1: False, 2: False, 3: True}
    ada = load_gallery(database, bundle).people[0]
    assert (len(ada.templates), len(ada.learnt)) == (1, 1)


def test_learnt_samples_cannot_lead_away_from_the_enrolled(learn):
    lessons_learnt = [learn(day, run(0.025 * day)) for day in range(1, 6)]
    assert lessons_learnt[0]
    assert lessons_learnt[3:] == [None, None]


def test_the_oldest_learnt_sample_makes_way_and_never_an_enrolled_one(learn, database, monkeypatch):
    monkeypatch.setattr(learning, "MAX_LEARNT", 1)
    learn(0, run(0.025))
    learn(1, run(-0.025))
    assert learnt(database) == {1: False, 2: False, 4: True}


def test_what_was_learnt_goes_with_an_enrolled_sample(learn, database):
    learn(0, run(0.025))
    editing.remove_sample(database, "admin", 1)
    assert learnt(database) == {2: False}


class Hall:
    def __init__(self):
        self.now_s, self.seen, self.lessons = 0.0, [], []
        self.learner = Learner(lambda: self.seen, lambda *lesson: self.lessons.append(lesson[:3]), lambda: self.now_s)

    def show(self, *others, patch="view", corrected=False, **changes):
        ada = Identity(1, State.KNOWN, "ada", 0.9, 1.0, (0, 0, 1, 1), (0, 0), (0.0, 3.0), 1.7, confidence=0.999)
        identities = [replace(ada, **changes), *(replace(ada, track=2, person_id=None, **other) for other in others)]
        self.seen = [Seen("hall", identity, (), 0.0, False, corrected) for identity in identities]
        self.learner.step()
        for sensor, track in list(self.learner.wanted_tracks()) * 30:
            self.learner.send_patch(TrackPatch(sensor, track, patch))

    def leave(self):
        self.seen = []
        self.learner.step()
        return [(person, [set(run) for run in runs]) for person, _, runs in self.lessons]


def test_a_sure_track_is_watched_in_each_posture_and_then_left_in_peace():
    hall = Hall()
    hall.show(patch="upright", posture=Posture.STANDING)
    hall.show(patch="seated", posture=Posture.SITTING)
    assert hall.leave() == [("ada", [{"upright"}, {"seated"}])]
    hall.show()
    assert len(hall.leave()) == 1
    hall.now_s += RETRY_S
    hall.show()
    assert len(hall.leave()) == 2


def test_nothing_is_collected_after_someone_has_come_close():
    hall = Hall()
    hall.show(patch="before")
    hall.show({"position_xy_m": (0.3, 3.0)})
    hall.show(patch="after", posture=Posture.SITTING)
    assert hall.leave() == [("ada", [{"before"}])]


@pytest.mark.parametrize(
    "change", [{"person_id": None}, {"corrected": True}, {"likelihoods": Likelihoods(breaks=1), "confidence": 0.5}]
)
def test_a_track_that_turns_out_to_be_another_teaches_nothing(change):
    hall = Hall()
    hall.show()
    hall.show(**change)
    assert hall.leave() == []


def test_an_unsure_or_erased_person_teaches_nothing():
    hall = Hall()
    hall.show(confidence=0.96)
    assert hall.leave() == []
    hall.show()
    hall.learner.erase(["ada"])
    assert hall.leave() == []
