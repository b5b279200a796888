"""Where one subject has been while it bore one name, or none. A visit is one or more of these."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from depthid.domain.visits import Stay

Place: TypeAlias = str | int  # a room, by its sensor's name, or a zone, by its id


@dataclass(slots=True)
class Spell:
    place: Place
    began_s: float
    seen_s: float
    is_open: bool = True
    is_lost: bool = False  # it ended because sight did, so the person may have stayed


@dataclass(slots=True, eq=False)
class Itinerary:
    subject_id: int
    began_s: float
    seen_s: float
    followed_s: float  # when it last had a track, in sight or not
    tracks: list[tuple[str, int]] = field(default_factory=list)
    spells: list[Spell] = field(default_factory=list)  # the open ones last
    is_stranger: bool = False
    is_corrected: bool = False

    def be_in(self, places: Mapping[Place, tuple[float, float]], is_lost: bool = False) -> None:
        """These, each from when and until when, are the only places that the subject is in now."""
        fresh = dict(places)
        were_open = list(itertools.takewhile(_is_open, reversed(self.spells)))
        for spell in were_open:
            if spell.place in fresh:
                spell.seen_s = max(spell.seen_s, fresh.pop(spell.place)[1])
            else:
                spell.is_open, spell.is_lost = False, is_lost
        if not all(map(_is_open, were_open)):
            self.spells.sort(key=_is_open)
        for place, (began_s, seen_s) in fresh.items():
            self.note(place, began_s, seen_s, is_open=True)

    def note(self, place: Place, began_s: float, seen_s: float, is_open: bool) -> None:
        began_s = max(began_s, self.began_s)
        self.spells.append(Spell(place, began_s, max(began_s, seen_s), is_open))
        self.spells.sort(key=_is_open)

    def absorb(self, other: "Itinerary") -> None:
        other.be_in({}, is_lost=True)
        self.began_s, self.seen_s = min(self.began_s, other.began_s), max(self.seen_s, other.seen_s)
        self.followed_s = max(self.followed_s, other.followed_s)
        self.tracks += [track for track in other.tracks if track not in self.tracks]
        self.spells = sorted(self.spells + other.spells, key=_is_open)
        self.is_corrected |= other.is_corrected

    def cut(self, at_s: float, tracks: Iterable[tuple[str, int]]) -> "Itinerary":
        """Keep only what came after, on these tracks. Returns what came before."""
        at_s = min(max(at_s, self.began_s), self.seen_s)
        earlier = [
            replace(spell, seen_s=min(spell.seen_s, at_s), is_open=False, is_lost=spell.seen_s >= at_s or spell.is_lost)
            for spell in self.spells
            if spell.began_s < at_s
        ]
        before = replace(self, seen_s=at_s, spells=earlier)
        later = [spell for spell in self.spells if spell.is_open or spell.seen_s > at_s]
        self.spells = [
            replace(spell, began_s=max(spell.began_s, at_s), seen_s=max(spell.seen_s, at_s)) for spell in later
        ]
        self.began_s = min((spell.began_s for spell in self.spells), default=at_s)  # it may have been unseen till then
        self.tracks, self.is_corrected = list(tracks), False
        return before


def stays_of(itineraries: Iterable[Itinerary], bridge_s: float) -> tuple[Stay, ...]:
    """A stay goes on through a loss of sight of up to `bridge_s`, unless the person was in another room meanwhile."""
    joined: list[Spell] = []
    latest: dict[Place, Spell] = {}
    latest_room: Place | None = None
    for spell in sorted((spell for each in itineraries for spell in each.spells), key=lambda spell: spell.began_s):
        is_room = isinstance(spell.place, str)
        earlier = latest.get(spell.place)
        may_bridge = spell.place == latest_room if is_room else bool(earlier and earlier.is_lost)
        if earlier and (earlier.is_open or spell.began_s - earlier.seen_s <= (bridge_s if may_bridge else 0)):
            if spell.seen_s >= earlier.seen_s:
                earlier.seen_s, earlier.is_lost = spell.seen_s, spell.is_lost
            earlier.is_open |= spell.is_open
        else:
            joined.append(Spell(spell.place, spell.began_s, spell.seen_s, spell.is_open, spell.is_lost))
            latest[spell.place] = joined[-1]
        if is_room:
            latest_room = spell.place
    return tuple(map(_stay, joined))


def _is_open(spell: Spell) -> bool:
    return spell.is_open


def _stay(spell: Spell) -> Stay:
    sensor, zone_id = (spell.place, None) if isinstance(spell.place, str) else (None, spell.place)
    return Stay(sensor, zone_id, spell.began_s, None if spell.is_open else spell.seen_s)
