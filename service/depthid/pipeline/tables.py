"""Tracks as CSV, and in the MOTChallenge's format."""

import csv
import io
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.pipeline.results import FrameResult, TrackSummary

_VERDICT = ("person", "state", "confidence", "score", "reason", "posture")
_GEOMETRY = ("x0", "y0", "x1", "y1", "head_x", "head_y", "x_m", "y_m", "height_m", "flaws")
FRAME_COLUMNS = ("frame", "time_s", "track", *_VERDICT, *_GEOMETRY)
SUMMARY_COLUMNS = ("track", "first_frame", "last_frame", "frames", *_VERDICT)


def csv_line(cells: Iterable[object]) -> str:
    # A spreadsheet would run a name such as "=1+1".
    is_formula = ("=", "+", "-", "@", "\t", "\r")
    safe = (f"'{cell}" if isinstance(cell, str) and cell.startswith(is_formula) else cell for cell in cells)
    text = io.StringIO()
    csv.writer(text).writerow(safe)
    return text.getvalue().removesuffix("\r\n")


def csv_rows(results: Iterable[FrameResult | TrackSummary]) -> Iterator[tuple[object, ...]]:
    """One for each person in each frame, or for each summarised track."""
    for result in results:
        if isinstance(result, TrackSummary):
            yield tuple(getattr(result, column) for column in SUMMARY_COLUMNS)
            continue
        for track in result.tracks:
            geometry = (*track.box, *track.head, *track.position_m, track.height_m, " ".join(track.flaws))
            yield (result.frame, result.time_s, track.track, *(getattr(track, key) for key in _VERDICT), *geometry)


def mot_lines(frames: Iterable[FrameResult]) -> Iterator[str]:
    """Frames and pixels count from 1. The confidence is that of a detection, which every track here is sure of."""
    for result in frames:
        for track in result.tracks:
            x0, y0, x1, y1 = track.box
            yield f"{result.frame + 1},{track.track},{x0 + 1},{y0 + 1},{x1 - x0},{y1 - y0},1,-1,-1,-1"


def write_csv(path: str | PathLike[str], results: Iterable[FrameResult | TrackSummary]) -> None:
    """What `identify` or `summarise` gave, with a header."""
    results = list(results)
    columns = SUMMARY_COLUMNS if results and isinstance(results[0], TrackSummary) else FRAME_COLUMNS
    _write(path, map(csv_line, [columns, *csv_rows(results)]))


def write_mot(path: str | PathLike[str], frames: Iterable[FrameResult]) -> None:
    """What `identify` gave, as TrackEval and py-motmetrics read it."""
    _write(path, mot_lines(frames))


def _write(path: str | PathLike[str], lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)  # first, so that a bad recording costs no earlier file
    try:
        Path(path).write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
