import json

import pytest
from typer.testing import CliRunner

from depthid.cli import build_app
from depthid.domain.observation import Observation, Sighting
from depthid_train.evaluation.tracking_scores import last_track_s, score_crowd, share_kept
from depthid_train.simulator.scenes import PersonTruth


def step(time_s, tracks, visible_share=1.0):
    """One or two people side by side. `tracks` has the track on each, or None."""
    boxes = [(0, 0, 50, 150), (100, 0, 150, 150)][: len(tracks)]
    people = [
        PersonTruth(number + 1, box, (0, 0), (0, 0, 0), (number, 3), 3.0, visible_share, True)
        for number, box in enumerate(boxes)
    ]
    seen = [Observation(t, p.box_xyxy_px, (0, 0), p.position_xy_m, 1.7) for t, p in zip(tracks, people, strict=True)]
    return Sighting(time_s, tuple(one for one in seen if one.track is not None)), people


@pytest.mark.parametrize(
    ("second_half", "idf1", "switches"),
    [((7, 8), 1.0, 0), ((8, 7), 0.5, 2), ((7, 9), 0.75, 1), ((7, None), 6 / 7, 0)],
    ids=["kept", "swapped", "renumbered", "lost"],
)
def test_idf1_and_switches(second_half, idf1, switches):
    score = score_crowd(step(frame / 10, (7, 8) if frame < 5 else second_half) for frame in range(10))
    assert (score.idf1, score.switches) == (pytest.approx(idf1), switches)


def test_someone_mostly_hidden_may_be_tracked_or_not():
    assert score_crowd([step(0, (7, 8)), step(0.1, (7, None), visible_share=0.3)]).idf1 == 1


@pytest.mark.parametrize(("absence_s", "idf1"), [(1.9, 0.5), (2.1, 1.0)])
def test_a_new_track_is_right_only_after_two_seconds_out_of_sight(absence_s, idf1):
    assert score_crowd([step(0, (7,)), step(absence_s, (8,))]).idf1 == idf1


@pytest.mark.parametrize(
    ("back_as", "idf1", "either_way"), [((7, 8), 0.5, 1.0), ((9, 10), 1.0, 1.0), ((8, 7), 0.5, 0.5)]
)
def test_either_way_only_a_track_that_passes_to_someone_else_is_an_error(back_as, idf1, either_way):
    score = score_crowd([step(0, (7, 8)), step(3, back_as)])
    assert (score.idf1, score.idf1_either_way) == (idf1, either_way)


def test_a_still_person_is_kept_only_by_one_and_the_same_track():
    steps = [step(second, (track,)) for second, track in enumerate((None, 7, 7, None, 8))]
    assert share_kept(steps, from_s=1) == 0.5
    assert last_track_s(steps[:4]) == 2


def evaluate(*settings):
    options = [word for setting in settings for word in ("--set", setting)]
    return CliRunner().invoke(build_app("evaluate"), ["evaluate", "tracking-quick", "--json", *options])


@pytest.mark.parametrize("only", ["six walkers, 5 frames", "fallen, overhead", "seated from the", "moved wheelchair"])
def test_a_short_trial_meets_its_target(only):
    result = evaluate(f"only={only}", "walk_s=15", "stay_s=15", "still_fps=4")
    assert result.exit_code == 0, result.output
    (outcome,) = json.loads(result.stdout)["trials"].values()
    assert outcome["is_met"], outcome
