import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.bundle.embedder import embed_patches
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery, State
from depthid.domain.observation import Flaw
from depthid.recognition.sample import embed_sample
from tests.recognition.views import Room
from tests.support.figures import ADA, BO, patches_of, stand


@pytest.fixture
def room(bundle):
    return Room(bundle)


def verdict(identity):
    return identity.person_id or identity.state


def verdicts(identities):
    return {track: verdict(identity) for track, identity in identities.items()}


def test_a_track_is_pending_until_it_has_evidence(room):
    first = room.play(5, {1: None})[1]
    assert (first.state, first.score, first.attention) == (State.PENDING, None, None)
    assert room.identifier.scores(1) == {"ada": None, "bo": None}
    assert verdict(room.play(0.1, {1: room.like(ada=1)})[1]) == State.PENDING
    assert verdict(room.play(0.6, {1: room.like(ada=1)})[1]) == "ada"


def test_evidence_is_counted_in_time_not_in_frames(room):
    assert verdict(room.play(0.1, {1: room.like(ada=1)}, period_s=0.005)[1]) == State.PENDING
    assert verdict(room.play(0.75, {2: room.like(ada=1)}, period_s=0.25)[2]) == "ada"


@pytest.mark.parametrize(
    ("similarities", "expected"),
    [({"ada": 0.9}, "ada"), ({"bo": 0.81, "ada": 0.5}, "bo"), ({"ada": 0.79}, State.UNKNOWN), ({}, State.UNKNOWN)],
)
def test_only_a_score_above_the_threshold_is_named(room, similarities, expected):
    identity = room.play(3, {1: room.like(**similarities)})[1]
    assert verdict(identity) == expected
    assert identity.score == pytest.approx(max(similarities.values(), default=0), abs=1e-4)


def test_the_sites_threshold_and_the_margin_both_apply(bundle):
    room = Room(bundle, threshold=0.6)
    seen = room.play(3, {1: room.like(ada=0.70, bo=0.69), 2: room.like(bo=0.70, ada=0.6)})
    assert verdicts(seen) == {1: State.UNKNOWN, 2: "bo"}


def test_a_name_is_kept_a_little_below_the_threshold(room):
    room.play(1, {1: room.like(ada=0.85)})
    assert verdict(room.play(20, {1: room.like(ada=0.785)})[1]) == "ada"
    assert verdict(room.play(20, {1: room.like(ada=0.75)})[1]) == State.UNKNOWN
    assert verdict(room.play(20, {1: room.like(ada=0.785)})[1]) == State.UNKNOWN


def test_an_empty_gallery_knows_nobody(bundle):
    room = Room(bundle, enrolled=())
    identity = room.play(3, {1: room.like(ada=1)})[1]
    assert (identity.state, identity.score, room.identifier.scores(1)) == (State.UNKNOWN, None, {})


def test_swapped_tracks_correct_themselves(room):
    room.play(60, {1: room.like(ada=1), 2: room.like(bo=1)})
    assert verdicts(room.play(5, {1: room.like(bo=1), 2: room.like(ada=1)})) == {1: "bo", 2: "ada"}


def test_one_spoiled_view_does_not_change_a_name(room):
    room.play(2, {1: room.like(ada=0.95)})
    spoiled = room.play(0.1, {1: room.like(bo=1)})[1]
    assert verdict(spoiled) == "ada"
    assert spoiled.attention < 0.5


def test_flawed_and_non_finite_views_are_no_evidence(room):
    assert room.play(2, {1: room.like(ada=1)}, flaws=(Flaw.MERGED,))[1].score is None
    assert room.play(2, {1: room.like(ada=1) * np.nan})[1].score is None
    assert verdict(room.play(1, {1: room.like(ada=1)})[1]) == "ada"


