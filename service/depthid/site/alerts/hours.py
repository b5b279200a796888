"""A schedule's periods as real time, through midnight and changes of daylight saving."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo

from depthid.domain.rule import Day, WeeklySchedule

DAY = timedelta(days=1)
WEEK_S = 7 * 86_400
_DAYS = tuple(Day)


def periods(
    schedule: WeeklySchedule, zone: tzinfo | None, since_s: float, until_s: float
) -> Iterator[tuple[float, float]]:
    """The start and end of each period that touches this time, the earliest first. No zone means the machine's."""
    day, last = datetime.fromtimestamp(since_s, zone).date() - 2 * DAY, datetime.fromtimestamp(until_s, zone).date()
    while day <= last + DAY:
        if _DAYS[day.weekday()] in schedule.days:
            start_s = _first_reached_s(day, schedule.start, zone)
            end_s = _first_reached_s(day + DAY * (schedule.end <= schedule.start), schedule.end, zone)
            if start_s < end_s and start_s <= until_s and end_s >= since_s:
                yield start_s, end_s
        day += DAY


def covers(schedule: WeeklySchedule, zone: tzinfo | None, time_s: float) -> bool:
    return schedule == WeeklySchedule() or any(time_s < end_s for _, end_s in periods(schedule, zone, time_s, time_s))


def latest_over(schedule: WeeklySchedule, zone: tzinfo | None, now_s: float) -> tuple[float, float] | None:
    """The last period that has ended."""
    return max((each for each in periods(schedule, zone, now_s - WEEK_S, now_s) if each[1] <= now_s), default=None)


def _first_reached_s(day: date, clock: time, zone: tzinfo | None) -> float:
    """A time that comes twice counts the first time. One that the clocks skip is reached as they jump."""
    wanted = datetime.combine(day, clock, zone)
    while datetime.fromtimestamp(wanted.timestamp(), zone) != wanted:
        wanted += timedelta(minutes=1)
    return wanted.timestamp()
