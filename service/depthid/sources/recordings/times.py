"""The order and the times of frames, from their names or from a list beside them."""

import itertools
import re
import statistics
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath

from depthid.domain.errors import InputError
from depthid.sources.recordings import names
from depthid.sources.recordings.stack import reading
from depthid.sources.recordings.zipped import File, size_of

LISTS = ("depth.txt", "timestamps.txt", "times.txt")
_MAX_LIST_BYTES = 64 << 20
_EPOCH_S = (1.1e9, 4.2e9)  # 2004 to 2103
_STEP_S = (0.0105, 60.0)  # from one frame to the next; a number that moves otherwise is no clock
_DATE = re.compile(r"(?<!\d)(20\d\d)" + r"\D?(\d\d)" * 5 + r"(?:\D?(\d{1,9}))?")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d+[;\s])")
_TIME = re.compile(r"\d+(\.\d*)?([eE][+-]?\d+)?")


def usual_fps(times_s: Sequence[float]) -> float | None:
    step_s = statistics.median(_steps(times_s) or [0])
    return 1 / step_s if step_s > 0 else None


def as_seconds(values: Sequence[float], *, may_repeat: bool = False) -> list[float] | None:
    """Times in whichever unit they plainly have; None if they do not rise, or only count the frames."""
    steps = _steps(values)
    if not (steps and all(step > 0 or (may_repeat and step == 0) for step in steps)):
        return None
    step = statistics.median(steps)
    units = [unit for unit in (1, 1e3, 1e6, 1e9) if _EPOCH_S[0] < values[0] / unit < _EPOCH_S[1]]
    if not units and step == 1 and all(value % 1 == 0 for value in values):
        return None
    # Another clock's unit shows in its step: cameras run at between 95 frames a second and one in four seconds.
    units = units or [unit for unit in (1, 1e3, 1e6, 1e9) if _STEP_S[0] <= step / unit <= 4]
    if not (units and _STEP_S[0] <= step / units[0] <= _STEP_S[1]):
        return None
    return [(value - values[0]) / units[0] for value in values]


def arrange(series: Sequence[str]) -> tuple[list[int], list[float] | None]:
    """For names of one pattern: their indices in order, and then their times if they hold any."""
    texts = list(zip(*map(names.number_texts, series), strict=False))
    columns = [_values(column) for column in texts]
    order = sorted(range(len(series)), key=lambda index: [values[index] for values, _ in columns])
    columns = [([values[index] for index in order], is_decimal) for values, is_decimal in columns]

    clocks = [_dates([series[index] for index in order])]
    for place, (values, is_decimal) in enumerate(columns):
        is_epoch = any(_EPOCH_S[0] < values[0] / unit < _EPOCH_S[1] for unit in (1, 1e3, 1e6, 1e9))
        if is_epoch or is_decimal:
            clocks.append(values)
        if is_epoch and place + 1 < len(columns):  # as in 1700000000_033333333
            unit = _subsecond_unit(texts[place + 1])
            clocks.append([whole + part / unit for whole, part in zip(values, columns[place + 1][0], strict=True)])
    return order, next(filter(None, map(as_seconds, clocks)), None)


def _steps(values: Sequence[float]) -> list[float]:
    return [later - earlier for earlier, later in itertools.pairwise(values)]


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
        steps = _steps(sorted(values))
        return statistics.pstdev(steps) / (statistics.mean(steps) or 1)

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


def listed_times(listing: File, frames: Sequence[File]) -> dict[File, float] | None:
    """From rows of a time and a file's name, as TUM's depth.txt has, or of a time alone. None if they only count."""
    rows = _rows(listing)
    by_name = {name: numbers for numbers, file_names in rows for name in file_names}
    if all(frame.name in by_name for frame in frames):
        pairs = sorted(((by_name[frame.name], frame) for frame in frames), key=lambda pair: pair[0])
    elif len(rows) == len(frames):
        pairs = [(numbers, frame) for (numbers, _), frame in zip(rows, frames, strict=True)]
    elif rows:
        raise InputError(f"{listing}: has {len(rows):,} times, which do not fit the {len(frames):,} frames; give --fps")
    else:
        return None
    columns = list(zip(*(numbers for numbers, _ in pairs), strict=False))
    if times_s := next(filter(None, (as_seconds(column, may_repeat=True) for column in columns)), None):
        return {frame: time_s for (_, frame), time_s in zip(pairs, times_s, strict=True)}
    if len(frames) > 1 and not all(value % 1 == 0 for column in columns for value in column):
        raise InputError(f"{listing}: its times do not rise as a camera's would; give --fps")
    return None


def _rows(listing: File) -> list[tuple[list[float], list[str]]]:
    """The numbers and the names of files in each row that has a number."""
    with reading(listing):
        content = listing.read_bytes() if size_of(listing) <= _MAX_LIST_BYTES else b""
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    rows = []
    for line in text.splitlines():
        line = _DECIMAL_COMMA.sub(".", line.partition("#")[0].replace('"', "").strip())
        cells = re.split(r"[\s,;]+", line)
        if numbers := [float(cell) for cell in cells if _TIME.fullmatch(cell)]:
            rows.append((numbers, [PurePosixPath(cell.replace("\\", "/")).name for cell in cells]))
    return rows
