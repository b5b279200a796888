from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Observation, Sighting
from depthid.recognition.sample import EmbeddedSample
from depthid_train.deciding.episodes import Resident
from depthid_train.deciding.sites import VISITS
from depthid_train.evaluation.footage import embedded, kept, observe
from depthid_train.evaluation.keeping import keeps_name
from depthid_train.evaluation.ninety_days import live_through
from depthid_train.evaluation.real_people import run_real_people
from depthid_train.evaluation.sites import site_rates
from depthid_train.evaluation.verdicts import Pass
from depthid_train.job import Job
from tests.support.figures import ADA, BO, CY, STRANGER, draw, frames_of, stand
from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("bundle"))


def axis(bundle, number):
    return np.eye(bundle.embedding_size, dtype=np.float32)[number]


def run_of(state):
    return EmbeddedSample(tuple(np.arange(8) / 7.5), np.tile(state, (8, 1)), np.full(8, 0.5, np.float32))


def test_footage_is_filmed_once_and_embedded_from_the_mark(bundle, tmp_path):
    kept(tmp_path / "a", lambda: (observe(frames_of(stand(ADA, 1)), 7.5, segmented=True), 0.5))
    sightings, mark_s = kept(tmp_path / "a", lambda: pytest.fail("filmed again"))
    views = [(each.captured_at_s, seen) for each in embedded(sightings, bundle, mark_s) for seen in each.observations]
    assert 0.5 <= min(at_s for at_s, seen in views if seen.embedding is not None) < 0.7


@pytest.mark.parametrize(("first", "then", "expected"), [(0, 0, True), (0, 1, False), (0, None, False), (1, 0, None)])
def test_a_name_is_kept_only_by_someone_who_had_it_and_has_it_still(bundle, first, then, expected):
    seen = Observation(1, (0, 0, 50, 200), (25, 5), (0.0, 3.0), 1.7)
    sightings = [
        Sighting(step / 5, () if who is None else (replace(seen, embedding=axis(bundle, who)),))
        for step, who in enumerate([first] * 10 + [then] * 25)
    ]
    gallery = Gallery(bundle.id, (EnrolledPerson("ada", axis(bundle, 0)[None]),))
    assert keeps_name(Pass("ada", sightings, 1.9), bundle, gallery) is expected


def test_twins_at_a_site_show_as_strangers_named(bundle):
    def rates(*bodies):
        people = [Resident([run_of(axis(bundle, n))], [run_of(axis(bundle, n))] * len(VISITS), False) for n in bodies]
        found = site_rates(people, people, 1, bundle)
        return found["named"].value, found["strangers_ever_named"].value

    assert (rates(0, 1), rates(0, 0)) == ((100, 0), (100, 100))


def test_a_twin_who_is_learnt_is_counted(bundle, monkeypatch):
    monkeypatch.setattr("depthid.recognition.lessons.FAMILIAR", 0.99)
    ada, other = axis(bundle, 0), axis(bundle, 1)
    days = [[("ada", run_of(ada)), (None, run_of(other)), (None, run_of(0.96 * ada + 0.28 * other))]]
    gallery = Gallery(bundle.id, (EnrolledPerson("ada", ada[None]),))
    [off], [on] = (live_through(days, gallery, bundle.manifest, learns=learns) for learns in (False, True))
    assert (off["named"], off["strangers_named"], off["learnt"], on["learnt_wrongly"]) == (1, 1, 0, 1)


@pytest.mark.slow
def test_each_real_clip_counts_once_enrolled_and_once_as_a_stranger(bundle, tmp_path):
    for subject, figure in enumerate((ADA, BO, CY, STRANGER), 1):
        for action, shown in ((1, figure), (4, BO if figure is STRANGER else figure)):
            depth = np.dstack([draw((shown, 0.0, 2.8))] * 20)
            savemat(tmp_path / f"a{action}_s{subject}_t1_depth.mat", {"d_depth": depth})
    found = run_real_people(Job("real-people", {}, tmp_path, tmp_path, bundle.folder)).data["rows"]["three quarters"]
    assert [found[key].value for key in ("named", "ever_misnamed", "strangers_ever_named")] == [75, 25, 25]
    assert found["dir"] is None
