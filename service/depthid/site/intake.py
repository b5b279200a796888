"""From one snapshot to the tracks that begin, go on and end."""

from collections.abc import Container
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.messages import Snapshot
from depthid.site.announcing import track_event
from depthid.site.crowd import Crowd
from depthid.site.sensor import SiteSensor
from depthid.site.track import SensorTrack, among


def end_tracks(sensor: SiteSensor, crowd: Crowd, now_s: float, snapshot: Snapshot | None = None) -> list[Event]:
    """All that are not in the snapshot."""
    going_on = {*(identity.track for identity in snapshot.identities), *snapshot.hidden} if snapshot else set()
    events = []
    for number in [number for number in sensor.tracks if number not in going_on]:
        track = sensor.tracks.pop(number)
        subject = crowd.owner(track)
        ended = track_event(EventType.TRACK_ENDED, track, subject, now_s)
        events.append(replace(ended, zone_id=subject.last_zone_id if subject else None, since_s=track.seen_s))
        if subject:
            subject.detach(track)
    return events


def take_in(
    sensor: SiteSensor, crowd: Crowd, snapshot: Snapshot, enrolled: Container[str], seen_s: float
) -> list[Event]:
    events = []
    for track in sensor.tracks.values():
        track.is_stale, track.is_hidden = False, True  # a new identity worker knows only the number of a hidden one
    for identity in snapshot.identities:
        known = sensor.tracks.get(identity.track)
        track = sensor.tracks[identity.track] = known or SensorTrack(sensor.name, identity.track, seen_s, seen_s)
        subject, is_other_body = crowd.owner(track), bool(known) and track.is_other_body(identity)
        if is_other_body:
            before = track.begin_again(seen_s)
            if subject:
                subject.lose(track, before)
        track.observe(among(identity, enrolled), seen_s)
        if not known:
            events.append(track_event(EventType.TRACK_STARTED, track, crowd.begin(track, seen_s), seen_s))
        elif is_other_body:
            crowd.begin(track, seen_s)
        elif subject is None and track.is_in_sight:
            crowd.revive(track, seen_s)
    return events
