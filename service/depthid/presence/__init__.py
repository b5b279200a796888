"""Snapshots of identities in; events, visits and occupancy out. Time is passed in, on any clock that never jumps."""

from depthid.presence.occupancy import Occupancy
from depthid.presence.rules import Rules
from depthid.presence.site import Presence, Seen

__all__ = ["Occupancy", "Presence", "Rules", "Seen"]
