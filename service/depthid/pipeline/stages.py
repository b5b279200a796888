"""The three stages in a row, for one sensor."""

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
from depthid.site import Presence
from depthid.sources.options import RecordingOptions
from depthid.vision.observer import Observer, ObserverOptions

SENSOR = "recording"


@dataclass(frozen=True, slots=True)
class Step:
    identities: tuple[Identity, ...]  # everyone in the frame, then the hidden
    events: list[Event]  # what an operator would be told, on the frames' clock


class Pipeline:
    """Vision, recognition and the site, as the workers run them, but with no bus between them."""

    def __init__(
        self, bundle: Bundle, gallery: Gallery, options: ObserverOptions | None = None, timing: Timing | None = None
    ) -> None:
        self._bundle, self._options = bundle, options
        self._timing = timing or Timing()
        self.identifier = Identifier(bundle, gallery)
        self.site = Presence(self._timing)
        self.site.set_enrolled(person.person_id for person in gallery.people)
        self._now_s = 0.0

    @cached_property
    def observer(self) -> Observer:
        """Made on first use, since a trial that only calls `follow` has no need of one."""
        return Observer(self._bundle, self._options)

    def step(self, frame: Frame) -> Step:
        return self.follow(self.observer.observe(frame))

    def follow(self, sighting: Sighting) -> Step:
        """The last two stages alone, so that a trial can judge the same sightings against several galleries."""
        self._now_s = now_s = sighting.captured_at_s
        identities = self.identifier.update(sighting)
        snapshot = Snapshot(SENSOR, now_s, SensorHealth(Status.UP), identities)
        return Step(identities, self.site.update(snapshot, now_s, now_s).events)

    def finish(self) -> list[Event]:
        """The recording is over: every track ends, and so does every visit."""
        ended = self.site.remove(SENSOR, self._now_s) if self.site.sensors else []
        return ended + self.site.tick(self._now_s + self._timing.leave_after_s + 1, "the recording has ended")


def observer_options(options: RecordingOptions) -> ObserverOptions:
    return ObserverOptions(segmented=options.segmented, floor=options.floor, roll_deg=options.roll_deg or 0.0)


def nobody_found(options: ObserverOptions) -> str:
    return "nobody was found" + ("" if options.segmented else "; if the background is already zero, add --segmented")
