"""The last minutes' silhouettes, held in memory while a rule keeps clips, and the clips that are cut from them."""

from collections import defaultdict, deque
from dataclasses import dataclass

from depthid.domain.alert import Alert, Silhouette, SilhouetteClip
from depthid.domain.messages import Points, Preview
from depthid.domain.rule import When

HALF_S = 5.0
MEMORY_S = 130.0  # enough for the fall of someone who has been on the floor for two minutes
LATE_S = 0.5  # for the last frames to arrive


@dataclass(frozen=True, slots=True)
class _Picture:
    time_s: float
    size_wh_px: tuple[int, int]
    outlines_xy_px: dict[int, tuple[Points, ...]]  # by track


@dataclass(frozen=True, slots=True)
class _Order:
    sensor: str
    middle_s: float
    track: int | None  # the subject's


class Clips:
    def __init__(self) -> None:
        self._pictures: dict[str, deque[_Picture]] = defaultdict(deque)
        self._orders: dict[int, _Order] = {}  # by alert

    def note(self, preview: Preview, now_s: float) -> None:
        self._pictures[preview.sensor].append(_Picture(now_s, preview.size_wh_px, preview.outlines_xy_px))

    def order(self, alert_id: int, alert: Alert) -> None:
        """Of a fall it is the going down that tells most, and of a visit's end the last sighting."""
        is_earlier = alert.when in (When.ON_FLOOR, When.LEAVES) and alert.time_s - alert.began_s < MEMORY_S - 2 * HALF_S
        if sensor := alert.concern.sensor:
            self._orders[alert_id] = _Order(sensor, alert.began_s if is_earlier else alert.time_s, alert.concern.track)

    def take_finished(self, now_s: float) -> dict[int, SilhouetteClip]:
        """By alert."""
        ripe = {alert_id: order for alert_id, order in self._orders.items() if now_s > order.middle_s + HALF_S + LATE_S}
        clips = {alert_id: clip for alert_id in ripe if (clip := self._cut(self._orders.pop(alert_id)))}
        for pictures in self._pictures.values():
            while pictures and pictures[0].time_s < now_s - MEMORY_S:
                pictures.popleft()
        return clips

    def erase(self) -> None:
        """Everyone's, since it is not known here whose they are."""
        self._pictures.clear()

    def _cut(self, order: _Order) -> SilhouetteClip | None:
        pictures = [each for each in self._pictures[order.sensor] if abs(each.time_s - order.middle_s) <= HALF_S]
        if not pictures:
            return None
        by_track: dict[int, dict[int, tuple[Points, ...]]] = defaultdict(dict)
        for number, picture in enumerate(pictures):
            for track, outlines in picture.outlines_xy_px.items():
                by_track[track][number] = outlines
        began_s = pictures[0].time_s
        return SilhouetteClip(
            order.sensor,
            began_s,
            pictures[-1].size_wh_px,
            tuple(round(picture.time_s - began_s, 3) for picture in pictures),
            tuple(Silhouette(track, track == order.track, outlines) for track, outlines in by_track.items()),
        )
