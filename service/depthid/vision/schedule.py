"""Gives each track the bundle's rate of embeddings, in small batches that are spread over the frames."""

import math
from collections.abc import Collection, Container
from dataclasses import dataclass, field

# Each batch costs a call to the network, a message and a round of judging. Larger or later ones would add latency.
BATCH, LONGEST_WAIT_S = 5, 0.1
CROWD, FLAWED_PERIODS = 4, 3
# Once this much has been seen of a track, further views of the same kind add little, and come half as often.
STEADY_AFTER_S, STEADY_PERIODS = 3.0, 2
RECHECK_S = 1.2  # at the full rate after it was hidden or merged, since it may have come back as someone else


@dataclass(slots=True)
class _Turns:
    due_s: float = -math.inf
    owed_s: list[float] = field(default_factory=lambda: [STEADY_AFTER_S] * 2)  # of whole views, and of flawed ones


class EmbeddingSchedule:
    def __init__(self, rate_hz: float, eases: bool = False) -> None:
        """If it `eases`, a track that has been seen enough gets fewer turns."""
        self._eases = eases
        self._period_s = 1 / rate_hz
        self._tracks: dict[int, _Turns] = {}
        self._frame_s = self._turn_s = -math.inf

    def take_due(
        self,
        alive: Collection[int],
        usable: Collection[int],
        now_s: float,
        flawed: Container[int] = (),
        kept: Container[int] = (),
    ) -> list[int]:
        """Those of the usable tracks whose turn has come, the longest overdue first.

        In a crowd, those of whom the view is `flawed` say less for the same cost, and get fewer turns.
        Those whose views are being `kept`, as in an enrolment, are never eased.
        """
        self._tracks = tracks = {track: self._tracks.get(track) or _Turns() for track in alive}
        for track in tracks.keys() - usable:
            tracks[track].owed_s[0] = max(tracks[track].owed_s[0], RECHECK_S)
        step_s, self._frame_s = now_s - self._frame_s, now_s
        elapsed_s = now_s - self._turn_s
        # Turns are saved up for as long as the next frame is still in time for them.
        wait_s = min(self._period_s * BATCH / max(len(usable), BATCH), LONGEST_WAIT_S)
        if len(usable) > 1 and 0 < elapsed_s < wait_s - 0.75 * step_s:
            return []
        self._turn_s = now_s
        # Frames come at uneven times, so a turn goes to the nearest frame, not the next.
        horizon_s = now_s + min(elapsed_s, self._period_s) / 2
        due = sorted(
            (track for track in usable if tracks[track].due_s <= horizon_s), key=lambda each: tracks[each].due_s
        )
        if 0 < elapsed_s < self._period_s and len(usable) > BATCH:
            due = due[: round(len(usable) * elapsed_s / self._period_s) + 1]
        for track in due:
            turns, is_flawed = tracks[track], track in flawed
            turns.owed_s[is_flawed] -= self._period_s
            is_steady = self._eases and turns.owed_s[is_flawed] < 0 and track not in kept
            periods = FLAWED_PERIODS if is_flawed and len(usable) >= CROWD else STEADY_PERIODS if is_steady else 1
            is_on_time = now_s - turns.due_s < elapsed_s / 2
            turns.due_s = (turns.due_s if is_on_time else now_s) + periods * self._period_s
        return due
