import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.identity import Likelihoods, Match, Reason, State
from depthid.recognition.decision import decide, pool


def track(enrolled=2, evidence_s=2.0, shortfall=None, ripe=True, **log_ratios):
    matches = sorted((Match(name, ratio, 0.5) for name, ratio in log_ratios.items()), key=lambda m: -m.log_ratio)
    return Likelihoods(tuple(matches), enrolled, evidence_s, shortfall, ripe)


def said(*tracks, **circumstances):
    verdict = decide(tracks, **circumstances)
    return verdict.person_id or verdict.reason or verdict.state


def test_confidence_is_the_posterior_with_even_odds_of_a_stranger():
    assert decide([track(ada=math.log(6), bo=math.log(2))]).confidence == pytest.approx(3 / (3 + 1 + 1))


def test_the_same_ratio_counts_for_less_among_more_people():
    assert (said(track(ada=5, enrolled=2)), said(track(ada=5, enrolled=50))) == ("ada", Reason.UNSURE)


def test_unknown_takes_evidence_and_time():
    assert said(track(ada=-5, bo=-6)) is State.UNKNOWN
    assert said(track(ada=-5, bo=-6, ripe=False)) is Reason.JUST_SEEN
    assert said(track(ada=-1, bo=-1, shortfall=Reason.POSTURE)) is Reason.POSTURE
    assert said(track(ada=-1, bo=-1, shortfall=Reason.POSTURE), was_unknown=True) is State.UNKNOWN
    assert said() is Reason.JUST_SEEN


def test_a_held_name_outlasts_views_that_say_little():
    assert said(Likelihoods(enrolled=2), held="ada") == "ada"
    assert said(track(ada=-3, bo=-1, shortfall=Reason.POSTURE), held="ada") == "ada"
    assert said(track(ada=-3, bo=-3), held="ada") is State.UNKNOWN
    assert said(track(ada=0, bo=9), held="ada") == "bo"
    assert said(track(bo=-6, enrolled=50), held="ada") is State.UNKNOWN


def test_fitting_a_name_that_is_taken_makes_nobody_a_stranger():
    assert said(track(ada=9, bo=-5), excluded={"ada"}, held="ada") is Reason.NAME_TAKEN


def test_a_second_sensor_does_not_double_the_evidence():
    assert pool([track(ada=3, bo=-4), track(ada=3, bo=-4)]).matches[0].log_ratio == pytest.approx(3)
    assert said(track(ada=9, bo=-4, evidence_s=4), track(ada=-1, bo=0, evidence_s=0.2), Likelihoods()) == "ada"


ratios = st.dictionaries(st.sampled_from(["ada", "bo", "cy"]), st.floats(-1e4, 1e4))
names = st.sampled_from([None, "ada", "bo"])


@given(st.lists(ratios, max_size=3), names, names, st.booleans())
def test_a_verdict_is_always_whole(tracks, held, excluded, was_unknown):
    verdict = decide([track(3, **each) for each in tracks], held, {excluded}, was_unknown)
    assert (verdict.state is State.KNOWN) == (verdict.person_id not in (None, excluded))
    assert (verdict.state is State.PENDING) == (verdict.reason is not None)
    assert verdict.confidence is None or 0 <= verdict.confidence <= 1
