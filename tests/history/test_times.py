import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from depthid.cli.times import parse_time, spoken
from depthid.domain.errors import InputError

ZONE = ZoneInfo("Pacific/Auckland")


@pytest.fixture(autouse=True)
def _far_from_utc(monkeypatch):
    monkeypatch.setenv("TZ", ZONE.key)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("text", "days", "hour", "minute"),
    [("today", 0, 0, 0), (" Yesterday ", -1, 0, 0), ("9:30", 0, 9, 30), ("yesterday 22:15", -1, 22, 15)],
)
def test_days_begin_at_local_midnight(text, days, hour, minute):
    day = datetime.now(ZONE).date() + timedelta(days)
    assert parse_time(text) == datetime(day.year, day.month, day.day, hour, minute, tzinfo=ZONE).timestamp()


def test_dates_offsets_and_ages():
    assert parse_time("2026-03-01") == datetime(2026, 3, 1, tzinfo=ZONE).timestamp()
    assert parse_time("2026-03-01 8:05") == parse_time("2026-02-28T19:05:00Z") == parse_time("2026-02-28t20:05+01:00")
    assert parse_time("2h ago") == pytest.approx(time.time() - 7200, abs=60)


@pytest.mark.parametrize("text", ["", "soon", "25:00", "01/03/2026", "-3h"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="not a time"):
        parse_time(text)


def test_spans_read_as_people_say_them():
    assert [spoken(each) for each in (11.2, 59.6, 260, 7500)] == ["11 s", "1 min 00 s", "4 min 20 s", "2 h 05 min"]
