import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.bundle.embedder import embed_patches
from depthid.domain.errors import InputError
from depthid.domain.exposure import Exposure
from depthid.domain.identity import EnrolledPerson, Gallery, Reason, State
from depthid.domain.observation import Flaw, Posture
from depthid.recognition.decision import NAME_AT, NAME_IN_PART_AT
from depthid.recognition.sample import embed_sample
from tests.recognition.views import Room
from tests.support.figures import ADA, BO, patches_of, stand
from tests.support.stand_in import THRESHOLD


@pytest.fixture
def room(bundle):
    return Room(bundle)


def verdict(identity):
    return identity.person_id or identity.state


def verdicts(identities):
    return {track: verdict(identity) for track, identity in identities.items()}


def test_a_track_is_pending_until_it_has_evidence(room):
    first = room.play(5, {1: None})[1]
    assert (first.state, first.reason) == (State.PENDING, Reason.JUST_SEEN)
    assert (first.score, first.confidence, first.attention) == (None, None, None)
    assert room.identifier.scores(1) == {"ada": None, "bo": None}
    assert verdict(room.play(0.1, {1: room.like(ada=1)})[1]) == State.PENDING
    assert verdict(room.play(0.6, {1: room.like(ada=1)})[1]) == "ada"


def test_evidence_is_counted_in_time_not_in_frames(room):
    assert verdict(room.play(0.1, {1: room.like(ada=1)}, period_s=0.005)[1]) == State.PENDING
    assert verdict(room.play(0.75, {2: room.like(ada=1)}, period_s=0.25)[2]) == "ada"


@pytest.mark.parametrize(
    ("similarities", "expected", "reason"),
    [
        ({"ada": 0.95}, "ada", None),
        ({"bo": 0.95, "ada": 0.3}, "bo", None),
        ({"ada": 0.75}, State.PENDING, Reason.UNSURE),
        ({"ada": 0.4}, State.UNKNOWN, None),
    ],
)
def test_between_a_name_and_a_stranger_lies_doubt(room, similarities, expected, reason):
    identity = room.play(3, {1: room.like(**similarities)})[1]
    assert (verdict(identity), identity.reason) == (expected, reason)
    assert (identity.score >= THRESHOLD) == (identity.confidence >= NAME_AT) == (identity.state is State.KNOWN)


def test_under_a_low_threshold_someone_who_fits_two_people_is_neither(bundle):
    room = Room(bundle, threshold=0.4)
    seen = room.play(3, {1: room.like(ada=0.70, bo=0.69), 2: room.like(bo=0.70)})
    assert verdicts(seen) == {1: State.PENDING, 2: "bo"}
    assert seen[1].reason is Reason.LOOK_ALIKES


def test_a_name_is_kept_through_doubt_but_not_against_evidence(room):
    room.play(1, {1: room.like(ada=0.95)})
    assert verdict(room.play(20, {1: room.like(ada=0.75)})[1]) == "ada"
    assert verdict(room.play(20, {1: room.like(ada=0.3)})[1]) == State.UNKNOWN
    assert verdict(room.play(20, {1: room.like(ada=0.75)})[1]) == State.UNKNOWN


LESSER_VIEWS = {
    Reason.POSTURE: {"posture": Posture.SITTING, "exposure": Exposure(span_m=1.2)},
    Reason.PARTLY_HIDDEN: {"exposure": Exposure(span_m=0.8)},
    Reason.TOO_FAR: {"flaws": (Flaw.TOO_FAR,)},
}


@pytest.mark.parametrize("view", LESSER_VIEWS.values(), ids=LESSER_VIEWS)
def test_ten_minutes_of_lesser_views_that_fit_nobody_take_no_name(room, view):
    room.play(1, {1: room.like(ada=0.95)})
    for _ in range(10):
        identity = room.play(60, {1: room.like(stranger=1)}, period_s=2, **view)[1]
        assert (verdict(identity), identity.likelihoods.breaks) == ("ada", 0)


