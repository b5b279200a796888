import pytest

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.observation import Flaw
from depthid.people.enrolment import collecting
from depthid.people.enrolment.collecting import NoUsableViewError, collect_sample
from depthid.vision.observer import ObserverOptions
from tests.support.figures import ADA, CY, FLOOR, frames_of, nobody, stand, together

SEGMENTED = ObserverOptions(segmented=True, floor=FLOOR)
LEFT, RIGHT = (-0.8, 3.0), (0.8, 3.0)


def collect(bundle, script, tracks=()):
    return collect_sample(frames_of(script), bundle, SEGMENTED, tracks)


def sides(sample):
    return {LEFT if patch.origin_xy_px[0] < 256 else RIGHT for patch in sample.patches}


def test_one_person_is_sampled_at_the_bundles_rate(bundle):
    frames = list(frames_of(stand(ADA, seconds=2)))
    frames[7] = UnreadableFrame("torn")
    sample = collect_sample(frames, bundle, SEGMENTED)
    assert len(sample.patches) == pytest.approx(2 * bundle.manifest.rate_hz, abs=3)
    assert (sample.other_people, sample.unreadable_frames) == (0, 1)


def test_someone_passing_is_left_out_and_counted(bundle):
    sample = collect(bundle, together(stand(ADA, 3, LEFT), stand(CY, 0.8, RIGHT)))
    assert (sides(sample), sample.other_people) == ({LEFT}, 1)


def test_the_same_person_coming_back_is_one_sample(bundle):
    sample = collect(bundle, stand(ADA, 1.5, LEFT) + nobody(6) + stand(ADA, 1.5, RIGHT))
    assert (sides(sample), sample.other_people) == ({LEFT, RIGHT}, 0)


@pytest.mark.parametrize(
    "script",
    [
        together(stand(ADA, 1.5, LEFT), stand(ADA, 1.5, RIGHT)),
        stand(ADA, 1.5, LEFT) + nobody(6) + stand(CY, 1.5, RIGHT),
    ],
    ids=["side by side", "one after the other"],
)
def test_two_people_seen_equally_well_are_refused_until_one_is_chosen(bundle, script):
    with pytest.raises(InputError, match=r"cannot tell whom to enrol.*--track"):
        collect(bundle, script)
    assert sides(collect(bundle, script, [1])) ^ sides(collect(bundle, script, [2])) == {LEFT, RIGHT}


@pytest.mark.parametrize(("tracks", "cause"), [([1, 2], "two people"), ([7], "no track 7")])
def test_an_impossible_choice_of_tracks_is_refused(bundle, tracks, cause):
    with pytest.raises(InputError, match=cause):
        collect(bundle, together(stand(ADA, 1, LEFT), stand(CY, 1, RIGHT)), tracks)


def test_a_recording_with_no_view_says_why(bundle):
    with pytest.raises(NoUsableViewError, match="nobody was found"):
        collect(bundle, nobody(1))


@pytest.mark.parametrize(("at", "flaw"), [((0, 5.2), Flaw.TOO_FAR), ((1.85, 2.8), Flaw.CUT)])
def test_someone_who_is_never_seen_well_is_enrolled_from_what_there_is(bundle, at, flaw):
    sample = collect(bundle, stand(ADA, 1, at=at))
    assert (len(sample.patches) >= 5, sample.main_flaw, sample.poor_frames) == (True, flaw, sample.frames_seen)


def test_someone_seen_whole_is_preferred_to_someone_seen_longer_but_badly(bundle):
    sample = collect(bundle, together(stand(ADA, 1, LEFT), stand(CY, 3, at=(1.5, 5.2))))
    assert (sample.main_flaw, sample.other_people) == (None, 1)


def test_a_long_recording_is_thinned_evenly(bundle, monkeypatch):
    monkeypatch.setattr(collecting, "MAX_PATCHES", 12)
    monkeypatch.setattr(collecting, "RUN_PATCHES", 3)
    times_s = [patch.captured_at_s for patch in collect(bundle, stand(ADA, seconds=6)).patches]
    assert 6 <= len(times_s) <= 12
    assert times_s[0] < 1
    assert times_s[-1] > 4.5
