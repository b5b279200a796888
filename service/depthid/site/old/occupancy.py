"""How many people are somewhere."""

from collections.abc import Iterable, Sequence

from depthid.site.occupancy import Occupancy
from depthid.site.old.track import AnnouncedTrack


def count_people(tracks: Sequence[AnnouncedTrack], is_stale: bool, visiting: Iterable[str] = ()) -> Occupancy:
    """`visiting` are people who have not left yet, though they may be out of sight."""
    in_view = {track.person_id for track in tracks if track.person_id}
    out_of_sight = set(visiting) - in_view
    unknown = len({(track.identity and track.identity.visitor) or track for track in tracks if track.is_stranger})
    pending = sum(not track.person_id and not track.is_stranger for track in tracks)
    # Someone who steps back into view is pending for a moment, and must not count twice.
    count = len(in_view) + unknown + max(pending, len(out_of_sight))
    return Occupancy(tuple(sorted(in_view | out_of_sight)), unknown, pending, None if is_stale else count)
