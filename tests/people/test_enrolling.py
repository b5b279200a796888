from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as changed

from depthid.domain.errors import InputError
from depthid.domain.observation import Flaw
from depthid.people.enrolment.advice import Concern
from depthid.people.enrolment.enrolling import enrol
from depthid.people.gallery import load_gallery
from depthid.recognition.sample import Sample, embed_sample
from depthid.recognition.scoring import Scorer
from depthid.store.audit import read_audit
from depthid.store.database import StorageError
from depthid.store.people import list_people
from tests.support.figures import ADA, BO, Figure, patches_of, stand, walk

TOWARDS = Sample(patches_of(walk(ADA, (0, 4.2), (0, 2.4), seconds=3)))
AWAY = Sample(patches_of(walk(ADA, (0, 2.4), (0, 4.2), seconds=3)))


def standing(figure):
    return Sample(patches_of(stand(figure, seconds=1)))


def concerns(enrolment):
    return [warning.code for warning in enrolment.warnings]


def test_a_good_enrolment_draws_no_warning(database, bundle):
    enrol(database, bundle, "bo", [standing(BO)])
    enrolment = enrol(database, bundle, "ada", [TOWARDS, AWAY])
    assert (enrolment.created, len(enrolment.sample_ids), enrolment.frames, enrolment.warnings) == (True, 2, 46, ())
    assert load_gallery(database, bundle).people[1].person_id == enrolment.person.person_id


def test_an_enrolled_name_gains_samples_and_is_judged_on_all_of_them(database, bundle):
    first = enrol(database, bundle, "Ada", [TOWARDS])
    assert concerns(first) == [Concern.TOO_LITTLE, Concern.ONE_VIEW]
    assert "away from it" in first.warnings[1].message
    assert "towards" not in first.warnings[1].message
    second = enrol(database, bundle, "ADA", [AWAY, TOWARDS])
    assert (second.person, second.created, second.duplicates, second.warnings) == (first.person, False, 1, ())


def test_each_addition_is_audited(database, bundle):
    for actor in ("first", "repeat"):
        enrol(database, bundle, "ada", [TOWARDS], actor=actor)
    with database.read() as connection:
        assert [(entry.actor, entry.action, entry.person) for entry in read_audit(connection)] == [
            ("first", "person.enrol", "ada")
        ]


def test_a_look_alike_is_named(database, bundle):
    ada = enrol(database, bundle, "ada", [TOWARDS]).person
    enrol(database, bundle, "bo", [standing(BO)])
    twin = enrol(database, bundle, "twin", [standing(Figure(ADA.height_m + 0.01, ADA.shoulders_m))])
    [warning] = [warning for warning in twin.warnings if warning.code is Concern.LOOK_ALIKE]
    assert warning.person_id == ada.person_id
    assert "looks like ada" in warning.message


@pytest.mark.parametrize(
    ("trouble", "concern", "words"),
    [
        ({"frames_seen": 100, "poor_frames": 70, "main_flaw": Flaw.CUT}, Concern.POOR_VIEWS, "whole body"),
        ({"other_people": 2}, Concern.OTHER_PEOPLE, "2 other tracks"),
        ({"unreadable_frames": 3}, Concern.SKIPPED, "could not be read"),
    ],
)
def test_trouble_is_a_warning_not_a_refusal(database, bundle, trouble, concern, words):
    enrolment = enrol(database, bundle, "ada", [replace(TOWARDS, **trouble), AWAY])
    assert concerns(enrolment) == [concern]
    assert words in enrolment.warnings[0].message


def test_views_that_the_model_ignores_are_poor(database, bundle, monkeypatch):
    attend = bundle.attend
    monkeypatch.setattr(bundle, "attend", lambda windows: (attend(windows)[0], np.zeros(len(windows), np.float32)))
    assert concerns(enrol(database, bundle, "ada", [TOWARDS, AWAY])) == [Concern.POOR_VIEWS]
    assert np.isfinite(load_gallery(database, bundle).people[0].templates).all()


@pytest.mark.parametrize(("name", "samples"), [("ada", []), ("ada", [Sample(())]), (" ", [TOWARDS])])
def test_a_refusal_changes_nothing(database, bundle, name, samples):
    before = database.gallery_revision()
    with pytest.raises(InputError):
        enrol(database, bundle, name, samples)
    assert database.gallery_revision() == before


def test_a_disk_that_fills_halfway_leaves_nobody_half_enrolled(database, bundle):
    with database.connection() as connection:
        pages = connection.execute("PRAGMA page_count").fetchone()[0]
        connection.execute(f"PRAGMA max_page_count = {pages + 4}")
    with pytest.raises(StorageError, match="full"):
        enrol(database, bundle, "ada", [Sample(TOWARDS.patches[:1]), AWAY])
    with database.read() as connection:
        assert list_people(connection) == []


def named_as(database, bundle, figure):
    scorer = Scorer(load_gallery(database, bundle), bundle.manifest)
    [scores] = scorer.score([embed_sample(bundle, standing(figure).patches).probe(bundle.manifest)])
    return bool(scores.max() >= scorer.threshold)


def test_a_sample_of_someone_else_is_warned_of_and_neither_spoils_the_rest_nor_gives_the_name_away(
    database, bundle, monkeypatch
):
    monkeypatch.setattr(bundle, "manifest", changed(bundle.manifest, rule=changed(bundle.manifest.rule, pooling=0.9)))
    enrol(database, bundle, "ada", [TOWARDS])
    [warning] = enrol(database, bundle, "ada", [AWAY, replace(standing(BO), source="bo.npz")]).warnings
    assert (warning.code, warning.sample) == (Concern.UNLIKE, 1)
    assert warning.message.startswith("bo.npz does not look like ada's other samples. It is not used")
    assert (named_as(database, bundle, ADA), named_as(database, bundle, BO)) == (True, False)

    assert enrol(database, bundle, "ada", [standing(BO)]).duplicates == 1
    assert not named_as(database, bundle, BO)
    [warning] = enrol(database, bundle, "ada", [Sample(patches_of(stand(BO, 1, at=(0.5, 3))))]).warnings
    assert "will be named ada" in warning.message
    assert (named_as(database, bundle, ADA), named_as(database, bundle, BO)) == (True, True)


def test_samples_that_outvote_the_only_earlier_one_are_warned_of(database, bundle):
    enrol(database, bundle, "ada", [standing(BO)])
    [warning] = enrol(database, bundle, "ada", [TOWARDS, AWAY]).warnings
    assert (warning.code, "no longer used" in warning.message) == (Concern.UNLIKE, True)
