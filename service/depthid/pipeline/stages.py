"""The three stages in a row."""

import math
from dataclasses import dataclass
from functools import cached_property

from depthid.bundle.model import Bundle
from depthid.domain.events import Event
from depthid.domain.frame import Frame
from depthid.domain.identity import Gallery, Identity
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.observation import Sighting
from depthid.domain.timing import Timing
from depthid.recognition.identifier import Identifier
from depthid.site import Site
from depthid.sources.options import RecordingOptions
from depthid.vision.observer import Observer, ObserverOptions

SENSOR = "recording"


@dataclass(frozen=True, slots=True)
class Step:
    identities: tuple[Identity, ...]  # everyone in the frame, then the hidden, as the site names them
    events: list[Event]  # what an operator would be told, on the frames' clock


class Pipeline:
    """Vision, recognition and the site, as the workers run them, but with no bus between them.

    Pipelines that are given one `site` are its sensors. Their frames must then come in order, on one clock.
    """

    def __init__(
        self,
        bundle: Bundle,
        gallery: Gallery,
        options: ObserverOptions | None = None,
        timing: Timing | None = None,
        *,
        site: Site | None = None,
        sensor: str = SENSOR,
    ) -> None:
        self._bundle, self._options, self._sensor = bundle, options, sensor
        self._timing = timing or Timing()
        self.identifier = Identifier(bundle, gallery)
        self.site = site or Site(self._timing)
        self.site.set_enrolled(person.person_id for person in gallery.people)
        self._now_s = -math.inf

    @cached_property
    def observer(self) -> Observer:
        """Made on first use, since a trial that only calls `follow` has no need of one."""
        return Observer(self._bundle, self._options)

    def step(self, frame: Frame) -> Step:
        return self.follow(self.observer.observe(frame))

    def follow(self, sighting: Sighting) -> Step:
        """The last two stages alone, so that a trial can judge the same sightings against several galleries."""
        self._now_s = now_s = max(self._now_s, sighting.captured_at_s)
        identities = self.identifier.update(sighting)
        snapshot = Snapshot(self._sensor, now_s, SensorHealth(Status.UP), identities)
        events = self.site.update(snapshot, now_s, now_s).events
        named = {seen.identity.track: seen.identity for seen in self.site.identities() if seen.sensor == self._sensor}
        return Step(tuple(named[each.track] for each in identities if each.track in named), events)

    def finish(self) -> list[Event]:
        """The recording is over: every track ends and, once the site has no sensor left, so does every visit."""
        if self._sensor not in self.site.sensors:
            return []
        events = self.site.remove(self._sensor, self._now_s)
        if not self.site.sensors:
            events += self.site.tick(self._now_s + self._timing.leave_after_s + 1, "the recording has ended")
        return events


def observer_options(options: RecordingOptions) -> ObserverOptions:
    return ObserverOptions(segmented=options.segmented, floor=options.floor, roll_deg=options.roll_deg or 0.0)


def nobody_found(options: ObserverOptions) -> str:
    return "nobody was found" + ("" if options.segmented else "; if the background is already zero, add --segmented")
