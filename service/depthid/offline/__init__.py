"""Recordings through the same stages as a live sensor: to a sample of one person, or to identities."""

from depthid.offline.collecting import collect_sample, observer_options

__all__ = ["collect_sample", "observer_options"]
