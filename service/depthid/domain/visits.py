"""Who was where, as intervals. An end of None means that it still lasts."""

from dataclasses import dataclass, replace

from depthid.domain.identity import State


@dataclass(frozen=True, slots=True)
class Stay:
    """In a room, which is a sensor's whole view, or in a zone: exactly one of `sensor` and `zone_id` is set."""

    sensor: str | None
    zone_id: int | None
    began_s: float
    ended_s: float | None

    def shifted(self, offset_s: float) -> "Stay":
        return replace(self, began_s=self.began_s + offset_s, ended_s=_shifted(self.ended_s, offset_s))


@dataclass(frozen=True, slots=True)
class Visit:
    """From when someone was first seen, named or not, to when they were last seen."""

    visit_id: int
    state: State  # pending for someone who could not be judged
    person_id: str | None  # set only when known
    began_s: float
    ended_s: float | None
    seen_s: float  # the latest sighting, and so the end once there is one
    stays: tuple[Stay, ...] = ()  # by their beginnings
    tracks: tuple[tuple[str, int], ...] = ()  # sensor and track, for corrections
    corrected: bool = False

    def shifted(self, offset_s: float) -> "Visit":
        """The same visit on another clock."""
        return replace(
            self,
            began_s=self.began_s + offset_s,
            ended_s=_shifted(self.ended_s, offset_s),
            seen_s=self.seen_s + offset_s,
            stays=tuple(stay.shifted(offset_s) for stay in self.stays),
        )


@dataclass(frozen=True, slots=True)
class SavedPart:
    """A piece of the site's state. It mentions one person at most, so that erasing them can simply delete it."""

    person_id: str | None
    data: bytes  # JSON that carries its own version


def _shifted(time_s: float | None, offset_s: float) -> float | None:
    return None if time_s is None else time_s + offset_s