@pytest.mark.parametrize(("reason", "view"), LESSER_VIEWS.items(), ids=LESSER_VIEWS)
def test_lesser_views_can_name_and_otherwise_say_what_they_lack(room, reason, view):
    seen = room.play(0.8, {1: room.like(ada=0.98), 2: room.like()}, **view)
    assert (verdict(seen[1]), seen[2].reason, seen[2].posture) == ("ada", reason, view.get("posture"))


def test_an_empty_gallery_knows_nobody(bundle):
    room = Room(bundle, enrolled=())
    identity = room.play(3, {1: room.like(ada=1)})[1]
    assert (identity.state, identity.score, room.identifier.scores(1)) == (State.UNKNOWN, None, {})


@pytest.mark.parametrize("apart_m", [0.4, 2.0])
def test_swapped_tracks_correct_themselves_within_three_seconds(room, apart_m):
    room.play(20, {1: room.like(ada=1), 2: room.like(bo=1), 3: room.like()}, apart_m=apart_m)
    seen = room.play(3, {1: room.like(bo=1), 2: room.like(), 3: room.like(ada=1)}, apart_m=apart_m)
    assert verdicts(seen) == {1: "bo", 2: State.UNKNOWN, 3: "ada"}
    assert [identity.likelihoods.breaks for identity in seen.values()] == [1, 1, 1]


def test_a_swap_between_look_alikes_is_found_by_their_samples(room):
    ada, bo = room.like(ada=1), room.like(ada=0.8, bo=0.6)
    people = (EnrolledPerson("ada", ada[None]), EnrolledPerson("bo", bo[None]))
    room.identifier.set_gallery(Gallery(room.bundle.id, people))
    assert verdict(room.play(20, {1: ada})[1]) == "ada"
    assert verdict(room.play(3, {1: bo})[1]) == "bo"


def test_one_spoiled_view_does_not_change_a_name(room):
    room.play(2, {1: room.like(ada=0.95)})
    spoiled = room.play(0.1, {1: room.like(bo=1)})[1]
    assert verdict(spoiled) == "ada"
    assert spoiled.attention < 0.5


def test_merged_and_non_finite_views_are_no_evidence(room):
    merged = room.play(2, {1: room.like(ada=1)}, flaws=(Flaw.MERGED,))[1]
    assert (merged.score, merged.reason) == (None, Reason.WITH_OTHERS)
    assert room.play(2, {1: room.like(ada=1) * np.nan})[1].score is None
    assert verdict(room.play(1, {1: room.like(ada=1)})[1]) == "ada"


