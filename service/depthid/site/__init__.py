"""Snapshots in; names, events, visits and occupancy out. Time is passed in, on any clock that never jumps."""

from depthid.site.occupancy import Occupancy
from depthid.site.site import Change, Site
from depthid.site.subject import Subject
from depthid.site.views import Seen

__all__ = ["Change", "Occupancy", "Seen", "Site", "Subject"]