def test_a_name_outlasts_an_hour_without_a_good_view_but_not_a_contradiction(room):
    room.play(2, {1: room.like(ada=1), 2: room.like(bo=1)})
    assert verdicts(room.play(3600, {1: None, 2: None}, period_s=600)) == {1: "ada", 2: "bo"}
    assert verdicts(room.play(0.5, {1: room.like(ada=1), 2: room.like()}))[1] == "ada"
    assert verdicts(room.play(3, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.UNKNOWN}


def test_the_better_of_two_claims_wins_and_the_loser_gets_no_second_choice(bundle):
    room = Room(bundle, threshold=0.5)
    seen = room.play(3, {1: room.like(ada=0.75, bo=0.6), 2: room.like(ada=0.95)})
    assert verdicts(seen) == {1: State.UNKNOWN, 2: "ada"}


def test_a_name_does_not_jump_to_a_barely_better_newcomer(room):
    room.play(1, {1: room.like(ada=0.90)})
    assert verdicts(room.play(3, {1: room.like(ada=0.90), 2: room.like(ada=0.91)})) == {1: "ada", 2: State.UNKNOWN}


def test_a_hidden_track_keeps_its_name_until_the_person_shows_up_elsewhere(room):
    room.play(1, {1: room.like(ada=1)})
    hidden = room.play(1, {}, hidden=(1, 99))
    assert verdicts(hidden) == {1: "ada"}
    assert hidden[1].hidden
    assert verdicts(room.play(1, {2: room.like(ada=0.85)}, hidden=(1,))) == {1: State.PENDING, 2: "ada"}


def test_an_ended_track_is_forgotten(room):
    room.play(1, {1: room.like(ada=1)})
    assert room.play(0.1, {}) == {}
    assert room.play(0.1, {1: None})[1].score is None


def test_erasing_and_enrolling_show_without_another_embedding(room):
    room.play(3, {1: room.like(ada=1), 2: room.like(cy=1), 3: room.like(bo=1)})
    room.identifier.set_gallery(room.gallery("cy", "bo"))
    assert [verdict(identity) for identity in room.identifier.identities()] == [State.UNKNOWN, "cy", "bo"]
    assert set(room.identifier.scores(1)) == {"cy", "bo"}


def test_a_correction_holds_for_that_track_only(room):
    both = {1: room.like(ada=1), 2: room.like(ada=0.85)}
    room.play(3, both)
    room.identifier.rule_out(1, "ada")
    room.identifier.rule_out(99, "ada")
    room.identifier.rule_out(2, "nobody")
    room.identifier.set_gallery(room.gallery("ada"))
    seen = room.play(3, both)
    assert verdicts(seen) == {1: State.UNKNOWN, 2: "ada"}
    assert seen[1].score is None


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
    patches = patches_of(stand(ADA, 1) + stand(BO, 0.6))
    embedded, room = embed_sample(bundle, patches), Room(bundle)
    [probes] = embedded.passes(bundle.manifest)
    template = probes[-1:] / np.linalg.norm(probes[-1])
    room.identifier.set_gallery(Gallery(bundle.id, (EnrolledPerson("same", template),)))
    live = [room.play(0.1, {1: embedding})[1] for embedding in embed_patches(bundle, patches)]
    np.testing.assert_allclose([identity.attention for identity in live], embedded.attention, atol=1e-5)
    assert live[-1].score == pytest.approx(1, abs=1e-5)


moments = st.tuples(
    st.dictionaries(st.integers(1, 5), st.none() | st.tuples(st.sampled_from(["ada", "bo"]), st.floats(0.7, 1))),
    st.sets(st.integers(1, 5)),
    st.sampled_from([-3.0, 0.001, 0.2, 50.0]),
    st.sampled_from([None, (), ("ada",), ("bo", "ada")]),
)


@given(st.lists(moments, max_size=15))
def test_whatever_happens_no_name_is_shared_or_outlives_its_person(bundle, story):
    room, enrolled = Room(bundle), ("ada", "bo")
    for looks, hidden, period_s, gallery in story:
        if gallery is not None:
            room.identifier.set_gallery(room.gallery(*(enrolled := gallery)))
        embeddings = {track: look and room.like(**{look[0]: look[1]}) for track, look in looks.items()}
        seen = room.play(4 * period_s, embeddings, tuple(hidden - looks.keys()), period_s=period_s)
        names = [identity.person_id for identity in seen.values() if identity.person_id]
        assert len(names) == len(set(names))
        assert set(names) <= set(enrolled)
        assert looks.keys() <= seen.keys() <= looks.keys() | hidden
        for identity in seen.values():
            assert (identity.state is State.KNOWN) == (identity.person_id is not None)
            assert identity.score is None or np.isfinite(identity.score)


def test_patience_delays_unknown_but_not_a_name(bundle, monkeypatch):
    rule = msgspec.structs.replace(bundle.manifest.rule, patience_s=2)
    monkeypatch.setattr(bundle, "manifest", msgspec.structs.replace(bundle.manifest, rule=rule))
    room = Room(bundle)
    assert verdicts(room.play(1, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.PENDING}
    assert verdicts(room.play(1.5, {1: room.like(ada=1), 2: room.like()})) == {1: "ada", 2: State.UNKNOWN}
