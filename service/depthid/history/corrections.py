"""An operator's word on who a track, or a visit, really was. Nobody's samples change."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from sqlite3 import Connection

from depthid import schemas
from depthid.domain.errors import NotFoundError
from depthid.domain.identity import State
from depthid.domain.visits import Visit
from depthid.store import audit, corrections, visits
from depthid.store.corrections import Correction, TrackKey, TrackLife
from depthid.store.database import Database
from depthid.store.people import require_person
from depthid.store.times import Window


def correct(database: Database, actor: str, sensor: str, track: int, person_id: str | None) -> None:
    """The body that the track followed is that person or, for None, not who it was taken for."""
    with database.write() as connection:
        key = (sensor, track)
        if not (corrections.track_life(connection, key) or corrections.visits_with(connection, key)):
            raise NotFoundError(f"history has no track {track} of the sensor {sensor}")
        _accept(connection, actor, Correction(sensor, track, person_id), f"{sensor}, track {track}")


def correct_visit(database: Database, actor: str, visit_id: int, person_id: str | None) -> None:
    with database.write() as connection:
        visit = visits.read_visit(connection, visit_id)
        if visit is None or not visit.tracks:
            raise NotFoundError(f"there is no visit {visit_id}; it may have turned out to be part of another")
        detail = f"the visit that began {schemas.utc(visit.began_s):%Y-%m-%d %H:%M} UTC"
        _accept(connection, actor, Correction(*visit.tracks[0], person_id, visit_id), detail)


def rewrite_history(connection: Connection, correction: Correction) -> None:
    """Repeating it is harmless. The rest of a visit that still lasts is left to the site."""
    key, person_id = (correction.sensor, correction.track), correction.person_id
    visit_id = correction.visit_id or next(reversed(corrections.visits_with(connection, key)), None)
    visit = visits.read_visit(connection, visit_id)
    if visit is None or visit.ended_s is None or (correction.visit_id is None and visit.person_id == person_id):
        credit_tracks(connection, [key], person_id, visit_id)
        return
    if correction.visit_id is None:
        visit = _set_apart(connection, visit, key)
    if person_id or visit.person_id:
        state = State.KNOWN if person_id else State.PENDING  # someone who is not Ada need not be a stranger
        visits.save_visits(connection, [replace(visit, person_id=person_id, state=state, corrected=True)])
    credit_tracks(connection, visit.tracks, person_id, visit.visit_id)


def credit_tracks(
    connection: Connection, tracks: Iterable[TrackKey], person_id: str | None, visit_id: int | None = None
) -> None:
    """Mend their events, but not those from when a track was part of another visit than this one, or its latest."""
    for track in tracks:
        starts_s = corrections.visits_with(connection, track)
        own_s = starts_s.get(visit_id or 0, max(starts_s.values(), default=0))
        since_s = own_s if any(other_s < own_s for other_s in starts_s.values()) else None
        until_s = min((other_s for other_s in starts_s.values() if other_s > own_s), default=None)
        corrections.credit_events(connection, track, person_id, Window(since_s, until_s))


def _accept(connection: Connection, actor: str, correction: Correction, detail: str) -> None:
    if correction.person_id is not None:
        require_person(connection, correction.person_id)
    rewrite_history(connection, correction)
    corrections.add_correction(connection, correction)
    audit.record(connection, actor, "track.correct", correction.person_id, detail)


def _set_apart(connection: Connection, visit: Visit, track: TrackKey) -> Visit:
    """The part that was this track's body. Others that only shared its name keep the name, in visits of their own."""
    lives = {each: life for each in visit.tracks if (life := corrections.track_life(connection, each))}
    subject = lives[track].subject if track in lives else None
    ours = {each: life for each, life in lives.items() if each == track or (subject and life.subject == subject)}
    others = {each: life for each, life in lives.items() if each not in ours}
    if not (ours and others):
        return visit
    own = _part(visit, ours)
    for part in _runs(others, own.began_s):
        visits.save_visits(connection, [replace(_part(visit, part), visit_id=visits.spare_id(connection))])
    return own


def _runs(lives: Mapping[TrackKey, TrackLife], at_s: float) -> Iterator[Mapping[TrackKey, TrackLife]]:
    """Those before a moment and those after it or, if one of them spans it, all together."""
    before = {each: life for each, life in lives.items() if life.seen_s <= at_s}
    after = {each: life for each, life in lives.items() if each not in before}
    is_spanned = any(life.began_s < at_s for life in after.values())
    yield from filter(None, [lives] if is_spanned else [before, after])


def _part(visit: Visit, lives: Mapping[TrackKey, TrackLife]) -> Visit:
    began_s = max(visit.began_s, min(life.began_s for life in lives.values()))
    ended_s = max(began_s, min(visit.seen_s, max(life.seen_s for life in lives.values())))
    sensors = {None, *(sensor for sensor, _ in lives)}
    stays = tuple(
        replace(stay, began_s=max(stay.began_s, began_s), ended_s=min(stay.ended_s or ended_s, ended_s))
        for stay in visit.stays
        if stay.sensor in sensors and stay.began_s < ended_s and (stay.ended_s or ended_s) > began_s
    )
    return replace(visit, began_s=began_s, ended_s=ended_s, seen_s=ended_s, stays=stays, tracks=tuple(lives))
