"""Tracks as JSON lines, and as lines for a person to read."""

import json
from collections.abc import Iterable, Iterator

import msgspec

from depthid.pipeline.identifying import as_percent
from depthid.pipeline.results import FrameResult, TrackResult, TrackSummary


def json_lines(recording: str, results: Iterable[FrameResult | TrackSummary]) -> Iterator[str]:
    for result in results:
        fields = {"recording": recording} | msgspec.to_builtins(result)
        if fields.get("error") is None:
            fields.pop("error", None)
        yield json.dumps(fields)


def changes(results: Iterable[FrameResult], nobody: str) -> Iterator[str]:
    """A line whenever a track comes into view, is judged differently, or goes."""
    before: dict[int, TrackResult] = {}
    anyone = False
    for result in results:
        if result.error:
            continue
        now = {track.track: track for track in result.tracks}
        for number in sorted(before.keys() | now.keys()):
            old, new = before.get(number), now.get(number)
            if not (old and new and (old.state, old.person) == (new.state, new.person)):
                yield f"  frame {result.frame:<6} track {number:<4} {_verdict(new) if new else 'out of view'}"
        before, anyone = now, anyone or bool(now)
    if not anyone:
        yield f"  {nobody}"


def table(summaries: list[TrackSummary], nobody: str) -> Iterator[str]:
    for track in summaries:
        frames = f"{track.first_frame}-{track.last_frame}"
        ranked = sorted(((score, name) for name, score in track.scores.items() if score is not None), reverse=True)
        label = "next" if track.person else "nearest"
        nearest = next((f"; {label}: {name}" for _, name in ranked if name != track.person), "")
        yield f"  track {track.track:<4} frames {frames:<12} {_verdict(track)}{nearest}"
    if not summaries:
        yield f"  {nobody}"


def _verdict(track: TrackResult | TrackSummary) -> str:
    detail = as_percent(track.confidence) if track.person else (track.reason or "").replace("_", " ")
    return (track.person or track.state) + (f" ({detail})" if detail else "")
