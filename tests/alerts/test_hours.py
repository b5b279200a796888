import time as clocks
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depthid.domain.rule import Day, WeeklySchedule
from depthid.site.alerts.hours import covers, latest_over, periods

BERLIN = ZoneInfo("Europe/Berlin")
FRIDAY_NIGHT = WeeklySchedule((Day.FRI,), time(22), time(6))


def at(text):
    return datetime.fromisoformat(text).timestamp()


def in_utc(spans):
    return [tuple(f"{datetime.fromtimestamp(each, UTC):%d %H:%M}" for each in span) for span in spans]


@pytest.mark.parametrize(
    ("moment", "is_covered"),
    [
        ("2026-07-03T21:59:59+02:00", False),
        ("2026-07-03T22:00:00+02:00", True),
        ("2026-07-04T05:59:59+02:00", True),
        ("2026-07-04T06:00:00+02:00", False),
        ("2026-07-03T03:00:00+02:00", False),  # Friday, but Thursday's night
        ("2026-07-04T23:00:00+02:00", False),
        ("2026-12-04T22:30:00+01:00", True),
        ("2026-12-04T21:30:00+01:00", False),
    ],
)
def test_a_night_belongs_to_the_day_on_which_it_starts(moment, is_covered):
    assert covers(FRIDAY_NIGHT, BERLIN, at(moment)) is is_covered


@pytest.mark.parametrize(
    ("day", "start", "end", "expected"),
    [
        ("2026-03-29", time(22), time(6), [("28 21:00", "29 04:00")]),
        ("2026-10-25", time(22), time(6), [("24 20:00", "25 05:00")]),
        ("2026-03-29", time(2, 30), time(4), [("29 01:00", "29 02:00")]),
        ("2026-03-29", time(1), time(2, 30), [("29 00:00", "29 01:00")]),
        ("2026-03-29", time(2, 10), time(2, 50), []),
        ("2026-10-25", time(1), time(2, 30), [("24 23:00", "25 00:30")]),
    ],
    ids=["short night", "long night", "skipped start", "skipped end", "all skipped", "an end that comes twice"],
)
def test_hours_follow_the_wall_clock_when_it_is_changed(day, start, end, expected):
    found = periods(WeeklySchedule(start=start, end=end), BERLIN, at(f"{day}T00:00Z"), at(f"{day}T12:00Z"))
    assert in_utc(found) == expected


def test_without_a_zone_the_machines_counts(monkeypatch):
    since_s = at("2026-03-27T00:00Z")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        clocks.tzset()
        found = list(periods(WeeklySchedule(start=time(2, 30), end=time(6)), None, since_s, since_s + 4 * 86_400))
    clocks.tzset()
    assert found == list(periods(WeeklySchedule(start=time(2, 30), end=time(6)), BERLIN, since_s, since_s + 4 * 86_400))


def test_the_latest_period_that_is_over_may_be_nearly_a_week_old():
    assert in_utc([latest_over(FRIDAY_NIGHT, BERLIN, at("2026-07-11T05:00+02:00"))]) == [("03 20:00", "04 04:00")]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]),
    st.sets(st.sampled_from(list(Day)), min_size=1),
    st.tuples(st.integers(0, 23), st.integers(0, 23)),
    st.integers(int(at("2026-01-01T00:00Z")), int(at("2027-01-01T00:00Z"))),
)
def test_a_time_is_covered_if_the_wall_clock_says_so(zone_name, days, hours, time_s):
    zone, (start, end) = ZoneInfo(zone_name), hours
    wall = datetime.fromtimestamp(time_s, zone)
    today, yesterday = (list(Day)[wall.weekday() - back] in days for back in (0, 1))
    if start < end:
        expected = today and start <= wall.hour < end
    else:
        expected = (today and wall.hour >= start) or (yesterday and wall.hour < end)
    assert wall.fold or covers(WeeklySchedule(tuple(days), time(start), time(end)), zone, time_s) == expected
