from collections import Counter

import numpy as np
import pytest

from depthid.vision.schedule import EmbeddingSchedule

RATE_HZ, SECONDS = 7.5, 20


def batches(people, fps, jitter_s=0.0):
    schedule, tracks, rng = EmbeddingSchedule(RATE_HZ), range(people), np.random.default_rng(0)
    times_s = np.arange(SECONDS * fps) / fps + rng.uniform(0, jitter_s, SECONDS * fps)
    return [schedule.take_due(tracks, tracks, now_s) for now_s in times_s]


@pytest.mark.parametrize("people", [1, 2, 6, 7, 12, 16])
@pytest.mark.parametrize("fps", [4, 10, 12, 15, 20, 30, 60])
@pytest.mark.parametrize("jitter_s", [0, 0.004])
def test_everyone_gets_the_rate(people, fps, jitter_s):
    turns = Counter(track for batch in batches(people, fps, jitter_s) for track in batch)
    assert [turns[track] / SECONDS for track in range(people)] == pytest.approx([min(fps, RATE_HZ)] * people, rel=0.1)


@pytest.mark.parametrize("people", [12, 16])
def test_a_crowd_is_spread_over_several_frames(people):
    assert max(map(len, batches(people, 30)[30:])) <= people / 4 + 1


def test_a_few_people_share_batches():
    assert sum(map(bool, batches(6, 30))) <= 30 * SECONDS / 2 + 1


@pytest.mark.parametrize(("people", "share"), [(2, 1), (6, 1 / 3)])
def test_a_flawed_view_gets_fewer_turns_only_in_a_crowd(people, share):
    schedule, tracks = EmbeddingSchedule(RATE_HZ), range(people)
    turns = Counter(track for n in range(30 * SECONDS) for track in schedule.take_due(tracks, tracks, n / 30, {0}))
    assert (turns[0] / SECONDS, turns[1] / SECONDS) == pytest.approx((share * RATE_HZ, RATE_HZ), rel=0.1)


def turns_a_second(schedule, seconds, began_s=0, usable=(0,), **views):
    frames_s = began_s + np.arange(round(30 * seconds)) / 30
    return sum(len(schedule.take_due([0], usable, now_s, **views)) for now_s in frames_s) / seconds


def test_a_steady_track_gets_half_the_turns_until_something_may_have_changed():
    schedule = EmbeddingSchedule(RATE_HZ, eases=True)
    full, half = (pytest.approx(RATE_HZ / n, rel=0.15) for n in (1, 2))
    assert turns_a_second(schedule, 3, flawed=[0]) == full
    assert turns_a_second(schedule, 10, 3, flawed=[0]) == half
    assert turns_a_second(schedule, 3, 13) == full, "the first whole views"
    assert turns_a_second(schedule, 10, 16) == half
    assert turns_a_second(schedule, 1, 26, usable=()) == 0
    assert turns_a_second(schedule, 1, 27) == full, "after being hidden"
    assert turns_a_second(schedule, 10, 28) == half
    assert turns_a_second(schedule, 10, 38, kept=[0]) == full
