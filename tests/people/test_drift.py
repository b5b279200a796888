import pytest

from depthid.people.drift import DAY_S, Fall, find_falls, find_silences


def daily(scores):
    return [("ada", day * DAY_S, score) for day, score in enumerate(scores)]


def test_a_steady_fall_is_flagged():
    sightings = daily([0.95, 0.95, 0.92, 0.9, 0.85, 0.85]) + [("bo", day * DAY_S, 0.9) for day in range(6)]
    assert find_falls(reversed(sightings), threshold=0.8) == [Fall("ada", 0.95, 0.85, 6)]


@pytest.mark.parametrize(
    "sightings",
    [
        [],
        daily([0.85, 0.88, 0.9, 0.93, 0.95]),
        daily([0.95, 0.949, 0.948, 0.947, 0.946]),
        daily([0.94, 0.95, 0.93, 0.95, 0.96, 0.94, 0.82]),
        [("ada", minute * 60, 0.95 - minute / 1000) for minute in range(140)],
    ],
    ids=["nobody", "rising", "too slight to matter", "one bad day", "all on one day"],
)
def test_other_changes_are_not(sightings):
    assert find_falls(sightings, threshold=0.8) == []


@pytest.mark.parametrize(
    ("named_days", "nameless_days", "silent_days"),
    [
        (range(10), range(14), [4]),
        (range(10), range(12), []),
        (range(10), range(10), []),
        ([0, 7, 14, 21], range(28), []),
        ([*range(5), *range(12, 30)], range(35), []),
        (range(2), range(20), []),
    ],
    ids=["stopped", "a weekend", "nobody was about", "comes weekly", "has been away as long before", "hardly known"],
)
def test_a_regular_who_stops_being_named_is_flagged(named_days, nameless_days, silent_days):
    found = find_silences([("ada", day * DAY_S, 0.9) for day in named_days], [day * DAY_S for day in nameless_days])
    assert [silence.days for silence in found] == silent_days
