"""The times of frames, from a list beside them."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePosixPath

from depthid.domain.errors import InputError
from depthid.sources.recordings import times
from depthid.sources.recordings.stack import reading
from depthid.sources.recordings.zipped import File, size_of

_NAME = re.compile(r"depth\.txt|(depth[_-]?)?(times?|time[_-]?stamps?)(_depth)?\.(txt|csv)", re.IGNORECASE)
_MAX_BYTES = 64 << 20
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{0,30})?(?:[eE][+-]?\d{1,2})?")
# A unit after a number, and a spreadsheet's no-break space between thousands.
_ORNAMENT = re.compile(r'(?<=\d)(?:[^\S\r\n]?[mµun]?s(?![^\s,;|"])|[\xa0\u202f](?=\d{3}(?!\d)))')
_TIME_OF_DAY = re.compile(r"(?<![\d:])(\d\d?):(\d\d):(\d\d)(?:\.(\d+)|,(\d+)(?![^;\s]))?")
_COMMA_PAIR = re.compile(r'(?<![^;\s"])(\d{1,30}),(\d{1,30})(?![^;\s"])')
_HALF_DAY_S = 12 * 3600


@dataclass(frozen=True, slots=True)
class _Row:
    numbers: list[str]
    words: list[str]  # the names of files, less their folders, among them


def find_list(folders: Sequence[File]) -> File | None:
    for folder in folders:
        if found := [path for path in folder.iterdir() if _NAME.fullmatch(path.name) and path.is_file()]:
            return min(found, key=str)
    return None


def listed_times(listing: File, frames: Sequence[File]) -> dict[File, float] | None:
    """From rows of a time and a file's name, as TUM's depth.txt has, or of a time alone. None if they only count."""
    pairs = _pair(listing, _rows(listing), frames)
    if len(pairs) < 2:
        return None
    width = statistics.mode(len(row.numbers) for row, _ in pairs)
    if short := next((frame for row, frame in pairs if len(row.numbers) < width), None):
        raise InputError(f"{listing}: the row of {short.name} lacks a number; mend it, or give --fps")
    columns = list(zip(*(row.numbers for row, _ in pairs), strict=False))
    if times_s := _clock(columns):
        return {frame: time_s for (_, frame), time_s in zip(pairs, times_s, strict=True)}
    counts = [times.only_count(list(map(float, column))) for column in columns if len(set(column)) > 1]
    if counts and all(counts):
        return None
    raise InputError(f"{listing}: its times do not rise as a camera's would; give --fps")


def _pair(listing: File, rows: list[_Row], frames: Sequence[File]) -> list[tuple[_Row, File]]:
    timed = [row for row in rows if row.numbers]
    by_name = {name: row for row in timed for name in row.words}
    if all(frame.name in by_name for frame in frames):
        pairs = [(by_name[frame.name], frame) for frame in frames]
        return sorted(pairs, key=lambda pair: list(map(float, pair[0].numbers)))
    if len(timed) != len(frames):  # a title or a total may hold a number too
        shapes = Counter((len(row.numbers), len(row.words)) for row in timed).most_common(1)
        timed = [row for row in timed if (len(row.numbers), len(row.words)) == shapes[0][0]]
    if len(timed) == len(frames):
        return list(zip(timed, frames, strict=True))
    if timed:
        raise InputError(
            f"{listing}: has {len(timed):,} times, which do not fit the {len(frames):,} frames; give --fps"
        )
    words = [word for row in rows for word in row.words if re.fullmatch(r"\W*\d[\d\W]*", word)]
    if len(words) >= len(frames):
        raise InputError(f"{listing}: {words[0]!r} cannot be read as a time; write plain seconds, or give --fps")
    if len(frames) > 1 and listing.name.lower() != "depth.txt":  # which may be a note, or list the files alone
        raise InputError(f"{listing}: holds no times; remove it, or give --fps")
    return []


def _clock(columns: list[tuple[str, ...]]) -> list[float] | None:
    """Beside a frame's number, a clock is known by its epoch, by its decimals or by its longer step."""
    plain = [list(map(float, column)) for column in columns]
    dated = [clock for place in range(len(columns)) for clock in times.dated_clocks(columns[place : place + 2])]
    plain.sort(key=lambda values: -math.inf if any(v % 1 for v in values) else -statistics.median(times.steps(values)))
    found = next(filter(None, (times.as_seconds(values, is_declared=True) for values in dated + plain)), None)
    dotted = [column for column in columns if all("." in text for text in column)]
    if not found and dotted:  # 0.0, 1.0 and 2.0 are no count
        return times.as_seconds(list(map(float, dotted[-1])), is_declared=True, units_a_second=1)
    return found


def _rows(listing: File) -> list[_Row]:
    with reading(listing):
        if size_of(listing) > _MAX_BYTES:
            raise InputError(f"{listing}: is over {_MAX_BYTES >> 20} MB, too long for a list of times; give --fps")
        content = listing.read_bytes()
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    lines = [line.partition("#")[0].strip() for line in _with_seconds(_ORNAMENT.sub("", text)).splitlines()]
    are_columns = _are_two_columns(lines)
    rows = []
    for line in lines:
        cells = re.findall(r"""[^\s,;|"]+""", line if are_columns else _COMMA_PAIR.sub(r"\1.\2", line))
        numbers = [f"{Decimal(cell):f}" for cell in cells if _NUMBER.fullmatch(cell)]
        words = [PurePosixPath(cell.replace("\\", "/")).name for cell in cells if not _NUMBER.fullmatch(cell)]
        rows.append(_Row(numbers, words))
    return rows


def _with_seconds(text: str) -> str:
    """Each time of day as seconds. Dates come in too many forms, so a clock that jumps back has passed twelve."""
    latest_s = 0

    def seconds(match: re.Match[str]) -> str:
        nonlocal latest_s
        whole_s = 3600 * int(match[1]) + 60 * int(match[2]) + int(match[3])
        latest_s = whole_s + _HALF_DAY_S * max(0, round((latest_s - whole_s) / _HALF_DAY_S))
        return f" {latest_s}.{match[4] or match[5] or 0} "

    return _TIME_OF_DAY.sub(seconds, text)


def _are_two_columns(lines: list[str]) -> bool:
    """`10,250` is a frame's number and its time only if both halves rise. Otherwise the comma is a decimal one."""
    pairs = [(int(match[1]), int(match[2])) for line in lines if (match := _COMMA_PAIR.fullmatch(line))]
    if len(pairs) < 2:
        return False
    before, after = map(times.steps, zip(*pairs, strict=True))
    return min(before) > 0 and min(after) >= 0