def test_a_name_outlasts_an_hour_without_a_good_view_but_not_a_contradiction(room):
    room.play(2, {1: room.like(ada=1), 2: room.like(bo=1)})
    assert verdicts(room.play(3600, {1: None, 2: None}, period_s=600)) == {1: "ada", 2: "bo"}
    assert verdicts(room.play(0.5, {1: room.like(ada=1), 2: room.like()}))[1] == "ada"
    assert verdicts(room.play(3, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.UNKNOWN}


def test_a_hidden_track_keeps_its_name(room):
    room.play(1, {1: room.like(ada=1)})
    hidden = room.play(1, {}, hidden=(1, 99))
    assert verdicts(hidden) == {1: "ada"}
    assert hidden[1].hidden


def test_an_ended_track_is_forgotten(room):
    room.play(1, {1: room.like(ada=1)})
    assert room.play(0.1, {}) == {}
    assert room.play(0.1, {1: None})[1].score is None


def test_erasing_and_enrolling_show_without_another_embedding(room):
    room.play(3, {1: room.like(ada=1), 2: room.like(cy=1), 3: room.like(bo=1)})
    room.identifier.set_gallery(room.gallery("cy", "bo"))
    assert [verdict(identity) for identity in room.identifier.identities()] == [State.UNKNOWN, "cy", "bo"]
    assert set(room.identifier.scores(1)) == {"cy", "bo"}


def test_another_bundles_gallery_is_refused(room):
    with pytest.raises(InputError, match="same model"):
        room.identifier.set_gallery(Gallery("other"))


def test_the_network_runs_once_a_frame_and_only_for_embeddings(room, monkeypatch):
    batches, attend = [], room.bundle.attend
    monkeypatch.setattr(room.bundle, "attend", lambda windows: batches.append(len(windows)) or attend(windows))
    room.play(0.1, {1: room.like(), 2: None, 3: room.like()})
    room.play(1, {1: None, 2: None, 3: None})
    assert batches == [2]


def test_a_live_track_and_a_stored_sample_see_the_same_states(bundle):
    patches = patches_of(stand(ADA, 0.7) + stand(BO, 0.5))
    embedded, room = embed_sample(bundle, patches), Room(bundle)
    [probes] = embedded.passes(bundle.manifest)
    template = probes[-1].direction[None]
    room.identifier.set_gallery(Gallery(bundle.id, (EnrolledPerson("same", template),)))
    live = [room.play(0.1, {1: embedding})[1] for embedding in embed_patches(bundle, patches)]
    np.testing.assert_allclose([identity.attention for identity in live], embedded.attention, atol=1e-5)
    assert live[-1].score == pytest.approx(1, abs=1e-3)


moments = st.tuples(
    st.dictionaries(st.integers(1, 5), st.none() | st.tuples(st.sampled_from(["ada", "bo"]), st.floats(0.7, 1))),
    st.sets(st.integers(1, 5)),
    st.sampled_from([-3.0, 0.001, 0.2, 50.0]),
    st.sampled_from([None, (), ("ada",), ("bo", "ada")]),
)


@given(st.lists(moments, max_size=15))
def test_whatever_happens_no_name_outlives_its_person(bundle, story):
    room, enrolled = Room(bundle), ("ada", "bo")
    for looks, hidden, period_s, gallery in story:
        if gallery is not None:
            room.identifier.set_gallery(room.gallery(*(enrolled := gallery)))
        embeddings = {track: look and room.like(**{look[0]: look[1]}) for track, look in looks.items()}
        seen = room.play(4 * period_s, embeddings, tuple(hidden - looks.keys()), period_s=period_s)
        names = [identity.person_id for identity in seen.values() if identity.person_id]
        assert set(names) <= set(enrolled)
        assert looks.keys() <= seen.keys() <= looks.keys() | hidden
        for identity in seen.values():
            assert (identity.state is State.KNOWN) == (identity.person_id is not None)
            assert (identity.state is State.PENDING) == (identity.reason is not None)
            assert identity.score is None or (-1 <= identity.score <= 1 and 0 <= identity.confidence <= 1)


def test_patience_delays_unknown_but_not_a_name(bundle, monkeypatch):
    rule = msgspec.structs.replace(bundle.manifest.rule, patience_s=2)
    monkeypatch.setattr(bundle, "manifest", msgspec.structs.replace(bundle.manifest, rule=rule))
    room = Room(bundle)
    assert verdicts(room.play(1, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.PENDING}
    assert verdicts(room.play(1.5, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.UNKNOWN}


@pytest.mark.parametrize("exposure", [Exposure(span_m=0.8), Exposure(steepness=0.95)], ids=["no legs", "from above"])
def test_part_of_a_body_needs_more_confidence_for_a_name(room, exposure):
    likenesses = np.linspace(0.6, 0.99, 40)
    seen = room.play(1, {track: room.like(ada=each) for track, each in enumerate(likenesses)}, exposure=exposure)
    assert all((each.state is State.KNOWN) == (each.confidence >= NAME_IN_PART_AT) for each in seen.values())
    assert {each.reason for each in seen.values() if NAME_AT < each.confidence < NAME_IN_PART_AT} == {"partly_hidden"}


def test_the_reason_is_what_most_views_lack(room):
    room.play(1, {1: room.like(ada=0.7)}, flaws=(Flaw.TOO_FAR,))
    assert room.play(0.3, {1: room.like(ada=0.7)}, exposure=Exposure(span_m=0.8))[1].reason is Reason.TOO_FAR


def test_someone_seen_only_seated_is_no_stranger_until_they_stand(room):
    assert room.play(20, {1: room.like(ada=0.3)}, posture=Posture.SITTING)[1].reason is Reason.POSTURE
    assert room.play(2, {1: room.like(ada=0.3)})[1].state is State.UNKNOWN
