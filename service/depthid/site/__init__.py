"""Snapshots of identities in; events, visits and occupancy out. Time is passed in, on any clock that never jumps."""

from depthid.site.occupancy import Occupancy
from depthid.site.presence import Presence, Seen

__all__ = ["Occupancy", "Presence", "Seen"]
