"""The order and the times of frames, from the numbers in their names, or from numbers in no stated unit."""

import itertools
import math
import re
import statistics
from collections.abc import Sequence
from datetime import UTC, datetime

from depthid.sources.recordings import names

_EPOCH_S = (1.1e9, 4.2e9)  # 2004 to 2103
_DECIMAL_UNITS = (1, 1e3, 1e6, 1e9)  # to a second
# Units to a second, and seconds from the clock's zero to Unix's. The last two are Windows's FILETIME and .NET's ticks.
_DATED_CLOCKS = (*((unit, 0) for unit in _DECIMAL_UNITS), (1e7, 11_644_473_600), (1e7, 62_135_596_800))
_KINECT_UNITS, _KINECT_FPS = (1e7, 8000), 30  # the ticks of its Windows SDK, and of libfreenect2
_STEP_S = (0.0105, 60.0)  # from one frame to the next; a number that moves otherwise is no clock
_LONGEST_COUNTED_STEP = 10  # a frame's number, where only some frames were kept
_DATE = re.compile(r"(?<!\d)(20\d\d)" + r"\D?(\d\d)" * 5 + r"(?:\D?(\d{1,9}))?")
_TIME_OF_DAY = re.compile(r"(?<!\d)([012]\d)\D([0-5]\d)\D([0-5]\d)\D(\d{1,9})\D*$")


def steps(values: Sequence[float]) -> list[float]:
    return [later - earlier for earlier, later in itertools.pairwise(values)]


def usual_fps(times_s: Sequence[float]) -> float | None:
    step_s = statistics.median(steps(times_s) or [0])
    return 1 / step_s if step_s > 0 else None


def only_count(values: Sequence[float]) -> bool:
    is_whole = all(value % 1 == 0 for value in values)
    return is_whole and 0 <= statistics.median(steps(values) or [0]) <= _LONGEST_COUNTED_STEP


def as_seconds(
    values: Sequence[float], *, is_declared: bool = False, units_a_second: float | None = None
) -> list[float] | None:
    """Times in whichever unit they plainly have; None if they do not rise, or only count the frames.

    Those that a file declares to be times may repeat, and their clock may have been set back now and then.
    """
    rises = steps(values)
    if not (rises and all(map(math.isfinite, values))):
        return None
    if 10 * sum(rise < 0 for rise in rises) > len(rises) if is_declared else min(rises) <= 0:
        return None
    step = statistics.median(rises)
    unit = units_a_second or _dated_unit(values[0]) or _unit_by_step(values, step)
    if not (unit and _STEP_S[0] <= step / unit <= _STEP_S[1]):
        return None
    return [(value - values[0]) / unit for value in values]


def _dated_unit(value: float) -> float | None:
    return next((unit for unit, zero_s in _DATED_CLOCKS if _EPOCH_S[0] < value / unit - zero_s < _EPOCH_S[1]), None)


def _unit_by_step(values: Sequence[float], step: float) -> float | None:
    """Cameras run at between 95 frames a second and one in four seconds."""
    if only_count(values):
        return None
    is_whole = all(value % 1 == 0 for value in values)
    ticks = [unit for unit in _KINECT_UNITS if is_whole and math.isclose(step * _KINECT_FPS, unit, rel_tol=0.005)]
    return next((unit for unit in (*ticks, *_DECIMAL_UNITS) if _STEP_S[0] <= step / unit <= 4), None)


def arrange(series: Sequence[str]) -> tuple[list[int], list[float] | None]:
    """For names of one pattern: their indices in order, and then their times if they hold any."""
    texts = list(zip(*map(names.number_texts, series), strict=False))
    columns = [_values(column) for column in texts]
    order = sorted(range(len(series)), key=lambda index: [values[index] for values, _ in columns])
    ordered = [series[index] for index in order]
    texts = [tuple(column[index] for index in order) for column in texts]

    clocks = [_dates(ordered), _times_of_day(ordered)]
    clocks += [clock for place in range(len(texts)) for clock in dated_clocks(texts[place : place + 2])]
    clocks += [[values[index] for index in order] for values, is_decimal in columns if is_decimal]
    return order, next(filter(None, map(as_seconds, clocks)), None)


def dated_clocks(columns: Sequence[Sequence[str]]) -> list[list[float]]:
    """If the first column is a date, its readings. The next may be its fraction, as in 1700000000_033333333."""
    unit = _dated_unit(float(columns[0][0]))
    if not unit:
        return []
    values, _ = _values(columns[0])
    is_split = unit == 1 and len(columns) > 1 and all(text.isdecimal() for column in columns for text in column)
    if not is_split:
        return [values]
    parts = _subsecond_unit(columns[1])
    joined = [whole + int(part) / parts for whole, part in zip(values, columns[1], strict=True)]
    return [joined, values]


def _subsecond_unit(parts: Sequence[str]) -> int:
    return int(1000 ** -(-max(map(len, parts)) // 3))


def _values(texts: Sequence[str]) -> tuple[list[float], bool]:
    """One number of each name, and whether it is a decimal fraction.

    After a dot, `5` may be five tenths, five nanoseconds or the fifth frame. Frames come evenly, which shows which.
    """
    wholes, _, parts = zip(*(text.partition(".") for text in texts), strict=True)
    if not any(parts):
        return list(map(int, wholes)), False
    readings: list[list[float]] = [list(map(float, texts))]
    if len(set(map(len, parts))) > 1 and not any(re.match(r"0\d", part) for part in parts):
        counts = [int(part or 0) for part in parts]
        for unit in (_subsecond_unit(parts), max(counts) + 1):
            readings.append([int(whole) + count / unit for whole, count in zip(wholes, counts, strict=True)])

    def unevenness(values: list[float]) -> float:
        rises = steps(sorted(values))
        return statistics.pstdev(rises) / (statistics.mean(rises) or 1)

    # The last reading is a count, and must win clearly, since it can fit any short run of nanoseconds too.
    best = min(range(len(readings)), key=lambda index: unevenness(readings[index]) + 0.1 * (index == 2))
    return readings[best], best == 0 or (best == 1 and max(map(len, parts)) >= 6)


def _dates(series: Sequence[str]) -> list[float]:
    """As in 2025-03-01_14-05-09.250, with any separators or none. Empty unless every name has one."""
    found = [match for name in series if (match := _DATE.search(name))]
    if not found or len(found) < len(series):
        return []
    try:
        starts = [
            datetime(y, m, d, h, mi, s, tzinfo=UTC) for y, m, d, h, mi, s in (map(int, f.groups()[:6]) for f in found)
        ]
    except ValueError:
        return []
    times_s, _ = _values(
        [f"{start.timestamp():.0f}.{match[7] or 0}" for start, match in zip(starts, found, strict=True)]
    )
    return times_s


def _times_of_day(series: Sequence[str]) -> list[float]:
    """As in 14-05-09.250, after a date of any form or none. Empty unless every name has one, and a second passes."""
    found = [match for name in series if (match := _TIME_OF_DAY.search(name))]
    wholes_s = [3600 * int(match[1]) + 60 * int(match[2]) + int(match[3]) for match in found]
    if len(found) < len(series) or len(set(wholes_s)) < 2:
        return []
    return _values([f"{whole_s}.{match[4]}" for whole_s, match in zip(wholes_s, found, strict=True)])[0]
